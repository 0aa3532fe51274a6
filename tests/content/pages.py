"""Pages to compare, and a page watched over several checks without a crawler."""

import msgspec

import sitewatch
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


class Watch:
    """Checks as the crawler makes them: the first fetch becomes the baseline."""

    def __init__(self, body, **rules):
        self._rules, self._checks = rules, 0
        self._version, self.memory = version_of(page(body), **rules), Memory()

    def check(self, first, second=None):
        """The changes that are not muted."""
        after, again = (version_of(page(body), **self._rules) for body in (first, second or first))
        known = {"seen": Sighting("", f"check {self._checks}"), "memory": self.memory}
        rules = PageRules(**self._rules)
        judgement = judge(self._version, after, rules, **known)
        if judgement.wants_second_look:
            judgement = judge(self._version, after, rules, **known, again=again)
        self.memory = msgspec.json.decode(msgspec.json.encode(judgement.memory), type=Memory)
        self._version, self._checks = after, self._checks + 1
        self.muted = [change for change in judgement.changes if change.muted]
        return [change for change in judgement.changes if not change.muted]
