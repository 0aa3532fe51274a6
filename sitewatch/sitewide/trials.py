"""Which pages and frames get a trial in the browser, to see whether scripts fill in their gaps."""

from collections import Counter
from datetime import datetime, timedelta

from msgspec.structs import replace

from sitewatch.clock import Clock
from sitewatch.config.model import PageRules
from sitewatch.content import Version
from sitewatch.sitewide.outcome import Failure, Outcome
from sitewatch.sitewide.state import Baseline, Links, Trial

MAX_TRIALS = 10  # for a site in one run
MAX_RETRIALS = 3  # beside those, so that pages which always fail keep no other waiting
# A container that is empty today may hold a notice tomorrow.
_ANSWER_LASTS = timedelta(days=30)
_PAUSE = timedelta(days=1)  # or one broken script would start a browser in every run

_MAY_BE_UNWATCHED = "Scripts may fill in part of the content, which is then unwatched."
_AWAITS_TURN = (
    f"Each run tries {MAX_TRIALS} such pages in a browser. To read them all in one from now on, set"
    ' `render = "always"`.'
)


class Trials:
    """What is left of one site's trials in a run."""

    def __init__(self) -> None:
        self._left = {False: MAX_TRIALS, True: MAX_RETRIALS}
        self.no_browser: Failure | None = None

    def take(self, trial: Trial | None, rules: PageRules, clock: Clock) -> bool:
        """Whether the page is due a trial and gets one, which is then counted."""
        if trial is None or rules.render != "auto" or self.no_browser:
            return False
        since, pause = (trial.at, _ANSWER_LASTS) if trial.at else (trial.failed_again_at, _PAUSE)
        is_settled = since is not None and clock() - datetime.fromisoformat(since) < pause
        is_retrial = bool(trial.problem)
        if is_settled or not self._left[is_retrial]:
            return False
        self._left[is_retrial] -= 1
        return True

    def after(self, trial: Trial, failure: Failure | None, now: str) -> Trial:
        """The trial of a page that stays plain: a browser showed no more, or could not show it."""
        if failure is None:
            return Trial(signs=trial.signs, at=now)
        if failure.cause == "needs_js" and not failure.sent:
            self.no_browser = failure
            return Trial(signs=trial.signs)
        again = now if trial.problem else None
        return Trial(signs=trial.signs, problem=failure.message, failed_again_at=again)

    def gap(self, trial: Trial | None, rules: PageRules) -> str | None:
        """What to say of a page whose trial is still owed."""
        if trial is None or trial.at or rules.render != "auto":
            return None
        reason = self.no_browser.message if self.no_browser else trial.problem or _AWAITS_TURN
        return f"{_MAY_BE_UNWATCHED} {reason}"


def trial_of(version: Version, known: Trial | None) -> Trial | None:
    """None for a plain page without signs. An answer holds for as many signs as it was given on."""
    from sitewatch.content.script_signs import script_signs

    signs = len(script_signs(version))
    if not signs:
        return None
    return known if known and signs <= known.signs else Trial(signs=signs)


def were_no_signs(earlier: Baseline | None, rules: PageRules) -> bool:
    """Whether the page is known to have been whole without its scripts."""
    return earlier is not None and not earlier.trial and earlier.was_read_under(rules)


def is_filled(plain: Version, rendered: Version) -> bool:
    """Whether scripts have put text where the signs were, and not only a button elsewhere."""
    from sitewatch.content.script_signs import script_signs

    has_more = Counter(rendered.text.split()) - Counter(plain.text.split())
    is_fuller = bool(has_more) or rendered.readings != plain.readings
    return is_fuller and not script_signs(plain) <= script_signs(rendered)


def carried_over(outcome: Outcome, baseline: Baseline, links: Links) -> Outcome:
    """The outcome, with the baseline and the links of a look that reached more of the page.

    Its edits stay those between two like captures, and nothing that is newly reached is news.
    """
    narrow = outcome.baseline
    assert narrow
    fresh = outcome.links.fresh if outcome.links else frozenset()
    return replace(
        outcome,
        baseline=replace(
            baseline, asked_url=narrow.asked_url, memory=narrow.memory, taken_at=narrow.taken_at
        ),
        links=replace(links, fresh=fresh.intersection(links.urls)),
        is_widened=True,
    )
