"""The items of a listing: which passages make one, and where it may lead."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import groupby

from sitewatch.content.addresses import absolute
from sitewatch.content.caching import cached_method
from sitewatch.content.html.elements import shown_text
from sitewatch.content.html.outline import Box, Heading, Passage, lineage
from sitewatch.content.html.places import Places
from sitewatch.content.values import Link, Teaser

_ITEMS = ("li", "tr", "article")
_LONE_CARD = 10  # passages
_MOST_LOOSE = 1000  # links of one element that a passage's own are sought among
_MOST_LINKS = 6  # of one item: its own page comes before its tags and its author
_CARD_TOP = 300  # characters; a title stands no further down


class Teasers:
    """Cuts passages of one page into the items that they belong to."""

    def __init__(self, places: Places, base: str) -> None:
        self._outline, self._cards, self._base = places.outline, places.cards, base

    def among(self, texts: Sequence[tuple[Passage, str]]) -> list[Teaser]:
        """A teaser for each whole item among the passages, and for each passage outside one.

        Each passage comes with as much of its text as is meant.
        """
        present = {passage.index for passage, _ in texts}
        is_whole = cache(lambda start, end: all(at in present for at in range(start, end)))

        def item_of(passage: Passage) -> tuple[Box | Heading | Passage, tuple[Link, ...]]:
            boxes = list(self._items_around(passage))
            whole = [(box, links) for box, links in boxes if is_whole(box.start, box.end)]
            if whole:
                return whole[-1]
            if (title := passage.heading) and title.index in present and self._is_flat(passage):
                return title, self._links_of_heading(title)
            headings = reversed(passage.heading.path) if passage.heading else ()
            near = [
                self.links_in(passage)[:_MOST_LINKS],
                *(links for _, links in boxes),
                *map(self._links_of_heading, headings),
            ]
            return passage, tuple(link for links in near for link in links)

        found = []
        for (item, links), group in groupby(texts, lambda each: item_of(each[0])):
            lines = [text for _, text in group]
            found.append(
                Teaser(
                    text="\n".join(lines),
                    links=tuple(dict.fromkeys(links)),
                    is_card=not isinstance(item, Passage) and len(lines) > 1,
                    is_heading=isinstance(item, Passage) and item.is_heading,
                )
            )
        return found

    def _is_flat(self, passage: Passage) -> bool:
        """Whether its item has no element, and is one of several linked headings over text."""
        assert passage.heading
        title = self._outline.passages[passage.heading.index]
        is_beside = passage.box.parent is title.box.parent
        return is_beside and self._is_title(title) and self._titles[title.box.parent] > 1

    def _is_title(self, passage: Passage) -> bool:
        is_linked = passage.heading and passage.is_mostly_linked
        heading = passage.heading if passage.is_heading else None
        return bool(is_linked and heading and self._links_of_heading(heading))

    @cached_property
    def _titles(self) -> Counter[Box | None]:
        return Counter(each.box.parent for each in self._outline.passages if self._is_title(each))

    def _items_around(self, passage: Passage) -> Iterator[tuple[Box, tuple[Link, ...]]]:
        """The list items, rows and cards that hold the passage and a link, innermost first."""
        titles = {card.box: card.title for card in self._cards.around(passage)}
        for box in passage.box.lineage():
            is_item = box.tag in _ITEMS or box in titles or self._is_lone_card(box)
            if is_item and (links := self._links_of_box(box, titles.get(box))):
                yield box, links

    def _is_lone_card(self, box: Box) -> bool:
        """The only card of a listing has no neighbour to know it by: it has one title and link."""
        if not 1 < box.count <= _LONE_CARD:
            return False
        levels = [each.box.level for each in self._outline.within(box) if each.is_heading]
        return len(levels) == 1 and levels[0] != 1 and len(self._links_of(box)) == 1

    @cached_method
    def _links_of_box(self, box: Box, title: str | None) -> tuple[Link, ...]:
        """Its links under the item's name, the one that bears that name first."""
        links = list(self._links_of(box))
        heading = next((each.text for each in self._outline.within(box) if each.is_heading), None)
        if not (name := heading or title):
            return tuple(links[:_MOST_LINKS])
        if len(name) == 1 or name.isdigit():
            return ()  # a letter of an index, or a year of an archive, over the items themselves
        links.sort(key=lambda link: name not in link.name)
        card = "" if heading else self._outline.text_of(box)[:_CARD_TOP]
        return tuple(Link(name, link.url, card) for link in links[:_MOST_LINKS])

    @cached_method
    def _links_of_heading(self, heading: Heading) -> tuple[Link, ...]:
        links = self.links_in(self._outline.passages[heading.index])[:_MOST_LINKS]
        return tuple(Link(heading.text, link.url) for link in links)

    def links_in(self, passage: Passage) -> list[Link]:
        """Those in or around the passage, each with its label."""
        if not passage.linked:
            return []
        links = self._links_of(passage.box)
        if passage.box.count > 1:  # it shares its element with other passages
            links = [
                link for link in links[:_MOST_LOOSE] if link.name and link.name in passage.text
            ]
        return links

    @cached_method
    def _links_of(self, box: Box) -> list[Link]:
        """The link around an element, and those in it, each with its label."""
        node = box.node
        around = next((each for each in lineage(node.parent) if each.tag == "a"), None)
        found: dict[str, Link] = {}
        for anchor in [*([] if around is None else [around]), *node.css("a[href]")]:
            href = (anchor.attrs.get("href") or "").partition("#")[0].strip()
            label = " ".join(shown_text(node if anchor is around else anchor, " ").split())
            is_named = href in found and found[href].name
            if href and not is_named and (url := absolute(self._base, href)):
                found[href] = Link(label, url)
        return list(found.values())
