"""The life of a fault: listed at once, told once, and closed with one `recovered`."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.events import Event
from sitewatch.vocabulary import Cause

WHOLE_SITE = "site"
_TOLD_AT_ONCE = ("region_empty", "robots", "degraded")


class Fault(Struct, frozen=True, kw_only=True):
    site: str
    subject: str  # a page's doc_id, a sitemap's or feed's URL, or WHOLE_SITE
    region: str = ""  # a named region; for the whole site, the cause
    url: str
    doc_id: str | None = None
    title: str | None = None
    cause: Cause
    message: str
    evidence_ref: str | None = None
    run_id: str
    since: str
    last_at: str
    checks: int = 0
    announced: bool = False


class FaultBook:
    """A site's open faults, as one run changes them. `events` gathers what there is to tell."""

    def __init__(self, open_faults: Iterable[Fault], fail_after: int) -> None:
        self._open: dict[str, dict[str, Fault]] = {}
        self._fail_after = fail_after
        self.events: list[Event] = []
        for fault in open_faults:
            self._open.setdefault(fault.subject, {})[fault.region] = fault

    @property
    def faults(self) -> list[Fault]:
        return [fault for regions in self._open.values() for fault in regions.values()]

    def regions(self, subject: str) -> list[str]:
        return list(self._open.get(subject, ()))

    def note(self, seen: Fault) -> Fault:
        """List a fault without counting it, because one for the whole site speaks for it."""
        regions = self._open.setdefault(seen.subject, {})
        if known := regions.get(seen.region):
            seen = replace(seen, since=known.since, checks=known.checks, announced=known.announced)
        regions[seen.region] = seen
        return seen

    def count(self, seen: Fault, pages: tuple[str, ...] | None = None) -> None:
        fault = self.note(seen)
        checks = fault.checks + 1
        due = checks >= self._fail_after or fault.cause in _TOLD_AT_ONCE
        if due and not fault.announced:
            event = _event(fault, fault.last_at)
            self.events.append(
                replace(
                    event, current_value=fault.message, evidence_ref=fault.evidence_ref, pages=pages
                )
            )
        self._open[fault.subject][fault.region] = replace(
            fault, checks=checks, announced=fault.announced or due
        )

    def recover(self, subject: str, region: str, at: str, evidence_ref: str | None = None) -> None:
        fault = self._open.get(subject, {}).pop(region, None)
        if fault and fault.announced:
            self.events.append(
                replace(
                    _event(fault, at),
                    kind="recovered",
                    previous_value=fault.message,
                    previous_observed_at=fault.last_at,
                    previous_evidence_ref=fault.evidence_ref,
                    evidence_ref=evidence_ref,
                )
            )

    def drop(self, subject: str, region: str | None = None) -> None:
        """Close without a word: what had failed is no longer watched, or is told as missing."""
        if region is None:
            self._open.pop(subject, None)
        else:
            self._open.get(subject, {}).pop(region, None)


def _event(fault: Fault, at: str) -> Event:
    whole_site = fault.subject == WHOLE_SITE
    return Event(
        site=fault.site,
        kind="fault",
        source_url=fault.url,
        region="site" if whole_site else fault.region or ("page" if fault.doc_id else "listing"),
        observed_at=at,
        cause=fault.cause,
        doc_id=fault.doc_id,
    )
