"""Two captures compared, with no store and no network."""

from sitewatch.config.model import PageRules
from sitewatch.content import extract, judge
from sitewatch.content.values import Capture, Comparison, Sighting, Unreadable


def compare(
    before: bytes,
    after: bytes,
    url: str = "https://example.org/",
    content_type: str = "text/html",
    *,
    rules: PageRules | None = None,
) -> Comparison:
    """Say what changed between two bodies of one page.

    The verdict is "fault", with a `cause`, when either is a wall, an error page or unreadable.
    """
    rules = rules or PageRules()
    try:
        old, new = (extract(Capture(url, body, content_type), rules) for body in (before, after))
    except Unreadable as fault:
        return Comparison("fault", cause=fault.cause)
    if old.not_found or new.not_found:
        return Comparison("fault", cause="blocked")
    found = judge(old, new, rules, seen=Sighting("", "")).changes
    changes = tuple(change for change in found if not change.muted)
    muted = tuple(change for change in found if change.muted)
    if new.empty_regions:
        return Comparison("fault", changes, muted, "region_empty")
    return Comparison("changed" if changes else "unchanged", changes, muted)
