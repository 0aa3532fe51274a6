"""A crawled site's robots.txt, as something to watch."""

import re

from msgspec.structs import replace

from sitewatch.content import Change, line_changes
from sitewatch.crawl.context import Context
from sitewatch.crawl.membership import sighting_of
from sitewatch.crawl.sitemaps import robots_text, sitemaps_in_robots
from sitewatch.sitewide.answers import Answer
from sitewatch.sitewide.outcome import SourceEdit
from sitewatch.sitewide.state import Source
from sitewatch.store import sites

_COMMENT = re.compile(r"#.*")


def compare_robots(
    context: Context, url: str, answer: Answer
) -> tuple[Source | None, SourceEdit | None]:
    """The file's next stored state, and its edit if it has one."""
    if _is_withheld(answer):
        return None, None
    now, rules = context.now(), _rules(answer.body)
    capture = context.staging.keep(answer.body, answer.content_type)
    source = Source(
        site=context.site.name,
        url=url,
        kind="robots",
        capture=capture,
        absent=not rules,
        confirmed_at=now,
    )
    earlier = _stored(context, url)
    if not (earlier and earlier.capture) or earlier.capture == capture:
        return source, None
    change = _change(_rules(context.staging.body_of(earlier.capture)), rules)
    if change is None or context.scope.address(url).key in context.scope.named:
        return source, None
    previous = sighting_of(earlier)
    return source, SourceEdit(
        url=url, at=now, evidence_ref=capture, previous=previous, change=change
    )


def declared_sitemaps(context: Context, url: str, answer: Answer) -> tuple[str, ...]:
    """A file that is withheld, or names none for the first time, declares those that it did."""
    if declared := sitemaps_in_robots(answer.body, url):
        return declared
    earlier = _stored(context, url)
    if not (earlier and earlier.capture):
        return ()
    return sitemaps_in_robots(context.staging.body_of(earlier.capture), url)


def _is_withheld(answer: Answer) -> bool:
    """A 403 or a 429 allows everything, and says nothing of what the file holds."""
    return answer.status >= 400 and answer.status not in (404, 410)


def _stored(context: Context, url: str) -> Source | None:
    earlier, address = sites.robots_of(context.store, context.site.name), context.scope.address
    return earlier if earlier and address(earlier.url).key == address(url).key else None


def _rules(body: bytes) -> str:
    """A site that answers every path with a web page has no robots.txt."""
    text = robots_text(body)
    return "" if text.lstrip().startswith("<") and "user-agent:" not in text.lower() else text


def _change(before: str, after: str) -> Change | None:
    """Comments are muted: many generators write the time into one."""
    if change := line_changes("robots.txt", _COMMENT.sub("", before), _COMMENT.sub("", after)):
        return replace(change, layer="site")
    change = line_changes("robots.txt", before, after)
    return replace(change, layer="site", muted="a comment in robots.txt") if change else None
