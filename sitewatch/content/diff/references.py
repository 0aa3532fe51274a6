"""Links that came, went or lead elsewhere, and replaced pictures, where the text stayed.

One that came or went with its item has no counterpart, and is part of that item's edit.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator

from msgspec.structs import replace

from sitewatch.content.addresses import (
    REBUILT,
    addresses_in,
    labelled,
    picture_likeness,
    picture_name,
    picture_path,
    swap_of,
)
from sitewatch.content.diff.lines import value_change
from sitewatch.content.html.elements import shown_text
from sitewatch.content.html.outline import Outline
from sitewatch.content.html.places import Places
from sitewatch.content.html.references import (
    Reference,
    anchors_in_content,
    link_identity,
    references_in,
)
from sitewatch.content.html.selectors import selector_of
from sitewatch.content.html.text import squeezed
from sitewatch.content.values import Change

_TELLING = 20  # characters; a shorter text, such as a badge or a price, may be any card's
_MOST_APART = 20  # more links or pictures than this, on one page, make one event

Pair = tuple[Reference, Reference]


def reference_changes(before: Places, after: Places, bases: tuple[str, str]) -> list[Change]:
    """A change for each link or picture, or for all that have made one and the same move."""
    sides = before.outline, after.outline
    was, now = ([anchor[1] for anchor in anchors_in_content(side)] for side in sides)
    if was == now:
        return []
    old, new = (list(references_in(*side)) for side in zip(sides, bases, strict=True))
    texts = [Counter(each.text for each in side.passages) for side in sides]
    pictures = [{picture_name(r.url) for r in side if r.aspect == "picture"} for side in (old, new)]
    groups: dict[tuple[Hashable, Hashable], dict[Hashable, Pair]] = defaultdict(dict)
    for one, other in _each_picture_once(_pairs(old, new, texts)):
        names = _name(one), _name(other)
        is_shuffled = names[0] != names[1] and names[0] in pictures[1] and names[1] in pictures[0]
        if not (_is_same(one, other) or is_shuffled):
            is_rebuilt = one.aspect == "picture" and _likeness(one, other) == "rebuilt"
            move = names if is_rebuilt else swap_of(one.url, other.url)
            groups[(one.aspect, is_rebuilt), move].setdefault(names, (one, other))
    sizes = Counter(kind for kind, _ in groups)
    events: dict[Hashable, list[Pair]] = defaultdict(list)
    for (kind, swap), pairs in groups.items():
        events[kind, swap if sizes[kind] <= _MOST_APART else None] += pairs.values()
    changes = [_change(pairs, after) for pairs in events.values()]
    if linked := _only_linked_here(_beyond(new, old), before.outline, texts):
        changes.append(_change([(replace(each, url=""), each) for each in linked], after))
    if unlinked := _only_linked_here(_beyond(old, new), after.outline, texts):
        changes.append(_change([(each, replace(each, url="")) for each in unlinked], before))
    return changes


def mute_rebuilt_picture(change: Change) -> Change:
    """Muted if only a build hash differs. It comes last, so that a second fetch has had its say."""
    if change.aspect != "picture" or change.muted:
        return change
    old, new = addresses_in(change.previous_value), addresses_in(change.current_value)
    is_rebuilt = len(old) == len(new) and set(map(picture_likeness, old, new)) == {"rebuilt"}
    return replace(change, muted=REBUILT) if is_rebuilt else change


def _each_picture_once(pairs: Iterator[Pair]) -> Iterator[Pair]:
    """A thumbnail and its link to the full size are one picture."""
    seen: set[tuple[str, str]] = set()
    for old, new in pairs:
        if old.aspect == "picture":
            paths = picture_path(old.url), picture_path(new.url)
            if paths in seen:
                continue
            seen.add(paths)
        yield old, new


def _beyond(references: list[Reference], others: list[Reference]) -> list[Reference]:
    """Those that lead where none of the others does. A theme moves a card's link to other words."""
    known = set(map(_name, others))
    return [each for each in references if _name(each) not in known]


def _only_linked_here(
    references: list[Reference], other: Outline, texts: list[Counter[str]]
) -> list[Reference]:
    """The links whose passage the other page has too, with no link on their words."""
    linked: dict[int, list[str]] = defaultdict(list)
    for index, written, _, node in other.anchors:
        if written.strip() not in ("", "#"):
            linked[index].append(squeezed(shown_text(node)))
    plain = {
        each.text: "".join(linked[each.index])
        for each in other.passages
        if not (each.noise or each.linked == len(each.text))
        and all(c[each.text] == 1 for c in texts)
    }
    return [
        each
        for each in references
        if (text := each.passage.text) in plain
        and each.aspect == "link"
        and (words := squeezed(each.label))
        and words in squeezed(text)
        and words not in plain[text]
    ]


def _name(reference: Reference) -> str:
    return (link_identity if reference.aspect == "link" else picture_name)(reference.url)


def _likeness(old: Reference, new: Reference) -> str:
    return picture_likeness(old.url, new.url)


def _is_same(old: Reference, new: Reference) -> bool:
    if old.written == new.written:  # a page that has moved takes its relative addresses along
        return True
    return _name(old) == _name(new) if old.aspect == "link" else _likeness(old, new) == "same"


def _pairs(old: list[Reference], new: list[Reference], texts: list[Counter[str]]) -> Iterator[Pair]:
    """Those in the very same surroundings, and then those that one text of their own identifies."""
    spots: dict[Hashable, tuple[list[Reference], list[Reference]]] = defaultdict(lambda: ([], []))
    for side, references in enumerate((old, new)):
        for each in references:
            spots[_kind(each), each.neighbours][side].append(each)
    left: tuple[list[Reference], list[Reference]] = [], []
    for gone, come in spots.values():
        kept, gone, come = _by_name(gone, come)
        yield from kept
        if len(gone) == len(come):
            yield from zip(gone, come, strict=True)
        else:
            left[0].extend(gone)
            left[1].extend(come)
    known = [{_name(each) for each in side} for side in (new, old)]
    yield from _by_witness(
        left, known, [Counter(r.label for r in side) for side in (old, new)], texts
    )


def _kind(reference: Reference) -> Hashable:
    """A picture's `alt` often changes with it. A link with other words is an edit of the text."""
    return reference.aspect, reference.node.tag == "a" and reference.label, reference.title


def _by_name(
    old: list[Reference], new: list[Reference]
) -> tuple[list[Pair], list[Reference], list[Reference]]:
    """The pairs that have one name, in whatever order, and the rest of each side."""
    waiting: dict[str, list[Reference]] = defaultdict(list)
    for each in reversed(new):
        waiting[_name(each)].append(each)
    pairs = [(each, others.pop()) for each in old if (others := waiting[_name(each)])]
    taken = {each for pair in pairs for each in pair}
    return pairs, [r for r in old if r not in taken], [r for r in new if r not in taken]


def _by_witness(
    left: tuple[list[Reference], list[Reference]],
    known: list[set[str]],
    labels: list[Counter[str]],
    texts: list[Counter[str]],
) -> Iterator[Pair]:
    """Pairs that alone share a label or a neighbour which each page has once."""
    found: dict[Hashable, tuple[list[Reference], list[Reference]]] = defaultdict(lambda: ([], []))
    for side, references in enumerate(left):
        for each in references:
            witnesses = [
                text
                for text in each.neighbours
                if len(text) >= _TELLING and all(counts[text] == 1 for counts in texts)
            ]
            if each.label and all(counts[each.label] == 1 for counts in labels):
                witnesses.append(f"\0{each.label}")
            for witness in witnesses:
                found[_kind(each), witness][side].append(each)
    taken: set[Reference] = set()
    for gone, come in found.values():
        kept, gone, come = _by_name(*([r for r in side if r not in taken] for side in (gone, come)))
        if len(gone) == len(come) == 1 and not _has_only_moved(gone[0], come[0], known):
            kept.append((gone[0], come[0]))
        taken.update(each for pair in kept for each in pair)
        yield from kept


def _has_only_moved(old: Reference, new: Reference, known: list[set[str]]) -> bool:
    """Whether the other page has them elsewhere. Many links may lead to one page, though."""
    elsewhere = _name(old) in known[0], _name(new) in known[1]
    return all(elsewhere) if old.label and old.aspect == "link" else any(elsewhere)


def _change(pairs: list[Pair], places: Places) -> Change:
    new = pairs[0][1]
    place = places.of(new.passage)
    values = (
        "\n".join(labelled(r.label, r.url) for r in side) for side in zip(*pairs, strict=True)
    )
    return replace(
        value_change(place.region, next(values), next(values), "message"),
        confidence="anchored" if place.is_anchored else "positional",
        aspect=new.aspect,
        place=place.shared,
        selector=selector_of(new.node),
        peripheral=not (place.is_item or places.outline.is_in_main(new.passage)),
    )
