"""Links that lead elsewhere only because their page moved, or a listing grew."""

import re

from sitewatch.content.addresses import addresses_in
from sitewatch.content.html.references import link_identity
from sitewatch.sitewide.acts.evidence import Evidence, Finding
from sitewatch.sitewide.acts.words import prices, words

FOLLOWS_MOVE = "a link that follows a moved page"
FOLLOWS_PAGE = "a link to a page that came or went"
PAGER = "a link to the next page, which came or went"

PAGER_LABEL = re.compile(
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
    names = {word for each in came_or_went.values() for word in words(" ".join(each.texts))}
    for edit in edits if moves or came_or_went else ():
        event = edit.event
        old, new = map(addresses_in, edit.texts)
        if edit.is_open and (cause := _reached_by_pager(edit, came_or_went, evidence)):
            edit.follow(cause, PAGER)
        may_be_labels = edit.is_open and edit.came | edit.went <= names
        if may_be_labels and (cause := _reached_by_label(edit, came_or_went, evidence)):
            edit.follow(cause, FOLLOWS_PAGE)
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
    if not (came_or_went and all(map(PAGER_LABEL.fullmatch, values))):
        return None
    urls = [url for value in values for url in addresses_in(value)]
    if event.kind != "changed":
        bare = (teaser.bare_link for _, _, teasers in edit.sides() for teaser in teasers)
        urls += [link.url for link in bare if link]
    known = filter(None, map(evidence.find, urls))
    return next(filter(None, (came_or_went.get(page.doc_id) for page in known)), None)


def _reached_by_label(
    edit: Finding, came_or_went: dict[str, Finding], evidence: Evidence
) -> Finding | None:
    """A page that came or went, if a row of links differs only in the labels of such pages."""
    old, new = edit.texts
    if not (came_or_went and old and new) or edit.event.aspect != "text" or prices(old + new):
        return None
    causes = []
    for (side, value, _), differing in zip(edit.sides(), (edit.went, edit.came), strict=True):
        links = evidence.text(edit.page, side).links_of_row(value or "") if differing else ()
        for link in links:
            page = evidence.find(link.url)
            if (cause := page and came_or_went.get(page.doc_id)) and cause.side == side:
                differing.difference_update(words(link.name))
                causes.append(cause)
        if differing:
            return None
    return next(iter(causes), None)
