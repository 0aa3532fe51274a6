"""A site's template is what its pages repeat, whatever the markup calls it.

A page is first judged alone, by the features of its parts. Here the site's other pages correct
that both ways: they show a frame that nothing marks, and a page's own text in a marked one.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate, islice, takewhile

from msgspec.structs import replace

from sitewatch.content.addresses import absolute
from sitewatch.content.html.outline import Box, Outline, Passage
from sitewatch.content.noise import roles, veto
from sitewatch.sitewide.acts.evidence import Evidence, Finding, Side
from sitewatch.sitewide.acts.stamps import without_stamps
from sitewatch.sitewide.acts.words import words
from sitewatch.sitewide.events import MANY_PAGES

TEMPLATE = "site template: the same edit, outside the content, on many pages"

_OTHERS = MANY_PAGES - 1  # pages that a page is set against
_MOST_PLACES = 100  # looked into in one run: each costs the reading of a page
_MOST_LINES = 200  # of one edit, each of which is searched for
_MOST_LINKS = 50  # of a page, tried in looking for others
_SITEWIDE = 0.25  # of the pages checked; a site in several languages has a frame for each
_BULK = 0.7  # of the text that only this page has
_MENU_LINKS = 3
_PARTS = ("div", "center", "address")  # which a layout uses, and a text seldom does
# Banners have the digest, and menus differ from page to page by design.
_MAY_BE_OWN = frozenset((roles.HEADER, roles.FOOTER, roles.SIDEBAR, roles.POPUP))


class Template:
    """One page, divided into its content and its frame by what other pages show too."""

    def __init__(self, page: Outline, others: Sequence[Outline]) -> None:
        shown = [{passage.text for passage in other.passages} for other in others]
        repeated = [all(each.text in texts for texts in shown) for each in page.passages]
        self._page, self._is_repeated = page, repeated
        own = (0 if seen else len(p.text) for p, seen in zip(page.passages, repeated, strict=True))
        self._own = [0, *accumulate(own)]
        headings = (p for p in page.passages if p.is_heading and not repeated[p.index])
        self._title = min(headings, key=lambda heading: heading.box.level, default=None)
        core = self._own_box()
        bare = self._between_frames(core)
        self._core, self.content = bare or core, bare or self._around(core)

    def is_repeated(self, passage: Passage) -> bool:
        return self._is_repeated[passage.index]

    def is_frame(self, box: Box) -> bool:
        """In a repeated part outside the content, or in a repeated menu beside its own text."""
        apart = [each for each in box.lineage() if not _overlap(each, self._core)]
        if _overlap(box, self.content):
            return any(map(self._is_menu, apart))
        return any(map(self._is_mostly_repeated, apart))

    def _own_size(self, box: Box) -> int:
        return self._own[box.end] - self._own[box.start]

    def _own_box(self) -> Box:
        """The smallest box with the page's own heading and most of its own text."""
        page, core, title = self._page, self._page.boxes[0], self._title
        least = _BULK * self._own[-1]
        for box in page.boxes if least else ():
            has_title = title is None or box.holds(title.index)
            if box.parent is core and box.count > 1 and has_title and self._own_size(box) >= least:
                core = box
        return core

    def _between_frames(self, core: Box) -> Box | None:
        """Where no box holds the content alone: from the menu to the repeated boxes at the end."""
        children, title = self._page.children(core), self._title
        above = (each for each in children if title and each.end <= title.index)
        menu = next(filter(self._is_menu, reversed(list(above))), None)
        closing = list(takewhile(self._is_a_repeated_part, reversed(children)))
        end = closing[-1].start if closing else core.end
        return menu and replace(core, start=menu.end, end=end)

    def _is_a_repeated_part(self, box: Box) -> bool:
        return box.tag in _PARTS and self._is_mostly_repeated(box)

    def _is_mostly_repeated(self, box: Box) -> bool:
        return 2 * self._own_size(box) < self._page.size(box)

    def _around(self, core: Box) -> Box:
        """The page's `main`, or else the widest box that takes in no menu above its own text."""
        lineage = list(core.lineage())
        content = core
        for box in lineage[1:]:
            above = (each for each in self._page.children(box) if each.end <= content.start)
            if box.count == lineage[-1].count or any(map(self._holds_a_menu, above)):
                break
            content = box
        main = next((box for box in lineage if box.tag == "main"), content)
        return main if content.count < main.count < lineage[-1].count else content

    def _holds_a_menu(self, box: Box) -> bool:
        passages = self._page.within(box)
        return sum(bool(p.linked) and self._is_repeated[p.index] for p in passages) >= _MENU_LINKS

    def _is_menu(self, box: Box) -> bool:
        is_linked = 2 * self._page.prose(box) < self._page.size(box)
        return is_linked and self._is_mostly_repeated(box) and self._holds_a_menu(box)


def find_frame(edits: list[Finding], evidence: Evidence) -> None:
    """Mutes the edits of the frame that many pages show, and notes which are in the content."""
    groups: dict[Hashable, list[Finding]] = defaultdict(list)
    places: dict[Hashable, list[Finding]] = defaultdict(list)
    for edit in edits:
        if edit.is_open and edit.event.selector and (count := len(_lines(edit))) <= _MOST_LINES:
            places[edit.event.selector, count].append(edit)
            groups[edit.event.previous_value, edit.event.current_value].append(edit)
    # One place may show each page another text, and one text may stand in other places.
    for alike in sorted(places.values(), key=len, reverse=True)[:_MOST_PLACES]:
        same = groups[alike[0].event.previous_value, alike[0].event.current_value]
        pages = list(dict.fromkeys(each.page for each in (*alike, *same)))
        if len(pages) >= MANY_PAGES:
            _place(alike, pages, evidence)


def _place(alike: list[Finding], pages: list[str], evidence: Evidence) -> None:
    """Judges the edits of one place by the first of them. `pages` all show such an edit."""
    first = alike[0]
    side: Side = "before" if first.event.previous_value else "after"
    rest = [page for page in pages if page != first.page]
    chosen = (first.page, rest[len(rest) // 2 - 1], rest[-1])  # far apart, and so least alike
    outlines = [outline for each in chosen if (outline := evidence.text(each, side).outline)]
    if len(outlines) < len(chosen):
        return
    page, *others = outlines
    template, passages = Template(page, others), _passages_of(first, page)
    offers = [each for each in passages if each.index >= template.content.start]
    is_offer = veto.holds_an_offer(offers)
    in_frame = [template.is_frame(each.box) for each in passages]
    is_sitewide = len(pages) >= _SITEWIDE * evidence.checked
    is_content = any(
        template.content.holds(each.index) and not is_framed
        for each, is_framed in zip(passages, in_frame, strict=True)
    )
    for edit in alike:
        assert edit.change
        if is_offer or is_content:
            edit.change = replace(edit.change, peripheral=False)
        elif passages and all(in_frame) and is_sitewide:
            edit.change, edit.muted = replace(edit.change, peripheral=True), TEMPLATE


def _passages_of(edit: Finding, page: Outline) -> list[Passage]:
    """Those that show the edit's value, nearest to its selector. Empty if a line is not found."""
    node = page.boxes[0].node.parser.css_first(edit.event.selector or "")
    box = next((box for box in page.boxes if node and box.node.mem_id == node.mem_id), None)
    found: list[Passage] = []
    for line in _lines(edit):
        scopes = map(page.within, (box or page.boxes[0]).lineage())
        matches = ([each for each in scope if line in each.text] for scope in scopes)
        if not (nearest := next(filter(None, matches), None)):
            return []
        found += nearest
    return found


def _lines(edit: Finding) -> list[str]:
    """Of its earlier value if it has one, with a line for each cell of a row."""
    value = edit.event.previous_value or edit.event.current_value or ""
    return value.replace(" | ", "\n").splitlines()


def find_own(edits: list[Finding], evidence: Evidence) -> None:
    """Reports an edit in a part that looks like a frame, if no other page has that part's text."""
    if evidence.checked < MANY_PAGES:
        return
    by_reason: dict[str | None, list[Finding]] = defaultdict(list)
    for edit in edits:
        if edit.muted in _MAY_BE_OWN:
            by_reason[edit.muted].append(edit)
    for edit, *further in by_reason.values():
        # A frame changes on many pages, and a list of teasers loses one for each that it gains.
        if not further and _is_by_an_editor(edit) and _is_its_own(edit, evidence):
            edit.muted = None


def _is_by_an_editor(edit: Finding) -> bool:
    """A sidebar's new link, or a text that kept most of its words. Neither was fetched twice."""
    old, new = (words(without_stamps(value)) for value in edit.texts)
    if not old:
        return edit.muted == roles.SIDEBAR
    return old != new and 2 * len(set(old) & set(new)) > len(set(old))


def _is_its_own(edit: Finding, evidence: Evidence) -> bool:
    page = evidence.text(edit.page, "after").outline
    line = (edit.event.current_value or "").partition("\n")[0]
    zone = next((box for box in page.zones if line in page.text_of(box)), None) if page else None
    others = list(islice(_linked_pages(edit, evidence), _OTHERS))
    if not (page and zone and len(others) == _OTHERS):
        return False
    elsewhere = {passage.text for other in others for passage in other.passages}
    own = [each for each in page.within(zone) if each.text not in elsewhere]
    was_repeated = any((edit.event.previous_value or line) in text for text in elsewhere)
    return 2 * len(own) > zone.count and not was_repeated


def _linked_pages(edit: Finding, evidence: Evidence) -> Iterator[Outline]:
    version, seen = evidence.text(edit.page, "after").version, {edit.page}
    if version is None:
        return
    for link in version.links[:_MOST_LINKS]:
        known = evidence.find(absolute(version.base_url, link))
        if known and known.doc_id not in seen:
            seen.add(known.doc_id)
            if outline := evidence.text(known.doc_id, "after").outline:
                yield outline


def _overlap(one: Box, other: Box) -> bool:
    return one.start < other.end and other.start < one.end
