"""Tells an outage from news."""

import re
from hashlib import sha256
from shlex import quote

from msgspec.structs import replace

from sitewatch.sitewide.outcome import Findings, Outcome, Tally
from sitewatch.sitewide.state import Page, SiteState

MIN_PAGES = 5
SAMPLE_SIZE = 6
PAUSE_AFTER = 3
_LONGEST_NOTICE = 5000  # characters
_STAMP = re.compile(r"(?<!\S)(?=\S*\d)\S{6,}")


def gist(before: str, after: str) -> str | None:
    """A digest of a page's new text, without the ids and times that a notice has for each request.

    None for a text too long to be a notice, or an edit to nothing but such stamps.
    """
    if len(after) > _LONGEST_NOTICE:
        return None
    steady = _STAMP.sub("", after)
    return None if steady == _STAMP.sub("", before) else sha256(steady.encode()).hexdigest()


def text_of(outcome: Outcome) -> str | None:
    """A hash that is equal for pages that show the same text. None without content."""
    return outcome.gist or (outcome.baseline.text_digest if outcome.baseline else None)


def count(tally: Tally, page: Page, outcome: Outcome, *, is_start: bool) -> None:
    """Add one page's outcome. Pages that robots.txt keeps us from say nothing of health."""
    if outcome.failure and outcome.failure.cause == "robots":
        return
    failed = outcome.failure is not None
    before, after = page.baseline, outcome.baseline
    # A link that has never worked is not a page.
    tally.checked += bool(before or after or page.named)
    rewritten = bool(before and after and outcome.is_edited)
    if is_start:
        # As when a whole site is sent to a notice or a parked domain.
        is_sent_away = rewritten and outcome.target is not None
        tally.start_down = failed or outcome.result == "gone" or is_sent_away
        tally.start_changed = rewritten
        tally.start_walled = outcome.failure is not None and outcome.failure.cause == "blocked"
    if page.state != "live" or page.excused or not before:
        return
    tally.had_content += 1
    tally.failed += failed
    tally.gone += outcome.result == "gone"
    tally.redirected += outcome.result == "redirected"
    tally.on_home += outcome.shows_home
    text = text_of(outcome)
    if text and after and rewritten and after.text_digest != before.text_digest:
        tally.became[text] = tally.became.get(text, 0) + 1
        if tally.came_from.setdefault(text, before.text_digest) != before.text_digest:
            tally.came_from[text] = None


def common_text(tally: Tally) -> str | None:
    """The hash of the text that most pages now share, of pages that used to differ, or None."""
    shared = [text for text, earlier in tally.came_from.items() if earlier is None]
    return max(shared, key=tally.became.__getitem__, default=None)


def troubled(tally: Tally) -> int:
    """How many pages failed or show one notice, or are gone while the start page is down."""
    same = tally.became.get(common_text(tally) or "", 0)
    if tally.start_walled:  # as when every address leads to a parked domain
        return tally.failed + same + tally.gone + tally.redirected
    if tally.start_down:
        return tally.failed + same + tally.gone
    # Pages that now show a home page which has itself been replaced are all the same notice.
    if tally.start_changed and tally.on_home:
        return tally.failed + max(same, tally.on_home + 1)
    return tally.failed + same


def is_degraded(tally: Tally) -> bool:
    """Whether enough pages were checked, and over half of those that had content are troubled."""
    return tally.checked >= MIN_PAGES and 2 * troubled(tally) > tally.had_content


def reads_normally(sample: Tally) -> bool:
    """Whether at most a quarter of the sample is troubled.

    Stricter than "not degraded", so that a half-broken site does not flap with each sample.
    """
    return 4 * troubled(sample) <= sample.had_content


def judge_health(state: SiteState, findings: Findings) -> SiteState:
    """The site's state after a run."""
    tally = findings.tally
    if state.accepting:
        return replace(state, accepting=tally is None or findings.is_sample)
    if tally is None or not tally.checked:
        return state
    was_down = state.health != "ok"
    if is_degraded(tally) or (was_down and findings.is_sample and not reads_normally(tally)):
        runs = state.degraded_runs + 1
        health = "paused" if runs >= PAUSE_AFTER else "degraded"
        return replace(state, health=health, degraded_runs=runs)
    return replace(state, health="ok", degraded_runs=0)


def describe(tally: Tally, site: str, symptom: str) -> str:
    """The message of a degraded site's fault."""
    return (
        f"{troubled(tally)} of {tally.had_content} pages could not be read as before, so nothing"
        f" was compared. {symptom} Checks go on by themselves once the site reads normally. If"
        f" this is its new state, run: sitewatch resume {quote(site)} --accept"
    )
