"""What frames mean for a page's edits: none for one newly reached, and none told twice."""

from msgspec.structs import replace

from sitewatch.content.frames import TOLD_THERE
from sitewatch.content.frames.bundle import bundled, unbundled
from sitewatch.fetch.answers import Answer
from sitewatch.sitewide.scope import Scope
from sitewatch.sitewide.state import Baseline
from sitewatch.store.staging import Staging


def levelled_body(baseline: Baseline | None, answer: Answer, staging: Staging) -> bytes | None:
    """The baseline's body as if its frames had been read as today. None if they were."""
    if not (baseline and answer.frames):
        return None
    from sitewatch.content.frames.placing import as_if_read

    earlier = staging.capture_of(baseline)
    shown = unbundled(answer.body)[1]
    today = {frame.address: shown.get(frame.address) for frame in answer.frames}
    body = bundled(unbundled(earlier.body)[0], as_if_read(earlier, today))
    return None if body == earlier.body else body


def mute_repeats(staging: Staging, scope: Scope) -> None:
    """Mutes each edit inside a frame whose document is a watched page too, and tells of it."""
    outcomes = staging.outcomes(with_plain=False)
    for outcome in [o for o in outcomes if o.changes and o.baseline and o.baseline.frames]:
        assert outcome.baseline
        keys = {scope.address(frame.address).key for frame in outcome.baseline.frames}
        told = {
            (change.previous_value, change.current_value)
            for framed in filter(None, map(staging.outcome, keys - {outcome.key}))
            for change in framed.changes
            if not change.muted
        }
        changes = tuple(
            replace(change, muted=change.muted or TOLD_THERE)
            if (change.previous_value, change.current_value) in told and not change.named
            else change
            for change in outcome.changes
        )
        staging.add(replace(outcome, changes=changes))
