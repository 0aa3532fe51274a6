"""Says what is left unwatched on pages that are watched, for as long as it is."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.sitewide.state import Baseline, Page
from sitewatch.sitewide.trials import Trials
from sitewatch.store import pages
from sitewatch.store.staging import Staging
from sitewatch.wording.text import and_other_pages

_MOST_NOTES = 10
_ENDLESS = "The page still grew when scrolling or a step met its limit. The rest is unwatched."


def with_gaps(baseline: Baseline, rules: PageRules, trials: Trials) -> Baseline:
    """The baseline, with a sentence for each part of its page that it does not cover."""
    gaps = [frame.problem for frame in baseline.frames if frame.problem and not frame.cause]
    if baseline.endless:
        gaps.append(_ENDLESS)
    owed = (baseline.trial, *(frame.trial for frame in baseline.frames))
    gaps += [gap for trial in owed if (gap := trials.gap(trial, rules))]
    return replace(baseline, gaps=tuple(dict.fromkeys(gaps))) if gaps or baseline.gaps else baseline


def notes(
    staging: Staging, checked: Mapping[str, Page], is_covered: Callable[[Page], bool]
) -> list[str]:
    """A sentence for each gap, with the first page that has it and the number of others."""
    stored = pages.with_gaps(staging.store, staging.site)
    latest = {page.key: page for page in stored if is_covered(page)} | dict(checked)
    urls: dict[str, list[str]] = defaultdict(list)
    for _, page in sorted(latest.items()):
        for gap in page.baseline.gaps if page.baseline and page.state == "live" else ():
            urls[gap].append(page.url)
    found = [f"On {on[0]}{and_other_pages(len(on))}: {gap}" for gap, on in urls.items()]
    if len(found) > _MOST_NOTES:
        found[_MOST_NOTES:] = [f"There are {len(found) - _MOST_NOTES} more such notes."]
    return found
