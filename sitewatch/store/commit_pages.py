"""Moves each checked page to its next state, and gathers the events."""

from msgspec.structs import replace

from sitewatch.events import Event
from sitewatch.sitewide import transitions
from sitewatch.sitewide.events import content_events
from sitewatch.sitewide.outcome import Outcome
from sitewatch.sitewide.state import News, NewsKind, Page
from sitewatch.sitewide.transitions import Step
from sitewatch.store import journal, pages
from sitewatch.store.captures import shrink
from sitewatch.store.commit_faults import SiteFaults
from sitewatch.store.commit_links import note_who_links, settle_links
from sitewatch.store.commit_move_edits import follow_moves
from sitewatch.store.commit_moves import moves_of
from sitewatch.store.ruling import Ruling


class PageVerdict:
    def __init__(self, ruling: Ruling, faults: SiteFaults) -> None:
        self._ruling, self._faults = ruling, faults
        self._moves = moves_of(ruling)
        self._edited: set[str] = set()
        self._arrived: set[str] = set()
        self._to_tell: list[tuple[Step, Page, str]] = []  # with the page as it was, and the time
        self.explained: set[str] = set()  # the keys of pages that came or went in this run

    def apply(self) -> list[Event]:
        ruling, events = self._ruling, []
        edits = (o for o in ruling.staging.outcomes(with_plain=False) if o.changes)
        for event, keys in content_events(ruling.site.name, edits):
            events.append(event)
            self._edited.update(() if event.muted else keys)
        for outcome in ruling.staging.outcomes():
            self._apply(outcome)
        self._apply_earlier_moves()
        if ruling.is_full:
            self._let_go()
            settle_links(ruling)
        if ruling.is_full or self._to_tell:
            note_who_links(ruling)
        pages.mark_in_feed(ruling.store, ruling.site.name, ruling.findings.in_feeds)
        events += [self._event(*told) for told in self._to_tell]
        moved = follow_moves(ruling, self._arrived)
        return events + [event for event, _ in content_events(ruling.site.name, moved)]

    def _apply(self, outcome: Outcome) -> None:
        ruling = self._ruling
        stored = ruling.page_before(outcome)
        if outcome.key in ruling.findings.uncovered:
            return
        before = replace(stored, named=outcome.key in ruling.scope.named)
        step = transitions.advance(before, outcome, self._context(outcome))
        is_excused = step.page.excused or (ruling.state.accepting and bool(outcome.failure))
        page = replace(step.page, run_id=ruling.run_id, depth=outcome.depth, excused=is_excused)
        self._save(replace(step, page=page), stored, outcome.at)
        self._save_content(page, before, outcome)
        self._faults.after_check(page, outcome)

    def _context(self, outcome: Outcome) -> transitions.Context:
        ruling, moves, key = self._ruling, self._moves, outcome.key
        target = outcome.target and ruling.scope.address(outcome.target).key
        return transitions.Context(
            moved_to=moves.by_content.get(key),
            is_move_target=key in moves.targets,
            target_is_new=target in moves.unreported,
            is_unreached=key in ruling.findings.unreached,
            is_reached_again=key in ruling.findings.reached_orphans,
        )

    def _save(self, step: Step, before: Page, at: str) -> None:
        pages.save_over(self._ruling.store, before, step.page)
        if step.news:
            self._add_news(step.page, step.news, at)
        if step.event:
            self._to_tell.append((step, before, at))
        if step.news and step.news != "baselined":
            self.explained.add(before.key)
        if step.event == "page_moved":
            self._moves.by_content.pop(before.key, None)

    def _save_content(self, page: Page, before: Page, outcome: Outcome) -> None:
        ruling, baseline, earlier = self._ruling, outcome.baseline, before.baseline
        if baseline is None:
            return
        is_another = earlier is None or earlier.capture != baseline.capture
        if is_another:
            ruling.staging.commit_capture(baseline.capture)
        if outcome.links is not None:
            links = replace(outcome.links, fresh=frozenset()) if ruling.is_full else outcome.links
            pages.save_links(ruling.store, page, links)
        if earlier and page.key in self._edited:
            journal.add_version(ruling.store, page, "changed")
            self._add_news(page, "changed", outcome.at, earlier.taken_at)
        elif outcome.changes:
            journal.add_version(ruling.store, page, "noise")
            shrink(ruling.store, page.doc_id, baseline.capture)
        elif is_another and outcome.previous is None:
            journal.add_version(ruling.store, page, "baseline")

    def _add_news(
        self, page: Page, kind: NewsKind, at: str, previous_at: str | None = None
    ) -> None:
        ruling = self._ruling
        news = News(
            site=page.site,
            doc_id=page.doc_id,
            kind=kind,
            run_id=ruling.run_id,
            at=at,
            previous_at=previous_at,
            pending=ruling.hold and kind in ("changed", "new", "missing"),
        )
        journal.add_news(ruling.store, news)
        if kind == "arrived":
            self._arrived.add(page.key)

    def _apply_earlier_moves(self) -> None:
        """For the end of a move that an earlier run found."""
        ruling, moves = self._ruling, self._moves
        for key, url in list(moves.by_content.items()):
            if page := ruling.stored(key):
                self._save(transitions.moved_by_content(page, url), page, ruling.now)
        for key in sorted(moves.targets & moves.unreported - self.explained):
            if page := ruling.stored(key):
                self._add_news(page, "arrived", ruling.now)

    def _let_go(self) -> None:
        """Pages that the rules no longer cover keep their history. Dead links are forgotten."""
        ruling = self._ruling
        for key in ruling.findings.uncovered:
            if (page := ruling.stored(key)) and page.state != "forgotten":
                pages.save(ruling.store, transitions.unwatched(page))
                self._faults.book.drop(page.doc_id)
        pages.delete_unlinked(ruling.store, ruling.site.name, ruling.run_id)

    def _event(self, step: Step, before: Page, at: str) -> Event:
        ruling = self._ruling
        page = ruling.stored(before.key) or step.page
        event = transitions.event_of(replace(step, page=page), before, at)
        target = page.moved_to and pages.find(
            ruling.store, page.site, ruling.scope.address(page.moved_to).key
        )
        if step.event == "page_moved" and target and target.baseline:
            return replace(event, evidence_ref=target.baseline.capture)
        return event
