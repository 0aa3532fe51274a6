"""Plays a user's steps on a page, each as one of scrapy-playwright's page methods."""

import asyncio
import math
import re
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from msgspec.structs import replace
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Locator, Page
from scrapy.http import Response
from scrapy_playwright.page import PageMethod

from sitewatch.config.steps import Step
from sitewatch.fetch.answers import FetchFailed, failed
from sitewatch.fetch.client import Client
from sitewatch.fetch.play import Play, StepResult
from sitewatch.fetch.render import dom, scrolling
from sitewatch.fetch.render.losses import Loss, likeliest_first
from sitewatch.fetch.render.parts import Parts
from sitewatch.fetch.render.picture import picture_of
from sitewatch.fetch.render.relay import Relay
from sitewatch.sitewide.outcome import Failure
from sitewatch.wording.text import count

MAX_CLICKS = 50
PRESENCE_SECONDS = 1  # for which `click_if_present` looks, on a page that has come to rest
_IDLE_CLICKS = 2  # in a row that add nothing: the list is whole, though its button stays
_POLL_SECONDS = 0.1
_TICKER_SECONDS = 1  # the patience for a page that is known never to rest
_SEE_DOCTOR = "Check the step against the page: `sitewatch doctor` takes a picture of it."
_LOADING = "The page was still loading"

_LINES = r"() => (document.body?.innerText ?? '').toWellFormed().split('\n')"
# A switch is mostly a hidden checkbox under a styled label.
_SWITCHES = "input[type=checkbox], input[type=radio]"
_DISABLED = ":disabled, [aria-disabled=true], .disabled"
# There is only the one tab, and a file is read where it is.
_KEEP_IN_TAB = """() => {
  for (const each of document.querySelectorAll("[target=_blank]")) each.removeAttribute("target");
  for (const each of document.querySelectorAll("a[download]:not([href^=blob], [href^=data])"))
    each.removeAttribute("download");
}"""


class Player:
    """One playing of the steps.

    The visit keeps the time: `allow` gives it the seconds from now on, and `end` a failure. With
    `is_scoped`, the page's `wait_for` tells whether the steps have had their effect.
    """

    def __init__(
        self,
        play: Play,
        client: Client,
        relay: Relay,
        parts: Parts,
        *,
        timeout: float,
        patience: float,
        is_scoped: bool,
        allow: Callable[[float], None],
        end: Callable[[Failure], None],
    ) -> None:
        self._play, self._client, self._relay, self._parts = play, client, relay, parts
        self._timeout, self._patience, self._is_scoped = timeout, patience, is_scoped
        self._allow, self._end = allow, end
        self._page: Page | None = None
        self._obstacle = _LOADING  # what to say if the time runs out now
        self.step: Step | None = None  # the one that is being played
        self.first_url = ""  # the page's address before any step
        self.stopped_short = False  # at a `limit`, with more to load
        play.results, play.picture = [], None

    def page_methods(self) -> list[PageMethod]:
        steps = (PageMethod(self._take, step) for step in self._play.steps)
        return [PageMethod(self._begin), *steps, PageMethod(self._finish)]

    def timed_out(self) -> Failure:
        """Why the present step did not end in its time."""
        assert self.step
        message = f"{self._obstacle} after {self._seconds(self.step):g} s. {_SEE_DOCTOR}"
        return Failure(
            cause="timeout" if self._obstacle == _LOADING else "needs_js", message=message
        )

    async def concluded(self, outcome: Response | Failure) -> Response | Failure:
        """The visit's outcome. A failure during a step names that step."""
        play, step = self._play, self.step
        if step is None:
            return outcome
        number = len(play.results) + 1
        if isinstance(outcome, Failure):
            message = self._client.environment.redact(outcome.message)
            play.results.append(StepResult(str(step), "failed", message))
            # The page itself was asked for, and may be.
            message = f"Step {number} ({step}) failed. {message}"
            outcome = replace(outcome, message=message, sent=True, forbidden=None)
            if play.wants_picture and self._page:
                play.picture = await picture_of(self._page, self._client.environment.redact)
        else:
            play.results.append(StepResult(str(step), "ok", "It led to a file, which is read."))
        play.results += [StepResult(str(later), "skipped") for later in play.steps[number:]]
        return outcome

    async def _begin(self, page: Page) -> None:
        self._page = page
        self._allow(self._timeout)
        # As without steps, a page with `wait_for` may keep a request open for ever.
        with suppress(TimeoutError):
            async with asyncio.timeout(self._timeout / 2 if self._is_scoped else None):
                await self._rest(page)
        self._relay.overlook_open_requests()
        self.first_url, self._parts.play = page.url, self._play
        self._relay.is_steered = True

    async def _finish(self, page: Page) -> None:
        self._parts.play = None
        self._allow(self._timeout)

    async def _take(self, page: Page, step: Step) -> None:
        self.step = step
        self._allow(self._seconds(step))
        try:
            remark = await self._perform(page, step)
        except FetchFailed as error:
            self._end(error.failure)
            raise
        except PlaywrightError as error:
            if not re.search("closed|crashed", error.message):
                self._end(Failure(cause="needs_js", message=_explained(error)))
            raise
        self._play.results.append(StepResult(str(step), "ok", remark))
        self.step = None

    def _seconds(self, step: Step) -> float:
        return step.timeout or self._timeout

    async def _perform(self, page: Page, step: Step) -> str:
        """Returns a remark for `doctor`, once the page has come to rest again."""
        if step.action == "click_until_gone":
            return await self._click_until_gone(page, step)
        if step.action == "scroll":
            await self._scroll(page, step)
        elif step.action == "wait_for":
            await self._wait(page, step)
        elif step.action == "click_if_present":
            seconds = step.timeout or PRESENCE_SECONDS
            self._allow(seconds + self._timeout)
            if not (target := await self._find(page, step, seconds)):
                return "It is not there."
            await self._act(page, step, target)
        else:
            await self._act(page, step, await self._find(page, step) if step.selector else None)
        return ""

    async def _find(self, page: Page, step: Step, seconds: float = math.inf) -> Locator | None:
        """The first match that shows, or else a hidden control that scripts have restyled."""
        matches, until = page.locator(step.selector), monotonic() + seconds
        if step.action in ("click_until_gone", "click_if_present"):
            matches = matches.and_(page.locator(f":not({_DISABLED})"))
        choices = [matches.filter(visible=True)]
        if step.action in ("click", "select"):
            choices.append(matches.and_(page.locator(f"select, {_SWITCHES}")))
        while True:
            for choice in choices:
                if await dom.unless_leaving(choice.count):
                    return choice.first
            is_hidden = await dom.unless_leaving(matches.count)
            self._obstacle = "What it matches was still hidden" if is_hidden else "Nothing matched"
            if monotonic() >= until:
                return None
            await asyncio.sleep(_POLL_SECONDS)

    async def _act(self, page: Page, step: Step, target: Locator | None) -> bool:
        """Clicks, fills, selects or presses. Returns whether the page then shows any new text."""
        before, lost = await dom.evaluate(page, _LINES), self._parts.losses
        await dom.evaluate(page, _KEEP_IN_TAB)
        self._obstacle = "What it matches was still covered, disabled or moving"
        if target is None:
            await page.keyboard.press(step.value)
        elif step.action == "press":
            await target.press(step.value, timeout=0)
        elif step.action == "fill":
            await target.fill(self._value(step), timeout=0)
            # Older scripts listen for keys, and not for input.
            with suppress(PlaywrightError):
                await page.keyboard.press("Shift")
        elif step.action == "select":
            self._obstacle = "It had no such option"
            await target.select_option(self._value(step), force=True, timeout=0)
        elif await target.and_(page.locator(_SWITCHES)).count():
            await target.dispatch_event("click", timeout=0)
        else:
            await target.click(timeout=0)
        self._allow(max(self._seconds(step), self._timeout))
        await self._rest(page)
        after = await dom.evaluate(page, _LINES)
        has_news = len(after) > len(before) or not set(after) <= set(before)
        new_losses = (loss for loss in self._parts.losses if loss not in lost)
        for loss in likeliest_first(new_losses):
            if self._is_spoilt_by(loss, step, has_news):
                raise FetchFailed(loss.fault(""))
        return has_news

    def _is_spoilt_by(self, loss: Loss, step: Step, has_news: bool) -> bool:
        """A page whose step came to nothing looks finished, so the usual signs would not tell."""
        if not loss.is_own or loss.is_for_members or step.action in ("fill", "click_if_present"):
            return False
        if step.action == "click_until_gone":
            return loss.is_outage or not (has_news or loss.is_gone)  # a 404 ends many a list
        return not self._is_scoped and (loss.is_outage or not has_news)

    async def _click_until_gone(self, page: Page, step: Step) -> str:
        clicks = idle = 0
        while target := await self._find(page, step, 0):
            if idle == _IDLE_CLICKS:
                if idle == clicks:
                    raise failed("needs_js", f"It stays, and a click adds nothing. {_SEE_DOCTOR}")
                return f"{count(clicks, 'click')}. It stays, but adds no more."
            if clicks == step.limit:
                self.stopped_short = True
                return f"{count(clicks, 'click')}, which is its limit."
            if clicks == MAX_CLICKS and not step.limit:
                message = (
                    f"It is still there after {MAX_CLICKS} clicks. Give the step a `limit` of"
                    " clicks, and the page is read that far."
                )
                raise failed("needs_js", message)
            self._allow(self._seconds(step))
            idle = 0 if await self._act(page, step, target) else idle + 1
            clicks += 1
        return f"{count(clicks, 'click')}." if clicks else "It is not there."

    async def _scroll(self, page: Page, step: Step) -> None:
        async def rest() -> None:
            self._allow(self._seconds(step))
            await self._rest(page)

        if step.selector:
            target = await self._find(page, step)
            assert target
            await scrolling.scroll_to(target, rest, step.limit)
        elif step.pixels:
            await dom.evaluate(page, "pixels => scrollBy(0, pixels)", step.pixels)
            await rest()
        else:
            await scrolling.scroll_down(
                page, rest, lambda: self._relay.has_requests_to_spare, step.limit
            )

    async def _wait(self, page: Page, step: Step) -> None:
        if step.selector:
            await self._find(page, step)
        else:
            self._allow(self._seconds(step) + self._timeout)
            await asyncio.sleep(self._seconds(step))
        self._allow(self._timeout)
        await self._rest(page)

    async def _rest(self, page: Page) -> None:
        self._obstacle = _LOADING
        if not await dom.settle(page, self._relay.activity, self._patience):
            self._patience = min(self._patience, _TICKER_SECONDS)

    def _value(self, step: Step) -> str:
        if self._play.value_of:
            return self._play.value_of(step)
        return self._client.environment.secrets.resolve(step.value)


def _explained(error: PlaywrightError) -> str:
    """Only the first line: the rest is a log, which repeats what was filled in."""
    reason = re.sub(r"^\w+\.\w+: (?:Error: )?", "", error.message.partition("\n")[0])
    return f"The browser says: {reason.rstrip('. ')}. Mend the step."
