"""What matters most among a run's events, and the conclusion that a reader would draw from it."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from sitewatch.config.model import PageRules, Region, Site
from sitewatch.content import Capture, Unreadable, extract
from sitewatch.content.amounts import find_prices
from sitewatch.content.noise.layout import Layout
from sitewatch.content.stock.wording import says_stock
from sitewatch.events import EDIT_KINDS, KINDS, Event
from sitewatch.sitewide.robots import RobotsRules, rules_text
from sitewatch.urls import Address, address_of, bare_host, document_id, parse_url
from sitewatch.vocabulary import Priority

_SEARCH_ENGINES = ("googlebot", "bingbot")
_FOR_MACHINES = ("sitemap", "hreflang", "JSON-LD")  # how the regions of minor metadata begin
_HEADLINE = 200  # characters quoted


def prioritized(
    events: Sequence[Event],
    site: Site,
    watched: Callable[[], Iterable[Address]],
    body_of: Callable[[str], bytes | None],
) -> list[Event]:
    """A site's events of one run, each with its `priority` and any `conclusion`.

    `watched` gives the site's pages and `body_of` a capture. Most runs need neither.
    """
    run = _Run([event for event in events if not event.muted], site, watched, body_of)
    return [replace(e, priority="low") if e.muted else run.ranked(e) for e in events]


class _Run:
    def __init__(
        self,
        told: list[Event],
        site: Site,
        watched: Callable[[], Iterable[Address]],
        body_of: Callable[[str], bytes | None],
    ) -> None:
        self._site, self._read_watched, self._body_of = site, watched, body_of
        self._start = address_of(site.url, site.ignore_params).key
        self._start_id = document_id(site.name, self._start)
        self._headline = cache(self._read_headline)
        self._noindex = {url for e in told if _is_now_noindex(e) for url in _urls(e)}
        self._disowned = {url for e in told if self._canonical_host(e) for url in _urls(e)}

    def ranked(self, event: Event) -> Event:
        conclusion = self._conclusion(event) if event.kind in EDIT_KINDS else None
        priority: Priority = "normal"
        if event.aspect in ("link", "picture") and not event.decision:
            priority = "low"
        elif conclusion or self._is_urgent(event):
            priority = "high"
        elif event.kind == "link_broken" or _is_for_machines(event):
            priority = "low"
        # A region's name already says what the edit is.
        return replace(
            event, priority=priority, conclusion=None if self._named(event) else conclusion
        )

    def _named(self, event: Event) -> list[Region]:
        return [region for region in self._site.regions if region.name == event.region]

    def _is_urgent(self, event: Event) -> bool:
        """A recovery ranks as its fault did, so that whoever heard of one hears of the other."""
        named = self._named(event)
        if event.decision or any(region.decision for region in named):
            return True
        if event.kind in EDIT_KINDS:
            is_named_price = any(region.kind == "price" for region in named)
            return is_named_price or _is_price(event) or _is_availability(event)
        if KINDS[event.kind].group == "fault":
            is_start = event.region == "page" and self._is_on_start_page(event)
            is_most = event.pages is not None and 2 * len(event.pages) > len(self._watched)
            return event.region == "site" or is_start or is_most
        return event.kind == "page_missing" and self._is_on_start_page(event)

    def _conclusion(self, event: Event) -> str | None:
        if _is_now_noindex(event):
            if not event.pages:
                return f"The page {_path(event)} is now noindex"
            return f"{self._share(len(self._noindex))} are now noindex"
        if host := self._canonical_host(event):
            if not event.pages:
                return f"The canonical of {_path(event)} now leads off the site, to {host}"
            return f"The canonicals of {self._share(len(self._disowned))} now lead off the site"
        if event.region == "robots.txt" and (barred := self._count_barred(event)):
            return f"robots.txt now shuts search engines out of {self._share(barred)}"
        if headline := self._new_headline(event):
            return f"The start page's headline is now “{headline[:_HEADLINE]}”"
        return None

    @cached_property
    def _watched(self) -> Sequence[Address]:
        return list(self._read_watched())

    def _share(self, number: int) -> str:
        total = max(number, len(self._watched))
        return f"{number:,} of {total:,} page{'s' * (total > 1)}"

    def _is_on_start_page(self, event: Event) -> bool:
        """By its id too, since a start page that redirects is read from another address."""
        keys = (address_of(url, self._site.ignore_params).key for url in _urls(event))
        return event.doc_id == self._start_id or self._start in keys

    def _canonical_host(self, event: Event) -> str | None:
        """The other host that a canonical has come to name."""
        if (event.region, event.layer) != ("canonical", "site"):
            return None
        own = _hosts(f"{event.previous_value or ''} {event.source_url} {self._site.url}")
        return min(_hosts(event.current_value or "") - own, default=None)

    def _count_barred(self, event: Event) -> int:
        """How many pages a search engine could read before this edit of robots.txt, but not now."""
        refs = (event.previous_evidence_ref, event.evidence_ref)
        bodies = [rules_text(self._body_of(ref or "") or b"").encode() for ref in refs]
        rules = [[RobotsRules(body, engine) for body in bodies] for engine in _SEARCH_ENGINES]
        return sum(
            any(was.allows(page.url) and not now.allows(page.url) for was, now in rules)
            for page in self._watched
        )

    def _new_headline(self, event: Event) -> str | None:
        """The start page's new headline, if that is what the event tells of."""
        is_own_text = event.aspect == "text" and event.layer != "site" and not event.pages
        if not (is_own_text and self._is_on_start_page(event)):
            return None
        was, now = (
            self._headline(event.source_url, ref)
            for ref in (event.previous_evidence_ref, event.evidence_ref)
        )
        # A headline that only lost a sentence is in the event's old value alone.
        sides = ((event.current_value, now), (event.previous_value, was))
        is_edited = any(
            line in headline or headline in line
            for value, headline in sides
            for line in (value or "").splitlines()
            if line and headline
        )
        return now if was != now and is_edited else None

    def _read_headline(self, url: str, ref: str | None) -> str | None:
        try:
            capture = Capture(url, self._body_of(ref or "") or b"", "text/html")
            outline = extract(capture, PageRules()).outline
        except Unreadable:
            return None
        title = Layout(outline).title if outline else None
        return title.text if title else None


def _urls(event: Event) -> Sequence[str]:
    return event.pages or [event.source_url]


def _path(event: Event) -> str:
    return unquote(urlsplit(event.source_url).path)


def _hosts(text: str) -> set[str]:
    return {bare_host(url) for url in text.split() if parse_url(url)}


def _is_now_noindex(event: Event) -> bool:
    if (event.region, event.layer) != ("robots", "site"):
        return False
    return bool(_unindexed_by(event.current_value) - _unindexed_by(event.previous_value))


def _unindexed_by(directives: str | None) -> set[str]:
    """The search engines that are told not to index, by directives such as "bingbot: none"."""
    engines: set[str] = set()
    for each in (directives or "").split(","):
        crawler, _, directive = each.strip().rpartition(": ")
        if directive in ("noindex", "none"):
            engines.update(name for name in _SEARCH_ENGINES if crawler in ("", name))
    return engines


def _is_price(event: Event) -> bool:
    if event.currency or (event.layer == "product" and event.region.lower().endswith("price")):
        return event.previous_amount != event.current_amount
    if event.layer != "product":
        return False
    was, now = (
        sorted(price.amount for price in find_prices(value or ""))
        for value in (event.previous_value, event.current_value)
    )
    return was != now


def _is_availability(event: Event) -> bool:
    """A new state of stock, or other words for it, such as "Low stock"."""
    is_worded = any(map(says_stock, (event.previous_value, event.current_value)))
    return event.aspect == "state" or (event.layer == "product" and is_worded)


def _is_for_machines(event: Event) -> bool:
    is_metadata = event.kind in EDIT_KINDS and event.layer == "site"
    return is_metadata and event.region.startswith(_FOR_MACHINES)
