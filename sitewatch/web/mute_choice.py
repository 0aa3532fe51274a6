"""What a person is about to mute: its parts, made wider or narrower, and reasons to ask again."""

import re
from collections.abc import Sequence

from msgspec import Struct
from selectolax.lexbor import LexborNode

from sitewatch.content.html.outline import is_within, lineage
from sitewatch.content.html.text import digest
from sitewatch.content.mutes.parts import text_of
from sitewatch.content.mutes.proposal import UNBOUND, mute_for
from sitewatch.content.mutes.reach import Mute, Reach, silenced_by
from sitewatch.content.values import Document, Unreadable
from sitewatch.errors import UsageError
from sitewatch.history.mutes import Read, StoredSite
from sitewatch.wording.events import path
from sitewatch.wording.text import count, one_line

_COUNTS_PLACES = re.compile(r":nth-|^[a-z\d >+*]+:(?:first|last)-(?:child|of-type)[a-z\d >+*/]*$")


class Weighed(Struct, frozen=True):
    """What some rules silence on the pages that were read, of which the first is the one shown."""

    reaches: list[tuple[str, Reach]]  # by URL
    concerns: list[str]  # each a reason to ask again
    token: str  # what an answer carries, so that it holds for these rules and concerns only


def weigh(
    stored: StoredSite,
    match: str,
    mutes: Sequence[Mute],
    reads: Sequence[Read],
    versions: Sequence[Read] = (),
    fields: Sequence[str] = (),
) -> Weighed:
    """`versions` and `fields` are further ones of the first page.

    Raises UsageError for a pattern that is too slow.
    """
    try:
        reaches = [
            (read.page.url, stored.reach(mutes, read, () if at else fields))
            for at, read in enumerate(reads)
        ]
        again = [(read.page.url, stored.reach(mutes, read)) for read in versions]
    except Unreadable as problem:
        raise UsageError(problem.message) from None
    concerns = _concerns(mutes, reaches[:1] + again + reaches[1:])
    return Weighed(reaches, concerns, digest(repr((match, list(mutes), concerns))))


def _concerns(mutes: Sequence[Mute], reaches: list[tuple[str, Reach]]) -> list[str]:
    """One of each kind, on the first page that shows it."""
    found: dict[str, str] = {}
    known = {each.text for url, reach in reaches if url == reaches[0][0] for each in reach.silenced}
    for url, reach in reaches:
        if reach.is_much:
            size = count(reach.size, "character")
            found.setdefault("much", f"It silences {reach.share:.0%} of {path(url)} ({size}).")
        if reach.prices:
            price = one_line(reach.prices[0], 80)
            found.setdefault("price", f"It silences a price on {path(url)}: “{price}”.")
        for name in reach.regions:
            found.setdefault(f"region {name}", f"It silences text of the watched region “{name}”.")
        if known and (other := next((e.text for e in reach.silenced if e.text not in known), "")):
            text = one_line(other, 80)
            found.setdefault("other", f"It silences other text on {path(url)}: “{text}”.")
    if any(mute.key == "ignore" and _COUNTS_PLACES.search(mute.value) for mute in mutes):
        found["place"] = "It counts places, so it mutes whatever comes to stand there."
    return list(found.values())


def nodes_of(mute: Mute, page: Document) -> list[LexborNode]:
    """The elements that the rule mutes, or that hold the text which it does."""
    return [each.node for each in silenced_by(mute, page) if each.node]


def elements_of(page: Document) -> list[LexborNode]:
    """In the order by which the capture's frame numbers them."""
    return page.outline.boxes[0].node.parser.css("*") if page.outline else []


def with_element(mutes: Sequence[Mute], node: LexborNode, page: Document) -> list[Mute]:
    """The rules, with one for this element in place of those for parts within or around it."""
    own = mute_for(node)
    if own is None:
        raise UsageError(f"That part {UNBOUND} Click a wider part, or write a pattern.")
    around = {each.mem_id for each in lineage(node)}

    def is_apart(mute: Mute) -> bool:
        return not any(
            is_within(each, {node.mem_id}) or (mute.key == "ignore" and each.mem_id in around)
            for each in nodes_of(mute, page)
        )

    return [*filter(is_apart, mutes), own]


def wider(mutes: Sequence[Mute], part: Mute, page: Document) -> list[Mute]:
    """The rules, with one for the next element that holds more than `part` does."""
    for node in nodes_of(part, page)[:1]:
        size = len(text_of(node)) if part.key == "ignore" else 0
        for around in lineage(node):
            if around.tag != "html" and len(text_of(around)) > size and mute_for(around):
                return with_element(mutes, around, page)
    raise UsageError("No wider part has a lasting name or steady text around it.")


def within(part: Mute, proposed: Sequence[Mute], page: Document) -> list[Mute]:
    """The proposed rules that are narrower than `part`."""
    if part.key != "ignore" or part in proposed:
        return []
    own = {node.mem_id for node in nodes_of(part, page)}
    return [mute for mute in proposed if any(is_within(n, own) for n in nodes_of(mute, page))]
