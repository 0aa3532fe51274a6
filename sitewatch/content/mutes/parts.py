"""The narrowest parts of two captures that hold an edit."""

from itertools import takewhile

from msgspec import Struct
from selectolax.lexbor import LexborNode

from sitewatch.content.diff.describing import Describer
from sitewatch.content.diff.edits import edits_between
from sitewatch.content.diff.units import Edit, Unit
from sitewatch.content.html.elements import UNSEEN
from sitewatch.content.html.outline import Box, Outline, Passage
from sitewatch.content.html.places import Places
from sitewatch.content.html.struck import unmarked
from sitewatch.content.html.text import squeezed, visible
from sitewatch.content.regions.markup import lines_of
from sitewatch.events import Event

_FEWEST_IN_A_LIST = 3  # passages


class Piece(Struct, frozen=True, eq=False):
    """The edited text within one element of one capture."""

    node: LexborNode
    text: str
    line: str  # the whole text of the passage that it is in

    @property
    def fills_node(self) -> bool:
        """Whether the element holds no text but this."""
        return len(text_of(self.node)) <= len(key_of(self.text))


class Part(Struct, frozen=True, eq=False):
    """One place, before and after. A text that came or went has one side only."""

    old: Piece | None
    new: Piece | None

    @property
    def pieces(self) -> list[Piece]:
        return [piece for piece in (self.old, self.new) if piece]


def key_of(text: str) -> str:
    return squeezed(unmarked(text)).replace("|", "")


def edits_of(event: Event, before: Outline, after: Outline) -> list[Edit]:
    """The edits between two captures that the event tells of."""
    places = Places(before), Places(after)
    edits = edits_between(*places)
    if named := [e for e in edits if any(event.region in u.passage.regions for u in e.units)]:
        return named
    values = [key_of(value or "") for value in (event.previous_value, event.current_value)]
    shown = [
        edit
        for edit in edits
        if all(
            key_of(unit.text) in value
            for unit, value in zip((edit.old, edit.new), values, strict=True)
            if unit
        )
    ]
    if len({edit.run for edit in shown}) < 2:
        return _with_replaced(shown, edits)
    # Two plans may have had the same change of price.
    describer = Describer(*places, ("", ""))
    changes = [(edit.run, describer.one(edit)) for edit in {e.run: e for e in shown[::-1]}.values()]
    same = {run for run, change in changes if event.region in (change.region, change.place)}
    under = {run for run, change in changes if change.region.startswith(event.region)}
    runs = same or under
    return [edit for edit in shown if not runs or edit.run in runs]


def parts_of(edits: list[Edit], before: Outline, after: Outline) -> list[Part]:
    """A part for each edited passage, or for the elements within it that hold all its edit."""
    old, new = _pieces([e.old for e in edits if e.old]), _pieces([e.new for e in edits if e.new])
    if whole := _whole_list(old, new, before, after):
        return [whole]
    parts = []
    # Texts that rotate are too unlike for the comparison to pair them, but their elements are not.
    if _kinds(old) != _kinds(new):
        for edit in edits:
            if edit.old and edit.new and edit.old.passage in old and edit.new.passage in new:
                parts.append(Part(old.pop(edit.old.passage), new.pop(edit.new.passage)))
    for piece in new.values():
        twin = next((at for at, each in old.items() if _kind(each.node) == _kind(piece.node)), None)
        parts.append(Part(old.pop(twin) if twin else None, piece))
    parts += [Part(piece, None) for piece in old.values()]
    return [narrow for part in parts for narrow in _narrowed(part)]


def _with_replaced(shown: list[Edit], edits: list[Edit]) -> list[Edit]:
    """`shown`, or all edits at that place if one block took the place of another like it.

    A card whose title rotates with its text is told as two events: one went, and one came.
    """
    if not shown or any(edit.old and edit.new for edit in shown):
        return shown
    run = [edit for edit in edits if edit.run == shown[0].run]
    old, new = _pieces([e.old for e in run if e.old]), _pieces([e.new for e in run if e.new])
    return run if _kinds(old) == _kinds(new) else shown


def _kinds(pieces: dict[Passage, Piece]) -> list[tuple[str | None, str | None]]:
    return [_kind(piece.node) for piece in pieces.values()]


def _kind(node: LexborNode) -> tuple[str | None, str | None]:
    return node.tag, node.attrs.get("class")


def text_of(node: LexborNode) -> str:
    return key_of(visible("".join(lines_of(node, {each.mem_id for each in node.css("svg")}))))


def _pieces(units: list[Unit]) -> dict[Passage, Piece]:
    pieces: dict[Passage, Piece] = {}
    for unit in sorted(units, key=lambda unit: unit.passage.index):
        earlier = pieces.get(unit.passage)
        text = f"{earlier.text} {unit.text}" if earlier else unit.text
        pieces[unit.passage] = Piece((unit.row or unit.passage.box).node, text, unit.passage.text)
    return pieces


def _whole_list(
    old: dict[Passage, Piece], new: dict[Passage, Piece], before: Outline, after: Outline
) -> Part | None:
    """The list in which every item was replaced, if that is what the edit is."""

    def container(pieces: dict[Passage, Piece], outline: Outline) -> Piece | None:
        passages = list(pieces)
        if len(passages) < _FEWEST_IN_A_LIST:
            return None
        text = " ".join(piece.text for piece in pieces.values())

        def is_edited(box: Box) -> bool:
            return len(key_of(outline.text_of(box))) <= len(key_of(text))

        around = (box for box in passages[0].box.lineage() if box.holds(passages[-1].index))
        box = next(takewhile(is_edited, around), None)
        items = [_kind(item.node) for item in outline.children(box)] if box else []
        is_list = len(items) >= _FEWEST_IN_A_LIST and len(set(items)) == 1 and items[0][0] != "p"
        return Piece(box.node, text, "") if box and is_list else None

    was, now = container(old, before), container(new, after)
    return Part(was, now) if was and now else None


def _narrowed(part: Part) -> list[Part]:
    """The parts within this one that hold all its edit, or else itself."""
    sides = [_children(piece) for piece in (part.old, part.new)]
    texts = [{piece.text for piece in side} for side in sides]
    old, new = ([p for p in sides[at] if p.text not in texts[1 - at]] for at in (0, 1))
    rests = []
    for piece, children in ((part.old, old), (part.new, new)):
        rest = key_of(piece.text) if piece else ""
        for child in children:
            rest = rest.replace(child.text, "", 1)
        rests.append(rest)
    if rests[0] != rests[1] or not (old or new):
        return [part]
    if [each.node.tag for each in old] == [each.node.tag for each in new]:
        inner = list(map(Part, old, new))
    elif old and new:
        return [part]
    else:
        inner = [Part(each, None) for each in old] + [Part(None, each) for each in new]
    return [narrow for each in inner for narrow in _narrowed(each)]


def _children(piece: Piece | None) -> list[Piece]:
    """The element's children whose text is all within the edited text."""
    if piece is None:
        return []
    edited = key_of(piece.text)
    children = (each for each in piece.node.iter() if each.tag not in UNSEEN)
    found = (Piece(child, text_of(child), piece.line) for child in children)
    return [each for each in found if each.text and each.text in edited]
