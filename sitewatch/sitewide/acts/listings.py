"""The echoes in listings: what a page that came, went or was edited does to those that show it.

A teaser is an echo only if its words are accounted for, so that what a listing alone says is news.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import urlsplit

from sitewatch.content.values import Teaser
from sitewatch.sitewide.acts.evidence import OTHER, Evidence, Finding, PageText, Side
from sitewatch.sitewide.acts.repeats import repeated_edit
from sitewatch.sitewide.acts.slides import SLIDE, TEASER, Item, explain_items
from sitewatch.sitewide.acts.targets import listed_on, target_of
from sitewatch.sitewide.acts.words import is_number, prices, words

EXCERPT = "repeats an edit of the page that it leads to"
COUNT = "counts the pages of a listing"
LISTING = "a listing that came or went with its items"
SLID_OFF = "no longer linked since its teaser slid off"

_MOST_SOURCES = 16  # pages that a listing which is back is set against
_URL = re.compile(r"https?://[^\s\"<>\\]+")


def follow_listings(
    edits: list[Finding], pages: list[Finding], recent: list[Finding], evidence: Evidence
) -> None:
    """Mutes each of the `edits` and of the events of whole `pages` that another one explains."""
    if pages or recent or len({edit.page for edit in edits}) > 1:
        _Listings(edits, pages, recent, evidence).follow()


class _Listings:
    def __init__(
        self, edits: list[Finding], pages: list[Finding], recent: list[Finding], evidence: Evidence
    ) -> None:
        self._edits = [each for each in edits if each.is_open]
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

    def follow(self) -> None:
        for finding in (*self._recent, *self._pages):
            self._note_page(finding)
        for edit in self._edits:
            self._items[edit] = list(self._items_of(edit))
            self._follow_excerpt(edit)
        moving = [item for each in self._items if each.is_open for item in self._moving(each)]
        self._reached = explain_items(moving, self._causes, self._recent)
        for finding in self._listings.values():
            items = self._items.get(finding, ())
            if cause := next((item.cause for item in items if item.cause), None):
                finding.follow(cause, LISTING)
        for edit in self._edits:
            if edit.is_open:
                self._follow_items(edit)
        self._follow_totals()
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

    # An edit's items

    def _items_of(self, edit: Finding) -> Iterator[Item]:
        for side, value, teasers in edit.sides():
            for teaser in teasers:
                target = self._target(teaser, edit.page, side)
                if not target and side == "after" and (target := self._unread(teaser, edit)):
                    self._causes.setdefault((target, side), edit)
                yield Item(edit.page, side, teaser, target)
            if value and not teasers:
                target = self._target_of_entry(edit, value, side)
                yield Item(edit.page, side, Teaser(value, is_card=bool(target)), target)

    def _target(self, teaser: Teaser, listing: str, side: Side) -> str | None:
        """A link to a listing that came or went need not name it: it may say "2" or "Older"."""
        page = self._evidence.find(teaser.bare_link.url) if teaser.bare_link else None
        if page and (page.doc_id, side) in self._listings:
            return page.doc_id
        return target_of(teaser.links, listing, self._evidence)

    def _unread(self, teaser: Teaser, edit: Finding) -> str | None:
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
        """Its teasers that arrived or left. One that is on both sides stayed, and was edited."""
        items = self._items[finding]
        present = {(item.target, item.side) for item in items}
        return [
            item for item in items if item.target and (item.target, OTHER[item.side]) not in present
        ]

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

    def _follow_items(self, edit: Finding) -> None:
        items = self._items[edit]
        for item in items:
            listing = self._listings.get((item.target or "", item.side))
            if listing and listing.muted and not item.cause:
                item.cause, item.reason = listing, LISTING
        self._explain_counts([item for item in items if not item.cause])
        first = next((item for item in items if item.cause), None)
        if first and first.cause and all(self._is_accounted_for(item, items) for item in items):
            edit.follow(first.cause, first.reason)
        elif (back := self._listings.get((edit.page, "after"))) and back.muted:
            self._follow_return(edit, back)

    def _follow_return(self, edit: Finding, listing: Finding) -> None:
        """A listing that is back is set against what it was long ago, whatever happened since."""
        items = self._items.get(listing, [])
        others = [twin.listing for item in items for twin in item.twins[:_MOST_SOURCES]]
        others = [*others, *(item.target or "" for item in items)][:_MOST_SOURCES]
        texts = [self._evidence.text(each, "after") for each in others]
        if not _unknown_words(edit.event.current_value, texts) and not edit.event.currency:
            edit.follow(listing, LISTING)

    def _is_accounted_for(self, item: Item, items: list[Item]) -> bool:
        """Whether it says only what its page or the listing says, or what it said elsewhere."""
        teaser, evidence = item.teaser, self._evidence
        if item.reason == COUNT or (item.reason == LISTING and teaser.bare_link):
            return True
        if not (item.cause or teaser.is_heading):
            return False
        # A heading may come and go with the items under it, as a year does in an archive.
        leading = [item] if item.cause else [each for each in items if each.cause]
        texts = [evidence.text(each.target or "", item.side) for each in leading]
        elsewhere = item.twins[0].teaser.text if item.twins else ""
        if prices(teaser.text).difference(prices(elsewhere), *(text.prices for text in texts)):
            return False
        if teaser.is_card and not (item.twins and item.side == "after"):
            return True  # nothing is known of the summary that it may have of its own
        texts.append(evidence.text(item.listing, OTHER[item.side]))
        return _unknown_words(teaser.text, texts) <= set(words(elsewhere))

    # Counts

    def _explain_counts(self, items: list[Item]) -> None:
        """For links to listings whose labels differ in a count alone, as those of tags do."""
        by_target: dict[str, dict[Side, Item]] = defaultdict(dict)
        for item in items if self._causes else ():
            # A tag's own page shows its count too.
            page = self._evidence.find(link.url) if (link := item.teaser.bare_link) else None
            if target := item.target or (page and page.doc_id):
                by_target[target][item.side] = item
        for target, ends in by_target.items():
            texts = [ends[side].teaser.text if side in ends else None for side in OTHER]
            if self._only_counts(*texts) and (
                target in self._reached or listed_on(target, "after", self._evidence)
            ):
                cause = self._reached.get(target) or next(iter(self._causes.values()))
                for item in ends.values():
                    item.cause, item.reason = cause, COUNT

    def _follow_totals(self) -> None:
        """For a listing's own total, which stands over the teasers that came or went."""
        places: dict[str, set[str]] = defaultdict(set)
        for edit in self._edits:
            if edit.muted in (TEASER, SLIDE) and edit.page in self._reached:
                places[edit.page].add(edit.event.region)
        for edit in self._edits:
            event = edit.event
            if (
                edit.is_open
                and edit.page in places
                and self._only_counts(event.previous_value, event.current_value)
                and any(place.startswith(event.region) for place in places[edit.page])
            ):
                edit.follow(self._reached[edit.page], COUNT)

    def _only_counts(self, before: str | None, after: str | None) -> bool:
        """Whether two texts differ only in whole numbers, by as many pages as came or went."""
        old, new = words(before), words(after)
        if not old or len(old) != len(new) or prices(before) or prices(after):
            return False
        most = len(self._causes)
        return all(
            was.isdecimal() and now.isdecimal() and abs(float(was) - float(now)) <= most
            for was, now in zip(old, new, strict=True)
            if was != now
        )

    def _follow_slid_off(self, items: list[Item]) -> None:
        causes = {i.target: i.cause for i in items if i.side == "before" and i.reason == SLIDE}
        for finding in self._pages:
            cause = causes.get(finding.page)
            if cause and finding.is_open and finding.event.reason == "not_discovered":
                finding.follow(cause, SLID_OFF)


def _unknown_words(text: str | None, pages: list[PageText]) -> set[str]:
    """Not numbers or single letters: a date is written in many ways, and an index has initials."""
    said = {word for word in words(text) if len(word) > 1 or not word.isascii()}
    return {word for word in said if not is_number(word)}.difference(*(p.words for p in pages))
