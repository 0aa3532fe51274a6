"""The item that carries a capture through the pipelines."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from sitewatch.config.model import PageRules
from sitewatch.content import (
    Capture,
    Document,
    Judgement,
    Section,
    Unreadable,
    Version,
    extract,
    fingerprint,
    judge,
)
from sitewatch.sitewide.state import Baseline
from sitewatch.store.staging import Staging


@dataclass
class Basis:
    """What a capture is compared with. `first_look` is set when the capture is the second."""

    baseline: Baseline
    rules: PageRules
    any_format: bool
    staging: Staging
    first_look: Version | None = None

    @cached_property
    def version(self) -> Version | None:
        """The stored capture under today's rules, or None if they cannot read it."""
        with suppress(Unreadable):
            return extract(self.staging.capture_of(self.baseline), self.rules, self.any_format)
        return None

    def judge(self, version: Version) -> Judgement | None:
        """None when there is nothing to compare with, so that the capture is a new baseline."""
        baseline, memory = self.baseline, self.baseline.memory
        is_same = (version.digest, fingerprint(self.rules)) == (
            baseline.digest,
            baseline.fingerprint,
        )
        if is_same and not memory.unsettled and not self.first_look:
            return Judgement((), memory, wants_second_look=False)
        if self.version is None:
            return None
        after, again = (self.first_look, version) if self.first_look else (version, None)
        return judge(
            self.version, after, self.rules, seen=baseline.sighting, memory=memory, again=again
        )


@dataclass(slots=True)
class CaptureItem:
    capture: Capture
    rules: PageRules
    any_format: bool
    staging: Staging
    basis: Basis | None
    # Each pipeline fills the next.
    problem: Unreadable | None = None
    document: Document | None = None
    sections: tuple[Section, ...] | None = None
    version: Version | None = None
    judgement: Judgement | None = None
    evidence_ref: str = ""


Pipelines = Callable[[CaptureItem], Awaitable[None]]
