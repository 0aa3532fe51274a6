"""Links that lead elsewhere only because their page moved, or a listing grew."""

import re

from sitewatch.content.addresses import addresses_in
from sitewatch.content.html.references import link_identity
from sitewatch.sitewide.acts.evidence import Evidence, Finding

FOLLOWS_MOVE = "a link that follows a moved page"
FOLLOWS_PAGE = "a link to a page that came or went"
PAGER = "a link to the next page, which came or went"

_PAGER = re.compile(
    r"\W*(?:(?:next|prev(?:ious)?|older|newer|first|last)(?: (?:page|posts?|entries))?|\d+)?\W*"
    r"(?:\(\S+\))?",
    re.IGNORECASE,
)


def follow_links(edits: list[Finding], pages: list[Finding], evidence: Evidence) -> None:
    """Mutes each edit of links whose every address is explained by an event of a whole page."""
    moves = {
        tuple(map(link_identity, each.texts)): each
        for each in pages
        if each.event.kind == "page_moved"
    }
    came_or_went = {each.page: each for each in pages if each.side}
    for edit in edits if moves or came_or_went else ():
        event = edit.event
        old, new = map(addresses_in, edit.texts)
        if edit.is_open and (cause := _reached_by_pager(edit, came_or_went, evidence)):
            edit.follow(cause, PAGER)
        if not (edit.is_open and event.aspect == "link" and (old or new)):
            continue
        if len(old) == len(new):
            pairs = zip(map(link_identity, old), map(link_identity, new), strict=True)
            causes, reason = [moves.get(pair) for pair in pairs], FOLLOWS_MOVE
        elif not (old and new):
            targets = map(evidence.find, old or new)
            causes = [came_or_went.get(each.doc_id) if each else None for each in targets]
            reason = FOLLOWS_PAGE
        else:
            continue
        if causes[0] and all(causes):
            edit.follow(causes[0], reason)


def _reached_by_pager(
    edit: Finding, came_or_went: dict[str, Finding], evidence: Evidence
) -> Finding | None:
    """The page that came or went, if the edit is one link to it with a label such as "Newer"."""
    event = edit.event
    values = [value for value in (event.current_value, event.previous_value) if value]
    if not (came_or_went and all(map(_PAGER.fullmatch, values))):
        return None
    urls = [url for value in values for url in addresses_in(value)]
    if event.kind != "changed":
        bare = (teaser.bare_link for _, _, teasers in edit.sides() for teaser in teasers)
        urls += [link.url for link in bare if link]
    known = filter(None, map(evidence.find, urls))
    return next(filter(None, (came_or_went.get(page.doc_id) for page in known)), None)
