"""What looks different in two screenshots of a page, apart from what edits explain.

Text is the business of the text's own comparison, which tells or mutes each difference. So text
that differs is masked here, be it a price or a clock, and so is whatever it has pushed aside. The
rest is compared pixel by pixel. A box that was pushed is compared by its style and its images,
since its pixels fall on another grid and over another background.
"""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from sitewatch.content.appearance import areas
from sitewatch.content.appearance.pairing import Pair, pairs
from sitewatch.content.appearance.screenshot import Box, Screenshot, corners
from sitewatch.vocabulary import Area

_OVERHANG = 4  # pixels by which letters may reach out of their box
_SHADOW = 32  # pixels around a box in which its shadow and its round corners lie


class Difference(NamedTuple):
    previous_areas: tuple[Area, ...] = ()
    areas: tuple[Area, ...] = ()
    # A mark for each style and each image that was replaced, which is the same on any page.
    styles: frozenset[str] = frozenset()
    images: frozenset[str] = frozenset()
    # Those marks that a script or a server may have drawn from a few: of the images, and of the
    # styles that came with another class or `style` attribute.
    swaps: frozenset[str] = frozenset()


class Comparison:
    """Two screenshots of a page.

    With `is_edited` the page has edits, which explain other classes and images where the text was
    rewritten. With `has_picture_edits`, the text's comparison has told or muted the images that
    have another address.
    """

    def __init__(
        self,
        before: Screenshot,
        after: Screenshot,
        *,
        is_edited: bool = False,
        has_picture_edits: bool = False,
    ) -> None:
        self._before, self._after = before, after
        self._is_edited, self._has_picture_edits = is_edited, has_picture_edits
        self._old_styles = {box.style for box in before.layout.root.walk()}
        self._new_styles = {box.style for box in after.layout.root.walk()}
        self._edited: list[Pair] = []  # muted boxes too
        self._masks: list[Area] = []  # over those
        self._restyled: list[tuple[Pair, Box, Box]] = []
        self._pushed: list[tuple[Box, Box]] = []
        for pair in pairs(Pair(before.layout.root, after.layout.root)):
            self._sort(pair)

    def difference(self, unsteady: Sequence[Area] = ()) -> Difference:
        """`unsteady` are areas of the later screenshot that differ from one visit to the next."""
        before, after = self._before.pixels, self._after.pixels
        unsteady = [*unsteady, *self._drawings_in(unsteady)]
        masks = [*unsteady, *self._masks]
        # With nothing to push them, boxes that stand elsewhere are the change.
        pushed = self._pushed if self._edited or self._restyled else []
        swept = [area for old, new in pushed for area in _swept(old, new)]
        in_place = areas.differing(before, after, [*masks, *swept])
        old_areas, new_areas, styles, images = [*in_place], [*in_place], set(), set()
        swaps = set()
        for pair, old, new in self._restyled:
            was, now = self._shown(pair, old, new, masks, unsteady)
            old_areas += was
            new_areas += now
            if now and old.style != new.style:
                styles.add(mark := f"{old.style} {new.style}")
                if old.name != new.name:
                    swaps.add(mark)
            if now and old.image != new.image:
                images.add(f"{old.image} {new.image}")
        if in_place and not (styles or images):
            styles.add(sha256(after.crop(corners(in_place[0])).tobytes()).hexdigest())
        previous, current = areas.joined(old_areas, before), areas.joined(new_areas, after)
        if previous and not current:  # the page now ends above them
            current = (Area(0, max(after.height - _SHADOW, 0), after.width, _SHADOW),)
        marks = map(frozenset, (styles, images, swaps | images))
        return Difference(previous, current, *marks)

    def place_of(
        self, previous: str | None, current: str | None
    ) -> tuple[tuple[Area, ...], tuple[Area, ...]]:
        """The areas of an edit's two values, each in its own screenshot. Empty if it is unseen."""
        olds = [pair.old for pair in self._edited if pair.old]
        news = [pair.new for pair in self._edited if pair.new]
        return (
            areas.joined(_showing(previous, olds), self._before.pixels),
            areas.joined(_showing(current, news), self._after.pixels),
        )

    def swapped_images(self) -> tuple[tuple[Area, ...], tuple[Area, ...]]:
        """As `place_of`, for the images that have another address."""
        found = [(p.old, p.new) for p in self._edited if p.old and p.new]
        swapped = [(old, new) for old, new in found if old.source != new.source]
        return (
            areas.joined((old.area for old, _ in swapped), self._before.pixels),
            areas.joined((new.area for _, new in swapped), self._after.pixels),
        )

    def _drawings_in(self, unsteady: Sequence[Area]) -> Iterator[Area]:
        """Each drawing that an area reaches, since a clock's hand may have stood anywhere in it.

        Not one that text stands on, which is the backdrop of other things.
        """
        boxes = list(self._after.layout.root.walk()) if unsteady else []
        texts = [box.text_area for box in boxes if box.text_area]
        for area in (box.area for box in boxes if box.is_drawing):
            if areas.meets(area, unsteady) and not areas.meets(area, texts):
                yield areas.grown(area, _OVERHANG)

    def _sort(self, pair: Pair) -> None:
        old, new = pair.old, pair.new
        if pair.is_muted:
            self._mask(pair, _whole_masks(pair))
        elif not (old and new):
            if pair.parent and pair.parent.has_other_content and pair.sides[0].content:
                self._mask(pair, _whole_masks(pair))
        else:
            is_seen = bool(old.style and new.style)
            looks_different = is_seen and (old.style, old.image) != (new.style, new.image)
            if looks_different and self._follows_an_edit(pair, old, new):
                self._mask(pair, _whole_masks(pair))
            elif pair.has_other_content and old.text != new.text:
                self._mask(pair, _text_masks(pair))
            elif looks_different:
                self._restyled.append((pair, old, new))
            if old.area != new.area:
                self._pushed.append((old, new))

    def _mask(self, pair: Pair, masks: Iterator[Area]) -> None:
        self._edited.append(pair)
        self._masks += masks

    def _follows_an_edit(self, pair: Pair, old: Box, new: Box) -> bool:
        """Whether the box looks different for what it now holds, or for where it now stands."""
        has_other_image = old.source != new.source and old.image != new.image
        is_another = old.name != new.name or (pair.is_reordered and old.text != new.text)
        if has_other_image and self._has_picture_edits:
            return True
        if has_other_image and self._is_edited and _is_in_rewritten_text(pair):
            return True
        is_edited = self._is_edited or self._has_picture_edits
        if is_edited and is_another and pair.has_other_content:
            return True
        # As in a striped table, whose rows trade their styles when one is added.
        is_traded = new.style in self._old_styles or old.style in self._new_styles
        return pair.is_reordered and is_traded and old.image == new.image

    def _shown(
        self, pair: Pair, old: Box, new: Box, masks: list[Area], unsteady: Sequence[Area]
    ) -> tuple[list[Area], list[Area]]:
        """The areas, before and after, in which a box's other style can be seen."""
        was, now = old.area, new.area
        if areas.is_empty(was) and areas.is_empty(now):
            return [], []
        if _in_parent(pair, "old") != _in_parent(pair, "new"):
            was, now = (now if areas.is_empty(was) else was), (was if areas.is_empty(now) else now)
            is_unsteady = any(areas.overlap(now, each) == now for each in unsteady)
            return ([], []) if is_unsteady else ([was], [now])
        # Only the part that is on both screenshots.
        right, down = now.x - was.x, now.y - was.y
        was = areas.overlap(was, areas.whole(self._before.pixels))
        now = areas.overlap(areas.moved(was, right, down), areas.whole(self._after.pixels))
        if areas.is_empty(now):
            return [], []
        was = areas.moved(now, -right, -down)
        found = areas.differing(
            self._before.pixels.crop(corners(was)),
            self._after.pixels.crop(corners(now)),
            (areas.moved(mask, -now.x, -now.y) for mask in masks),
        )
        return (
            [areas.moved(area, was.x, was.y) for area in found],
            [areas.moved(area, now.x, now.y) for area in found],
        )


def _is_in_rewritten_text(pair: Pair) -> bool:
    """Whether the nearest box with text is now about something else, as a card of another item.

    It has lost its first text, or it has lost half of its texts in a list that has shifted.
    """
    olds, news = ([each.text for each in box.walk() if each.text] for box in pair.sides)
    if not olds:
        return bool(pair.parent and _is_in_rewritten_text(pair.parent))
    gone = set(olds) - set(news)
    return olds[0] in gone or (pair.is_reordered and 2 * len(gone) >= len(set(olds)))


def _in_parent(pair: Pair, side: str) -> Area:
    """The area of one side's box, counted from its parent's corner."""
    origin = getattr(pair.parent or pair, side).area
    return areas.moved(getattr(pair, side).area, -origin.x, -origin.y)


def _whole_masks(pair: Pair) -> Iterator[Area]:
    """What a box covers. What floats in it or is placed by hand may lie outside it."""
    margin = _OVERHANG if pair.old and pair.new else _SHADOW
    inside = (each.area for box in pair.sides for each in box.walk())
    return (areas.grown(area, margin) for area in inside if not areas.is_empty(area))


def _text_masks(pair: Pair) -> Iterator[Area]:
    """The lines of a box's own text, from edge to edge, since an icon may follow their end."""
    for box in pair.sides:
        if text := box.text_area:
            yield areas.grown(text, _OVERHANG)
            yield areas.grown(text._replace(x=box.area.x, width=box.area.width), _OVERHANG)


def _swept(old: Box, new: Box) -> Iterator[Area]:
    """Where pixels differ because a box stands elsewhere, or has another size."""
    was, now = old.area, new.area
    has_only_grown = was._replace(height=0) == now._replace(height=0)
    if has_only_grown and not (old.has_backdrop or new.has_backdrop):
        end = was.y + min(was.height, now.height)
        yield areas.grown(Area(was.x, end, was.width, abs(was.height - now.height)), _SHADOW)
    else:
        yield from (areas.grown(each, _SHADOW) for each in (was, now) if not areas.is_empty(each))


def _showing(value: str | None, boxes: list[Box]) -> Iterator[Area]:
    """The areas of those among the boxes that show a line of the value, or a part of one."""
    lines = [squeezed for line in (value or "").splitlines() if (squeezed := "".join(line.split()))]
    shown = [each for box in boxes for each in box.walk() if each.text_area] if lines else []
    holding = [box for box in shown if any(line in box.text for line in lines)]
    # A row of cells is one line.
    within = (box for box in shown if any(box.text in line for line in lines))
    return (box.text_area for box in holding or within if box.text_area)
