"""Pages to compare, and a page watched over several checks without a crawler."""

from datetime import UTC, datetime, timedelta

import msgspec

import sitewatch
from sitewatch.clock import stamp
from sitewatch.config.model import PageRules
from sitewatch.content import Capture, Memory, Sighting, extract, judge

INTRO = (
    "<p>Harbour Supply has fitted out boats for three generations, and ships from its own"
    " warehouse to yards along the whole coast. Orders leave on the day that they are paid.</p>"
)


def page(body, above="", below=""):
    return (
        f"<!doctype html><title>Harbour</title><body>{above}"
        f"<main><h1>Harbour</h1>{INTRO}{body}</main>{below}</body>"
    )


def plain_page(body, above="", below=""):
    """With no landmarks."""
    return f"<title>Harbour</title>{above}<div><h1>Harbour</h1>{INTRO * 8}{body}</div>{below}"


def compared(before, after, **rules):
    return sitewatch.compare(before.encode(), after.encode(), rules=PageRules(**rules))


def edited(template, old, new, frame=page, **rules):
    """`template` has @@ where the value goes."""
    return compared(*(frame(template.replace("@@", each)) for each in (old, new)), **rules)


def values(changes):
    return [(change.previous_value, change.current_value) for change in changes]


def version_of(source, **rules):
    capture = Capture("https://example.org/shop/", source.encode(), "text/html; charset=utf-8")
    return extract(capture, PageRules(**rules))


def day(number):
    """The time of a watch's check. The first, number 0, is at noon on 1 March 2026."""
    return stamp(datetime(2026, 3, 1, 12, tzinfo=UTC) + timedelta(days=number))


class Watch:
    """Checks as the crawler makes them, one a day: the first fetch becomes the baseline.

    A body is put in a page, unless its `kind` is another content type than HTML.
    """

    def __init__(self, body, kind=None, **rules):
        self._rules, self._kind, self._checks = rules, kind, 0
        self._version, self.memory = self._read(body), Memory()

    def _read(self, body):
        if self._kind is None:
            return version_of(page(body), **self._rules)
        capture = Capture("https://example.org/f", body.encode(), self._kind)
        return extract(capture, PageRules(**self._rules))

    def check(self, first, second=None):
        """The changes that are not muted."""
        after, again = self._read(first), self._read(first if second is None else second)
        seen, now = Sighting("", day(self._checks)), day(self._checks + 1)
        known = {"seen": seen, "now": now, "memory": self.memory}
        rules = PageRules(**self._rules)
        judgement = judge(self._version, after, rules, **known)
        if judgement.wants_second_look:
            judgement = judge(self._version, after, rules, **known, again=again)
        self.memory = msgspec.json.decode(msgspec.json.encode(judgement.memory), type=Memory)
        self._version, self._checks = after, self._checks + 1
        self.muted = [change for change in judgement.changes if change.muted]
        return [change for change in judgement.changes if not change.muted]
