"""Makes one page of the addresses that show the same content.

A duplicate is checked like any page, against a baseline of its own, so it can stand alone as soon
as it differs. Until then its outcome is staged again without its edits, which its page tells.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Container
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from sitewatch import content
from sitewatch.config.model import PageRules
from sitewatch.content import Version
from sitewatch.crawl.checks import Checks
from sitewatch.crawl.frontier import Age, Lead
from sitewatch.crawl.page_check import PageCheck
from sitewatch.crawl.versions import Versions
from sitewatch.fetch.answers import GONE_STATUSES, Answer
from sitewatch.fetch.client import Client
from sitewatch.fetch.play import Play
from sitewatch.sitewide import duplicates
from sitewatch.sitewide.outcome import Findings, Outcome
from sitewatch.sitewide.scope import Scope
from sitewatch.sitewide.state import Baseline, Page
from sitewatch.store import pages
from sitewatch.store.staging import Staging
from sitewatch.urls import Address

# After so many new canonicals that lead to no copy of their page, the rest are a template's slip.
_MOST_FALSE_LEADS = 10


class _Member(Struct, frozen=True):
    """One address of what may be one page."""

    page: Page  # before the run
    outcome: Outcome | None
    baseline: Baseline  # the latest

    @property
    def is_gone(self) -> bool:
        if self.outcome and self.outcome.result != "failed":
            return self.outcome.baseline is None
        return self.page.state == "missing" and not self.page.orphan

    @property
    def is_edited(self) -> bool:
        return self.outcome is not None and self.outcome.is_edited

    @property
    def has_disowned_address(self) -> bool:
        is_live = self.page.state == "live" and not self.page.named
        return is_live and bool(self.outcome and duplicates.has_disowned_address(self.outcome))


class Duplicates:
    def __init__(self, client: Client, scope: Scope, staging: Staging, checks: Checks) -> None:
        self._client, self._scope, self._staging, self._checks = client, scope, staging, checks
        self._store, self._site = staging.store, client.site
        self._versions = Versions(client, staging)

    async def check_other_addresses(self) -> AsyncIterator[PageCheck]:
        """The checks of the other addresses of each page that is new or not as it was."""
        outcomes = self._staging.outcomes(with_plain=False)
        disowned = [outcome.key for outcome in outcomes if duplicates.has_disowned_address(outcome)]
        async for check in self._checks.adopt(await self._new_addresses(disowned)):
            yield check
        unchecked = []
        for group in self._groups():
            if not self._checks.done.issuperset(group):
                unchecked += self._left_behind(self._members(group))
        async for check in self._checks.run(unchecked):
            yield check

    async def fold(self, findings: Findings, reached: Container[str]) -> None:
        """Stages duplicates as such. `reached` has the keys that a full run's links have led to."""
        for group in self._groups():
            members = [m for m in self._members(group) if m.page.key not in findings.uncovered]
            standing = await self._fold_group([m for m in members if not m.is_gone])
            for member in members:
                if member.is_gone and member.outcome:
                    self._settle_gone(member, standing, reached)
            for member in members:
                self._settle_reach(member, findings, reached)

    # Which addresses to look at

    def _groups(self) -> list[list[str]]:
        if not self._checks.done:
            return []
        canonicals = pages.canonicals(self._store, self._site.name)
        for outcome in self._staging.outcomes(with_plain=False):
            if outcome.baseline:
                canonicals[outcome.key] = outcome.baseline.canonical
        canonicals |= {key: self._scope.address(url).key for key, url in canonicals.items() if url}
        groups = duplicates.groups(canonicals)
        return [group for group in groups if self._checks.done.intersection(group)]

    def _members(self, keys: list[str]) -> list[_Member]:
        members = []
        for key in keys:
            if outcome := self._staging.outcome(key):
                page = pages.before_check(self._store, self._site.name, outcome)
            elif (stored := pages.by_key(self._store, self._site.name, key)) is None:
                continue
            else:
                page = stored
            page = self._checks.as_configured(page)
            baseline = (outcome and outcome.baseline) or page.baseline
            if baseline and (outcome or self._checks.is_covered(page)):
                members.append(_Member(page, outcome, baseline))
        return members

    def _left_behind(self, members: list[_Member]) -> list[Page]:
        """Those that a small run has not read, although it has news of one that they go with."""
        with_news = [
            m for m in members if m.outcome and (m.is_edited or m.is_gone or not m.page.baseline)
        ]
        stems = {stem for member in with_news for stem in self._stems(member)}
        titles = {each.title for m in with_news for each in (m.baseline, m.page.baseline) if each}
        return [
            member.page
            for member in members
            if member.baseline.title in titles and stems.intersection(self._stems(member))
        ]

    async def _new_addresses(self, keys: list[str]) -> list[Lead]:
        """The unknown URLs that these pages now name as canonical, and that show the same page."""
        leads, false_leads = [], 0
        for member in self._members(keys):
            target = self._scope.address(member.baseline.canonical)
            is_unknown = self._checks.is_candidate(self._checks.page_at(target))
            if member.has_disowned_address and is_unknown and self._scope.admits(target):
                if await self._is_also_at(member, target):
                    leads.append(Lead(target, member.page.depth, Age.FRESH))
                elif (false_leads := false_leads + 1) == _MOST_FALSE_LEADS:
                    break
        return leads

    async def _is_also_at(self, member: _Member, target: Address) -> bool:
        """Whether `target` shows the member's page.

        It is no check, so that a canonical which leads nowhere makes no page and no broken link.
        """
        rules = member.page.rules(self._site)
        answer = await self._client.fetch(
            target.url,
            render=member.baseline.rendered,
            wait_for=rules.wait_for,
            play=Play(rules.steps),
        )
        if not isinstance(answer, Answer) or answer.status in GONE_STATUSES:
            return False
        if self._scope.address(answer.url).key != target.key:
            return False
        there = await self._versions.fetched(answer, rules)
        here = await self._versions.stored(member.baseline, rules)
        return _read_alike(there, here, rules, member.baseline, [member.page.address])

    # Which of them are one page

    async def _fold_group(self, members: list[_Member]) -> list[_Member]:
        """Stages each duplicate, and returns the members that stand for a page.

        Two that only share a canonical stay apart: a template may give every page the same one.
        """
        standing: list[_Member] = []
        spelled: dict[tuple[str, str], list[_Member]] = defaultdict(list)
        naming: dict[tuple[str, str], list[_Member]] = defaultdict(list)
        for member in self._by_claim(members):
            own, *canonical = [(stem, member.baseline.title) for stem in self._stems(member)]
            for other in chain(spelled[own], naming[own], *(spelled[each] for each in canonical)):
                if await self._fold_into(member, other):
                    break
            else:
                standing.append(member)
                spelled[own].append(member)
                for each in canonical:
                    naming[each].append(member)
        return standing

    def _by_claim(self, members: list[_Member]) -> list[_Member]:
        """The address that has the page keeps it, unless it has just given it up to another."""
        known = {member.page.key for member in members if member.page.baseline}
        named = {self._canonical(member) for member in members}
        # Naming a known spelling of one's own address is only an edit.
        moved_to = {
            self._canonical(member)
            for member in members
            if member.has_disowned_address
            if self._canonical(member) not in known or len(self._stems(member)) > 1
        }

        def claim(member: _Member) -> tuple[list[bool], int, str]:
            page = member.page
            reasons = (
                page.key == self._scope.start.key,
                page.named,
                page.key in moved_to,
                page.state == "live",
                page.state == "duplicate" or page.orphan,
                page.key in named,
            )
            return [not reason for reason in reasons], len(page.key), page.key

        return sorted(members, key=claim)

    async def _fold_into(self, member: _Member, other: _Member) -> bool:
        """Whether `member` is no page beside `other`. If so, its outcome now says that."""
        page, outcome = member.page, member.outcome
        regions, others_regions = (each.page.rules(self._site).regions for each in (member, other))
        if page.named or any(region not in others_regions for region in regions):
            return False
        was_folded = self._leads_to(page, other.page)
        if not (outcome and outcome.baseline):
            return was_folded
        names_other = self._canonical(member) == other.page.key
        was_the_same = was_folded and (names_other or page.result == "content")
        # Equal edits show it even where some text differs with each fetch.
        stays = was_the_same and duplicates.have_same_edits(outcome, other.outcome)
        if not (stays or await self._show_the_same(member, member.baseline, other, other.baseline)):
            return False
        quiet = replace(outcome, changes=(), previous=None, gist=None)
        moved = replace(quiet, result="redirected", target=other.page.url)
        if page.reason == "moved" and (was_folded or names_other):
            self._staging.add(moved)
        elif was_folded or await self._has_no_news(member, other):
            self._staging.add(replace(quiet, duplicate_of=other.page.url))
        elif member.has_disowned_address and names_other:
            # It keeps its baseline, with which the page is compared across the move.
            self._staging.add(replace(moved, baseline=None, links=None))
        else:
            return False
        return True

    async def _has_no_news(self, member: _Member, other: _Member) -> bool:
        """Whether `other` tells all its edits. One that has only just become a copy has its own."""
        page, theirs = member.page, other.page.baseline
        if not (page.baseline and member.is_edited) or page.state == "unwatched":
            return True
        if page.state == "duplicate" and page.moved_to:
            of_its_page = self._staging.outcome(self._scope.address(page.moved_to).key)
            if of_its_page and of_its_page.target == other.page.url:
                return True
        if theirs is None:
            return False
        return await self._show_the_same(member, page.baseline, other, theirs)

    async def _show_the_same(
        self, member: _Member, ours: Baseline, other: _Member, theirs: Baseline
    ) -> bool:
        if ours.fingerprint == theirs.fingerprint and ours.digest == theirs.digest:
            return True
        redirecting = [each.page.address for each in (member, other) if each.baseline.canonical]
        # Reading both again is dear, so two pages that differed in their text are left in peace.
        is_settled = member.page.state == other.page.state == "live" and not (
            member.is_edited or other.is_edited
        )
        has_other_text = ours.text_digest != theirs.text_digest
        may_differ_in_form = bool(redirecting) or ours.fingerprint != theirs.fingerprint
        if has_other_text and (is_settled or not may_differ_in_form):
            return False
        rules = member.page.rules(self._site)
        there, here = [await self._versions.stored(each, rules) for each in (theirs, ours)]
        return _read_alike(there, here, rules, ours, redirecting)

    # Addresses that go, and links that come and go

    def _settle_gone(
        self, member: _Member, standing: list[_Member], reached: Container[str]
    ) -> None:
        """A page lives on at its duplicate. A duplicate that goes is at most a broken link."""
        page, outcome = member.page, member.outcome
        assert outcome
        if outcome.result != "gone":
            return
        if page.state == "duplicate":
            is_page_there = any(self._leads_to(page, other.page) for other in standing)
            if not (is_page_there and page.key in reached):
                self._staging.add(replace(outcome, duplicate_of=page.moved_to))
        elif page.state == "live" and not page.named:
            for heir in standing:
                if heir.page.state == "duplicate" and self._leads_to(heir.page, page):
                    moved = replace(outcome, result="redirected", target=heir.page.url, reason=None)
                    self._staging.add(moved)
                    break

    def _settle_reach(self, member: _Member, findings: Findings, reached: Container[str]) -> None:
        """A link to a duplicate is one to its page. A duplicate without a link is let go."""
        page, outcome = member.page, self._staging.outcome(member.page.key)
        url = outcome and (outcome.duplicate_of or outcome.target)
        if page.key in findings.unreached and (
            page.state == "duplicate" or (outcome and outcome.duplicate_of)
        ):
            findings.unreached.remove(page.key)
            findings.uncovered.add(page.key)
        elif url and page.key in reached:
            key = self._scope.address(url).key
            findings.unreached.discard(key)
            findings.reached_orphans.add(key)

    def _canonical(self, member: _Member) -> str | None:
        url = member.baseline.canonical
        return self._scope.address(url).key if url else None

    def _stems(self, member: _Member) -> list[str]:
        keys = filter(None, (member.page.key, self._canonical(member)))
        return list(dict.fromkeys(map(duplicates.stem, keys)))

    def _leads_to(self, page: Page, other: Page) -> bool:
        return page.moved_to is not None and self._scope.address(page.moved_to).key == other.key


def _read_alike(
    one: Version | None,
    other: Version | None,
    rules: PageRules,
    baseline: Baseline,
    redirecting: list[Address],
) -> bool:
    if one is None or other is None:
        return False
    changes = content.judge(one, other, rules, seen=baseline.sighting).changes
    return duplicates.only_tell_addresses(changes, redirecting)
