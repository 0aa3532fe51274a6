"""Blocks that stand elsewhere: a new order within one place, or a move to another."""

from collections.abc import Iterator

from sitewatch.content.diff.alignment import Alignment, Stretch
from sitewatch.content.diff.units import Edit, Unit
from sitewatch.content.page.places import Places

_MOST_PASSED = 10


def moves_in(
    alignment: Alignment, before: Places, after: Places, runs: Iterator[int]
) -> Iterator[Edit]:
    headings = {passage.text for passage in after.outline.passages if passage.is_heading}
    orders: dict[tuple[str | None, str], dict[Unit, Unit]] = {}
    for (old, new), passed in alignment.moves():
        first = new[0].passage
        home = _home(new[0], after)
        if not first.noise and _home(old[0], before) != home and old[0].heading in headings:
            # A feature that goes from one plan to another is no mere change of order.
            for edits in ([Edit(a, None) for a in old], [Edit(None, b) for b in new]):
                run = next(runs)
                yield from (Edit(edit.old, edit.new, run) for edit in edits)
        elif others := _peers(new[0], passed):
            order = orders.setdefault((first.noise, home), {})
            order.update([*_peers(new[0], (old, new)), (old[0], new[0]), *others])
    for order in orders.values():
        run = next(runs)
        yield from (Edit(a, b, run, is_move=True) for a, b in order.items())


def _home(unit: Unit, places: Places) -> str:
    """The heading or card that the block stands under. Its own does not count."""
    passage = unit.passage
    if passage.heading and passage.is_heading:
        return ""
    cards = [] if passage.noise or unit.row else places.cards.around(passage)
    if cards and cards[-1].box.start == passage.index:
        return ""
    return cards[-1].title if cards and cards[-1].title != unit.text else unit.heading


def _peers(moved: Unit, others: Stretch) -> list[tuple[Unit, Unit]]:
    """The blocks that show the order best: headings for a heading, items for an item."""
    passage = moved.passage
    pairs = [(a, b) for a, b in zip(*others, strict=True) if b.passage.noise == passage.noise]
    alike = [(a, b) for a, b in pairs if b.passage.box.tag == passage.box.tag]
    return alike[:_MOST_PASSED] or pairs[:1]
