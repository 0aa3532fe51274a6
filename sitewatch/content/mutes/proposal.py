"""The narrowest rules that mute an edit, or the reason why there are none.

Each rule is tried on both captures, and is proposed only if it silences nothing but the edit.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice, takewhile

from msgspec import Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from sitewatch.content.amounts import is_price
from sitewatch.content.diff.locating import locate
from sitewatch.content.html.outline import is_within, lineage
from sitewatch.content.mutes.anchors import by_context, by_name
from sitewatch.content.mutes.parts import Part, Piece, edits_of, key_of, parts_of, text_of
from sitewatch.content.mutes.reach import Mute, matches_on, silenced_by
from sitewatch.content.mutes.slots import FIRM_CONTEXT, Slot, literal, pattern_of, slots_between
from sitewatch.content.regions.markup import lines_of
from sitewatch.content.values import Document
from sitewatch.events import Event

MOST_PARTS = 12
_MOST_SLOTS = 4  # in one passage; with more, it was rewritten
_LEAST_CONTEXT = 3  # characters, where no element can be named
_LONGEST_LABEL = 40  # characters that stay in an element, which may yet be muted whole
_LONGEST_LITERAL = 300
_MOST_WRAPPERS = 6

UNBOUND = (
    "has no lasting name, and no steady text around it. A rule could only count places, and would"
    " then mute whatever comes to stand there."
)
_MOVED = "Only the order changed. `ignore_order = true` mutes that for the site."
_SCATTERED = "This edit is spread over too many places for a rule to cover only them."
_NAMED = "This is a named region. To hear no more of it, take it back in the site's rules."
_UNWORDED = "This edit is in no text that a rule could name."


class Proposal(Struct, frozen=True):
    """Rules for the edit's parts. `refusal` says why a part, or all of it, has none."""

    mutes: tuple[Mute, ...] = ()
    refusal: str = ""


class Elsewhere(Struct, frozen=True):
    """Other pages that the rules would apply to."""

    sharing: Sequence[Document] = ()  # that had the same edit
    others: Sequence[Document] = ()


def propose(
    event: Event, before: Document, after: Document, elsewhere: Elsewhere | None = None
) -> Proposal:
    """Rules that mute edits like this one. The documents are its captures, read `unmuted`."""
    trial = _Trial(before, after, elsewhere or Elsewhere())
    if event.aspect == "metadata" or not (before.outline and after.outline):
        return _for_values(event, after, trial)
    parts = _references(event, before, after) if event.aspect in ("link", "picture") else []
    if not parts:
        edits = edits_of(event, before.outline, after.outline)
        if edits and all(edit.is_move for edit in edits):
            return Proposal(refusal=_MOVED)
        parts = parts_of([e for e in edits if not e.is_move], before.outline, after.outline)
    if not parts or len(parts) > 4 * MOST_PARTS:
        return Proposal(refusal=_SCATTERED if parts else _UNWORDED)
    trial.allow(parts)
    found = [(part, _for_part(part, trial)) for part in parts]
    mutes = tuple(dict.fromkeys(mute for _, mutes in found for mute in mutes))
    if len(mutes) > MOST_PARTS:
        return Proposal(refusal=_SCATTERED)
    left = next((part.pieces[-1] for part, mutes in found if not mutes), None)
    return Proposal(mutes, f"“{_shown(left)[:80]}” {UNBOUND}" if left else "")


def mute_for(node: LexborNode) -> Mute | None:
    """A rule that mutes this element alone, or None if only its position would name it."""
    found = chain(by_name([node]), by_context([node], lambda _: False))
    own = (css for css in found if _ids(node.parser.css(css)) == {node.mem_id})
    return next((Mute("ignore", css).limited_to(1) for css in own), None)


def _ids(nodes: Iterable[LexborNode]) -> set[int]:
    return {node.mem_id for node in nodes}


def _shown(piece: Piece) -> str:
    return " ".join(lines_of(piece.node)) if piece.fills_node else piece.text


class _Trial:
    """Tells whether a rule silences the edit and nothing else."""

    def __init__(self, before: Document, after: Document, elsewhere: Elsewhere) -> None:
        self._pages, self._elsewhere = (before, after), elsewhere
        self._filled: set[int] = set()  # the elements that hold nothing but the edit
        self._edited: set[int] = set()  # and all that hold some of it

    def allow(self, parts: list[Part]) -> None:
        pieces = [piece for part in parts for piece in part.pieces]
        self._filled = _ids(piece.node for piece in pieces if piece.fills_node)
        self._edited = _ids(node for piece in pieces for node in lineage(piece.node))
        lone = [part.pieces[0] for part in parts if not (part.old and part.new)]
        for piece in filter(lambda each: each.fills_node, lone):  # with what came around them
            for node in islice(lineage(piece.node), 1, _MOST_WRAPPERS):
                inside = (p for p in lone if is_within(p.node, {node.mem_id}))
                if len(text_of(node)) > sum(len(key_of(each.text)) for each in inside):
                    break
                self._filled.add(node.mem_id)

    def is_filled(self, node: LexborNode) -> bool:
        return node.mem_id in self._filled

    def is_edited(self, node: LexborNode) -> bool:
        return node.mem_id in self._edited

    def best_of(self, passing: Iterable[Mute]) -> list[Mute]:
        """The first rule that matches once, or else the first, limited to the matches that it has.

        One that matches more often is for noise that the page repeats, as for phones and desktops.
        """
        repeated = []
        for mute in passing:
            matches = max(matches_on(mute, page) for page in self._pages)
            if matches <= 1:
                return [mute.limited_to(1)]
            repeated.append(mute.limited_to(matches))
        return repeated[:1]

    def passes_selector(self, css: str, part: Part) -> bool:
        for page, piece in zip(self._pages, (part.old, part.new), strict=True):
            assert page.outline
            matched = _ids(page.outline.boxes[0].node.parser.css(css))
            if not (matched <= self._filled and (not piece or piece.node.mem_id in matched)):
                return False
        return self.passes_elsewhere(Mute("ignore", css))

    def passes_pattern(self, pattern: str, texts: Sequence[str]) -> bool:
        """`texts` are what it is to match before and after: each once, or nothing if empty."""
        mute = Mute("ignore_text", pattern)
        for page, text in zip(self._pages, texts, strict=True):
            found = silenced_by(mute, page)
            is_own = all(not each.node or self.is_edited(each.node) for each in found)
            if not is_own or {key_of(each.text) for each in found} != {key_of(text)} - {""}:
                return False
            if page.data and len(found) > 1:
                return False
        return self.passes_elsewhere(mute)

    def passes_elsewhere(self, mute: Mute) -> bool:
        if not (self._elsewhere.sharing or self._elsewhere.others):
            return True
        own = [silenced_by(mute, page) for page in self._pages]
        known, counts = {each.text for side in own for each in side}, set(map(len, own))
        return all(
            len(silenced_by(mute, page)) in counts for page in self._elsewhere.sharing
        ) and all(
            each.text in known
            for page in self._elsewhere.others
            for each in silenced_by(mute, page)
        )


def _for_part(part: Part, trial: _Trial) -> list[Mute]:
    """An element if all of it varies, or else the words that vary within it."""
    if not (part.old and part.new):
        return _by_own_name(part, trial) or _by_very_text(part, trial)
    texts = [_shown(piece) for piece in part.pieces]
    slots = slots_between(*texts)
    stays = "".join([slot.lead for slot in slots] + [slot.tail for slot in slots[-1:]])
    is_label = len(stays) <= _LONGEST_LABEL and not re.search(r"\d", stays)
    is_chance = len(re.findall(r"\w", stays)) < FIRM_CONTEXT or 4 * len(stays) < len(texts[1])
    # A price's unit stands beside every price, while words before it say which one it is.
    has_name = slots and re.search(r"[^\W\d]{3}", slots[0].lead)
    is_bare = not has_name if all(map(is_price, texts)) else is_label and is_chance
    if is_bare:
        return _by_element(part, trial) or _by_words(part, trial)
    return _by_words(part, trial) or (_by_element(part, trial) if is_label else [])


def _by_element(part: Part, trial: _Trial) -> list[Mute]:
    twins = [piece.node for piece in part.pieces]
    found = chain(by_name(twins), by_context(twins, trial.is_edited))
    return trial.best_of(Mute("ignore", css) for css in found if trial.passes_selector(css, part))


def _by_own_name(part: Part, trial: _Trial) -> list[Mute]:
    """For what came or went: its neighbours only mark a place at which anything may come."""
    [piece] = part.pieces
    for node in takewhile(trial.is_filled, lineage(piece.node)):
        whole = replace(piece, node=node)
        widened = Part(part.old and whole, part.new and whole)
        passing = [css for css in by_name([node]) if trial.passes_selector(css, widened)]
        if found := trial.best_of([Mute("ignore", css) for css in passing]):
            return found
    return []


def _by_very_text(part: Part, trial: _Trial) -> list[Mute]:
    text = _shown(part.pieces[0])
    if not text or len(text) > _LONGEST_LITERAL:
        return []
    is_whole = text == part.pieces[0].line
    pattern = f"^{literal(text)}$" if is_whole else rf"(?<!\S){literal(text)}(?!\w)"
    texts = [text if piece else "" for piece in (part.old, part.new)]
    return [Mute("ignore_text", pattern)] if trial.passes_pattern(pattern, texts) else []


def _by_words(part: Part, trial: _Trial) -> list[Mute]:
    # Another event may tell of another difference in the same passage.
    edited = [key_of(piece.text) for piece in part.pieces]
    slots = [
        slot
        for slot in slots_between(*(piece.line for piece in part.pieces))
        if all(key_of(value) in text for value, text in zip(slot.values, edited, strict=True))
    ]
    return _patterns(slots, trial)


def _patterns(slots: list[Slot], trial: _Trial) -> list[Mute]:
    """One for each slot, or none at all."""
    found = []
    for slot in slots if len(slots) <= _MOST_SLOTS else ():
        tried = filter(None, (pattern_of(slot, least) for least in (FIRM_CONTEXT, _LEAST_CONTEXT)))
        passing = [each for each in tried if trial.passes_pattern(each, slot.values)]
        if not passing:
            return []
        found += trial.best_of(Mute("ignore_text", each) for each in passing)
    return found


def _references(event: Event, before: Document, after: Document) -> list[Part]:
    """The links or pictures whose addresses changed."""
    old, new = (spot.elements if not spot.edge else () for spot in locate(event, before, after))
    if len(old) != len(new) or any(node.tag not in ("a", "img") for node in (*old, *new)):
        return []
    return [
        Part(*(Piece(node, node.text(), "") for node in twins))
        for twins in zip(old, new, strict=True)
    ]


def _for_values(event: Event, page: Document, trial: _Trial) -> Proposal:
    """For metadata and for files, which have no elements. A field is known by its name."""
    old, new = ((each or "").splitlines() for each in (event.previous_value, event.current_value))
    data, is_named = page.data, any(each.name == event.region for each in page.readings)
    has_fields = not data or data.format in ("json", "xml") or bool(data.delimiter)
    if has_fields and event.confidence == "anchored" and not is_named:
        label = f"{event.region}: "
        slots = slots_between(*old, *new) if len(old) == len(new) == 1 else []
        narrow = pattern_of(slots[0], label=label) if len(slots) == 1 else None
        return Proposal((Mute("ignore_text", narrow or f"^{literal(label)}.*"),))
    pairs = zip(old, new, strict=True) if len(old) == len(new) <= MOST_PARTS else ()
    found = [_patterns(slots_between(*pair), trial) for pair in pairs]
    if found and all(found):
        return Proposal(tuple(dict.fromkeys(chain(*found))))
    if is_named:
        return Proposal(refusal=_NAMED)
    return Proposal(refusal=f"“{(new or old or [''])[0][:80]}” {UNBOUND}")
