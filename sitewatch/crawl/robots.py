"""A crawled site's robots.txt, as something to watch."""

from msgspec.structs import replace

from sitewatch.content import line_changes
from sitewatch.crawl.context import Context
from sitewatch.store import sites
from sitewatch.structure.answers import Answer
from sitewatch.structure.membership import sighting_of
from sitewatch.structure.outcome import SourceEdit
from sitewatch.structure.state import Source


def compare_robots(context: Context, url: str, answer: Answer) -> tuple[Source, SourceEdit | None]:
    """The file's next stored state, and its edit if it has one."""
    name, now = context.site.name, context.now()
    capture = context.staging.keep(answer.body, answer.content_type)
    source = Source(site=name, url=url, kind="robots", capture=capture, confirmed_at=now)
    earlier = sites.robots_of(context.store, name)
    key = context.scope.address(url).key
    if not (earlier and earlier.capture and context.scope.address(earlier.url).key == key):
        return source, None
    if earlier.capture == capture or key in context.scope.named:
        return source, None
    before = _rules(context.staging.body_of(earlier.capture))
    change = line_changes("robots.txt", before, _rules(answer.body))
    if change is None:
        return source, None
    edit = SourceEdit(
        url=url,
        at=now,
        evidence_ref=capture,
        previous=sighting_of(earlier),
        change=replace(change, layer="site"),
    )
    return source, edit


def _rules(body: bytes) -> str:
    """A site that answers every path with a web page has no robots.txt."""
    text = body.decode("utf-8-sig", "replace")
    return "" if text.lstrip().startswith("<") and "user-agent:" not in text.lower() else text
