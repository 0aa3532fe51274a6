"""Takes a checked page's screenshot, compares it with the last, and keeps it if it differs.

It is a visit of its own, after the text's check, so that it has no bearing on what that reads.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content.values import Change
from sitewatch.fetch.answers import Answer
from sitewatch.fetch.shot import MAX_HEIGHT, Shot
from sitewatch.sitewide.outcome import Attachment, Failure, Look, Outcome
from sitewatch.sitewide.state import Page
from sitewatch.store import pages
from sitewatch.store.captures import digest_of
from sitewatch.store.staging import Staging
from sitewatch.vocabulary import Area

if TYPE_CHECKING:
    from sitewatch.content.appearance.comparing import Comparison, Difference
    from sitewatch.content.appearance.screenshot import Screenshot

logger = logging.getLogger(__name__)

Fetch = Callable[..., Awaitable[Answer | Failure]]  # takes keys of the request's `meta`

MAX_PAGES = 200  # of a site

# A page that draws its picture or its slide from a few often shows the same one twice in a row.
_LOOKS_AT_A_SWAP = 5
_CUT = f"The screenshot ends after {MAX_HEIGHT:,} pixels. How the rest looks is unwatched."
_TOO_MANY = (
    f"No screenshot was taken: a run takes those of {MAX_PAGES} pages of a site. Choose them with"
    " `screenshots` in a [[site.page]] table."
)
_BUG = "Run `sitewatch check -v` for the details, and report them as a bug."


class NoScreenshot(Exception):
    """Its text says why, and ends with the next step."""


class Screenshots:
    """Those of one site's run."""

    def __init__(self, staging: Staging) -> None:
        self._staging = staging
        self._swaps: set[str] = set()  # those of `Difference.swaps` that a page has confirmed

    @cached_property
    def _pages(self) -> set[str]:
        """The keys of those that have a screenshot, or have had their turn to get one."""
        return pages.keys_with_screenshots(self._staging.store, self._staging.site)

    @staticmethod
    def bears_on(page: Page, rules: PageRules, outcome: Outcome) -> bool:
        """Whether `added` has anything to do: a screenshot to take, or one to let go."""
        had_one = page.baseline is not None and bool(page.baseline.screenshot)
        is_html = outcome.baseline is not None and "html" in outcome.baseline.content_type
        return (rules.screenshots and is_html) or (had_one and outcome.baseline is not None)

    async def added(self, page: Page, rules: PageRules, outcome: Outcome, fetch: Fetch) -> Outcome:
        """The outcome with the page's screenshot, or with a sentence on why it has no new one."""
        assert outcome.baseline
        if not (rules.screenshots and "html" in outcome.baseline.content_type):
            return _with_screenshot(outcome, "")
        earlier = page.baseline.screenshot if page.baseline else ""
        # After an edit, the last one shows what is no longer there.
        standing = "" if outcome.is_edited else earlier
        if not earlier and len(self._pages) >= MAX_PAGES:
            return _with_screenshot(outcome, standing, _TOO_MANY)
        self._pages.add(page.key)
        try:
            return await self._compared(page, rules, outcome, fetch)
        except NoScreenshot as why:
            return _with_screenshot(outcome, standing, f"No screenshot was taken. {why}")
        except Exception as error:  # the text's check must not be lost with it
            logger.info("Failed on the screenshot of %s", page.url, exc_info=True)
            return _with_screenshot(
                outcome, standing, f"Its screenshot raised {type(error).__name__}. {_BUG}"
            )

    async def _compared(
        self, page: Page, rules: PageRules, outcome: Outcome, fetch: Fetch
    ) -> Outcome:
        from sitewatch.content.appearance.comparing import Comparison
        from sitewatch.content.appearance.screenshot import Screenshot

        assert outcome.baseline
        after = await _take(rules, outcome, fetch)
        gap = _CUT if after.layout.is_cut else ""
        earlier = page.baseline.screenshot if page.baseline else ""
        file = self._staging.body_of(earlier) if earlier else b""
        before = await asyncio.to_thread(Screenshot.read, file) if file else None
        if not (before and page.baseline):
            return _with_screenshot(outcome, await self._keep(after), gap)
        look = Look(previous_ref=earlier, previous=page.baseline.sighting)
        if before.layout.setting != after.layout.setting:
            return _with_screenshot(replace(outcome, look=look), await self._keep(after), gap)

        comparison = await asyncio.to_thread(
            Comparison,
            before,
            after,
            is_edited=outcome.is_edited,
            has_picture_edits=any(change.aspect == "picture" for change in outcome.changes),
        )
        difference = await _difference(comparison)
        if difference.areas and (lost := after.layout.lost - before.layout.lost):
            raise NoScreenshot(f"{min(lost)} could not be had. The next check tries again.")
        # A part that was missing from the last screenshot is no news when it comes.
        is_mended = bool(difference.areas and before.layout.lost - after.layout.lost)
        if difference.areas and not is_mended:
            difference = await self._confirmed(
                comparison, difference, after, lambda: _take(rules, outcome, fetch, is_fresh=True)
            )
        # An outage that is over must not stay on record, where it would excuse the next change.
        has_other_losses = before.layout.lost != after.layout.lost
        if not (difference.areas or outcome.is_edited or has_other_losses):
            return _with_screenshot(outcome, earlier, gap)
        if difference.areas and not is_mended:
            look = replace(
                look,
                previous_areas=difference.previous_areas,
                areas=difference.areas,
                styles=difference.styles,
                images=difference.images,
                size=after.pixels.size,
                is_unstable=rules.unstable,
            )
        changes = await asyncio.to_thread(_placed, outcome.changes, comparison)
        return _with_screenshot(
            replace(outcome, look=look, changes=changes), await self._keep(after), gap
        )

    async def _confirmed(
        self,
        comparison: "Comparison",
        difference: "Difference",
        first: "Screenshot",
        take: Callable[[], Awaitable["Screenshot"]],
    ) -> "Difference":
        """What is left of the difference without the areas in which further screenshots differ."""
        from sitewatch.content.appearance.comparing import Comparison

        unsteady: list[Area] = []
        for _ in range(_LOOKS_AT_A_SWAP):
            again = await _difference(Comparison(first, await take()))
            if again.areas:
                unsteady += again.previous_areas
                difference = await asyncio.to_thread(comparison.difference, unsteady)
            if difference.swaps <= self._swaps:
                break
        self._swaps |= difference.swaps
        return difference

    async def _keep(self, screenshot: "Screenshot") -> str:
        from sitewatch.content.appearance.screenshot import CONTENT_TYPE

        return self._staging.keep(await asyncio.to_thread(screenshot.as_file), CONTENT_TYPE)


async def _take(
    rules: PageRules, outcome: Outcome, fetch: Fetch, *, is_fresh: bool = False
) -> "Screenshot":
    """A new screenshot of the page. Raises `NoScreenshot`."""
    from sitewatch.content.appearance.screenshot import Screenshot

    filled = {s.selector: s.value for s in rules.steps if s.action == "fill" and "${" in s.value}
    shot, baseline = Shot(rules.ignore, filled, is_fresh), outcome.baseline
    assert baseline
    answer = await fetch(render=True, thorough=True, is_trial=True, shot=shot)
    if isinstance(answer, Failure):
        raise NoScreenshot(answer.message)
    if shot.layout is None:
        raise NoScreenshot(f"It gave no HTML page ({answer.status}). The next check tries again.")
    setting = repr((shot.layout.setting, baseline.steps, baseline.account, rules.wait_for))
    layout = replace(shot.layout, setting=digest_of(setting.encode())[:16])
    return await asyncio.to_thread(Screenshot.taken, shot.png, layout)


async def _difference(comparison: "Comparison") -> "Difference":
    # In a thread, or the requests that are under way would run out of time.
    return await asyncio.to_thread(comparison.difference)


def _placed(changes: tuple[Change, ...], comparison: "Comparison") -> tuple[Change, ...]:
    """The changes, each unmuted one with its areas on the two screenshots."""

    def placed(change: Change) -> Change:
        if change.muted or change.aspect == "metadata":
            return change
        was, now = (
            comparison.swapped_images()
            if change.aspect == "picture"
            else comparison.place_of(change.previous_value, change.current_value)
        )
        return replace(change, previous_areas=was, areas=now)

    return tuple(map(placed, changes))


def _with_screenshot(outcome: Outcome, ref: str, gap: str = "") -> Outcome:
    """The outcome with this screenshot, or with none."""
    assert outcome.baseline
    gaps = (*outcome.baseline.gaps, gap) if gap else outcome.baseline.gaps
    return replace(
        outcome,
        baseline=replace(outcome.baseline, screenshot=ref, gaps=gaps),
        attachments=outcome.attachments | {"screenshot": (Attachment(ref),) if ref else ()},
    )
