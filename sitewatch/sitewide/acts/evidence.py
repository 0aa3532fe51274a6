"""What a run is read from: its edits, its pages as they were and are, and what came before it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice
from typing import Literal, Protocol

from msgspec import Struct

from sitewatch.content.html.outline import Passage
from sitewatch.content.html.places import Places
from sitewatch.content.html.references import link_identity
from sitewatch.content.html.teasers import Teasers
from sitewatch.content.values import Change, Link, Teaser, Version
from sitewatch.events import Event
from sitewatch.sitewide.acts.words import prices, words

Side = Literal["before", "after"]
OTHER: dict[Side, Side] = {"before": "after", "after": "before"}
PHRASE = 3  # so many words in a row are on another page by no chance

_TOP = 3  # headings: a site's name and its tagline may stand over a page's own
_SIDES: dict[str, Side] = {"page_new": "after", "page_restored": "after", "page_missing": "before"}


@dataclass(eq=False)
class Finding:
    """An event on its way through the stage, which may mute it or give it further pages."""

    event: Event
    change: Change | None = None  # of an edit that this run found
    muted: str | None = None
    follows: Finding | None = None
    pages: tuple[str, ...] | None = None

    def follow(self, cause: Finding, reason: str) -> None:
        """Mutes it as an echo, unless the cause is itself an echo of this one."""
        if cause.origin is not self:
            self.muted, self.follows = reason, cause

    @property
    def origin(self) -> Finding:
        """What it is an echo of in the end, or else itself."""
        found = self
        while found.follows:
            found = found.follows
        return found

    @property
    def page(self) -> str:
        return self.event.doc_id or self.event.source_url

    @property
    def is_open(self) -> bool:
        """Whether it may still turn out to be an echo, which a named region never does."""
        return not self.muted and not (self.change and self.change.named)

    @property
    def side(self) -> Side | None:
        """Of a page that came or went: the side of the run on which it is there."""
        return _SIDES.get(self.event.kind)

    def sides(self) -> Iterator[tuple[Side, str | None, tuple[Teaser, ...]]]:
        """Of an edit: its value on either side of the run, and that value's teasers."""
        assert self.change
        yield "before", self.change.previous_value, self.change.previous_teasers
        yield "after", self.change.current_value, self.change.current_teasers

    @property
    def is_peripheral(self) -> bool:
        """Whether it is an edit of this run that stands outside its page's main content."""
        return self.change is not None and self.change.peripheral

    @property
    def texts(self) -> tuple[str, str]:
        """Its previous and its current value, with "" for one that is absent."""
        return self.event.previous_value or "", self.event.current_value or ""

    @property
    def came(self) -> set[str]:
        """The words that its current value has more often than its previous one."""
        old, new = (Counter(words(text)) for text in self.texts)
        return set(new - old)

    @property
    def went(self) -> set[str]:
        old, new = (Counter(words(text)) for text in self.texts)
        return set(old - new)


class PageText:
    """All that one version of a page says, with its template and its description."""

    def __init__(self, version: Version | None, *, with_metadata: bool = True) -> None:
        self.version, self._with_metadata = version, with_metadata
        self.outline = version.outline if version else None

    @cached_property
    def text(self) -> str:
        if not (self.version and self.outline):
            return self.version.text if self.version else ""
        metadata = self.version.metadata
        shown = (passage.text for passage in self.outline.passages)
        tags = (metadata.title, metadata.description) if self._with_metadata else ()
        return "\n".join((*tags, *shown))

    @cached_property
    def without_metadata(self) -> PageText:
        return PageText(self.version, with_metadata=False)

    @cached_property
    def phrases(self) -> set[tuple[str, ...]]:
        said = words(self.text)
        return {tuple(said[at : at + PHRASE]) for at in range(len(said))}

    def quotes(self, line: str) -> bool:
        """Whether it has the line's words in their order, but for a last one that may be cut."""
        said = words(line)[:-1]
        starts = range(len(said) - PHRASE + 1)
        return all(tuple(said[at : at + PHRASE]) in self.phrases for at in starts)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words(self.text))

    @cached_property
    def prices(self) -> set[Decimal]:
        return prices(self.text)

    @cached_property
    def headline(self) -> str:
        """The heading that its title opens with, or else its first. Not one that leads away."""
        passages = self.outline.passages if self.outline else ()
        headings = (each for each in passages if each.is_heading and not each.noise)
        own = list(islice((each.text for each in headings if not self._leads_away(each)), _TOP))
        title = self.version.title if self.version else ""
        return next(chain(filter(title.startswith, own), own), "")

    def _leads_away(self, heading: Passage) -> bool:
        if not (self.version and heading.is_mostly_linked):
            return False
        base = self.version.base_url
        urls = {link_identity(link.url) for link in self._teasers.links_in(heading)}
        return bool(urls) and link_identity(base) not in urls

    @cached_property
    def _teasers(self) -> Teasers:
        assert self.version and self.outline
        return Teasers(Places(self.outline), self.version.base_url)

    def links_of_row(self, line: str) -> list[Link]:
        """The links of the passage that reads so, if it is little else: a menu, or a tag cloud."""
        if not (self.version and self.outline):
            return []
        rows = (each for each in self.outline.passages if each.text == line)
        row = next((each for each in rows if each.is_mostly_linked), None)
        return self._teasers.links_in(row) if row else []

    @cached_property
    def lines(self) -> list[str]:
        """Those of its content."""
        return self.version.text.splitlines() if self.version else []

    @cached_property
    def teasers(self) -> list[Teaser]:
        """The whole of its content, cut into items."""
        if not (self.version and self.outline):
            return []
        content = [(each, each.text) for each in self.outline.passages if not each.noise]
        return self._teasers.among(content)


def in_phrases(said: list[str], sources: list[PageText]) -> list[bool]:
    """For each word, whether it is in a phrase that one of the sources has."""
    known = [False] * len(said)
    for at in range(len(said) - PHRASE + 1):
        if any(tuple(said[at : at + PHRASE]) in source.phrases for source in sources):
            known[at : at + PHRASE] = [True] * PHRASE
    return known


class Known(Struct, frozen=True):
    """A page that the site has or had."""

    doc_id: str
    url: str
    title: str


class Evidence(Protocol):
    """What the store knows beside one run's events. Each answer is read only when asked for."""

    @property
    def checked(self) -> int:
        """How many pages answered the run."""

    def find(self, url: str) -> Known | None:
        """The page that a link leads to."""

    def text(self, doc_id: str, side: Side) -> PageText:
        """The page before or after the run. It is empty if no such version is stored."""

    def recent(self, since: str | None) -> list[Event]:
        """The events of earlier runs that began after the last full one, or after `since`."""
