"""A thorough look in a browser at a page that a check has read plainly, or without scrolling.

`sitewide/trials.py` says which plain pages get one.
"""

from collections.abc import Callable

from msgspec.structs import replace

from sitewatch.crawl import baselines
from sitewatch.crawl.further_fetches import FurtherFetches
from sitewatch.crawl.links import links_of
from sitewatch.fetch.answers import Answer
from sitewatch.items import CaptureItem
from sitewatch.sitewide import trials
from sitewatch.sitewide.outcome import Failure, Outcome
from sitewatch.sitewide.trials import Trials


async def widened(
    outcome: Outcome,
    narrow: CaptureItem,
    further: FurtherFetches,
    site_trials: Trials,
    hosts: list[str],
    outcome_of: Callable[[Answer, CaptureItem], Outcome],
) -> tuple[Outcome, CaptureItem]:
    """The check's outcome after that look, and the capture that it now rests on.

    `outcome` is that of `narrow`. `outcome_of` makes one of another capture that was compared.
    """
    baseline, rules, earlier = outcome.baseline, further.rules, further.page.baseline
    assert baseline and narrow.version
    look, trial = await further.thorough(), baseline.trial

    def as_it_was(failure: Failure | None) -> tuple[Outcome, CaptureItem]:
        tried = trial and site_trials.after(trial, failure, narrow.at)
        return replace(outcome, baseline=replace(baseline, trial=tried)), narrow

    if not isinstance(look, tuple):
        return as_it_was(look)
    answer, wide = look
    assert wide.version
    if trial and not trials.is_filled(narrow.version, wide.version):
        return as_it_was(None)
    if trial and outcome.is_edited and trials.were_no_signs(earlier, rules):
        # What the page used to say may only have passed to its scripts.
        compared = await further.settled(answer, await further.read(further.item(answer, earlier)))
        if isinstance(compared, tuple) and compared[1].version and not compared[1].problem:
            return outcome_of(*compared), wide
    taken = baselines.taken(answer, wide.version, rules, wide.evidence_ref, wide.at)
    links = links_of(wide.version, answer.url, hosts, rendered=True)
    return trials.carried_over(outcome, taken, links), wide
