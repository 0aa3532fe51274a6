"""One check of one page: from the response to its request, through the pipelines, to an outcome."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from typing import Any

from msgspec.structs import replace
from scrapy import Request
from scrapy.exceptions import DropItem
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from sitewatch.clock import stamp
from sitewatch.config.model import PageRules
from sitewatch.content import NotADocument, Sighting, Unreadable, Version, Wall
from sitewatch.crawl import baselines, frames, unwatched
from sitewatch.crawl.browser_trial import widened
from sitewatch.crawl.clues import SiteClues
from sitewatch.crawl.endless import with_ends_muted
from sitewatch.crawl.further_fetches import FurtherFetches
from sitewatch.crawl.links import links_after
from sitewatch.crawl.redirects import Landing, landing_of, needs_no_following
from sitewatch.fetch.answers import GONE_STATUSES, Answer
from sitewatch.fetch.client import Client
from sitewatch.fetch.frames import FrameReader
from sitewatch.fetch.play import Play
from sitewatch.fetch.posts import as_post
from sitewatch.items import CaptureItem, run_pipelines
from sitewatch.sitewide import faults, health, trials
from sitewatch.sitewide.cadence import is_audit_due
from sitewatch.sitewide.moves import with_addresses_muted
from sitewatch.sitewide.outcome import Failure, Outcome
from sitewatch.sitewide.scope import Scope
from sitewatch.sitewide.state import Baseline, Page, Result, Validators
from sitewatch.sitewide.transitions import never_read
from sitewatch.store import pages
from sitewatch.store.staging import Staging

logger = logging.getLogger(__name__)

_NO_LONGER_A_DOCUMENT = (
    "The page is now an image, an archive or another file without text. Name it under `pages` to"
    " watch its bytes, or stop checking it with `sitewatch forget`."
)
_EMPTY_IN_BROWSER = "The page is empty even in a browser. Name what to wait for with `wait_for`."
_DROPPED = (
    "A Scrapy middleware, pipeline or spider dropped this page's request or capture, so it was not"
    " checked. Let it pass, with its `meta`, or `exclude` the page."
)


class PageCheck:
    """A spider requests `url` with `meta()`, and hands the response to `take`.

    The check then calls `on_end`: with its `outcome`, with an `error` that must end the run, or
    with neither, if the page is to be requested once more.
    """

    def __init__(
        self,
        page: Page,
        client: Client,
        scope: Scope,
        staging: Staging,
        clues: SiteClues,
        on_end: Callable[["PageCheck"], None],
    ) -> None:
        self.page, self.url = page, page.url
        self.outcome: Outcome | None = None
        self.error: BaseException | None = None
        self.item: CaptureItem | None = None  # the capture that decided it, if one did
        self.is_waiting = True  # for a response, or for the pipelines
        self._client, self._scope, self._staging, self._clues = client, scope, staging, clues
        self._on_end, self._site, self.rules = on_end, client.site, page.rules(client.site)
        self._stub_target = baselines.stub_target(page.baseline, self.rules, staging)
        self._validators = None if self._stub_target else self._trusted_validators()
        self._was_contradicted = self._was_gone = self._was_stub = False
        self._request: Request | None = None
        self.play = Play(self.rules.steps)
        self._has_trial = page.baseline is not None and self._takes_trial(page.baseline)

    @property
    def may_use_head(self) -> bool:
        """Whether a HEAD could show that the page is unchanged."""
        baseline = self.page.baseline
        is_frameless = baseline is not None and baseline.is_frameless(self.rules)
        is_known = self._validators is not None and self.page.state == "live" and is_frameless
        return is_known and self._clues.heads_pay_off

    def meta(self) -> dict[str, Any]:
        """The `meta` of the page's request."""
        return self._client.meta(
            self.url,
            check=self,
            validators=self._validators,
            render=baselines.wants_browser(
                self.page.baseline,
                self.rules,
                is_route=bool(self.page.address.route) and not self.rules.post,
            ),
            wait_for=self.rules.wait_for,
            play=self.play,
            thorough=not baselines.is_first_screen(self.page.baseline),
            documents_only=not self.page.named,
            stop_at=self._needs_no_following,
            frames=FrameReader(
                self._client,
                self.rules,
                self.page.baseline,
                self._staging.body_of,
                self._clues.frames,
                self._clues.trials,
            ),
        )

    def with_method(self, request: Request) -> Request:
        """The page's GET, or the POST that its rules make of it."""
        return as_post(request, self.rules.post, self._client)

    def note_request(self, request: Request) -> None:
        """Keeps the request as the spider made it, so that a second fetch asks for the same."""
        if self._request is None and request.method != "HEAD":
            first_only = ("check", "validators", "documents_only", "stop_at")
            meta = {key: value for key, value in request.meta.items() if key not in first_only}
            self._request = request.replace(callback=NO_CALLBACK, errback=None, meta=meta)

    def is_confirmed_by(self, head: Response) -> bool:
        """Whether the response to a HEAD shows that the page is unchanged."""
        answer = self._client.answer_of(head)
        confirms = isinstance(answer, Answer) and baselines.head_matches(answer, self.page.baseline)
        self._clues.heads[confirms] += 1
        return confirms

    def note_failed_head(self) -> None:
        self._clues.heads[False] += 1

    def take(self, response: Response) -> CaptureItem | None:
        """The capture that the pipelines must read, or None if the response has settled it."""
        if not self.is_waiting:
            return None
        with self._failing_on_error():
            answer = self._client.answer_of(response)
            if isinstance(answer, Failure):
                self._end(self._failed(answer))
                return None
            is_not_modified, baseline = answer.status == HTTPStatus.NOT_MODIFIED, self.page.baseline
            if is_not_modified and baseline and baselines.is_contradicted(answer, baseline):
                self._was_contradicted = True
                self._request_again()
                return None
            is_head = response.request is not None and response.request.method == "HEAD"
            found = self._classify(answer, is_unchanged=is_head or is_not_modified)
            if isinstance(found, CaptureItem):
                return found
            self._end(found)
        return None

    def fail_download(self, error: BaseException) -> None:
        """Ends the check with the exception that its request ended in."""
        if self.is_waiting:
            self._end(self._failed(self._client.failure_of(error)))

    def fail(self, error: BaseException | None = None) -> None:
        """Ends a check that cannot go on: something has raised `error`, or has dropped it."""
        if not self.is_waiting:
            return
        if isinstance(error, sqlite3.Error):
            self.error, self.is_waiting = error, False
            self._on_end(self)
            return
        # One page that breaks a parser must not cost the others. Many make the run degraded.
        message = (
            f"Reading this page raised {type(error).__name__}. Run `sitewatch check -v` for the"
            " details. Unless they point at your own Scrapy code, report them as a bug."
        )
        is_dropped = error is None or isinstance(error, DropItem)
        failure = Failure(cause="unreadable", message=_DROPPED if is_dropped else message)
        self._end(self._failed(failure))

    @contextmanager
    def _failing_on_error(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            logger.info("Failed on %s", self.url, exc_info=True)
            self.fail(error)

    def _end(self, outcome: Outcome) -> None:
        page = self.page
        if self._was_contradicted:
            self._clues.doubts_validators |= outcome.is_edited
        was_there = page.baseline is not None and page.state != "missing"
        is_news = was_there or (page.fresh and page.state == "unread")
        if outcome.result == "gone" and is_news and self._site.confirm and not self._was_gone:
            self._was_gone = True
            self._request_again()
            return
        if baseline := outcome.baseline:
            said = unwatched.with_gaps(baseline, self.rules, self._clues.trials)
            outcome = outcome if said is baseline else replace(outcome, baseline=said)
            if self.item and self.item.version:
                is_new = outcome.is_edited or page.baseline is None
                self._clues.note_sheets(page.key, self.item.version.style_sheets, is_news=is_new)
        self.outcome, self.is_waiting = outcome, False
        self._on_end(self)

    def _request_again(self) -> None:
        self._validators, self.is_waiting = None, False
        self._on_end(self)

    def _trusted_validators(self) -> Validators | None:
        baseline = self.page.baseline
        if not baseline or baseline.account != self._client.account:
            return None
        now = self._client.environment.clock()
        if self._clues.doubts_validators or is_audit_due(self._site, baseline.read_at, now):
            return None
        return baselines.trusted_validators(baseline, self.rules)

    def _takes_trial(self, baseline: Baseline) -> bool:
        return self._clues.trials.take(baseline.trial, self.rules, self._client.environment.clock)

    def _needs_no_following(self, url: str) -> bool:
        scope = self._scope
        return needs_no_following(self.page, scope.address(url), scope, self._is_watched)

    def _is_watched(self, key: str) -> bool:
        page = pages.by_key(self._staging.store, self._site.name, key)
        return page is not None and page.state in ("live", "unread")

    # From an answer to a capture, or straight to an outcome.

    def _classify(self, answer: Answer, *, is_unchanged: bool) -> Outcome | CaptureItem:
        """The outcome, if the answer alone settles it, or else the capture for the pipelines."""
        if self._stub_target and any(hop.to == self._stub_target for hop in answer.redirects):
            self.page, self._was_stub = never_read(self.page), True
        if answer.status in GONE_STATUSES:
            return self._outcome("gone", answer, reason=str(answer.status))
        landing = landing_of(self.page, answer, self._scope, self._is_watched)
        if landing.kind == "home":
            return self._outcome(
                "gone", answer, reason="soft_404", shows_home=not landing.permanent
            )
        if landing.kind == "elsewhere" and not answer.body:
            return self._outcome("redirected", answer, target=landing.target)
        if landing.kind == "elsewhere":
            item = self._item(answer, rules=PageRules())
            item.conclude = partial(self._conclude_redirect, answer, landing)
            return item
        if answer.not_a_document:
            return self._no_document(answer)
        return self._own_content(answer, landing, is_unchanged)

    def _own_content(
        self, answer: Answer, landing: Landing, is_unchanged: bool
    ) -> Outcome | CaptureItem:
        baseline = self.page.baseline
        whole = replace(answer, status=304) if is_unchanged else answer
        if baseline and not self._has_trial and baselines.is_known(whole, baseline, self.rules):
            return self._content(baselines.confirmed(baseline, whole, self._now()), answer, landing)
        if baseline and is_unchanged:
            body = self._staging.body_of(baseline.capture)
            whole = baselines.with_stored_body(answer, baseline, body)
        if failure := baselines.cut_off(whole, self.page, self._staging):
            return self._failed(failure)
        item = self._item(whole, baselines.comparable(baseline, whole, self.rules))
        if baseline and not (self._has_trial or is_unchanged):
            item.may_be_known = baselines.may_be_known(answer, baseline, self.rules)
        item.conclude = partial(self._conclude_content, answer, whole, landing)
        return item

    def _item(
        self, answer: Answer, baseline: Baseline | None = None, rules: PageRules | None = None
    ) -> CaptureItem:
        capture, rules = answer.capture(self.url), rules or self.rules
        item = CaptureItem(capture, rules, self.page.named, self._staging, baseline=baseline)
        item.at = self._now()
        item.baseline_body = frames.levelled_body(baseline, answer, self._staging)
        # A page that was never read has no part in the new state of its site.
        is_new_state = self._clues.accepts_walls and self.page.baseline is not None
        item.accepts_wall = self.page.accepted or is_new_state
        return item

    # From what the pipelines made of a capture to an outcome.

    async def _conclude_redirect(self, answer: Answer, landing: Landing, item: CaptureItem) -> None:
        """Another page's capture counts only if it is a wall, or says "not found"."""
        self.item = item
        if item.version and item.version.not_found:
            self._end(self._outcome("gone", answer, reason="soft_404"))
        elif item.problem and item.problem.cause == "blocked":
            self._end(self._unreadable(answer, item))
        else:
            self._end(self._outcome("redirected", answer, target=landing.target))

    async def _conclude_content(
        self, first: Answer, whole: Answer, landing: Landing, item: CaptureItem
    ) -> None:
        with self._failing_on_error():
            self._end(await self._content_outcome(first, whole, landing, item))

    async def _content_outcome(
        self, first: Answer, whole: Answer, landing: Landing, item: CaptureItem
    ) -> Outcome:
        """The outcome for the page's own content, after any further fetches.

        `whole` is the `first` answer, with the stored body if that was a 304.
        """
        if item.is_known and (earlier := self.page.baseline):
            known = baselines.with_like_capture(earlier, first, item.evidence_ref, self._now())
            return replace(self._content(known, first, landing), previous=earlier.sighting)
        further = FurtherFetches(
            self.page, self.rules, self._site.confirm, self.fetch_again, self._item, self._read
        )
        read = await further.settled(whole, item)
        if isinstance(read, Failure):
            self.item = item
            return self._failed(read)
        answer, item = read
        self.item = item
        if item.version is None or item.problem:
            return self._unreadable(answer, item)
        is_home = await self._clues.home.stands_in_for(
            self.page, answer, item.version, self._read_without_rules
        )
        if item.version.not_found or is_home:
            return self._outcome("gone", first, reason="soft_404", shows_home=is_home)
        if answer.redirects != whole.redirects:  # a script has led on
            onward = landing_of(self.page, answer, self._scope, self._is_watched)
            landing = onward if onward.kind == "here" else landing
        if item.judgement:
            changes = await self._clues.pictures.settled(item.judgement.changes)
            item.judgement = replace(item.judgement, changes=changes)
        outcome = self._new_version(first, answer, item, landing, is_replayed=whole is not first)
        assert outcome.baseline
        is_tried = outcome.baseline.trial and (
            self._has_trial or self._takes_trial(outcome.baseline)
        )
        if is_tried or baselines.is_first_screen(outcome.baseline):
            outcome_of = partial(self._new_version, first, landing=landing, is_replayed=False)
            outcome, self.item = await widened(
                outcome, item, further, self._clues.trials, self._scope.hosts, outcome_of
            )
        return outcome

    async def fetch_again(self, **meta: object) -> Answer | Failure:
        """The answer to the page's request, with these further keys in its `meta`."""
        request = self._request or self.with_method(
            self._client.request(self.url, wait_for=self.rules.wait_for, play=self.play)
        )
        return await self._client.answer_to(request.replace(meta=request.meta | meta))

    async def _read(self, item: CaptureItem) -> CaptureItem:
        return await run_pipelines(self._client.crawler, item)

    async def _read_without_rules(self, answer: Answer) -> Version | None:
        return (await self._read(self._item(answer, rules=PageRules()))).version

    # Outcomes.

    def _new_version(
        self, first: Answer, answer: Answer, item: CaptureItem, landing: Landing, is_replayed: bool
    ) -> Outcome:
        """The outcome with the page's new baseline, and its edits if it had one before."""
        earlier, version, judgement = self.page.baseline, item.version, item.judgement
        assert version
        baseline = baselines.taken(answer, version, self.rules, item.evidence_ref, self._now())
        if answer.url != self.url:
            baseline = replace(baseline, asked_url=self.url)
        if not answer.rendered:
            baseline = replace(
                baseline, trial=trials.trial_of(version, earlier.trial if earlier else None)
            )
        links = links_after(self.page, item, self._scope.hosts, rendered=answer.rendered)
        if not (earlier and judgement):
            return replace(self._content(baseline, first, landing), links=links)
        baseline = baselines.succeeding(earlier, baseline, judgement, is_replayed)
        self._clues.doubts_validators |= baseline.validators_stuck
        # Validators that did not move with the content confirmed nothing.
        last_seen = earlier.read_at if baseline.validators_stuck else earlier.confirmed_at
        changes, before = judgement.changes, item.baseline_version
        has_moved = landing.target or (earlier.asked_url or earlier.source_url) != self.url
        if changes and before and (earlier.endless or answer.endless):
            changes = with_ends_muted(
                changes, before.text, version.text, was_cut=earlier.endless, is_cut=answer.endless
            )
        if changes and has_moved:
            changes = with_addresses_muted(changes, earlier.source_url, answer.url, {})
        return replace(
            self._content(baseline, first, landing),
            links=links,
            changes=changes,
            previous=Sighting(earlier.capture, last_seen),
            is_widened=item.baseline_body is not None,
            gist=health.gist(before.text, version.text) if changes and before else None,
        )

    def _unreadable(self, answer: Answer, item: CaptureItem) -> Outcome:
        problem = item.problem or Unreadable("unreadable", _DROPPED)
        if isinstance(problem, NotADocument):
            return self._no_document(answer)
        if problem.cause == "needs_js" and answer.rendered:
            problem = Unreadable("empty", _EMPTY_IN_BROWSER)
        unread = next((frame for frame in answer.frames if frame.problem), None)
        if unread and problem.cause in ("empty", "needs_js"):
            problem = Unreadable(unread.cause or "robots", unread.problem)
        message = problem.message
        if isinstance(problem, Wall) and self.page.site:
            message += faults.how_to_accept(self.page.site, [self.url])
        failure = Failure(
            cause=problem.cause,
            message=message,
            status=answer.status,
            size=len(answer.body),
            elapsed_ms=answer.elapsed_ms,
        )
        return replace(self._failed(failure), evidence_ref=item.evidence_ref)

    def _no_document(self, answer: Answer) -> Outcome:
        if self.page.baseline is None:
            return self._outcome("no_document", answer)
        failure = Failure(cause="unreadable", message=_NO_LONGER_A_DOCUMENT, status=answer.status)
        return self._failed(failure)

    def _failed(self, failure: Failure) -> Outcome:
        return self._outcome("failed", failure, failure=failure)

    def _content(self, baseline: Baseline, answer: Answer, landing: Landing) -> Outcome:
        outcome = self._outcome(
            "content", answer, baseline=baseline, alias_key=landing.alias_key, target=landing.target
        )
        return replace(outcome, url=landing.url, at=baseline.confirmed_at)

    def _outcome(self, result: Result, answer: Answer | Failure, **details: Any) -> Outcome:
        page = self.page
        return Outcome(
            key=page.key,
            doc_id=page.doc_id if page.checked_at else None,
            url=page.url,
            at=self._now(),
            result=result,
            status=answer.status,
            size=len(answer.body) if isinstance(answer, Answer) else answer.size,
            elapsed_ms=answer.elapsed_ms,
            depth=page.depth,
            fresh=page.fresh,
            found_on=page.found_on,
            was_stub=self._was_stub,
            **details,
        )

    def _now(self) -> str:
        return stamp(self._client.environment.clock())
