"""Within the content, a slider or a box of teasers is noise only while its items take turns."""

from collections.abc import Iterable
from functools import cache

from sitewatch.content.diff.units import Edit, Unit
from sitewatch.content.html.outline import Box, Outline
from sitewatch.content.noise import roles
from sitewatch.content.noise.layout import links_in

# Zones that may be the content's own, and whose items have links to tell them by.
CHANGING = frozenset((roles.SIDEBAR, roles.RELATED, roles.BANNER, roles.SHARING))


class Turnover:
    """Sets the links of such parts in one version against those in the other."""

    def __init__(self, before: Outline, after: Outline) -> None:
        self._sides = before, after
        self.in_zones, self._sliders = cache(self._in_zones), cache(_sliders)
        self._are_replaced, self._texts = cache(self._slides_are_replaced), cache(self._slide_texts)

    def in_a_slider(self, edit: Edit) -> bool:
        """Whether slides only changed places, were cloned, or most were replaced by others."""
        if not all(self._is_on_a_slide(unit, side) for unit, side in self._units(edit)):
            return False
        is_copy = all(unit.text in text for unit, _ in self._units(edit) for text in self._texts())
        return edit.is_move or is_copy or self._are_replaced()

    def _in_zones(self, reason: str) -> bool:
        """A list of the latest things loses a link for each that it gains. An editor's need not."""
        was, now = (
            _links(box for box, why in side.zones.items() if why == reason and _is_in(box, side))
            for side in self._sides
        )
        if not (was and now):
            return True
        has_rolled = bool(set(was) - set(now)) and bool(set(now) - set(was))
        return has_rolled or (was != now and (reason != roles.SIDEBAR or len(was) == len(now)))

    def _units(self, edit: Edit) -> list[tuple[Unit, Outline]]:
        pairs = zip((edit.old, edit.new), self._sides, strict=True)
        return [(unit, side) for unit, side in pairs if unit]

    def _is_on_a_slide(self, unit: Unit, side: Outline) -> bool:
        return any(box.holds(unit.passage.index) for box in self._sliders(side))

    def _slide_texts(self) -> list[str]:
        return ["\n".join(map(side.text_of, self._sliders(side))) for side in self._sides]

    def _slides_are_replaced(self) -> bool:
        was, now = (set(_links(self._sliders(side))) for side in self._sides)
        return len(was) > 1 and len(now) > 1 and 2 * len(was & now) < min(len(was), len(now))


def _sliders(outline: Outline) -> list[Box]:
    """One that is most of the content is its listing."""
    most = outline.size(outline.main or outline.boxes[0]) / 2
    named = (box for box in outline.boxes if roles.CAROUSEL in roles.roles_of(box))
    return [box for box in named if outline.size(box) < most]


def _is_in(box: Box, outline: Outline) -> bool:
    return outline.main is not None and outline.main.holds(box.start)


def _links(boxes: Iterable[Box]) -> list[str]:
    return [href for box in boxes for href in links_in(box)]
