"""One site's commit: its staged outcomes become stored state and events, in one transaction."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from msgspec.structs import replace

from sitewatch.config.model import Site
from sitewatch.content.values import ROTATING
from sitewatch.events import Event
from sitewatch.sitewide import certificates, transitions
from sitewatch.sitewide.events import membership_change, source_event
from sitewatch.sitewide.faults import SiteFaults
from sitewatch.sitewide.health import judge_health
from sitewatch.sitewide.outcome import Findings, Outcome, SiteRun
from sitewatch.sitewide.scope import Reach, Scope
from sitewatch.sitewide.state import News, NewsKind, Page, SiteState
from sitewatch.sitewide.transitions import Step
from sitewatch.store import (
    attachments,
    captures,
    events,
    held_events,
    journal,
    pages,
    renaming,
    runs,
    sites,
    style_sheets,
)
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging

MAX_FOUND_ON = 1000


def commit_site(
    site: Site,
    findings: Findings,
    staging: Staging,
    *,
    run_id: str,
    hold: bool,
    now: str,
    on_events: Callable[[list[Event]], None],
) -> list[Event]:
    """Stores the run, and returns its unmuted events. `on_events` gets them in the transaction."""
    store = staging.store
    with store.transaction():
        if findings.stored_as:
            # A worker has done this only in its own copy of the store.
            renaming.relocate_site(store, findings.stored_as, site)
        found = _Commit(site, findings, staging, run_id, hold, now).write()
        told = events.record(store, run_id, _ranked(found, site, store)) if found else []
        if hold and told:
            held_events.tie_run(store.connection, site.name, run_id)
        on_events(told)
    staging.clear()
    return told


def _ranked(found: list[Event], site: Site, store: Store) -> list[Event]:
    # Imported late, as in `_read_run`: a run without news should not pay for loading the parsers.
    from sitewatch.sitewide.priority import prioritized

    watched = partial(pages.watched_by_depth, store, site.name)
    return prioritized(found, site, watched, partial(captures.body_of, store))


class _Commit:
    def __init__(
        self, site: Site, findings: Findings, staging: Staging, run_id: str, hold: bool, now: str
    ) -> None:
        self._site, self._findings, self._staging = site, findings, staging
        self._run_id, self._hold, self._now = run_id, hold, now
        self._store, self._moves = staging.store, findings.moves
        self._is_full = "full" in findings.modes
        self._state = sites.state_of(self._store, site.name)  # before the run
        self._has_new_account = self._state.has_new_account(site)
        self._scope = Scope(site, findings.roots)
        self._faults = SiteFaults(site, sites.faults_of(self._store, site.name), run_id, now)
        self._edited: list[News] = []  # still without what differs on each page
        self._has_changes = False  # muted ones too
        self._pictured: list[Outcome] = []  # those whose screenshot has replaced another
        self._restyled: set[str] = set()  # the doc_ids of the pages that look different
        self._explained: set[str] = set()  # the keys of pages that came or went in this run
        self._to_tell: list[tuple[Step, Page, str]] = []  # with the page as it was, and the time

    def write(self) -> list[Event]:
        """Writes all but the events, and returns those. A degraded run moves no baseline."""
        site, findings, faults = self._site, self._findings, self._faults
        state, login = judge_health(self._state, findings), findings.login
        if login or not site.login:
            state = replace(state, refusal=login.refusal if login else None)
            faults.after_login(login.problem if login else None)
        # In an outage, robots.txt is gone like any other file.
        is_lost = state.health != "ok" and findings.robots is not None and findings.robots.absent
        found = [] if is_lost else self._robots_events()
        if login and login.problem:
            self._staging.clear()
        elif state.health != "ok" and findings.tally:
            faults.site_is_degraded(findings.tally, self._troubled_checks(), self._scope.start.key)
        elif not self._state.has_baseline_of(site) and not findings.answered:
            self._note_failed_start()
        else:
            found += self._apply_pages() + self._sitemap_events()
            self._apply_listings()
            style_sheets.save(self._staging, findings.style_sheets)
            faults.site_is_healthy()
            state = replace(state, roots=findings.roots, facets=findings.facets)
            if self._is_full:
                baselined_at = state.baselined_at or self._now
                state = replace(state, reach=Reach.of(site), baselined_at=baselined_at)
        for fault in faults.book.faults:
            self._staging.commit_capture(fault.evidence_ref)
        sites.replace_faults(self._store, site.name, faults.book.faults)
        state, expiring = certificates.expiring(state, findings.certificates, self._now)
        sites.save_state(self._store, state)
        sites.save_holds(self._store, findings.holds)
        runs.record(self._store, self._site_run(state, self._record_checks()))
        return found + expiring + faults.book.events

    def _stored(self, key: str) -> Page | None:
        return pages.by_key(self._store, self._site.name, key)

    def _page_before(self, outcome: Outcome) -> Page:
        return pages.before_check(self._store, self._site.name, outcome)

    def _troubled_checks(self) -> Iterator[tuple[Page, Outcome]]:
        for outcome in self._staging.outcomes(with_plain=False):
            if page := self._stored(outcome.key):
                yield page, outcome

    def _note_failed_start(self) -> None:
        """Nothing could be read, so only the faults are kept: the next run is still the first."""
        for outcome in self._staging.outcomes():
            page = replace(self._page_before(outcome), named=outcome.key in self._scope.named)
            self._faults.after_check(transitions.advance(page, outcome).page, outcome)
        self._faults.site_is_healthy()

    # Pages

    def _apply_pages(self) -> list[Event]:
        """Moves each checked page to its next state, and returns the pages' events."""
        checked = 0
        for outcome in self._staging.outcomes():
            self._apply_outcome(outcome)
            self._has_changes |= bool(outcome.changes or outcome.look)
            if outcome.look:
                self._pictured.append(outcome)
            checked += outcome.result != "no_room" and not outcome.failure
        self._apply_earlier_moves()
        if self._is_full:
            self._let_go()
            self._settle_links()
        if self._is_full or self._to_tell:
            self._note_who_links()
        pages.mark_in_feed(self._store, self._site.name, self._findings.in_feeds)
        return self._read_run([self._event(*told) for told in self._to_tell], checked)

    def _read_run(self, page_events: list[Event], checked: int) -> list[Event]:
        """The run's edits and `page_events`, with the echoes muted. Notes the edited pages."""
        moved = list(self._hand_over_moved_pages())
        if self._has_new_account:
            moved = []  # their histories are handed over, but the edits are another account's view
        if not (page_events or moved or self._has_changes):
            return []
        from sitewatch.sitewide.acts.reading import read_run
        from sitewatch.sitewide.appearance import with_appearance
        from sitewatch.store.evidence import StoredEvidence

        outcomes = chain(self._staging.outcomes(with_plain=False), moved)
        evidence = StoredEvidence(self._store, self._site, self._run_id, checked)
        acts = read_run(self._site.name, self._run_id, outcomes, page_events, evidence)
        self._note_edited(acts.differences.keys() - {news.doc_id for news in self._edited})
        name, start = self._site.name, self._scope.start.key
        found = with_appearance(acts.events, self._pictured, name, self._run_id, start)
        is_redesigned = any(event.kind == "redesigned" for event in acts.events)
        for news in self._edited:
            aspects, derived = acts.differences.get(news.doc_id, ((), True))
            if news.doc_id in self._restyled:
                aspects, derived = ("appearance", *aspects), derived and is_redesigned
            journal.add_news(self._store, replace(news, aspects=aspects, derived=derived))
        return found

    def _note_edited(self, doc_ids: set[str]) -> None:
        """For pages whose edits were all muted, until the site's other pages showed one as news."""
        for doc_id in sorted(doc_ids):
            page = pages.by_id(self._store, doc_id)
            if page and page.baseline and journal.relabel(self._store, page, "noise", "changed"):
                earlier = page.baseline
                baseline = replace(earlier, taken_at=earlier.read_at)
                pages.save(self._store, replace(page, baseline=baseline))
                self._edited.append(self._news(page, "changed", earlier.read_at, earlier.taken_at))

    def _apply_outcome(self, outcome: Outcome) -> None:
        # A page that is let go still tells its last edits, so their proof and baseline are kept.
        is_let_go = outcome.key in self._findings.uncovered
        if is_let_go and not (outcome.changes or outcome.look):
            return
        stored = self._page_before(outcome)
        before = replace(stored, named=outcome.key in self._scope.named)
        step = transitions.advance(before, outcome, self._facts(outcome))
        is_excused = step.page.excused or (self._state.accepting and bool(outcome.failure))
        page = replace(step.page, run_id=self._run_id, depth=outcome.depth, excused=is_excused)
        self._save(replace(step, page=page), stored, outcome.at)
        self._save_content(page, before, outcome)
        if not is_let_go:
            self._faults.after_check(page, outcome)

    def _facts(self, outcome: Outcome) -> transitions.RunFacts:
        moves, key = self._moves, outcome.key
        target = outcome.target and self._scope.address(outcome.target).key
        return transitions.RunFacts(
            moved_to=moves.by_content.get(key),
            is_move_target=key in moves.targets,
            target_is_new=target in moves.unreported,
            is_unreached=key in self._findings.unreached,
            is_reached_again=key in self._findings.reached_orphans,
        )

    def _save(self, step: Step, before: Page, at: str) -> None:
        if self._has_new_account:
            step = transitions.in_another_view(step)
        pages.save_over(self._store, before, step.page)
        if step.news:
            journal.add_news(self._store, self._news(step.page, step.news, at))
        if step.event:
            self._to_tell.append((step, before, at))
        if step.news and step.news != "baselined":
            self._explained.add(before.key)
        if step.event == "page_moved":
            self._moves.by_content.pop(before.key, None)

    def _save_content(self, page: Page, before: Page, outcome: Outcome) -> None:
        baseline, earlier = outcome.baseline, before.baseline
        if baseline is None:
            return
        is_another = earlier is None or earlier.capture != baseline.capture
        if is_another:
            self._staging.commit_capture(baseline.capture)
        if is_another or outcome.attachments:
            attachments.save(self._staging, page, earlier, outcome.attachments)
        if outcome.links is not None:
            links = replace(outcome.links, fresh=frozenset()) if self._is_full else outcome.links
            pages.save_links(self._store, page, links)
        if outcome.looks_different:
            self._restyled.add(page.doc_id)
        if earlier and (outcome.is_edited or outcome.looks_different):
            # A page can look different behind a 304.
            at = None if outcome.is_edited else outcome.at
            journal.add_version(self._store, page, "changed", at)
            self._edited.append(self._news(page, "changed", outcome.at, earlier.taken_at))
        elif outcome.changes:
            journal.add_version(self._store, page, "noise")
            captures.shrink(self._store, page.doc_id, baseline.capture)
        elif is_another and (outcome.previous is None or outcome.is_widened):
            journal.add_version(self._store, page, "baseline")

    def _news(self, page: Page, kind: NewsKind, at: str, previous_at: str | None = None) -> News:
        return News(
            site=page.site,
            doc_id=page.doc_id,
            kind=kind,
            run_id=self._run_id,
            at=at,
            previous_at=previous_at,
            pending=self._hold and kind in ("changed", "new", "missing"),
        )

    def _apply_earlier_moves(self) -> None:
        """For the end of a move that an earlier run found."""
        moves = self._moves
        for key, url in list(moves.by_content.items()):
            if page := self._stored(key):
                self._save(transitions.moved_by_content(page, url), page, self._now)
        for key in sorted(moves.targets & moves.unreported - self._explained):
            if page := self._stored(key):
                journal.add_news(self._store, self._news(page, "arrived", self._now))

    def _let_go(self) -> None:
        """Pages that the rules no longer cover keep their history. Dead links are forgotten."""
        for key in self._findings.uncovered:
            if (page := self._stored(key)) and page.state != "forgotten":
                pages.save(self._store, transitions.unwatched(page))
                self._faults.book.drop(page.doc_id)
        pages.delete_unlinked(self._store, self._site.name, self._run_id)

    def _event(self, step: Step, before: Page, at: str) -> Event:
        page = self._stored(before.key) or step.page
        event = transitions.event_of(replace(step, page=page), before, at)
        target = page.moved_to and pages.find(
            self._store, page.site, self._scope.address(page.moved_to).key
        )
        if step.event == "page_moved" and target and target.baseline:
            return replace(event, evidence_ref=target.baseline.capture)
        return event

    def _hand_over_moved_pages(self) -> Iterator[Outcome]:
        """Gives each moved page's history and rules to its new address, and yields its edits."""
        for move in self._moves.pages:
            old, new = self._stored(move.old_key), self._stored(move.new_key)
            if not (old and old.baseline and old.moved_to and new and new.baseline):
                continue
            kept = (
                old.baseline if move.keeps_baseline else replace(new.baseline, memory=move.memory)
            )
            pages.save(self._store, replace(new, moved_from=old.former_addresses, baseline=kept))
            # There was no second fetch, so only the old page's record can tell what rotates.
            rotating = journal.rotating_regions(self._store, old.doc_id) if move.changes else ()
            yield Outcome(
                key=new.key,
                doc_id=new.doc_id,
                url=new.url,
                at=new.baseline.taken_at,
                result="content",
                baseline=new.baseline,
                changes=tuple(
                    replace(change, muted=change.muted or ROTATING)
                    if change.region in rotating and not change.named
                    else change
                    for change in move.changes
                ),
                previous=old.baseline.sighting,
            )

    # Links

    def _settle_links(self) -> None:
        """A full run has followed every fresh link, so none is fresh any more."""
        for page in pages.with_fresh_links(self._store, self._site.name):
            links = pages.links_of(self._store, page.doc_id)
            pages.save_links(self._store, page, replace(links, fresh=frozenset()))

    def _note_who_links(self) -> None:
        """Fill `found_on` of the missing pages and the broken links."""
        store, site = self._store, self._site.name
        dead = {
            p.key: p for state in ("missing", "broken") for p in pages.in_state(store, site, state)
        }
        if not dead:
            return
        holders: dict[str, list[str]] = defaultdict(list)
        for url, links in pages.live_links(store, site):
            for key in dead.keys() & {self._scope.address(link).key for link in links.urls}:
                if len(holders[key]) < MAX_FOUND_ON:
                    holders[key].append(url)
        for key, page in dead.items():
            # A broken link that no page holds came from the sitemap or feed that it already names.
            found_on = tuple(holders[key]) or (page.found_on if page.state == "broken" else ())
            if found_on != page.found_on:
                pages.save(store, replace(page, found_on=found_on))

    # robots.txt, sitemaps and feeds

    def _apply_listings(self) -> None:
        name, sources = self._site.name, self._findings.sources
        if sources is None:
            return
        earlier = {source.url for source in sites.listings_of(self._store, name)}
        current = {source.url for source in sources}
        self._faults.after_listings(earlier, current, self._findings.source_failures)
        for source in sources:
            self._staging.commit_capture(source.capture)
        sites.replace_listings(self._store, name, sources)

    def _robots_events(self) -> list[Event]:
        robots, edit = self._findings.robots, self._findings.robots_edit
        if robots:
            self._staging.commit_capture(robots.capture)
            sites.save_robots(self._store, robots)
        if not (edit and edit.change) or self._has_new_account:
            return []
        return [source_event(self._site.name, edit, edit.change)]

    def _sitemap_events(self) -> list[Event]:
        """A URL that entered or left is no news of its own when its page came or went."""
        if not self._findings.sitemap_edits:
            return []
        # A quick run may have followed a page's redirect before any run read the sitemap.
        arrivals = journal.unreported(
            self._store, self._site.name, self._state.reported_news, "arrived"
        )
        have_arrived = {page.key for page in arrivals}

        def is_news(url: str, *, has_left: bool) -> bool:
            key = self._scope.address(url).key
            page = self._stored(key)
            is_gone = page is not None and page.state in ("missing", "forgotten")
            return key not in self._explained and not (is_gone if has_left else key in have_arrived)

        found = []
        for edit in self._findings.sitemap_edits:
            entered = [url for url in edit.entered if is_news(url, has_left=False)]
            left = [url for url in edit.left if is_news(url, has_left=True)]
            if entered or left:
                found.append(source_event(self._site.name, edit, membership_change(entered, left)))
        return found

    # The record of the run

    def _record_checks(self) -> Counter[str]:
        totals: Counter[str] = Counter()
        for outcome in self._staging.outcomes():
            if outcome.result != "no_room":
                runs.record_check(self._store, self._site.name, self._run_id, outcome)
                totals["checked"] += 1
                totals["elapsed_ms"] += outcome.elapsed_ms
                if outcome.failure:
                    totals["failed"] += 1
                    totals["timeouts"] += outcome.failure.cause == "timeout"
        return totals

    def _site_run(self, state: SiteState, totals: Counter[str]) -> SiteRun:
        findings = self._findings
        is_read = findings.answered > 0 or findings.tried == 0
        return SiteRun(
            site=self._site.name,
            run_id=self._run_id,
            modes=findings.modes,
            started_at=findings.started_at,
            finished_at=self._now,
            health=state.health,
            ok=state.health == "ok" and is_read and not (findings.login and findings.login.problem),
            is_baseline=self._state.baselined_at is None and state.baselined_at is not None,
            checked=totals["checked"],
            failed=totals["failed"],
            timeouts=totals["timeouts"],
            elapsed_ms=totals["elapsed_ms"],
            requests=findings.requests,
            bytes=findings.bytes,
            seconds=findings.seconds,
            cut_by=findings.limit,
            notes=tuple(findings.notes),
        )
