"""The fetches that a check makes after its first: in a browser, or to see what only rotates."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from sitewatch.config.model import PageRules
from sitewatch.content import Unreadable, Version
from sitewatch.crawl import baselines
from sitewatch.fetch.answers import GONE_STATUSES, Answer
from sitewatch.items import CaptureItem
from sitewatch.sitewide.outcome import Failure
from sitewatch.sitewide.state import Baseline, Page

_GONE_AT_SECOND_FETCH = (
    'The page answered, and a moment later said "not found". If the site is being deployed, the'
    " next check will read it."
)


@dataclass(frozen=True)
class FurtherFetches:
    """Those of one page. `fetch`, `item` and `read` are its check's own methods."""

    page: Page
    rules: PageRules
    confirms: bool
    fetch: Callable[..., Awaitable[Answer | Failure]]  # takes keys of the request's `meta`
    item: Callable[[Answer, Baseline | None], CaptureItem]
    read: Callable[[CaptureItem], Awaitable[CaptureItem]]

    async def thorough(self) -> tuple[Answer, CaptureItem] | Failure | None:
        """All that a browser shows of the page, compared with nothing. None if that is no page."""
        answer = await self.fetch(render=True, thorough=True, is_trial=True)
        if isinstance(answer, Failure):
            return answer
        if not answer.rendered or answer.status in GONE_STATUSES:
            return None
        item = await self.read(self.item(answer, None))
        if item.problem:
            return Failure(cause=item.problem.cause, message=item.problem.message)
        return (answer, item) if item.version and not item.version.not_found else None

    async def settled(
        self, answer: Answer, item: CaptureItem
    ) -> tuple[Answer, CaptureItem] | Failure:
        """The capture that counts, after a rendering or a second fetch if it needs one."""
        is_plain_html = not answer.rendered and baselines.may_be_html(answer.content_type)
        if self.rules.render == "auto" and is_plain_html and _missing(item):
            answer, item = await self._rendered_if_fuller(answer, item)
        if item.judgement and item.judgement.wants_second_look and self.confirms:
            return await self._confirmed(answer, item)
        return answer, item

    async def _rendered_if_fuller(
        self, answer: Answer, plain: CaptureItem
    ) -> tuple[Answer, CaptureItem]:
        rendered = await self.fetch(render=True)
        is_shell = plain.problem is not None and plain.problem.cause == "needs_js"
        if isinstance(rendered, Failure):
            if is_shell:
                plain.problem = Unreadable(rendered.cause, rendered.message)
        elif rendered.status == answer.status:
            baseline = baselines.comparable(
                self.page.baseline, rendered, self.rules, is_fallback=True
            )
            if plain.wall:
                baseline = plain.baseline  # without it, the same wall would pass for content
            item = await self.read(self.item(rendered, baseline))
            was_loading = plain.wall is not None and str(item.wall) != str(plain.wall)
            if is_shell or was_loading or (_missing(item) < _missing(plain) and not item.problem):
                return rendered, item
        return answer, plain

    async def _confirmed(
        self, answer: Answer, first: CaptureItem
    ) -> tuple[Answer, CaptureItem] | Failure:
        """The first capture, judged again beside a second one, which shows what only rotates."""
        again = await self.fetch(render=answer.rendered, is_confirming=True)
        if isinstance(again, Failure):
            return again
        if failure := baselines.cut_off(again, self.page, first.staging):
            return failure
        second = self.item(again, first.baseline)
        second.first_version, second.baseline_version = first.version, first.baseline_version
        if again.status not in GONE_STATUSES or again.body == answer.body:
            second = await self.read(second)
        if second.problem:
            return again, second
        if not second.judgement:
            return Failure(cause="http_error", status=again.status, message=_GONE_AT_SECOND_FETCH)
        if _met_another_page(first.version, first.baseline_version, second.version):
            item = await self.read(self.item(again, first.baseline))
            return await self.settled(again, item)
        first.judgement = second.judgement
        return answer, first


def _met_another_page(
    first: Version | None, before: Version | None, second: Version | None
) -> bool:
    """Whether the first fetch met some other page, such as a notice during a deployment."""
    if not (first and before and second and first.title != before.title == second.title):
        return False
    return set(first.text.splitlines()).isdisjoint(before.text.splitlines())


def _missing(item: CaptureItem) -> float:
    """How much of what the rules ask for is absent, in ways that scripts could fill."""
    if item.wall and item.wall.may_be_loading:
        return float("inf")
    if item.version:
        return 0 if item.version.not_found else len(item.version.empty_regions)
    is_fillable = item.problem is not None and item.problem.cause in ("needs_js", "region_empty")
    return float("inf") if is_fillable else 0
