"""Takes in URLs that are not watched yet, for as long as max_pages leaves room."""

from collections import deque

from msgspec.structs import replace

from sitewatch.crawl.checks import Checks
from sitewatch.crawl.context import Context
from sitewatch.crawl.frontier import Age, Lead
from sitewatch.sitewide import transitions
from sitewatch.sitewide.outcome import Outcome
from sitewatch.sitewide.state import Page

_BATCH = 1000


class Intake:
    def __init__(self, context: Context, checks: Checks) -> None:
        self._context, self._checks = context, checks
        self.ran_out_of_room = False
        self.not_pages: set[str] = set()  # the keys of robots.txt, sitemaps and feeds

    def is_candidate(self, page: Page) -> bool:
        is_stored = page.checked_at is not None and (page.is_watched or page.state == "forgotten")
        return not (is_stored or page.key in self._checks.done or page.key in self.not_pages)

    async def admit(self, leads: list[Lead]) -> None:
        """Check them in order. What turns out to be no page leaves its room to the next."""
        waiting = deque(leads)
        while waiting and self._checks.room > 0:
            size = min(self._checks.room, len(waiting), _BATCH)
            await self._checks.run([self._page_for(waiting.popleft()) for _ in range(size)])
        retries = []
        for page in map(self._page_for, waiting):
            if page.state in ("broken", "skipped"):
                retries.append(page)
            else:
                await self._turn_away(page)
        await self._checks.run(retries)
        for page in retries:
            outcome = self._context.staging.outcome(page.key)
            if (
                outcome
                and transitions.advance(page, outcome, transitions.Context()).page.takes_room
            ):
                await self._turn_away(page)

    async def adopt(self, leads: list[Lead]) -> None:
        """Admit the candidates among `leads`, and then the pages that they redirect to."""
        while leads := [lead for lead in _distinct(leads) if self._is_wanted(lead)]:
            await self.admit(leads)
            leads = [target for lead in leads if (target := self.redirect_of(lead))]

    async def adopt_redirect_targets(self) -> list[Lead]:
        """A page that moved hands its place on to its target."""
        redirects = sorted(self._checks.redirects, key=lambda outcome: outcome.key)
        address = self._context.scope.address
        leads = [Lead(address(o.target), o.depth, Age.FRESH) for o in redirects if o.target]
        await self.adopt(leads)
        return leads

    def redirect_of(self, lead: Lead) -> Lead | None:
        """Where it leads. A redirect that fails today leads where it did, so nothing is lost."""
        outcome = self._context.staging.outcome(lead.address.key)
        if not outcome or outcome.result not in ("redirected", "failed"):
            return None
        before = self._checks.page_at(lead.address)
        target = outcome.target or before.moved_to
        # As when /latest is pointed at a new release: the link is old, and its page is not.
        age = lead.age if before.moved_to in (None, target) else Age.FRESH
        address = self._context.scope.address
        return replace(lead, address=address(target), age=age) if target else None

    def _is_wanted(self, lead: Lead) -> bool:
        admitted = self._context.scope.admits(lead.address)
        return admitted and self.is_candidate(self._checks.page_at(lead.address))

    def _page_for(self, lead: Lead) -> Page:
        page = self._checks.page_at(lead.address)
        return replace(
            page,
            depth=lead.depth,
            fresh=page.fresh if page.checked_at else lead.age == Age.FRESH,
            found_on=(lead.listed_in,) if lead.listed_in else (),
        )

    async def _turn_away(self, page: Page) -> None:
        context = self._context
        if not await context.client.allows(page.url):
            return
        self.ran_out_of_room = True
        self._checks.done.add(page.key)
        if page.state != "unwatched":
            context.staging.add(
                Outcome(
                    key=page.key, url=page.url, at=context.now(), result="no_room", fresh=page.fresh
                )
            )


def _distinct(leads: list[Lead]) -> list[Lead]:
    return list({lead.address.key: lead for lead in leads}.values())
