"""Where a lone page has its title and its content, and what stands around them."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from operator import attrgetter

from sitewatch.content.html.headings import is_a_name
from sitewatch.content.html.outline import Box, Outline, Passage
from sitewatch.content.noise import roles
from sitewatch.content.noise.lexicon import RECOMMENDED

FEWEST_LINKS = 3  # in a list of them
_FRAME_TAGS = frozenset(("nav", "footer", "aside", "dialog", "noscript"))
_LINKING = frozenset((roles.MENU, roles.HEADER, roles.SIDEBAR))
_APART = frozenset((roles.COOKIES, roles.POPUP, roles.FOOTER))
_CONTROLS = frozenset(("option", "button", "label"))
_CONTENT_ID = re.compile(r"(?:(?:main|page|primary)[-_]?)?(?:content|main)", re.IGNORECASE)
_SUBHEADINGS = frozenset(("h2", "h3", "h4", "h5"))

# In looking for the content, a character counts for less in a link, and hardly at all in a frame.
_LINK_WEIGHT, _FRAME_WEIGHT = 0.25, 0.05
_BULK = 0.7  # of a page's weight
_LEAST_MAIN = 0.2  # a lighter `main` was closed early, or names the first screen alone
_AMPLE = 2000  # a `main` of this weight is believed whatever stands around it
_PARAGRAPH = 150  # characters outside links
_MOST_BEFORE_TITLE = {"h1": 0.6, "h2": 0.05}  # of the page's weight


class Layout:
    """`main` is the box that the page declares as its content, or else holds its title and bulk."""

    def __init__(self, outline: Outline) -> None:
        self.outline, self.root = outline, outline.boxes[0]
        named = (box for box in outline.boxes if box.attributes or box.tag in roles.TAGS)
        self.roles = {box: found for box in named if (found := roles.roles_of(box))}
        self.marked: dict[str, list[Box]] = defaultdict(list)
        for box, found in self.roles.items():
            for role in found:
                self.marked[role].append(box)
        self._linked = [0, *accumulate(map(_linked, outline.passages))]
        self._frame = list(self._marked_frame())
        self._weights = self._running_weights()
        declared = self._declared_main()
        self.bulk = self._bulk(declared or self.root)
        self.title = self._title(declared)
        around_bulk = [box for box in self.bulk.lineage() if not self.title or self.has_title(box)]
        self.declared = declared or self._named_main()
        self.main = self.declared or next(iter(around_bulk), self.root)

    def has_title(self, box: Box) -> bool:
        return self.title is not None and box.holds(self.title.index)

    def is_framed(self, passage: Passage) -> bool:
        after = bisect(self._frame, passage.index, key=attrgetter("start"))
        return after > 0 and self._frame[after - 1].holds(passage.index)

    def weight(self, box: Box) -> float:
        return self._weights[box.end] - self._weights[box.start]

    def link_share(self, box: Box) -> float:
        return (self._linked[box.end] - self._linked[box.start]) / max(self.outline.size(box), 1)

    @cached_property
    def text_span(self) -> range:
        """The passages from the title to the last paragraph of the main content."""
        start = max(self.title.index if self.title else 0, self.main.start)
        passages = reversed(self.outline.passages[start : self.bulk.end])
        long = (each for each in passages if len(each.text) - each.linked > _PARAGRAPH)
        paragraphs = (each for each in long if not self.is_framed(each))
        section = (self.title and self.title.box.parent) or self.bulk
        end = min(section.end, self.bulk.end)
        return range(start, next((each.index + 1 for each in paragraphs), end))

    @cached_property
    def side_columns(self) -> set[Box]:
        """The columns of a grid or of a layout table that stand beside the bulk's column."""
        lineage = set(self.bulk.lineage())
        columns = (box for box in self.marked[roles.COLUMN] if box not in lineage)
        return {box for box in columns if box.parent in lineage and box.parent is not self.bulk}

    @cached_property
    def first_menu(self) -> Box | None:
        """The site's first header or menu of some size."""
        marked = self.marked[roles.HEADER] + self.marked[roles.MENU]
        menus = (box for box in marked if box.count >= FEWEST_LINKS)
        return min(menus, key=attrgetter("start"), default=None)

    def has_peers(self, box: Box) -> bool:
        return self._kinds[_kind(box)] >= FEWEST_LINKS

    @cached_property
    def _kinds(self) -> Counter[object]:
        return Counter(map(_kind, self.outline.boxes))

    @cached_property
    def recommending(self) -> dict[int, Passage]:
        """Headings such as "You may also like", by their position and by the next."""
        passages = self.outline.passages
        headings = (passages[box.start] for box in self.outline.boxes if box.tag in _SUBHEADINGS)
        found = (each for each in headings if RECOMMENDED.search(each.text[:_PARAGRAPH]))
        return {at: each for each in found for at in (each.index, each.index + 1)}

    def _marked_frame(self) -> Iterator[Box]:
        """The outermost boxes that are marked as frame, but for wrappers such as `has-sidebar`."""
        done = 0
        for box, found in self.roles.items():
            is_named = found & _APART or (found & _LINKING and self.link_share(box) > 1 / 2)
            if box.start < done or not (box.tag in _FRAME_TAGS or is_named):
                continue
            if not box.node.css_first("main" if box.tag in _FRAME_TAGS else "main, h1, article"):
                done = box.end
                yield box

    def _running_weights(self) -> list[float]:
        weights = [len(p.text) - (1 - _LINK_WEIGHT) * _linked(p) for p in self.outline.passages]
        for box in self._frame:
            weights[box.start : box.end] = [w * _FRAME_WEIGHT for w in weights[box.start : box.end]]
        return [0, *accumulate(weights)]

    def _declared_main(self) -> Box | None:
        mains = [box for box in self.outline.boxes if box.tag == "main"]
        if not mains:
            return None
        main = next((box for box in mains[0].lineage() if box.end >= mains[-1].end), self.root)
        is_credible = self.weight(main) >= min(_LEAST_MAIN * self.weight(self.root), _AMPLE)
        return main if is_credible else None

    def _named_main(self) -> Box | None:
        """Older pages mark their content with an id: the innermost such box that has most of it."""
        least = self.weight(self.root) / 2
        heavy = (box for box in reversed(self.outline.boxes) if self.weight(box) > least)
        named = (box for box in heavy if _CONTENT_ID.fullmatch(box.attributes.get("id") or ""))
        return next((box for box in named if not self.title or self.has_title(box)), None)

    def _bulk(self, whole: Box) -> Box:
        """The smallest box of several passages that has most of the weight."""
        bulk, least = whole, _BULK * self.weight(whole)
        for box in self.outline.boxes:
            if box.parent is bulk and box.count > 1 and self.weight(box) >= least:
                bulk = box
        return bulk

    def _title(self, declared: Box | None) -> Passage | None:
        """The page's own heading, rather than the site's name in its masthead."""
        boxes, passages = self.outline.boxes, self.outline.passages
        for tag, most in _MOST_BEFORE_TITLE.items():
            latest = most * self.weight(self.root) + (_PARAGRAPH if tag == "h1" else 0)
            early = (b for b in boxes if b.tag == tag and self._weights[b.start] <= latest)
            headings = [passages[box.start] for box in early]
            own = [each for each in headings if self._may_be_title(each, len(headings))]
            inside = [each for each in own if declared and declared.holds(each.index)]
            if inside or (own and (tag == "h1" or not declared)):
                return (inside or own)[0]
        return None

    def _may_be_title(self, heading: Passage, rivals: int) -> bool:
        is_teaser = heading.is_mostly_linked and rivals > 1
        return is_a_name(heading.text) and not (is_teaser or self.is_framed(heading))


def _linked(passage: Passage) -> int:
    """How many of its characters are there to be clicked."""
    return len(passage.text) if passage.box.tag in _CONTROLS else passage.linked


def _kind(box: Box) -> object:
    """What the items of one list have in common, and so do the same parts of such items."""
    around = box.parent and (box.parent.attributes.get("class") or box.parent)
    return around, box.tag, box.attributes.get("class") or box.count


def links_in(box: Box) -> list[str]:
    return [link.attrs.get("href") or "" for link in box.node.css("a[href]")]
