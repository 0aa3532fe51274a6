"""Edits that only follow from another edit on the same page."""

import re
from collections.abc import Iterator

from sitewatch.content.diff.units import Edit, Unit

_MOST_SHIFTED = 3  # places: "Version 2" to "Version 30" is no renumbering
_NUMBERING = re.compile(r"(?:[^\W\d]+ |§ ?)?\(?\d{1,3}(?:\.\d{1,3})*[.):]? (?=[^\W\da-z])")


def _renumbered(edits: list[Edit]) -> Iterator[Edit]:
    lone = (edit.unit for edit in edits if not (edit.old and edit.new))
    for edit in edits if any(_title(unit) != unit.text for unit in lone) else ():
        if (old := edit.old) and (new := edit.new) and old.files == new.files:
            is_numbered = new.passage.is_heading or _is_link(new) or "." in new.text[:4]
            if is_numbered and _title(old) == _title(new) and _is_next(old, new):
                yield edit


def _is_next(old: Unit, new: Unit) -> bool:
    was, now = (re.findall(r"\d+", unit.text.removesuffix(_title(unit))) for unit in (old, new))
    steps = (abs(int(a) - int(b)) for a, b in zip(was, now, strict=True))
    return len(was) == len(now) and all(step <= _MOST_SHIFTED for step in steps)


def _title(unit: Unit) -> str:
    number = _NUMBERING.match(unit.text)
    return unit.text[number.end() :] if number else unit.text


def _in_contents(edits: list[Edit]) -> Iterator[Edit]:
    headings = {_titles(edit) for edit in edits if edit.unit.passage.is_heading}
    for edit in edits if headings else ():
        is_entry = _is_link(edit.unit) and not edit.unit.passage.is_heading
        if is_entry and _titles(edit) in headings:
            yield edit


def _titles(edit: Edit) -> tuple[str | None, ...]:
    return tuple(_title(unit) if unit else None for unit in (edit.old, edit.new))


def _is_link(unit: Unit) -> bool:
    return unit.passage.is_mostly_linked and not unit.files


ECHOES = (
    ("renumbered by an added or removed section", _renumbered),
    ("repeats the edit of a heading", _in_contents),
)
