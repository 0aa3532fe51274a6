"""Which edits make one event."""

from collections.abc import Iterator

from rapidfuzz.fuzz import ratio

from sitewatch.content.amounts import find_prices, is_price
from sitewatch.content.diff.units import Edit, Unit
from sitewatch.content.html.outline import Box, Heading

_MOST_ROWS = 20  # more rows than this, added or removed together, make one event


def groups_of(edits: list[Edit]) -> Iterator[list[Edit]]:
    """Neighbours in one section go together. A price, a cell, a row and a card each stand alone."""
    runs: dict[tuple[int, Box | None], list[Edit]] = {}
    for edit in edits:
        runs.setdefault((edit.run, edit.unit.stranger), []).append(edit)
    for (_, card), run in runs.items():
        for reason in dict.fromkeys(edit.muted for edit in run):
            alike = [edit for edit in run if edit.muted == reason]
            yield from [alike] if reason or card or alike[0].is_move else _split(alike)


def _split(run: list[Edit]) -> Iterator[list[Edit]]:
    rows = [edit for edit in run if edit.unit.row]
    is_table = len(rows) > _MOST_ROWS or any(edit.unit.passage.is_heading for edit in run)
    renamed = {edit.unit.heading for edit in run if _is_another_item(edit)}
    groups: list[list[Edit]] = []
    # The group that each section's edits go to, on either side.
    owners: dict[Heading | None, list[Edit]] = {}
    for edit in run:
        if (edit.unit.row and not is_table) or (
            _is_repriced(edit) and edit.unit.heading not in renamed
        ):
            groups.append([edit])
            continue
        sections = [_owner(unit, owners) for unit in (edit.old, edit.new) if unit]
        found = [owners[each] for each in sections if each in owners]
        group = found[0] if found else _same_section(edit.unit, groups) or []
        if found and found[-1] is not group:  # the text shows that two headings are one section's
            group += found[-1]
            found[-1].clear()
        if not (group or found):
            groups.append(group)
        group.append(edit)
        owners.update(dict.fromkeys(sections, group))
    yield from filter(None, groups)


def _owner(unit: Unit, owners: dict[Heading | None, list[Edit]]) -> Heading | None:
    """A section that came or went takes its subsections with it."""
    section = unit.passage.section
    for heading in section.path if section else ():
        first = next(iter(owners.get(heading, ())), None)
        if first and not (first.old and first.new) and first.unit.passage.index == heading.index:
            return heading
    return section


def _same_section(unit: Unit, groups: list[list[Edit]]) -> list[Edit] | None:
    """The text that came, for the text that went from under the same heading."""
    if unit.passage.is_heading:
        return None
    for group in filter(None, groups[:1] + groups[-1:]):
        first = group[0]
        if first.unit.heading == unit.heading and not (first.unit.row or _is_repriced(first)):
            return group
    return None


def _is_repriced(edit: Edit) -> bool:
    if not (edit.old and edit.new):
        return False
    was, now = ([p.amount for p in find_prices(unit.text)] for unit in (edit.old, edit.new))
    return was != now and (
        bool(was and now) or (is_price(edit.old.text) and is_price(edit.new.text))
    )


def _is_another_item(edit: Edit) -> bool:
    if not (edit.new and edit.new.passage.is_heading) or is_price(edit.new.text):
        return False
    return edit.old is None or ratio(edit.old.text, edit.new.text) < 80
