"""Text that only stands elsewhere because the page was rebuilt in other markup."""

from collections import Counter
from collections.abc import Iterator

from sitewatch.content.amounts import find_prices
from sitewatch.content.diff.alignment import home_of
from sitewatch.content.diff.matching import unique_pairs
from sitewatch.content.diff.units import Edit, Unit
from sitewatch.content.html.outline import Outline, Passage
from sitewatch.content.html.places import Places

MOVED_WITH_MARKUP = "moved with the page's markup"

_SAMPLE = 200  # passages
_ORNAMENTS = str.maketrans("", "", "|·•«»‹›←→")


def mute_rebuilt(edits: list[Edit], before: Places, after: Places) -> None:
    """Mutes what a new theme only moved, if most of the page's text stands in other elements."""
    if all(edit.muted for edit in edits) or not _is_rebuilt(before.outline, after.outline):
        return
    for edit in [*_rearranged(edits), *_carried(edits, before, after)]:
        edit.muted = edit.muted or MOVED_WITH_MARKUP


def _is_rebuilt(before: Outline, after: Outline) -> bool:
    old, new = before.passages, after.passages
    pairs = unique_pairs([each.text for each in old], [each.text for each in new])
    sample = pairs[:: len(pairs) // _SAMPLE + 1]
    return 2 * sum(_path(old[i]) != _path(new[j]) for i, j in sample) > len(sample)


def _path(passage: Passage) -> tuple[str, ...]:
    """Without classes, which some sites name anew in every build."""
    return tuple(box.tag for box in passage.box.lineage())


def _rearranged(edits: list[Edit]) -> Iterator[Edit]:
    """A theme puts the byline below the text. Only an editor reorders things of one kind."""
    runs: dict[int, list[Edit]] = {}
    for edit in edits:
        if edit.is_move:
            runs.setdefault(edit.run, []).append(edit)
    for run in runs.values():
        if len({(_kind(edit.old), _kind(edit.new)) for edit in run}) > 1:
            yield from run


def _kind(unit: Unit | None) -> object:
    box = unit.passage.box if unit else None
    return unit and box and (_path(unit.passage), box.tag == "p" and box.attributes.get("class"))


def _carried(edits: list[Edit], before: Places, after: Places) -> Iterator[Edit]:
    """Edits whose text has only left one place for another, and not one section for another."""
    edits = [edit for edit in edits if not edit.is_move]
    gone = {e.old: _mark(e.old, before) for e in edits if e.old}
    come = {e.new: _mark(e.new, after) for e in edits if e.new}
    carried: set[Unit | None] = {None}
    for own, other in ((gone, come), (come, gone)):
        marks, texts = set(other.values()), Counter(text for text, _ in other.values())
        for unit, (text, home) in own.items():
            is_at_home = not home or (text, home) in marks or (text, "") in marks
            if texts[text] and is_at_home and not _is_a_value(unit):
                carried.add(unit)
                texts[text] -= 1
    return (edit for edit in edits if edit.old in carried and edit.new in carried)


def _mark(unit: Unit, places: Places) -> tuple[str, str]:
    """Its text and its section or card. What stands right under the page's title has none."""
    heading, home = unit.passage.heading, home_of(unit, places)
    is_top = heading is not None and heading.level == 1 and heading.text == home
    return unit.key.translate(_ORNAMENTS), "" if is_top else home


def _is_a_value(unit: Unit) -> bool:
    """A price, a cell or an entry means something else in another place."""
    return bool(unit.is_cell or unit.row or unit.stranger or find_prices(unit.text))
