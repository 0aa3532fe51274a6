"""The things that are compared: rows and passages first, then their cells and sentences."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.content.addresses import file_identity
from sitewatch.content.html.outline import Box, Outline, Passage
from sitewatch.content.html.struck import rebalanced, unmarked
from sitewatch.content.html.tables import cells_of
from sitewatch.content.html.text import indentation, indented, sentences, squeezed

SHORT = 40  # characters; less may be a bare figure with its unit, and more is a statement


class Unit(Struct, eq=False, gc=False):
    text: str
    key: str  # equal for two units that say the same
    passage: Passage  # its first
    row: Box | None = None  # when it is a whole row
    is_cell: bool = False
    is_numbered: bool = False  # a row whose first cell only counts the rows
    files: tuple[tuple[str, str], ...] = ()
    stranger: Passage | None = None  # its card's title, when the other page has no such card
    entry: tuple[Passage, Passage] | None = None  # the first title of its listing, and its own

    @property
    def row_label(self) -> str | None:
        return next(filter(None, unmarked(self.key).split("|")), None) if self.row else None

    @property
    def heading(self) -> str:
        heading = self.passage.heading
        return heading.text if heading else ""

    def passages(self, outline: Outline) -> list[Passage]:
        return outline.within(self.row) if self.row else [self.passage]


class Edit(Struct, eq=False):
    """One unit that came, went or changed. Edits of one `run` have nothing unchanged between."""

    old: Unit | None
    new: Unit | None
    run: int = 0
    muted: str | None = None
    is_move: bool = False

    @property
    def unit(self) -> Unit:
        unit = self.new or self.old
        assert unit
        return unit

    @property
    def units(self) -> list[Unit]:
        """The old and the new, as far as it has them."""
        return [unit for unit in (self.old, self.new) if unit]


def units_by_side(edits: Sequence[Edit]) -> tuple[list[Unit], list[Unit]]:
    """The old units and the new ones, each in their page's order."""
    old, new = [e.old for e in edits if e.old], [e.new for e in edits if e.new]
    for units in (old, new):
        units.sort(key=lambda unit: unit.passage.index)
    return old, new


def unit_of(text: str, passage: Passage, files: tuple[tuple[str, str], ...] = ()) -> Unit:
    key = _code_key(text) if _is_code(text) else squeezed(text)
    if files:
        key += "".join(f"\0{file_identity(address)}" for _, address in files)
    return Unit(text, key, passage, files=files)


def _is_code(text: str) -> bool:
    """Only preformatted text keeps a line break, or a space at its start."""
    return "\n" in text or text[:1].isspace()


def _code_key(text: str) -> str:
    return "".join(indentation(line) + squeezed(line) for line in indented(text))


def _code_sentences(text: str) -> list[str]:
    """The first of each line keeps the line's indentation."""
    return [
        sentence if at else indentation(line) + sentence
        for line in indented(text)
        for at, sentence in enumerate(sentences(line))
    ]


def blocks_of(outline: Outline, window: range) -> list[Unit]:
    """A unit for each row of data, and for each passage outside one."""
    blocks, done, tried, rank = [], 0, None, 0
    for passage in outline.passages[window.start : window.stop]:
        if passage.index < done:
            continue
        cell = passage.cell
        row = cell.parent if cell else None
        if row and row is not tried and row.start == passage.index and cells_of(row, outline):
            unit = _row(row, outline)
            rank = 1 if passage.text in ("1", "1.") else rank and rank + 1
            if rank and passage.text.rstrip(".") == str(rank):
                # A row's number moves with each row that comes or goes above it.
                unit.key, unit.is_numbered = unit.key[len(passage.text) :], True
            blocks.append(unit)
            done = row.end
        else:
            blocks.append(unit_of(passage.text, passage, passage.files))
        tried = row
    return blocks


def _row(row: Box, outline: Outline) -> Unit:
    cells = [outline.within(cell) for cell in outline.children(row)]
    texts = (" ".join([passage.text for passage in cell]) for cell in cells)
    files = tuple(file for cell in cells for passage in cell for file in passage.files)
    unit = unit_of(" | ".join(texts), outline.passages[row.start], files)
    unit.row = row
    return unit


def sentences_of(block: Unit) -> list[Unit]:
    if block.row or block.passage.box.level:
        return [block]
    cut = _code_sentences if _is_code(block.text) else sentences
    texts = rebalanced(block.text, cut(block.text))
    if len(texts) <= 1:
        return [block]
    units, files = [], block.files
    for at, text in enumerate(texts, 1):
        own = tuple(file for file in files if file[0] in text or at == len(texts))
        files = tuple(file for file in files if file not in own)
        units.append(
            replace(block, text=text, key=unit_of(text, block.passage, own).key, files=own)
        )
    return units
