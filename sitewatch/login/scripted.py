"""Signs in with a browser: fills the form as a person would, or plays the login's steps."""

import asyncio
import json
from contextlib import suppress

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page as BrowserPage
from scrapy_playwright.page import PageMethod

from sitewatch.config.steps import Step
from sitewatch.fetch.answers import NOT_FOLLOWED, RENDERED, FetchFailed, failed, status_failure
from sitewatch.fetch.play import Play, StepResult
from sitewatch.fetch.render import dom
from sitewatch.fetch.render.picture import picture_of
from sitewatch.login.attempt import MAX_SCREENS, Attempt
from sitewatch.login.forms import CONTROLS, NUMBER, UNSEEN, Control, Entries, Form, Page, is_yes

_PATIENCE_SECONDS = 5  # for a form that comes late, or an answer that does
_POLL_SECONDS = 0.1
_NUMBER_CONTROLS = f"""controls => controls.forEach((each, number) => {{
  each.setAttribute("{NUMBER}", number);
  const box = each.getBoundingClientRect();
  const isInSight = box.right > 0 && box.width > 1;
  const shows = isInSight && each.checkVisibility({{visibilityProperty: true}});
  const isRestyled = each.matches("select, [type=checkbox], [type=radio]");
  each.toggleAttribute("{UNSEEN}", !shows && !isRestyled);
}})"""


async def sign_in(attempt: Attempt) -> None:
    """Leaves the page that it comes to in `attempt`. Raises `FetchFailed`."""
    client, login = attempt.client, attempt.client.site.login
    assert login
    attempt.in_browser = True
    driver = _Driver(attempt)
    play = Play(login.steps, value_of=driver.value_of, wants_picture=True)
    screens = [] if login.steps else [PageMethod(driver.fill_screen) for _ in range(MAX_SCREENS)]
    request = client.request(
        login.url,
        "login",
        render=True,
        thorough=False,
        play=play,
        stop_at=attempt.ends_at,
        on_page=driver.watch,
        playwright_page_methods=[*screens, PageMethod(driver.finish)],
    )
    try:
        response = await client.download(request)
    except FetchFailed as error:
        raise driver.error or error from None
    finally:
        attempt.steps, attempt.picture = play.results, play.picture or attempt.picture
        if attempt.has_stopped:
            attempt.steps = [_as_stopped(each) for each in play.results]
    if driver.error:
        raise driver.error
    if RENDERED not in response.flags and NOT_FOLLOWED not in response.flags:
        attempt.status = response.status
        if not attempt.was_sent and (failure := status_failure(response)):
            raise FetchFailed(failure)
    if not (login.steps or attempt.entered):
        raise attempt.no_form()


def _as_stopped(step: StepResult) -> StepResult:
    """The step that led to an administration area has done its work."""
    remark = "The page that it leads to is not opened."
    return StepResult(step.step, "ok", remark) if step.result == "failed" else step


class _Driver:
    """Its page methods run in turn, each once the page has come to rest."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._page: BrowserPage | None = None
        self._is_through = False
        self.error: FetchFailed | None = None

    def watch(self, page: BrowserPage) -> None:
        self._page = page

    def value_of(self, step: Step) -> str:
        """Nothing is typed into another origin's page, whose scripts could send it anywhere."""
        assert self._page
        self._attempt.credentials.admit(self._page.url)
        return self._attempt.value(step.value)

    async def fill_screen(self, page: BrowserPage) -> None:
        """Fills and submits the next form, if there is one."""
        if self._is_through:
            return
        try:
            if found := await self._await_form(page):
                await self._submit(page, *found)
                return
        except FetchFailed as error:
            self.error = error
        except PlaywrightError as error:
            # Only its first line: the rest repeats what was filled in.
            reason = error.message.partition("\n")[0].rstrip(". ")
            message = f"The form could not be filled ({reason}). Spell out the way in `steps`."
            self.error = failed("needs_js", message)
        self._is_through = True

    async def finish(self, page: BrowserPage) -> None:
        await self._read(page)
        self._attempt.picture = await picture_of(page, self._attempt.redact)

    async def _await_form(self, page: BrowserPage) -> tuple[Page, Form, Entries] | None:
        attempt = self._attempt
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                while True:
                    shown = await self._read(page)
                    if found := attempt.next_form(shown):
                        return shown, *found
                    if attempt.was_sent and self._has_answer(shown):
                        return None
                    await asyncio.sleep(_POLL_SECONDS)
        return None

    def _has_answer(self, shown: Page) -> bool:
        return not shown.asks_to_sign_in or bool(self._attempt.answer)

    async def _submit(self, page: BrowserPage, shown: Page, form: Form, entries: Entries) -> None:
        attempt = self._attempt
        page.set_default_timeout(1000 * attempt.client.site.timeout / 2)
        for name, control in entries.items():
            if control.is_open or name not in attempt.entered:
                attempt.credentials.admit(page.url)
                await _enter(page, control, attempt.value(attempt.credentials.fields[name]))
        attempt.note_entry(shown, entries)
        typed = [each for each in entries.values() if each.is_open]
        if form.button:
            await page.locator(_selector(form.button)).click()
        else:
            await page.locator(_selector(typed[-1])).press("Enter")

    async def _read(self, page: BrowserPage) -> Page:
        await dom.unless_leaving(lambda: page.locator(CONTROLS).evaluate_all(_NUMBER_CONTROLS))
        html = await dom.write(page, self._attempt.client.site.max_size, with_frames=False)
        shown = self._attempt.after = Page(html.decode(), page.url)
        self._attempt.landing = page.url
        return shown


async def _enter(page: BrowserPage, control: Control, value: str) -> None:
    target = page.locator(_selector(control))
    if control.type == "radio":
        target = page.locator(f"input[type=radio][name={json.dumps(control['name'])}]")
        await target.and_(page.locator(f"[value={json.dumps(value)}]")).dispatch_event("click")
    elif control.type == "checkbox":
        if await target.is_checked() != is_yes(value):
            await target.dispatch_event("click")
    elif control.type == "select":
        await target.select_option(value, force=True)
    else:
        await target.fill(value)


def _selector(control: Control) -> str:
    return f'[{NUMBER}="{control[NUMBER]}"]'
