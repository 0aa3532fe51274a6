"""The breadth-first crawl of a site's links, and what it says of pages that it did not reach."""

from collections.abc import AsyncIterator, Iterable

from msgspec.structs import replace

from sitewatch.crawl.frontier import Age, Frontier, Lead, Rank
from sitewatch.crawl.page_check import PageCheck
from sitewatch.crawl.site_crawl import SiteCrawl
from sitewatch.crawl.traps import Traps
from sitewatch.fetch.answers import GONE_STATUSES
from sitewatch.sitewide.state import Links, Page
from sitewatch.store import pages, sites
from sitewatch.urls import Address

# Variants are taken a few at a time, so that the first few can show the rest to be facets.
_VARIANTS_AT_ONCE = 4
_FEED_DEPTH = 1  # deeper pages declare feeds of their own comments or category


class Walk:
    """Goes through the frontier. A page that did not change gives its stored links."""

    def __init__(self, crawl: SiteCrawl) -> None:
        self._crawl, self._checks, self._scope = crawl, crawl.checks, crawl.scope
        self._frontier, self._traps = Frontier(), Traps(crawl.state.facets)
        self.feeds: dict[str, None] = {}  # those declared near the start, in the order met
        self._too_deep: set[str] = set()
        self._trapped: set[str] = set()
        self._marked: dict[str, Address] = {}  # the links that markup marks as actions, by key
        self._admitted_variants: list[Lead] = []

    async def follow(self, leads: Iterable[Lead]) -> AsyncIterator[PageCheck]:
        """The checks of the new pages that `leads` and their links lead to, a depth at a time."""
        for lead in leads:
            self._frontier.offer(lead)
        for level in self._frontier.levels():
            candidates = [lead for lead in level if self._visit(lead)]
            size = _VARIANTS_AT_ONCE if level[0].rank == Rank.VARIANT else len(candidates) or 1
            for start in range(0, len(candidates), size):
                batch = [lead for lead in candidates[start : start + size] if self._is_wanted(lead)]
                async for check in self._checks.admit(batch):
                    yield check
                self._admitted_variants += [lead for lead in batch if lead.address.query]
                for lead in batch:
                    self._expand(self._checks.page_at(lead.address), lead)

    def conclude(self) -> None:
        """Puts in the findings which known pages have no link any more, and which are let go."""
        crawl, scope, findings = self._crawl, self._scope, self._crawl.findings
        crawl.reached = self._frontier
        findings.facets = tuple(sorted(self._traps.facets))
        findings.limit = "max_depth" if self._too_deep else None
        stored = pages.watched_by_depth(crawl.store, crawl.site.name)
        findings.uncovered = {address.key for address in stored if not scope.watches(address)}
        findings.uncovered.update(
            lead.address.key for lead in self._admitted_variants if self._is_facet(lead)
        )
        # A page that is reached only through a marked link is skipped from now on, and not missing.
        for key, link in self._marked.items():
            if key not in self._frontier and key not in scope.named:
                scope.skip(link)
                findings.uncovered.add(key)
        if crawl.site.crawl:
            findings.notes = self._notes()
            only_framed = {key for key in self._checks.framed if key not in self._frontier}
            shown_elsewhere = self._checks.absorbed | only_framed
            if self._saw_every_link():
                unreached = {key for key in self._checks.crawled() if key not in self._frontier}
                self._sort_unreached(unreached - self._marked.keys() - shown_elsewhere)
            self._let_go(shown_elsewhere - scope.named.keys())

    def links_of(self, page: Page) -> Links:
        """The page's links. One that failed keeps those it had, so that none goes missing."""
        outcome = self._crawl.staging.outcome(page.key)
        if outcome and outcome.result not in ("content", "failed"):
            return Links()
        if outcome and outcome.links is not None:
            return outcome.links
        return pages.links_of(self._crawl.store, page.doc_id)

    def _visit(self, lead: Lead) -> bool:
        """Pass through a page that is known. True for a URL that has yet to be taken in."""
        page = self._checks.page_at(lead.address)
        if page.key != lead.address.key:
            self._frontier.offer(replace(lead, address=page.address))
        elif not self._checks.is_candidate(page):
            self._expand(page, lead)
        elif lead.depth > self._crawl.site.max_depth:
            self._too_deep.add(page.key)
        elif page.state == "unwatched" and lead.rank < Rank.WAITING:
            self._frontier.postpone(replace(lead, rank=Rank.WAITING))
        else:
            self._too_deep.discard(page.key)
            return True
        return False

    def _is_facet(self, lead: Lead) -> bool:
        link = lead.address
        if lead.listed_in or not self._traps.is_facet(link) or self._scope.asks_for(link):
            return False
        self._trapped.add(link.key)
        return True

    def _expand(self, page: Page, lead: Lead) -> None:
        """Offers the frontier all that the page links or leads to."""
        scope = self._scope
        if page.orphan:
            self._crawl.findings.reached_orphans.add(page.key)
        if (target := self._checks.redirect_of(lead)) and self._scope.follows(target.address):
            self._frontier.offer(target)
        if page.state == "duplicate" and page.moved_to:
            self._frontier.offer(replace(lead, address=scope.address(page.moved_to)))
        links = self.links_of(page)
        for feed in links.feeds:
            self._checks.not_pages.add(scope.address(feed).key)
        if lead.depth <= _FEED_DEPTH:
            self.feeds.update(dict.fromkeys(links.feeds_of_pages))
        usual_age = Age.OLD if page.baseline else Age.UNKNOWN
        asked_for = self._note_marked(links)
        self._traps.notice_tools(scope.address(url) for url in links.urls if "?" in url)
        for url in (*links.urls, *asked_for):
            link = scope.address(url)
            is_settled = self._frontier.is_settled(link.key, lead.depth + 1)
            if not is_settled and self._follows(link, page):
                is_variant = bool(link.query) and link.path == page.address.path
                rank = max(lead.rank, Rank.VARIANT if is_variant else Rank.PLAIN)
                age = Age.FRESH if url in links.fresh else usual_age
                self._frontier.offer(Lead(link, lead.depth + 1, age, rank))

    def _note_marked(self, links: Links) -> list[str]:
        """Bars the links that markup marks as actions. Returns those that `include` asks for."""
        scope = self._scope
        marked = [link for link in map(scope.address, links.marked) if scope.covers(link)]
        asked_for = [link.url for link in marked if scope.actions.is_asked_for(link)]
        for link in marked:
            self._marked[link.key] = link
            # Wherever else it turns up. A known page may mark its own address, to delete itself.
            if link.url not in asked_for and self._checks.is_candidate(self._checks.page_at(link)):
                scope.marked.add(link.key)
        return asked_for

    def _follows(self, link: Address, page: Page) -> bool:
        if link.query:
            self._traps.notice(link)
        if link.key in self._frontier:
            return True
        if not self._scope.follows(link):
            return False
        is_known = link.key in self._checks.done
        is_trap = not is_known and self._traps.is_trap(link.routed, page.address.routed)
        if is_trap and not self._scope.asks_for(link):
            self._trapped.add(link.key)
            return False
        return True

    def _is_wanted(self, lead: Lead) -> bool:
        if lead.address.key in self._scope.marked:
            self._scope.skip(lead.address)
            return False
        return not self._is_facet(lead)

    def _sort_unreached(self, keys: set[str]) -> None:
        """A page that an edit to the rules left without a link is let go, and is no news."""
        crawl, reach = self._crawl, self._crawl.state.reach
        rules_changed = reach is None or reach.lost_ground(crawl.site)
        for key in keys:
            page = pages.by_key(crawl.store, crawl.site.name, key)
            assert page
            if rules_changed or page.named or page.baseline is None:
                crawl.findings.uncovered.add(key)
            else:
                crawl.findings.unreached.add(key)

    def _let_go(self, keys: set[str]) -> None:
        """Pages whose content another page now shows. One with an edit to tell stays for a run."""
        for key in keys.intersection(self._checks.crawled()):
            outcome = self._crawl.staging.outcome(key)
            if not (outcome and outcome.is_edited):
                self._crawl.findings.uncovered.add(key)

    def _saw_every_link(self) -> bool:
        """Whether the crawl was whole enough to say that nothing links to a page.

        What cannot be read may hold links. Once it has a fault event, we stop waiting.
        """
        crawl, checks, listings = self._crawl, self._checks, self._crawl.listings
        if checks.ran_out_of_room or checks.over_limit or not listings.were_read:
            return False
        unread = {page.doc_id for page in checks.never_read_failures if not page.named}
        unread |= {url for url, why in listings.failures.items() if why.status not in GONE_STATUSES}
        told = {f.subject for f in sites.faults_of(crawl.store, crawl.site.name) if f.announced}
        start = crawl.staging.outcome(crawl.start.key)
        has_start = crawl.start.baseline is not None or (start is not None and not start.failure)
        start_is_gone = start is not None and start.result == "gone"
        return has_start and not start_is_gone and unread <= told

    def _notes(self) -> list[str]:
        crawl, scope, notes = self._crawl, self._scope, []
        links = map(scope.address, self.links_of(crawl.start).urls)
        is_alone = crawl.checks.done <= scope.named.keys()
        if is_alone and not all(map(scope.is_under_root, links)):
            notes.append(
                f"A crawl stays under its start URL, and the links of {crawl.site.url} lead outside"
                " it. To watch them, set `url` to a folder above; to watch this page alone, set"
                " `crawl = false`."
            )
        if skipped := len(self._trapped - crawl.checks.done):
            notes.append(
                "Links to calendar dates, filters, sort orders and tools such as edit or share were"
                f" not followed ({skipped}). Name any that matter under `pages`."
            )
        return notes
