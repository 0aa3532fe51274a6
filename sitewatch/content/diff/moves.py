"""Blocks that stand in a new order within one place."""

from collections.abc import Iterator

from sitewatch.content.diff.alignment import Alignment, Stretch
from sitewatch.content.diff.units import Edit, Unit
from sitewatch.content.html.outline import Heading

_MOST_PASSED = 10


def moves_in(alignment: Alignment, runs: Iterator[int]) -> Iterator[Edit]:
    """One run of edits for each place, with the blocks that moved and some that they passed."""
    orders: dict[tuple[str | None, Heading | None], dict[Unit, Unit]] = {}
    for (old, new), passed in alignment.moves():
        first = new[0].passage
        above = first.heading.parent if first.heading and first.is_heading else first.heading
        if others := _peers(new[0], passed):
            order = orders.setdefault((first.noise, above), {})
            order.update([*_peers(new[0], (old, new)), (old[0], new[0]), *others])
    for order in orders.values():
        run = next(runs)
        yield from (Edit(a, b, run, is_move=True) for a, b in order.items())


def _peers(moved: Unit, others: Stretch) -> list[tuple[Unit, Unit]]:
    """The blocks that show the order best: headings for a heading, items for an item."""
    passage = moved.passage
    pairs = [(a, b) for a, b in zip(*others, strict=True) if b.passage.noise == passage.noise]
    alike = [(a, b) for a, b in pairs if b.passage.box.tag == passage.box.tag]
    return alike[:_MOST_PASSED] or pairs[:1]
