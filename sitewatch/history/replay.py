"""`replay`: what today's rules would have reported over stored history. It only reads."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.config.model import Config, Site
from sitewatch.content import Memory, Sighting, Unreadable, Version, extract, judge
from sitewatch.events import EDIT_KINDS, KINDS, Event
from sitewatch.history import queries
from sitewatch.history.rotating import with_still_figures, with_verdicts
from sitewatch.history.versions import one_page
from sitewatch.sitewide.acts.reading import read_run
from sitewatch.sitewide.events import MANY_PAGES
from sitewatch.sitewide.outcome import Outcome
from sitewatch.sitewide.state import Baseline, Page
from sitewatch.store import journal, pages, runs
from sitewatch.store.database import Store
from sitewatch.store.evidence import StoredEvidence
from sitewatch.store.journal import StoredVersion, capture_of
from sitewatch.store.lookup import looks_like_url
from sitewatch.urls import address_of
from sitewatch.vocabulary import Cause
from sitewatch.wording.events import event_lines
from sitewatch.wording.terminal import Line, Tone
from sitewatch.wording.text import count, moment, one_line

_NOT_FOUND_TODAY = "today's rules leave it out, or report it in another form"
_SHOWN = 25  # events in each group, and faults

Result = TypeVar("Result")
# Long work that pauses after each step, so that its caller may answer someone meanwhile.
Stepwise = Generator[None, None, Result]


class ReplayFault(Struct, frozen=True, kw_only=True):
    """Stored captures of one page that today's rules fail on, in one way."""

    url: str
    cause: Cause
    error: str
    since: str
    count: int = 1


class Replay(Struct, kw_only=True):
    """What `replay --json` prints for one site."""

    site: str
    pages: int = 0
    versions: int = 0  # compared with the one before
    kept: list[Event] = []  # reported then, and today
    silenced: list[Event] = []  # reported then only; `muted` holds today's reason
    new: list[Event] = []  # reported today only, so without an id
    faults: list[ReplayFault] = []


def replay_named(
    config: Config, store: Store, targets: Sequence[str], site: str | None, since: str | None
) -> list[Replay]:
    """A replay of each target: a site's name, a URL or a `doc_id`.

    Without targets it replays `site`, or else every site.
    """
    names = [each.name for each in config.sites]
    found = []
    for text in targets or [each.name for each in config.only(site)]:
        is_page = text not in names and (looks_like_url(text) or pages.by_id(store, text))
        page = one_page(config, store, text, site) if is_page else None
        found.append(
            replay(store, config.site(page.site if page else text), page=page, since=since)
        )
    return found


def replay(
    store: Store, site: Site, *, page: Page | None = None, since: str | None = None
) -> Replay:
    """A site's recorded edits, or one page's, set against those that its rules give today.

    `site` may hold rules that are not written yet. `since` is a time stamp.
    """
    work = replay_stepwise(store, site, page=page, since=since or "")
    while True:
        try:
            next(work)
        except StopIteration as end:
            result: Replay = end.value
            return result


def replay_stepwise(
    store: Store, site: Site, *, page: Page | None, since: str = ""
) -> Stepwise[Replay]:
    """As `replay`, with a pause after each stored change.

    For one page, no query stays open from one step to the next.
    """
    result, recorded = Replay(site=site.name), _RecordedEdits(store, site.name)
    by_run: dict[str, list[Outcome]] = defaultdict(list)
    urls: dict[str, set[str]] = defaultdict(set)  # of the pages asked for, by run
    chosen = (
        _with_peers(store, site, page)
        if page
        else queries.pages_with_a_past(store, site.name, since)
    )
    for each in chosen:
        past = _PageReplay(store, site, each, recorded)
        steps = []
        for step in past.steps(since):
            steps.append(step)
            by_run[step.run_id].append(step.outcome)
            yield
        if page is None or each.doc_id == page.doc_id:
            for step in steps:
                urls[step.run_id].add(step.url)
            result.pages += bool(steps)
            result.versions += len(steps)
            result.faults += past.faults.values()
    for run_id, asked in urls.items():
        today = _edits_today(store, site, run_id, by_run[run_id])
        _sort_into(result, recorded.of_run(run_id), today, asked)
    for events in (result.kept, result.silenced, result.new):
        events.sort(key=lambda event: event.observed_at)
    return result


def rest_of(silenced: Event, new: Sequence[Event]) -> list[Event]:
    """Of a replay's `new` events, those that tell what is left of a `silenced` one."""

    def words(event: Event) -> set[str]:
        return set(re.findall(r"\w+", " ".join(filter(None, _values(event)))))

    return [
        each
        for each in new
        if each.evidence_ref == silenced.evidence_ref or each.observed_at == silenced.observed_at
        if set(_urls_of(each)) & set(_urls_of(silenced)) and words(each) & words(silenced)
    ]


def _edits_today(store: Store, site: Site, run_id: str, outcomes: list[Outcome]) -> list[Event]:
    """One run's replayed edits. What it recorded of the pages that are left out stands."""
    replayed = {outcome.doc_id for outcome in outcomes}
    recorded = [
        e for e in queries.events_of_run(store, site.name, run_id) if e.aspect != "appearance"
    ]
    is_whole = all(each.doc_id in replayed for each in recorded if each.kind in EDIT_KINDS)
    whole_pages, beside = [], []
    for event in recorded:
        is_page = KINDS[event.kind].group == "page" and event.doc_id
        if is_page and is_whole:
            whole_pages.append(replace(event, id="", muted=None, follows=None))
        elif is_page or event.doc_id not in replayed:
            beside.append(event)
    run = runs.of_run(store, site.name, run_id)
    evidence = StoredEvidence(store, site, run_id, run.checked - run.failed if run else 1, beside)
    events = read_run(site.name, run_id, outcomes, whole_pages, evidence).events
    return [replace(each, id="", follows=None) for each in events if each.kind in EDIT_KINDS]


def _with_peers(store: Store, site: Site, page: Page) -> list[Page]:
    """The page, and enough of those that shared an edit with it to make that one event again."""
    keys = {
        address_of(url, site.ignore_params).key
        for version in journal.versions_of(store, page.doc_id)
        for event in queries.edits_in(store, version)
        for url in (event.pages or ())[:MANY_PAGES]
    }
    peers = filter(None, (pages.find(store, site.name, key) for key in keys))
    return sorted({p.key: p for p in (*peers, page)}.values(), key=lambda each: each.key)


def _sort_into(result: Replay, then: list[Event], today: Iterable[Event], urls: set[str]) -> None:
    """Add one run's recorded and replayed events on `urls` to kept, silenced or new."""
    reported: dict[object, list[Event]] = defaultdict(list)
    for event in then:
        if not event.muted and (on := urls.intersection(_urls_of(event))):
            reported[_identity(event, on)].append(event)
    muted = []
    for event in today:
        on = urls.intersection(_urls_of(event))
        if on and event.muted:
            muted.append(event)
        elif twins := reported.get(_identity(event, on)):
            result.kept.append(twins.pop(0))
        elif on:
            result.new.append(event)
    reasons = {(url, *_values(e)): e.muted for e in muted for url in _urls_of(e)}
    for event in (event for twins in reported.values() for event in twins):
        found = filter(None, (reasons.get((url, *_values(event))) for url in _urls_of(event)))
        result.silenced.append(replace(event, muted=next(found, _NOT_FOUND_TODAY)))


def _identity(event: Event, urls: set[str]) -> object:
    return event.region, *_values(event), frozenset(urls)


def _values(event: Event) -> tuple[str | None, str | None]:
    return event.previous_value, event.current_value


def _urls_of(event: Event) -> tuple[str, ...]:
    return event.pages or (event.source_url,)


class _RecordedEdits:
    """The edits that a site's runs recorded. It reads each run from the store once."""

    def __init__(self, store: Store, site: str) -> None:
        self._store, self._site = store, site
        self._by_run: dict[str, list[Event]] = {}
        self._by_page: dict[tuple[str, str], list[Event]] = defaultdict(list)

    def of_run(self, run_id: str) -> list[Event]:
        if run_id not in self._by_run:
            self._by_run[run_id] = queries.edits_of_run(self._store, self._site, run_id)
            for event in self._by_run[run_id]:
                for url in _urls_of(event):
                    self._by_page[run_id, url].append(event)
        return self._by_run[run_id]

    def of_version(self, version: StoredVersion) -> list[Event]:
        self.of_run(version.run_id)
        return self._by_page.get((version.run_id, version.source_url), [])


class _Step(NamedTuple):
    """One stored capture, as today's rules judge it."""

    run_id: str
    url: str
    outcome: Outcome


class _PageReplay:
    """One page's stored captures, judged again in their order."""

    def __init__(self, store: Store, site: Site, page: Page, recorded: _RecordedEdits) -> None:
        self._store, self._page, self._recorded = store, page, recorded
        self._rules = page.rules(site)
        self._memory = Memory()
        self._rotating = set(journal.rotating_regions(store, page.doc_id))
        self._checks = queries.confirmed_times(store, page.doc_id)
        self.faults: dict[str, ReplayFault] = {}

    def steps(self, since: str) -> Iterator[_Step]:
        """A step for each capture from `since` on, other than baselines.

        Earlier captures are judged too, since `min_change` and flapping count from them.
        """
        earlier: tuple[StoredVersion, Version] | None = None
        for stored in self._stored_versions():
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
                outcome = self._judge(outcome, earlier, (stored, version))
            is_unreadable_edit = stored.kind != "baseline" and not version
            if stored.at >= since and (earlier or is_unreadable_edit):
                yield _Step(stored.run_id, stored.source_url, outcome)
            earlier = (stored, version) if version else earlier

    def _stored_versions(self) -> Iterator[StoredVersion]:
        """The page's versions, and then its latest capture if that became no version.

        A capture in which the rules of its day saw no difference is kept only while latest.
        """
        versions = journal.versions_of(self._store, self._page.doc_id)
        # Those at a former address are replayed with the page that is stored for it.
        versions = [version for version in versions if version.doc_id == self._page.doc_id]
        # Read anew, since a run may have committed since the replay began.
        page = pages.by_id(self._store, self._page.doc_id) or self._page
        baseline = page.baseline
        yield from versions
        if not (versions and baseline):
            return
        if baseline.capture != versions[-1].capture:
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
        """The version under today's rules, or None. With `is_asked`, its faults are noted."""
        capture = capture_of(self._store, stored)
        try:
            version = extract(capture, self._rules, self._page.named) if capture else None
        except Unreadable as problem:
            if is_asked:
                self._note_fault(stored, problem.cause, problem.message)
            return None
        if version and is_asked:
            for name in version.empty_regions:
                self._note_fault(stored, "region_empty", f"The region {name!r} matches nothing.")
        return version

    def _note_fault(self, stored: StoredVersion, cause: Cause, error: str) -> None:
        known = self.faults.get(error)
        first = ReplayFault(url=self._page.url, cause=cause, error=error, since=stored.at)
        self.faults[error] = replace(known, count=known.count + 1) if known else first

    def _last_confirmed(self, after: str, before: str) -> str:
        """The last check between two versions that found the first, or else when that was read."""
        at = bisect_left(self._checks, before)
        return max(self._checks[at - 1], after) if at else after

    def _judge(
        self,
        outcome: Outcome,
        earlier: tuple[StoredVersion, Version],
        later: tuple[StoredVersion, Version],
    ) -> Outcome:
        """`outcome`, with the changes from the earlier version to the later."""
        (old, before), (new, after) = earlier, later
        seen = Sighting(old.capture, self._last_confirmed(old.at, new.at))
        recorded = self._recorded.of_version(new)
        memory = with_still_figures(self._memory, recorded)
        judgement = judge(before, after, self._rules, seen=seen, memory=memory, now=new.at)
        self._memory = judgement.memory
        changes = with_verdicts(judgement.changes, recorded, after, self._rotating)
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


def replay_lines(replay: Replay) -> Iterator[Line]:
    """A replay as lines for a person."""
    if not replay.versions and not replay.faults:
        yield Line(f"{replay.site}: no stored change to replay.", "heading")
        return
    today, then = len(replay.kept) + len(replay.new), len(replay.kept) + len(replay.silenced)
    yield Line(
        f"{replay.site}: today's rules report {count(today, 'event')} where {then:,}"
        f" {'was' if then == 1 else 'were'} reported ({count(replay.versions, 'version')} of"
        f" {count(replay.pages, 'page')})",
        "heading",
    )
    yield from _group_lines("Reported as before", replay.kept, "plain")
    yield from _group_lines("No longer reported", replay.silenced, "warning")
    yield from _group_lines("Newly reported", replay.new, "good")
    for fault in replay.faults[:_SHOWN]:
        yield Line(
            f"  Fault ({fault.cause}) in {count(fault.count, 'capture')} of {fault.url}, first on"
            f" {moment(fault.since)} UTC. {one_line(fault.error, 400)}",
            "bad",
        )
    if len(replay.faults) > _SHOWN:
        yield Line(f"  …and {len(replay.faults) - _SHOWN:,} more faults, which `--json` lists.")


def _group_lines(title: str, events: list[Event], tone: Tone) -> Iterator[Line]:
    if events:
        yield Line(f"  {title} ({len(events):,})", tone)
    if len(events) > _SHOWN:
        yield Line(f"    …{len(events) - _SHOWN:,} earlier, which `--json` lists, and:", "detail")
    for event in events[-_SHOWN:]:
        yield from event_lines(event, "    ")
