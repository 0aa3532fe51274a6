"""The echoes in listings: what a page that came, went or was edited does to those that show it.

A teaser is an echo only if its words are accounted for, so that what a listing alone says is news.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from urllib.parse import urlsplit

from sitewatch.content.values import Link, Teaser
from sitewatch.sitewide.acts.counts import COUNT, Counts
from sitewatch.sitewide.acts.evidence import OTHER, Evidence, Finding, PageText, Side, in_phrases
from sitewatch.sitewide.acts.repeats import repeated_edit
from sitewatch.sitewide.acts.slides import SLIDE, TEASER, Item, explain_items, slid_earlier
from sitewatch.sitewide.acts.stamps import without_stamps
from sitewatch.sitewide.acts.targets import is_listing, listed_on, series_of, target_of
from sitewatch.sitewide.acts.words import is_sentence, prices, without_numbers, words

EXCERPT = "repeats an edit of the page that it leads to"
LISTING = "a listing that came or went with its items"
SLID_OFF = "no longer linked since its teaser slid off"

_MOST_SOURCES = 16  # pages that a heading, or a listing which is back, is set against
_URL = re.compile(r"https?://[^\s\"<>\\]+")
_DAY = re.compile(r"\b(?:Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[a-z]*\b")  # without a year
_LIST = re.compile(r"itemListElement|numberOfItems|blogPost|hasPart")  # in schema.org
_OFFER = re.compile(r"price|availability", re.IGNORECASE)
_KEY = re.compile(r'"@\w+": "[^"]*"|"\w+":|^[\w.]+(?:\[.*\])?[\w.@]*: |^.*@type: .*', re.MULTILINE)
_MOST_NEIGHBOURS = 4


def follow_listings(
    edits: list[Finding], pages: list[Finding], recent: list[Finding], evidence: Evidence
) -> None:
    """Mutes each of the `edits` and of the events of whole `pages` that another one explains."""
    if pages or recent or len({edit.page for edit in edits}) > 1:
        _Listings(edits, pages, recent, evidence).follow()


def _is_only_an_address(edit: Finding) -> bool:
    has_teasers = edit.change and (edit.change.previous_teasers or edit.change.current_teasers)
    return edit.event.aspect in ("link", "picture") and not has_teasers


class _Listings:
    def __init__(
        self, edits: list[Finding], pages: list[Finding], recent: list[Finding], evidence: Evidence
    ) -> None:
        self._edits = [each for each in edits if each.is_open and not _is_only_an_address(each)]
        self._pages, self._recent, self._evidence = pages, recent, evidence
        self._edits_of: dict[str, list[Finding]] = defaultdict(list)
        for each in (*edits, *recent):
            if each.event.aspect and not each.muted:
                self._edits_of[each.page].append(each)
        # A page that only lists others is no cause: its teasers are explained like any others.
        self._items: dict[Finding, list[Item]] = {}
        self._listings: dict[tuple[str, Side], Finding] = {}
        self._causes: dict[tuple[str, Side], Finding] = {}
        self._reached: dict[str, Finding] = {}
        self._slid = slid_earlier(recent)
        self._targets = cache(self._targets_on)
        self._linked = cache(self._linked_by)
        self._labels = cache(self._labels_near)
        self._explained: dict[tuple[str, Side, str | None], Item] = {}

    def follow(self) -> None:
        for finding in (*self._recent, *self._pages):
            self._note_page(finding)
        for edit in self._edits:
            self._items[edit] = list(self._items_of(edit))
            self._follow_excerpt(edit)
        moving = [item for each in self._items if each.is_open for item in self._moving(each)]
        self._note_filings(moving)
        series = {e.page: series_of(e.event.source_url, self._evidence) for e in self._items}
        self._reached = explain_items(moving, self._causes, self._slid, series, self._evidence)
        for finding in self._listings.values():
            items = self._items.get(finding, ())
            cause = next((item.cause for item in items if item.cause), None)
            if cause and not any(map(self._is_edited_on_the_way, items)):
                finding.follow(cause, LISTING)
        counts = Counts(self._causes, self._reached, self._evidence)
        self._explained = {(i.listing, i.side, i.target): i for i in moving if i.cause}
        for edit in self._edits:
            if edit.is_open and edit.event.region.startswith("JSON-LD"):
                self._follow_data(edit)
            if edit.is_open:
                self._follow_items(edit, counts)
        counts.follow_totals(self._edits, self._targets)
        for edit in self._edits:
            counts.follow_pager(edit, self._items[edit])
        self._follow_slid_off(moving)

    def _note_page(self, finding: Finding) -> None:
        event, side = finding.event, finding.side
        if event.kind == "page_moved":
            self._causes[finding.page, "before"] = finding
            if target := self._evidence.find(event.current_value or ""):
                self._causes[target.doc_id, "after"] = finding
        elif side and finding.muted:
            self._listings[finding.page, side] = finding
        elif side and not event.id and (listed := listed_on(finding.page, side, self._evidence)):
            self._listings[finding.page, side] = finding
            self._items[finding] = [Item(finding.page, side, *each) for each in listed]
        elif side and event.reason != "not_discovered":
            self._causes[finding.page, side] = finding

    def _note_filings(self, moving: list[Item]) -> None:
        """A page that gains or loses its link to a listing, such as a tag, enters or leaves it."""
        if 2 * len({edit.page for edit in self._edits}) > self._evidence.checked:
            return  # the template has put the links elsewhere
        for item in moving:
            target, side = item.target or "", item.side
            if (target, side) in self._causes:
                continue
            for edit in self._edits_of.get(target, ()):
                if item.listing in self._linked(edit, side) - self._linked(edit, OTHER[side]):
                    is_listed = is_listing(item.listing, side, self._evidence)
                    if is_listed and not listed_on(target, side, self._evidence):
                        self._causes[target, side] = edit

    def _linked_by(self, edit: Finding, side: Side) -> set[str]:
        """The pages that the links in one side of an edit lead to."""
        sides = edit.sides() if edit.change else ()
        teasers = (each for its, _, teasers in sides if its == side for each in teasers)
        urls = (link.url for each in teasers for link in each.links if link.name in each.text)
        return {page.doc_id for page in map(self._evidence.find, urls) if page}

    # An edit's items

    def _items_of(self, edit: Finding) -> Iterator[Item]:
        for side, value, teasers in edit.sides():
            for teaser in teasers:
                target = self._target(teaser, edit.page, side)
                if not target and side == "after" and (target := self._unread_target(teaser, edit)):
                    self._causes.setdefault((target, side), edit)
                yield Item(edit.page, side, teaser, target)
            if value and not teasers:
                target = self._target_of_entry(edit, value, side)
                yield Item(edit.page, side, Teaser(value, is_card=bool(target)), target)

    def _target(self, teaser: Teaser, listing: str, side: Side) -> str | None:
        """A link to a listing that came or went need not name it: it may say "2" or "Older"."""
        named = target_of(teaser.links, listing, self._evidence)
        is_pager = teaser.bare_link or not (
            teaser.is_card or (named and without_numbers(teaser.text))
        )
        for link in teaser.links if is_pager else ():
            page = self._evidence.find(link.url)
            if page and (page.doc_id, side) in self._listings and link.name in teaser.text:
                return page.doc_id
        return named

    def _unread_target(self, teaser: Teaser, edit: Finding) -> str | None:
        """The address of a new card's page, if that is on the site and no run has read it.

        A quick run meets such a teaser before its page. The first is told, and explains the rest.
        """
        if not (teaser.is_card and teaser.links and edit.event.kind == "added"):
            return None
        url = teaser.links[0].url
        is_own = urlsplit(url).netloc == urlsplit(edit.event.source_url).netloc
        return url if is_own and not self._evidence.find(url) else None

    def _target_of_entry(self, edit: Finding, value: str, side: Side) -> str | None:
        """In a feed or an index, a whole entry holds the address and the title of its page."""
        is_entry = edit.event.kind != "changed" and value.startswith("{")
        said = set(words(value)) if is_entry else set()
        for url in _URL.findall(value) if is_entry else ():
            page = self._evidence.find(url)
            if page and (page.doc_id, side) in self._causes:
                headline = words(self._evidence.text(page.doc_id, side).headline)
                if said.issuperset(headline):
                    return page.doc_id
        return None

    def _moving(self, finding: Finding) -> list[Item]:
        """Its teasers that arrived or left. One that is on both sides stayed, and was edited.

        So did one of which only a line came or went, such as a badge.
        """
        items = self._items[finding]
        present = {(item.target, item.side) for item in items}
        return [
            item
            for item in items
            if item.target
            and (item.target, OTHER[item.side]) not in present
            and not (finding.change and self._is_part(item))
        ]

    def _is_part(self, item: Item) -> bool:
        """Whether it is a line, other than the title, of a teaser that is on the other side too."""
        teaser = item.teaser
        as_title = (Link(teaser.text, each.url) for each in teaser.links)
        if teaser.is_card or target_of(as_title, item.listing, self._evidence):
            return False
        return item.target in self._targets(item.listing, OTHER[item.side])

    def _targets_on(self, page: str, side: Side) -> set[str | None]:
        teasers = self._evidence.text(page, side).teasers
        return {target_of(each.links, page, self._evidence) for each in teasers} - {None}

    # Edits that follow

    def _follow_excerpt(self, edit: Finding) -> None:
        items = self._items[edit]
        targets = {item.target for item in items}
        target = targets.pop() if len(targets) == 1 else None
        is_whole = edit.event.kind != "changed" and any(item.teaser.is_card for item in items)
        if target and target in self._edits_of and not is_whole:
            text = self._evidence.text(target, "after")
            if cause := repeated_edit(edit, self._edits_of[target], text):
                edit.follow(cause, EXCERPT)

    def _follow_items(self, edit: Finding, counts: Counts) -> None:
        items = self._items[edit]
        for item in items:
            listing = self._listings.get((item.target or "", item.side))
            if listing and not item.cause:
                item.cause, item.reason = listing, LISTING
            elif not item.cause and (whole := self._card_around(item)):
                item.target, item.cause, item.reason = whole.target, whole.cause, whole.reason
        counts.explain([item for item in items if not item.cause])
        first = next((item for item in items if item.cause), None)
        if first and first.cause and all(self._is_accounted_for(item, edit) for item in items):
            edit.follow(first.cause, first.reason)
        elif (back := self._listings.get((edit.page, "after"))) and back.muted:
            self._follow_return(edit, back)

    def _card_around(self, item: Item) -> Item | None:
        """The explained teaser that a date or a tag came or went with, in an edit of its own."""
        pages = filter(None, (self._evidence.find(link.url) for link in item.teaser.links))
        found = (self._explained.get((item.listing, item.side, page.doc_id)) for page in pages)
        return next(filter(None, found), None)

    def _follow_data(self, edit: Finding) -> None:
        """Mutes the JSON-LD list of a listing's items, while it says no more than the listing."""
        event = edit.event
        lines = "\n".join(edit.texts).strip().splitlines()
        is_list = _LIST.search(event.region) or all(map(_LIST.search, lines))
        if is_list and edit.page in self._reached and not _OFFER.search(f"{event.region} {lines}"):
            said = _URL.sub("", _KEY.sub("", event.current_value or ""))
            texts = [self._evidence.text(edit.page, side) for side in OTHER]
            if not _unknown_words(said, texts):
                edit.follow(self._reached[edit.page], TEASER)

    def _follow_return(self, edit: Finding, listing: Finding) -> None:
        """A listing that is back is set against what it was long ago, whatever happened since."""
        items = self._items.get(listing, [])
        others = [twin.listing for item in items for twin in item.twins[:_MOST_SOURCES]]
        others = [*others, *(item.target or "" for item in items)][:_MOST_SOURCES]
        texts = [self._evidence.text(each, "after") for each in others]
        if not _unknown_words(edit.event.current_value, texts) and not edit.event.currency:
            edit.follow(listing, LISTING)

    def _is_accounted_for(self, item: Item, edit: Finding) -> bool:
        """Whether it says only what its page or the listing says, or what it said elsewhere."""
        teaser, evidence, items = item.teaser, self._evidence, self._items[edit]
        if item.reason == COUNT or (item.reason == LISTING and teaser.bare_link):
            return True
        if not (item.cause or teaser.is_heading):
            return _stays(item, edit, items)
        # A heading may come and go with the items under it, as a year does in an archive.
        leading = [item] if item.cause else islice((i for i in items if i.cause), _MOST_SOURCES)
        texts = [evidence.text(each.target or "", item.side) for each in leading]
        elsewhere = item.former
        if prices(teaser.text).difference(prices(elsewhere), *(text.prices for text in texts)):
            return False
        if teaser.is_card and not (item.twins and item.side == "after"):
            return True  # nothing is known of the summary that it may have of its own
        if self._is_edited_on_the_way(item):
            return False
        before = evidence.text(item.listing, OTHER[item.side])
        if is_sentence(teaser.text) and teaser.text not in elsewhere:
            return _is_quoted(teaser.text, [*texts, before])
        unknown = _unknown_words(teaser.text, [*texts, before]).difference(words(elsewhere))
        if item.reason == LISTING:
            unknown.difference_update(*(words(link.name) for link in teaser.links))
        return not unknown or unknown <= self._labels(item.listing)

    def _is_edited_on_the_way(self, item: Item) -> bool:
        """Whether a card that slid gained words which its page lacks, such as "Sold out"."""
        text, former = item.teaser.text, item.former
        if item.side == "before" or not 0 < text.count("\n") == former.count("\n"):
            return False
        gained = set(words(text)).difference(words(former))
        return bool(gained) and not gained <= self._evidence.text(item.target or "", "after").words

    def _labels_near(self, doc_id: str) -> set[str]:
        """The words beside the last links of a page's neighbours, such as "Newer post"."""
        links = [link for each in self._last(doc_id) for link in each.links][-_MOST_NEIGHBOURS:]
        near = filter(None, (target_of([link], doc_id, self._evidence) for link in links))
        return {word for page in near for each in self._last(page) for word in words(each.text)}

    def _last(self, doc_id: str) -> list[Teaser]:
        teasers = self._evidence.text(doc_id, "after").teasers
        labelled = [each for each in teasers if each.links and not is_sentence(each.text)]
        return labelled[-_MOST_NEIGHBOURS:]

    def _follow_slid_off(self, items: list[Item]) -> None:
        causes = {i.target: i.cause for i in items if i.side == "before" and i.reason == SLIDE}
        for finding in self._pages:
            if finding.is_open and finding.event.reason == "not_discovered":
                cause = causes.get(finding.page)
                if self._slid and not cause:
                    headline = self._evidence.text(finding.page, "before").headline
                    cause = self._slid.get(("after", headline))
                if cause:
                    finding.follow(cause, SLID_OFF)


def _stays(item: Item, edit: Finding, items: list[Item]) -> bool:
    """Whether a line only gained or lost a link, as that of a pager or a post's neighbours does."""
    text = item.teaser.text
    other = edit.event.current_value if item.side == "before" else edit.event.previous_value
    if not other or prices(text) or is_sentence(text):
        return False
    is_pager = any(each.reason == LISTING for each in items)
    return text in other or (is_pager and set(without_numbers(text)) <= set(words(other)))


def _is_quoted(sentence: str, pages: list[PageText]) -> bool:
    """Whether each word stands among the same words on one of the pages, but for a date."""
    said = words(without_stamps(sentence))
    known = in_phrases(said, pages)
    titles = {word for page in pages for word in words(page.headline)}
    return all(is_known or word in titles for word, is_known in zip(said, known, strict=True))


def _unknown_words(text: str | None, pages: list[PageText]) -> set[str]:
    """The text's words that none of the pages has.

    Not dates, numbers or letters: a date is written in many ways, and an index has initials.
    """
    said = without_numbers(_DAY.sub(" ", without_stamps(text or "")))
    found = {word for word in said if len(word) > 1 or not word.isascii()}
    return found.difference(*(page.words for page in pages))
