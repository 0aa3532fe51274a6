"""One check of one page, by the cheapest request that answers the question."""

from typing import Any

from msgspec.structs import replace

from sitewatch.content import Change, NotADocument, Sighting, Unreadable, Version
from sitewatch.crawl import baselines, shortcuts
from sitewatch.crawl.context import Context
from sitewatch.crawl.home import shows_home
from sitewatch.crawl.item import CaptureItem
from sitewatch.crawl.links import links_of, succeeding
from sitewatch.crawl.reader import Read, Reader
from sitewatch.crawl.redirects import Landing, landing_of, needs_no_following
from sitewatch.sitewide import health
from sitewatch.sitewide.answers import Answer, Ask
from sitewatch.sitewide.cadence import is_audit_due
from sitewatch.sitewide.moves import with_addresses_muted
from sitewatch.sitewide.outcome import Failure, Outcome
from sitewatch.sitewide.state import Baseline, Links, Page, Result, Validators
from sitewatch.store import pages

_NO_LONGER_A_DOCUMENT = (
    "The page is now an image, an archive or another file without text. Name it under `pages` to"
    " watch its bytes, or stop checking it with `sitewatch forget`."
)


class PageCheck:
    def __init__(self, context: Context, page: Page) -> None:
        self._context, self._page = context, page
        self._rules = page.rules(context.site)
        self._reader = Reader(context, page, self._rules)

    async def run(self, *, head_first: bool) -> Outcome:
        context, page = self._context, self._page
        validators = shortcuts.trusted_validators(page.baseline, self._rules)
        if page.baseline and (
            context.doubts_validators
            or is_audit_due(context.site, page.baseline.read_at, context.clock())
        ):
            validators = None
        if head_first and validators and page.state == "live":
            head = await self._context.client.fetch(Ask(page.url, head=True, validators=validators))
            if isinstance(head, Answer) and baselines.head_matches(head, page.baseline):
                return await self._outcome_of(replace(head, status=304), head.status)
        outcome = await self._get(validators)
        was_there = page.baseline is not None and page.state != "missing"
        is_news = was_there or (page.fresh and page.state == "unread")
        if outcome.result == "gone" and is_news and self._context.site.confirm:
            return await self._get(None)
        return outcome

    def failed(self, failure: Failure, evidence_ref: str | None = None) -> Outcome:
        return self._outcome("failed", failure, failure=failure, evidence_ref=evidence_ref)

    async def _get(self, validators: Validators | None) -> Outcome:
        context, page = self._context, self._page
        ask = Ask(
            page.url,
            validators=validators,
            render=shortcuts.wants_browser(page.baseline, self._rules),
            wait_for=self._rules.wait_for,
            stop_at=lambda url: needs_no_following(
                page, context.scope.address(url), context.scope, context.is_watched
            ),
            documents_only=not page.named,
        )
        answer = await context.client.fetch(ask)
        if isinstance(answer, Failure):
            return self.failed(answer)
        if (
            answer.status == 304
            and page.baseline
            and baselines.is_contradicted(answer, page.baseline)
        ):
            outcome = await self._get(None)
            context.doubts_validators |= outcome.is_edited
            return outcome
        return await self._outcome_of(answer, answer.status)

    async def _outcome_of(self, answer: Answer, status: int) -> Outcome:
        context = self._context
        if answer.status in (404, 410):
            return self._outcome("gone", answer, reason=str(answer.status))
        landing = landing_of(self._page, answer, context.scope, context.is_watched)
        if landing.kind == "home":
            return self._outcome(
                "gone", answer, reason="soft_404", shows_home=not landing.permanent
            )
        if landing.kind == "elsewhere":
            return await self._redirected(answer, landing)
        if answer.not_a_document:
            return self._no_document(answer)
        outcome = await self._content(answer, landing)
        if outcome.result == "content":
            size = len(answer.body)
            return replace(outcome, status=status, size=size, elapsed_ms=answer.elapsed_ms)
        return outcome

    async def _redirected(self, answer: Answer, landing: Landing) -> Outcome:
        if answer.body:
            item = await self._reader.inspect(answer)
            if item.version and item.version.not_found:
                return self._outcome("gone", answer, reason="soft_404")
            if item.problem and item.problem.cause == "blocked":
                return self._unreadable(Read(answer, item))
        return self._outcome("redirected", answer, target=landing.target)

    async def _content(self, answer: Answer, landing: Landing) -> Outcome:
        baseline, now = self._page.baseline, self._context.now()
        if baseline and shortcuts.is_known(answer, baseline, self._rules):
            return self._with(baselines.confirmed(baseline, answer, now), answer, landing)
        whole = answer
        if baseline and answer.status == 304:
            body = self._context.staging.body_of(baseline.capture)
            whole = baselines.with_stored_body(answer, baseline, body)
        read = await self._reader.read(whole)
        if isinstance(read, Failure):
            return self.failed(read)
        version = read.item.version
        if version is None or read.item.problem:
            return self._unreadable(read)
        is_home = await shows_home(self._context, self._reader, self._page, read.answer, version)
        if version.not_found or is_home:
            return self._outcome("gone", answer, reason="soft_404", shows_home=is_home)
        return self._new_version(read, version, landing, is_replayed=answer.status == 304)

    def _new_version(
        self, read: Read, version: Version, landing: Landing, *, is_replayed: bool
    ) -> Outcome:
        earlier, item, now = self._page.baseline, read.item, self._context.now()
        baseline = baselines.taken(read.answer, version, self._rules, item.evidence_ref, now)
        if read.answer.url != self._page.url:
            baseline = replace(baseline, asked_url=self._page.url)
        previous = gist = None
        changes: tuple[Change, ...] = ()
        if earlier and item.judgement:
            baseline = baselines.succeeding(earlier, baseline, item.judgement, is_replayed)
            # Validators that did not move with the content confirmed nothing.
            last_seen = earlier.read_at if baseline.validators_stuck else earlier.confirmed_at
            previous = Sighting(earlier.capture, last_seen)
            self._context.doubts_validators |= baseline.validators_stuck
            changes = item.judgement.changes
            was_at = earlier.asked_url or earlier.source_url
            if changes and (landing.target or was_at != self._page.url):
                changes = with_addresses_muted(changes, earlier.source_url, read.answer.url, {})
            if item.judgement.changes and item.basis and item.basis.version:
                gist = health.gist(item.basis.version.text, version.text)
        return replace(
            self._with(baseline, read.answer, landing),
            gist=gist,
            changes=changes,
            previous=previous,
            links=self._links(item, version),
        )

    def _links(self, item: CaptureItem, version: Version) -> Links | None:
        context, page = self._context, self._page
        hosts = (root.partition("/")[0] for root in context.scope.roots)
        links = links_of(version, item.capture.url, hosts)
        if page.baseline is None:
            is_new = page.fresh and page.state != "unwatched"
            return succeeding(Links(), links) if is_new else links
        earlier = pages.links_of(context.store, page.doc_id)
        if item.judgement and item.evidence_ref != page.baseline.capture:
            links = succeeding(earlier, links)
        else:
            links = replace(links, fresh=earlier.fresh.intersection(links.urls))
        return None if links == earlier else links

    def _unreadable(self, read: Read) -> Outcome:
        problem, answer = read.item.problem, read.answer
        assert problem
        if isinstance(problem, NotADocument):
            return self._no_document(answer)
        if problem.cause == "needs_js" and answer.rendered:
            message = "The page is empty even in a browser. Name what to wait for with `wait_for`."
            problem = Unreadable("empty", message)
        failure = Failure(
            cause=problem.cause,
            message=problem.message,
            status=answer.status,
            size=len(answer.body),
            elapsed_ms=answer.elapsed_ms,
        )
        return self.failed(failure, read.item.evidence_ref)

    def _no_document(self, answer: Answer) -> Outcome:
        if self._page.baseline is None:
            return self._outcome("no_document", answer)
        failure = Failure(cause="unreadable", message=_NO_LONGER_A_DOCUMENT, status=answer.status)
        return self.failed(failure)

    def _with(self, baseline: Baseline, answer: Answer, landing: Landing) -> Outcome:
        outcome = self._outcome(
            "content", answer, baseline=baseline, alias_key=landing.alias_key, target=landing.target
        )
        return replace(outcome, url=landing.url, at=baseline.confirmed_at)

    def _outcome(self, result: Result, answer: Answer | Failure, **details: Any) -> Outcome:
        page = self._page
        return Outcome(
            key=page.key,
            doc_id=page.doc_id if page.checked_at else None,
            url=page.url,
            at=self._context.now(),
            result=result,
            status=answer.status,
            size=len(answer.body) if isinstance(answer, Answer) else answer.size,
            elapsed_ms=answer.elapsed_ms,
            depth=page.depth,
            fresh=page.fresh,
            found_on=page.found_on,
            **details,
        )
