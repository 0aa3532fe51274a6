"""When a check may do without the body, without parsing it, or without the plain page."""

from sitewatch.config.model import PageRules
from sitewatch.content import fingerprint
from sitewatch.crawl import baselines
from sitewatch.crawl.reader import is_html
from sitewatch.sitewide.answers import Answer
from sitewatch.sitewide.state import Baseline, Validators
from sitewatch.store import captures


def wants_browser(baseline: Baseline | None, rules: PageRules) -> bool:
    """If the answer is HTML. The client renders nothing else."""
    is_remembered = rules.render == "auto" and baseline is not None and baseline.rendered
    return is_remembered or rules.render == "always"


def trusted_validators(baseline: Baseline | None, rules: PageRules) -> Validators | None:
    """None if the body has to be read."""
    if baseline is None or baseline.validators_stuck or _must_read(baseline, rules):
        return None
    # A shell's validators say nothing about the data that its scripts load.
    if wants_browser(baseline, rules) and is_html(baseline.content_type):
        return None
    return baseline.validators


def is_known(answer: Answer, baseline: Baseline, rules: PageRules) -> bool:
    """Whether the answer is the baseline over again, under the same rules."""
    return (
        baseline.fingerprint == fingerprint(rules)
        and baselines.same_envelope(answer, baseline)
        and (not baseline.rendered or baseline.wait_for == rules.wait_for)
        and not _must_read(baseline, rules)
        and (answer.status == 304 or captures.digest_of(answer.body) == baseline.capture)
    )


def _must_read(baseline: Baseline, rules: PageRules) -> bool:
    """Whether even the very same body leaves a question open."""
    may_render = rules.render == "auto" and is_html(baseline.content_type)
    return baseline.memory.unsettled or (bool(baseline.empty_regions) and may_render)
