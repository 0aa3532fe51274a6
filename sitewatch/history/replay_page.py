"""One page's stored captures, judged again in their order."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from sitewatch.config.model import Site
from sitewatch.content import Memory, Sighting, Unreadable, Version, extract, judge
from sitewatch.history.replay_lines import ReplayFault
from sitewatch.history.replay_record import Record
from sitewatch.history.rotation import WaveringRegions
from sitewatch.history.versions import capture_of
from sitewatch.sitewide.outcome import Outcome
from sitewatch.sitewide.state import Baseline, Page
from sitewatch.store import history, journal, pages
from sitewatch.store.database import Store
from sitewatch.store.journal import StoredVersion
from sitewatch.vocabulary import Cause


class Step(NamedTuple):
    run_id: str
    url: str
    outcome: Outcome


class PageReplay:
    def __init__(self, store: Store, site: Site, page: Page, record: Record) -> None:
        self._store, self._page, self._record = store, page, record
        self._rules = page.rules(site)
        self._memory = Memory()
        self._wavering = WaveringRegions(history.rotating_regions(store, page.doc_id))
        self._checks = history.confirmations(store, page.doc_id)
        self.faults: dict[str, ReplayFault] = {}

    def steps(self, since: str) -> Iterator[Step]:
        """Earlier captures are judged too, since `min_change` and flapping count from them."""
        earlier: tuple[StoredVersion, Version] | None = None
        for stored in self._stored():
            version = self._extract(stored, is_asked=stored.at >= since)
            outcome = Outcome(
                key=self._page.key,
                doc_id=self._page.doc_id,
                url=self._page.url,
                at=stored.at,
                result="failed",
            )
            if stored.kind == "baseline":
                earlier, self._memory = None, Memory()
            if version and earlier:
                outcome = self._judged(outcome, earlier, (stored, version))
            if stored.at >= since and (earlier or (stored.kind != "baseline" and not version)):
                yield Step(stored.run_id, stored.source_url, outcome)
            earlier = (stored, version) if version else earlier

    def _stored(self) -> Iterator[StoredVersion]:
        """A capture in which the rules of its day saw no difference is kept only while latest."""
        versions = journal.versions_of(self._store, self._page.doc_id)
        # Those at a former address are replayed with the page that is stored for it.
        versions = [version for version in versions if version.doc_id == self._page.doc_id]
        # Read anew, since a run may have committed since the replay began.
        page = pages.by_id(self._store, self._page.doc_id) or self._page
        baseline = page.baseline
        yield from versions
        if versions and baseline and baseline.capture != versions[-1].capture:
            yield replace(
                versions[-1],
                run_id=f"after {page.run_id}",
                at=baseline.read_at,
                kind="noise",
                capture=baseline.capture,
                source_url=baseline.source_url,
                content_type=baseline.content_type,
                robots_header=baseline.robots_header,
            )

    def _extract(self, stored: StoredVersion, *, is_asked: bool) -> Version | None:
        capture = capture_of(self._store, stored)
        try:
            version = extract(capture, self._rules, self._page.named) if capture else None
        except Unreadable as problem:
            if is_asked:
                self._fault(stored, problem.cause, problem.message)
            return None
        for name in version.empty_regions if version and is_asked else ():
            self._fault(stored, "region_empty", f"The region {name!r} matches nothing.")
        return version

    def _fault(self, stored: StoredVersion, cause: Cause, error: str) -> None:
        known = self.faults.get(error)
        first = ReplayFault(url=self._page.url, cause=cause, error=error, since=stored.at)
        self.faults[error] = replace(known, count=known.count + 1) if known else first

    def _last_confirmed(self, after: str, before: str) -> str:
        """The last check between two versions that found the first, or else when that was read."""
        at = bisect_left(self._checks, before)
        return max(self._checks[at - 1], after) if at else after

    def _judged(
        self,
        outcome: Outcome,
        earlier: tuple[StoredVersion, Version],
        later: tuple[StoredVersion, Version],
    ) -> Outcome:
        (old, before), (new, after) = earlier, later
        seen = Sighting(old.capture, self._last_confirmed(old.at, new.at))
        judgement = judge(before, after, self._rules, seen=seen, memory=self._memory)
        self._memory = judgement.memory
        changes = self._wavering.resolve(judgement.changes, self._record.of_version(new), after)
        return replace(
            outcome,
            result="content",
            baseline=_as_baseline(new, after),
            changes=tuple(changes),
            previous=seen,
        )


def _as_baseline(stored: StoredVersion, version: Version) -> Baseline:
    """A stored version in the form from which events take their URL and evidence."""
    return Baseline(
        capture=stored.capture,
        source_url=stored.source_url,
        content_type=stored.content_type,
        fingerprint=stored.fingerprint,
        digest=version.digest,
        text_digest=version.text_digest,
        section_count=stored.section_count,
        text_length=stored.text_length,
        taken_at=stored.at,
        read_at=stored.at,
        confirmed_at=stored.at,
    )
