"""A take-down that the user has accepted: many pages show one notice in place of all they had."""

from collections import defaultdict

from sitewatch.content.walls.collapse import is_collapse
from sitewatch.sitewide.acts.evidence import Evidence, Finding
from sitewatch.sitewide.events import MANY_PAGES

TAKEN_DOWN = "the same notice has replaced other pages"


def follow_take_down(edits: list[Finding], pages: list[Finding], evidence: Evidence) -> bool:
    """Whether the run shows one. If so, the shortest address tells it, and the others follow."""
    by_page: dict[str, list[Finding]] = defaultdict(list)
    for edit in sorted(edits, key=lambda each: len(each.event.source_url)):
        if edit.is_open:
            by_page[edit.page].append(edit)
    if len(by_page) < MANY_PAGES:
        return False
    first, *others = by_page
    notice = _notice_on(first, evidence)
    alike = [page for page in others if notice and _notice_on(page, evidence) == notice]
    if 1 + len(alike) < MANY_PAGES:
        return False
    # The edit that shows the notice, rather than one that only takes the old text away.
    told = min(by_page[first], key=lambda e: (e.event.aspect != "text", not e.event.current_value))
    told.pages = tuple(by_page[page][0].event.source_url for page in (first, *alike))
    replaced = {first, *alike}
    for each in (*edits, *(each for each in pages if each.side == "before")):
        if each.is_open and each.page in replaced and each is not told:
            each.follow(told, TAKEN_DOWN)
    return True


def _notice_on(page: str, evidence: Evidence) -> str | None:
    """The page's new text, if it has lost its content and the site's template."""
    old, new = evidence.text(page, "before").version, evidence.text(page, "after").version
    return new.text if old and new and is_collapse(old, new) else None
