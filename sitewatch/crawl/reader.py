"""Takes one answer through the pipelines, with the browser or a second fetch where needed."""

from msgspec import Struct

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, Unreadable, Version, fingerprint
from sitewatch.crawl.context import Context
from sitewatch.crawl.item import Basis, CaptureItem
from sitewatch.sitewide.answers import Answer, Ask
from sitewatch.sitewide.outcome import Failure
from sitewatch.sitewide.state import Page

_TEMPLATE_BYTES = 32


class Read(Struct, frozen=True):
    answer: Answer
    item: CaptureItem


class Reader:
    def __init__(self, context: Context, page: Page, rules: PageRules) -> None:
        self._context, self._page, self._rules = context, page, rules

    async def read(self, answer: Answer) -> Read | Failure:
        """The capture, compared with the page's baseline."""
        if failure := self._cut_off(answer):
            return failure
        read = await self._process(answer, self._basis(answer))
        if self._browser_may_help(read):
            read = await self._with_browser(read)
        judgement = read.item.judgement
        if judgement and judgement.wants_second_look and self._context.site.confirm:
            return await self._confirmed(read)
        return read

    async def inspect(self, answer: Answer) -> CaptureItem:
        """Another page's capture: only to see whether it is a wall or says "not found"."""
        return (await self._process(answer, None, PageRules())).item

    async def _process(
        self, answer: Answer, basis: Basis | None, rules: PageRules | None = None
    ) -> Read:
        context, page = self._context, self._page
        capture = Capture(
            answer.url, answer.body, answer.content_type, answer.robots_header, asked_url=page.url
        )
        item = CaptureItem(capture, rules or self._rules, page.named, context.staging, basis)
        await context.pipelines(item)
        return Read(answer, item)

    def _basis(self, answer: Answer) -> Basis | None:
        baseline, rules = self._page.baseline, self._rules
        if baseline is None:
            return None
        # A capture cannot be rendered afterwards, so after an edit to the rules that changes how
        # a page is fetched, there is nothing like it to compare with.
        if not answer.rendered:
            is_unlike = baseline.rendered and rules.render == "never"
        elif baseline.rendered:
            is_unlike = rules.wait_for != baseline.wait_for
        else:
            was_edited = rules.render == "always" or fingerprint(rules) != baseline.fingerprint
            is_unlike = was_edited and is_html(baseline.content_type)
        return (
            None if is_unlike else Basis(baseline, rules, self._page.named, self._context.staging)
        )

    def _cut_off(self, answer: Answer) -> Failure | None:
        """HTTP does not show it when a script dies halfway, or when no length was declared."""
        baseline, body = self._page.baseline, answer.body
        if not (baseline and is_html(baseline.content_type) and body) or _is_closed(body):
            return None
        earlier = self._context.staging.body_of(baseline.capture)
        is_same_template = earlier.startswith(body[:_TEMPLATE_BYTES])
        if self._page.excused or not (is_same_template and _is_closed(earlier)):
            return None
        message = (
            "The page breaks off before the closing tags that it used to have. The next run tries"
            f" again; if it is whole as it is, run: sitewatch resume {self._page.site} --accept"
        )
        return Failure(cause="network", message=message, status=answer.status, size=len(body))

    def _browser_may_help(self, read: Read) -> bool:
        answer = read.answer
        is_plain_html = not answer.rendered and is_html(answer.content_type)
        return self._rules.render == "auto" and is_plain_html and _gaps(read.item) > 0

    async def _with_browser(self, plain: Read) -> Read:
        """The rendered page if it shows more than the plain one."""
        answer = await self._fetch(render=True)
        problem = plain.item.problem
        if isinstance(answer, Failure):
            if problem and problem.cause == "needs_js":
                plain.item.problem = Unreadable(answer.cause, answer.message)
            return plain
        if answer.status != plain.answer.status:
            return plain
        rendered = await self._process(answer, self._basis(answer))
        is_shell = problem is not None and problem.cause == "needs_js"
        if is_shell or (_gaps(rendered.item) < _gaps(plain.item) and not rendered.item.problem):
            return rendered
        return plain

    async def _confirmed(self, first: Read) -> Read | Failure:
        basis, version = first.item.basis, first.item.version
        assert basis and version
        answer = await self._fetch(render=first.answer.rendered)
        if isinstance(answer, Failure):
            return answer
        if failure := self._cut_off(answer):
            return failure
        basis.first_look = version
        if answer.body == first.answer.body:
            first.item.judgement = basis.judge(version)
            return first
        second = await self._process(answer, basis) if answer.status < 300 else None
        if second and second.item.problem:
            return second
        if not (second and second.item.judgement):
            return Failure(
                cause="http_error",
                status=answer.status,
                message='The page answered, and a moment later said "not found". If the site is'
                " being deployed, the next check will read it.",
            )
        if _was_in_its_place(version, basis.version, second.item.version):
            return await self.read(answer)
        first.item.judgement = second.item.judgement
        return first

    async def _fetch(self, *, render: bool) -> Answer | Failure:
        ask = Ask(self._page.url, render=render, wait_for=self._rules.wait_for)
        return await self._context.client.fetch(ask)


def is_html(content_type: str) -> bool:
    return "html" in content_type.lower() or not content_type


def _was_in_its_place(first: Version, before: Version | None, second: Version | None) -> bool:
    """Whether the first fetch met some other page, such as a notice during a deployment."""
    if not (before and second and first.title != before.title == second.title):
        return False
    return set(first.text.splitlines()).isdisjoint(before.text.splitlines())


def _is_closed(body: bytes) -> bool:
    return any(tag in body for tag in (b"</html", b"</body", b"</HTML", b"</BODY"))


def _gaps(item: CaptureItem) -> float:
    """How much of what the rules ask for is absent, in ways that scripts could fill."""
    if item.version:
        return 0 if item.version.not_found else len(item.version.empty_regions)
    fillable = item.problem is not None and item.problem.cause in ("needs_js", "region_empty")
    return float("inf") if fillable else 0
