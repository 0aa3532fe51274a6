"""What cards say about which blocks belong together across two pages."""

from rapidfuzz.fuzz import ratio
from rapidfuzz.process import extractOne

from sitewatch.content.diff.units import Unit
from sitewatch.content.html.outline import Box
from sitewatch.content.html.places import Places

_LONGEST_TITLE = 90
_RENAMED = 75  # per cent alike
_MOST_TITLES = 2000


def home_of(unit: Unit, places: Places) -> str:
    """The title of the card or the heading that a block stands under, other than its own."""
    passage = unit.passage
    if passage.is_heading or passage.noise:
        return ""
    cards = [] if unit.row else places.cards.around(passage)
    return cards[-1].title if cards else unit.heading


def mark_strangers(
    old: list[Unit], new: list[Unit], anchors: list[tuple[int, int]], before: Places, after: Places
) -> None:
    """Marks the cards that only one page has, so that their prices pass for no other card's."""
    gone = _unknown_cards(old, new, {old[i].passage.index for i, _ in anchors}, before)
    come = _unknown_cards(new, old, {new[j].passage.index for _, j in anchors}, after)
    for units, cards, others, theirs in ((old, gone, come, new), (new, come, gone, old)):
        known = {unit.key for unit in units} if cards else set()
        unknown = (unit.text for unit in theirs if unit.key not in known)
        titles = [text for text in unknown if len(text) <= _LONGEST_TITLE][:_MOST_TITLES]
        rests = {rest for _, rest in others.values()}
        owners = {
            index: box
            for box, (title, rest) in cards.items()
            if rest not in rests
            and not extractOne(title, titles, scorer=ratio, score_cutoff=_RENAMED)
            for index in range(box.start, box.end)
        }
        for unit in units if owners else ():
            unit.stranger = owners.get(unit.passage.index)


def _unknown_cards(
    units: list[Unit], others: list[Unit], anchored: set[int], places: Places
) -> dict[Box, tuple[str, str]]:
    """Each card with a title that the other page lacks: its title, and the rest of its text."""
    known, found = {unit.key for unit in others}, {}
    for unit in units:
        passage = unit.passage
        if unit.key in known or unit.row or passage.noise or len(unit.text) > _LONGEST_TITLE:
            continue
        for card in places.cards.around(passage):
            box = card.box
            if card.title == unit.text and anchored.isdisjoint(range(box.start, box.end)):
                rest = [each.text for each in places.outline.within(box) if each is not passage]
                if not any(
                    each.is_heading for each in places.outline.within(box) if each is not passage
                ):
                    found[box] = (card.title, "\n".join(rest))
                break
    return found
