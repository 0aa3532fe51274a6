"""What a site has begun to say in a banner or to list in its menu, and still does.

Such edits are muted, since most are gone in a day. Their events only say which pages to look at.
"""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.config.model import Site
from sitewatch.content import Unreadable, extract
from sitewatch.content.html.outline import Outline
from sitewatch.digest import queries
from sitewatch.events import Event
from sitewatch.sitewide.acts.template import TEMPLATE
from sitewatch.sitewide.state import Page
from sitewatch.store import captures, pages
from sitewatch.store.database import Store
from sitewatch.urls import address_of

Place = Literal["banner", "menu"]

# The reasons for which those parts of a page are muted.
_BANNERS = ("promotional banner", "pop-up", TEMPLATE)
_MENUS = ("navigation", "site header")
_WORD = re.compile(r"[^\W\d_]{2}")  # which a page number or an arrow lacks
_MOST_EDITS = 20  # of banners, and of menus, looked into: each costs the reading of two captures
_MOST_PAGES = 50  # of an edit, among which the one that was checked last is looked for
_LABEL_WORDS = 4  # more is a sentence or a page's title, and no menu item


class Announcement(Struct, frozen=True):
    """A new text in a site's banner, or a new item in its menu."""

    site: str
    place: Place
    text: str
    event: Event  # the muted one that first showed it

    @property
    def as_news(self) -> Event:
        """What a route's filters see of it."""
        return replace(self.event, kind="added", layer="message", priority="normal")


def announcements(store: Store, site: Site, since: str, until: str) -> Iterator[Announcement]:
    """Those that first showed in the period and were there at the latest check, each once."""
    start = pages.find(store, site.name, address_of(site.url, site.ignore_params).key)
    edits = [
        edit
        for edit in queries.muted_edits(store, site.name, since, until, _BANNERS + _MENUS)
        # What one inner page lists beside its text is no menu of the site.
        if edit.muted in _BANNERS or edit.pages or (start and edit.doc_id == start.doc_id)
    ]
    frame, told = cache(partial(_frame, store, site)), set()
    banners = [edit for edit in edits if edit.muted in _BANNERS]
    menus = [edit for edit in edits if edit.muted in _MENUS]
    for edit in _without_repeats(banners)[:_MOST_EDITS] + _without_repeats(menus)[:_MOST_EDITS]:
        page = _checked_last(store, site, edit, start)
        if not (page and page.baseline and edit.previous_evidence_ref):
            continue
        before = frame(page.doc_id, edit.previous_evidence_ref)
        for text, place in frame(page.doc_id, page.baseline.capture).items():
            if text in before or text in told or not _shows(edit.current_value, text):
                continue
            told.add(text)
            if not _was_there(store, edit, text, since):
                yield Announcement(site.name, place, text, edit)


def _without_repeats(edits: list[Event]) -> list[Event]:
    """One edit for each text, with the latest text first: a rotating banner leaves hundreds."""
    by_text = {edit.current_value: edit for edit in reversed(edits)}
    latest = {edit.current_value: edit.observed_at for edit in edits}
    return sorted(by_text.values(), key=lambda edit: latest[edit.current_value], reverse=True)


def _was_there(store: Store, edit: Event, text: str, since: str) -> bool:
    """Whether the site showed the text as the period began, on other pages or in rotation."""
    words = text if text in (edit.current_value or "") else edit.current_value or ""
    earlier, later = queries.mentions_around(store, edit.site, words, since, _BANNERS + _MENUS)
    has_stayed = earlier is not None and words in (earlier.current_value or "")
    return has_stayed or (later is not None and words in (later.previous_value or ""))


def _shows(value: str | None, text: str) -> bool:
    """An event holds only the sentences of a banner that differ."""
    lines = (value or "").splitlines()
    return any(text in line or (" " in line and line in text) for line in lines)


def _checked_last(store: Store, site: Site, edit: Event, start: Page | None) -> Page | None:
    """Of the pages that showed the edit. A small run leaves most of them as they were."""
    urls = list(edit.pages or [edit.source_url])
    keys = (address_of(url, site.ignore_params).key for url in urls[:_MOST_PAGES])
    found = [pages.find(store, site.name, key) for key in keys]
    if start and start.baseline and start.baseline.source_url in urls:
        found.insert(0, start)
    live = [(p.baseline.confirmed_at, p) for p in found if p and p.baseline and p.state == "live"]
    return max(live, key=lambda each: each[0])[1] if live else None


def _frame(store: Store, site: Site, doc_id: str, ref: str) -> dict[str, Place]:
    """The banners' texts and the menus' labels in a capture, but for what the user ignores."""
    page, body = pages.by_id(store, doc_id), captures.body_of(store, ref)
    if not (page and page.baseline and body):
        return {}
    try:
        outline = extract(page.baseline.with_body(body), page.rules(site)).outline
    except Unreadable:
        return {}
    return dict(_sayings(outline)) if outline else {}


def _sayings(outline: Outline) -> Iterator[tuple[str, Place]]:
    # A bar that nothing marks as a banner is known by its place, above the content.
    for each in outline.passages[: outline.main.start if outline.main else 0]:
        is_watched = not each.noise and outline.kept_text(each) == each.text
        if is_watched and len(each.text.split()) > _LABEL_WORDS:
            yield each.text, "banner"
    for box, reason in outline.zones.items():
        if reason not in _BANNERS + _MENUS:
            continue
        watched = (each for each in outline.within(box) if outline.kept_text(each) == each.text)
        texts = [each.text for each in watched if each.noise == reason]
        if reason in _BANNERS:
            if texts:
                yield " ".join(texts), "banner"
            continue
        links = [" ".join(link.text().split()) for link in box.node.css("a, button")]
        labels = [label for label in links if len(label.split()) <= _LABEL_WORDS]
        shown = "\n".join(texts)
        yield from ((label, "menu") for label in labels if _WORD.search(label) and label in shown)
        # A header may also hold a line that is no part of its menu.
        for text in texts if reason == "site header" else ():
            if len(set(text.split()).difference(*map(str.split, labels))) > _LABEL_WORDS:
                yield text, "banner"
