"""A slider or a box of teasers is noise only while its items take turns, as their links show."""

from collections.abc import Iterable

from sitewatch.content.caching import cached_method
from sitewatch.content.diff.units import Edit
from sitewatch.content.html.outline import Box, Outline
from sitewatch.content.noise import roles
from sitewatch.content.noise.layout import FEWEST_LINKS, links_in

# Zones that may be the content's own, and whose items have links to tell them by.
CHANGING = frozenset((roles.SIDEBAR, roles.RELATED, roles.BANNER, roles.SHARING))

_TEASER = range(-1, 3)  # passages around a link: a date before it, and a summary after


class Turnover:
    """Sets the links of such parts in one version against those in the other."""

    def __init__(self, before: Outline, after: Outline) -> None:
        self._sides = before, after

    def reason(self, edit: Edit) -> str | None:
        """Why the edit is only a turn, in a slider or in a list of news beside the content."""
        if _is_among(edit, self._slide_passages()):
            is_copy = all(unit.text in side for unit in edit.units for side in self._slide_texts())
            return roles.CAROUSEL if edit.is_move or is_copy or self._slides_replaced() else None
        return roles.SIDEBAR if _is_among(edit, self._rolled_teasers()) else None

    @cached_method
    def in_zones(self, reason: str) -> bool:
        """A list of the latest things loses a link for each that it gains. An editor's need not."""
        was, now = (_links(_zones_in_content(side, reason)) for side in self._sides)
        has_rolled = bool(set(was) - set(now)) and bool(set(now) - set(was))
        may_be_a_turn = was != now and (len(was) == len(now) or reason == roles.SHARING)
        return not (was and now) or has_rolled or may_be_a_turn

    @cached_method
    def _rolled_teasers(self) -> list[set[int]]:
        """In each version, the passages of the links that came at the top and left at the end."""
        was, now = map(_links_beside, self._sides)
        gone, come = (
            {rank: own[href] for rank, href in enumerate(own) if href not in other}
            for own, other in ((was, now), (now, was))
        )
        if not (gone and come and (min(come) < min(gone) or len(come) >= FEWEST_LINKS)):
            return [set(), set()]
        return [{at + step for at in side.values() for step in _TEASER} for side in (gone, come)]

    @cached_method
    def _slide_passages(self) -> list[set[int]]:
        return [{p.index for b in _sliders(side) for p in side.within(b)} for side in self._sides]

    @cached_method
    def _slide_texts(self) -> list[str]:
        return ["\n".join(map(side.text_of, _sliders(side))) for side in self._sides]

    @cached_method
    def _slides_replaced(self) -> bool:
        was, now = (set(_links(_sliders(side))) for side in self._sides)
        return len(was) > 1 and len(now) > 1 and 2 * len(was & now) < min(len(was), len(now))


def _is_among(edit: Edit, passages: list[set[int]]) -> bool:
    return all(u.passage.index in passages[at] for at, u in enumerate((edit.old, edit.new)) if u)


def _sliders(outline: Outline) -> list[Box]:
    """The outermost ones. One that is most of the content is its listing."""
    most, found = outline.size(_content(outline)) / 2, outline.boxes[:0]
    for box in (each for each in outline.boxes if roles.CAROUSEL in roles.roles_of(each)):
        if outline.size(box) < most and not (found and box.start < found[-1].end):
            found.append(box)
    return found


def _links_beside(outline: Outline) -> dict[str, int]:
    """The passage of each unmuted link outside the content, if the content outweighs them."""
    main = _content(outline)
    rest = outline.passages[: main.start] + outline.passages[main.end :]
    sizes = {each.index: len(each.text) for each in rest if not each.noise}
    links = {href: at for at, href, _, node in outline.anchors if at in sizes and node.tag == "a"}
    return links if sum(sizes.values()) < outline.prose(main) else {}


def _zones_in_content(outline: Outline, reason: str) -> list[Box]:
    zones = (box for box, why in outline.zones.items() if why == reason)
    return [box for box in zones if _content(outline).holds(box.start)]


def _content(outline: Outline) -> Box:
    return outline.main or outline.boxes[0]


def _links(boxes: Iterable[Box]) -> list[str]:
    return [href for box in boxes for href in links_in(box)]
