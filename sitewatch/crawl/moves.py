"""Pairs the pages that went with those that came, and compares each page across its move.

It looks at every run since the last full report: a quick run may see a page go days before a full
run finds where it went, or the reverse.
"""

from collections.abc import Iterable, Iterator

from sitewatch import content
from sitewatch.config.rules import rules_for
from sitewatch.content import Memory
from sitewatch.crawl.versions import Versions
from sitewatch.fetch.client import Client
from sitewatch.sitewide import moves, transitions
from sitewatch.sitewide.outcome import MovedPage, Moves
from sitewatch.sitewide.scope import Scope
from sitewatch.sitewide.state import Baseline, Page, SiteState
from sitewatch.store import journal, pages
from sitewatch.store.staging import Staging

_BYSTANDERS = 12  # enough pages to show what is the site's template


async def find_moves(
    client: Client, scope: Scope, staging: Staging, state: SiteState, unreached: set[str]
) -> Moves:
    """The moves that the staged outcomes show. `unreached` are the keys of pages without a link."""
    return await _Search(client, scope, staging, state).run(unreached)


class _Search:
    def __init__(self, client: Client, scope: Scope, staging: Staging, state: SiteState) -> None:
        self._scope, self._staging, self._state = scope, staging, state
        self._versions = Versions(client, staging)
        self._store, self._site = staging.store, client.site
        self._found = Moves()
        # By key:
        self._gone: dict[str, Baseline] = {}
        self._arrived: dict[str, Baseline] = {}
        self._redirected: dict[str, str] = {}  # known pages, with the URL that they now lead to

    async def run(self, unreached: set[str]) -> Moves:
        found, gone, arrived = self._found, self._gone, self._arrived
        self._read_outcomes()
        gone |= _baselines(map(self._stored, unreached))
        if not (gone or arrived or found.targets):
            return found
        missing = pages.in_state(self._store, self._site.name, "missing")
        # The run that saw a redirect may not have read its target.
        awaited = {page.key: page.moved_to for page in missing if page.moved_to}
        found.targets |= set(map(self._key, awaited.values())) & arrived.keys()
        self._add_earlier_runs()
        found.unreported = set(arrived)
        unclaimed = {key: page for key, page in arrived.items() if key not in found.targets}
        for old_key, new_key in (await self._match(gone, unclaimed)).items():
            found.by_content[old_key] = self._scope.address(arrived[new_key].source_url).url
            found.targets.add(new_key)
        pairs = list(self._pairs(awaited | self._redirected | found.by_content))
        new_urls = {old.url: new.url for old, new in pairs}
        for old, new in pairs:
            if moved := await self._compare(old, new, new_urls):
                found.pages.append(moved)
        return found

    def _read_outcomes(self) -> None:
        for outcome in self._staging.outcomes(with_plain=False):
            page = pages.before_check(self._store, self._site.name, outcome)
            if outcome.duplicate_of or outcome.was_stub or page.state == "duplicate":
                continue
            if page.baseline is None:
                if outcome.baseline and transitions.is_new(page):
                    self._arrived[page.key] = outcome.baseline
            elif outcome.result == "redirected" and outcome.target:
                if outcome.target != page.moved_to:
                    self._redirected[page.key] = outcome.target
                    self._found.targets.add(self._key(outcome.target))
            elif outcome.result == "gone" and page.state in ("live", "unwatched"):
                self._gone[page.key] = page.baseline

    def _add_earlier_runs(self) -> None:
        def unreported(kind: str) -> list[Page]:
            return journal.unreported(self._store, self._site.name, self._state.reported_news, kind)

        for page in unreported("missing"):
            outcome = self._staging.outcome(page.key)
            is_back = outcome is not None and outcome.result != "gone" and not page.orphan
            if page.state == "missing" and page.reason != "moved" and not is_back:
                self._gone |= _baselines([page])
        taken = {page.key for page in unreported("arrived")}.union(self._gone)
        new = (page for page in unreported("new") if page.state == "live" and page.key not in taken)
        self._arrived |= _baselines(new)

    async def _match(
        self, gone: dict[str, Baseline], arrived: dict[str, Baseline]
    ) -> dict[str, str]:
        """The old and the new key of each page whose content has turned up elsewhere."""
        pairs = moves.identical(gone, arrived)
        taken = set(pairs.values())
        old = {key: page for key, page in gone.items() if key not in pairs}
        new = {key: page for key, page in arrived.items() if key not in taken}
        if not (old and new):
            return pairs
        involved = {page.text_digest for page in (*gone.values(), *arrived.values())}
        # Text that other pages share is the site's template, and makes no two pages alike.
        template: set[int] = set()
        for page in _baselines(pages.sample(self._store, self._site.name, _BYSTANDERS)).values():
            if page.text_digest not in involved:
                template |= await self._phrases(page)
        old_sketches, new_sketches = [
            {
                key: moves.sketch(page.title, await self._phrases(page) - template)
                for key, page in side.items()
            }
            for side in (old, new)
        ]
        return pairs | moves.alike(old_sketches, new_sketches)

    def _pairs(self, new_urls: dict[str, str]) -> Iterator[tuple[Page, Page]]:
        """Each move's two pages. Of several that lead to one, one with its title counts."""
        chosen: dict[str, tuple[Page, Page]] = {}
        for key, url in sorted(new_urls.items()):
            old, new = self._as_checked(key), self._as_checked(self._key(url))
            is_move = old and new and self._has_arrived(new, is_redirect=key in self._redirected)
            if old and new and is_move and (new.key not in chosen or old.title == new.title):
                chosen[new.key] = old, new
        return iter(chosen.values())

    def _has_arrived(self, page: Page, *, is_redirect: bool) -> bool:
        """Whether the page is new enough to be the end of a move that this run has found."""
        stored = self._stored(page.key)
        if page.key not in self._found.targets:
            return False
        if stored is None or stored.baseline is None or page.key in self._found.unreported:
            return True
        if stored.state == "duplicate":
            return True
        # A page is often put up first, and the redirect to it some days later.
        return is_redirect and stored.fresh and not stored.moved_from

    async def _compare(self, old: Page, new: Page, new_urls: dict[str, str]) -> MovedPage | None:
        """What the page takes along to its new address. None if it is no longer the same page."""
        was, now = old.baseline, new.baseline
        if not (was and now):
            return None
        if (stored := self._stored(new.key)) and stored.state == "duplicate":
            return MovedPage(old.key, new.key, now.memory)  # its own check has compared it
        memory = Memory(regions=was.memory.regions)  # `min_change` counts from these values
        if (was.digest, was.fingerprint) == (now.digest, now.fingerprint):
            return MovedPage(old.key, new.key, memory)
        rules = rules_for(self._site, new.url, *old.former_addresses.values())
        before, after = [
            await self._versions.stored(each, rules, any_format=new.named) for each in (was, now)
        ]
        if before is None:
            return None
        ways = {(each.rendered, each.wait_for, each.steps) for each in (was, now)}
        if after is None or len(ways) > 1:
            # It was not fetched as the old page's rules ask. The next check is, and compares.
            return MovedPage(old.key, new.key, memory, keeps_baseline=True)
        # A page that is given up often redirects to its category, which is no edit of it.
        if not moves.is_same_page(before, after):
            return None
        judged = content.judge(before, after, rules, seen=was.sighting, memory=memory)
        changes = moves.with_addresses_muted(judged.changes, old.url, new.url, new_urls)
        return MovedPage(old.key, new.key, Memory(regions=judged.memory.regions), changes)

    async def _phrases(self, page: Baseline) -> set[int]:
        version = await self._versions.stored(page, rules_for(self._site, page.source_url))
        return moves.phrases(version.text if version else "")

    def _as_checked(self, key: str) -> Page | None:
        """The page as this run's check leaves it, or else as it is stored."""
        outcome = self._staging.outcome(key)
        if outcome is None:
            return self._stored(key)
        page = pages.before_check(self._store, self._site.name, outcome)
        return transitions.advance(page, outcome).page

    def _stored(self, key: str) -> Page | None:
        return pages.by_key(self._store, self._site.name, key)

    def _key(self, url: str) -> str:
        return self._scope.address(url).key


def _baselines(found: Iterable[Page | None]) -> dict[str, Baseline]:
    return {page.key: page.baseline for page in found if page and page.baseline}
