"""Follows a site's links breadth-first. A page that did not change gives its stored links."""

from collections.abc import Iterable

from msgspec.structs import replace

from sitewatch.config.rules import matches
from sitewatch.crawl.checks import Checks
from sitewatch.crawl.context import Context
from sitewatch.crawl.frontier import Age, Frontier, Lead, Rank
from sitewatch.crawl.intake import Intake
from sitewatch.crawl.traps import Traps
from sitewatch.sitewide.state import Links, Page
from sitewatch.store import pages
from sitewatch.urls import Address

# Variants are taken a few at a time, so that the first few can show the rest to be facets.
_VARIANTS_AT_ONCE = 4
_FEED_DEPTH = 1


class Walk:
    def __init__(self, context: Context, checks: Checks, intake: Intake, traps: Traps) -> None:
        self._context, self._checks, self._intake, self._traps = context, checks, intake, traps
        self.frontier = Frontier()
        self.feeds: dict[str, None] = {}  # those declared near the start, in the order met
        self.reached_orphans: set[str] = set()
        self.too_deep: set[str] = set()
        self.trapped: set[str] = set()
        self.marked: set[str] = set()  # the keys of links that the markup marks as actions
        self.admitted_variants: list[Lead] = []

    async def run(self, leads: Iterable[Lead]) -> None:
        for lead in leads:
            self.frontier.offer(lead)
        for level in self.frontier.levels():
            candidates = [lead for lead in level if self._visit(lead)]
            size = _VARIANTS_AT_ONCE if level[0].rank == Rank.VARIANT else len(candidates) or 1
            for start in range(0, len(candidates), size):
                batch = [c for c in candidates[start : start + size] if not self.is_facet(c)]
                await self._intake.admit(batch)
                self.admitted_variants += [lead for lead in batch if lead.address.query]
                for lead in batch:
                    self._expand(self._checks.page_at(lead.address), lead)

    def links_of(self, page: Page) -> Links:
        """A page that failed keeps the links it had, so that nothing behind it goes missing."""
        outcome = self._context.staging.outcome(page.key)
        if outcome and outcome.result not in ("content", "failed"):
            return Links()
        if outcome and outcome.links is not None:
            return outcome.links
        return pages.links_of(self._context.store, page.doc_id)

    def _visit(self, lead: Lead) -> bool:
        """Pass through a page that is known. True for a URL that has yet to be taken in."""
        page = self._checks.page_at(lead.address)
        if page.key != lead.address.key:
            self.frontier.offer(replace(lead, address=page.address))
        elif not self._intake.is_candidate(page):
            self._expand(page, lead)
        elif lead.depth > self._context.site.max_depth:
            self.too_deep.add(page.key)
        elif page.state == "unwatched" and lead.rank < Rank.WAITING:
            self.frontier.postpone(replace(lead, rank=Rank.WAITING))
        else:
            self.too_deep.discard(page.key)
            return True
        return False

    def is_facet(self, lead: Lead) -> bool:
        link = lead.address
        if lead.listed_in or not self._traps.is_facet(link) or self._is_included(link):
            return False
        self.trapped.add(link.key)
        return True

    def _expand(self, page: Page, lead: Lead) -> None:
        scope = self._context.scope
        if page.orphan:
            self.reached_orphans.add(page.key)
        if (target := self._intake.redirect_of(lead)) and self._context.admits(target.address):
            self.frontier.offer(target)
        links = self.links_of(page)
        for feed in links.feeds:
            self._intake.not_pages.add(scope.address(feed).key)
        if lead.depth <= _FEED_DEPTH:
            self.feeds.update(dict.fromkeys(links.feeds_of_pages))
        settled = Age.OLD if page.baseline else Age.UNKNOWN
        marked = [link for link in map(scope.address, links.marked) if scope.covers(link)]
        asked_for = [link.url for link in marked if scope.actions.is_asked_for(link)]
        self.marked.update(link.key for link in marked)
        for url in (*links.urls, *asked_for):
            link = scope.address(url)
            if not self.frontier.is_settled(link.key, lead.depth + 1) and self._follows(link, page):
                is_variant = bool(link.query) and link.path == page.address.path
                rank = max(lead.rank, Rank.VARIANT if is_variant else Rank.PLAIN)
                age = Age.FRESH if url in links.fresh else settled
                self.frontier.offer(Lead(link, lead.depth + 1, age, rank))

    def _follows(self, link: Address, page: Page) -> bool:
        if link.query:
            self._traps.notice(link)
        if link.key in self.frontier:
            return True
        if not self._context.admits(link):
            return False
        is_known = link.key in self._checks.done
        if not is_known and self._traps.is_trap(link, page.address) and not self._is_included(link):
            self.trapped.add(link.key)
            return False
        return True

    def _is_included(self, link: Address) -> bool:
        """An `include` glob with a query asks for just such URLs."""
        globs = tuple(glob for glob in self._context.site.include if "?" in glob)
        return bool(globs and matches(globs, link.url))
