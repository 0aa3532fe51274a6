"""Whether two edits of an amount are in one place, though they were told under other names."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from sitewatch import content
from sitewatch.config.model import PageRules
from sitewatch.events import Event
from sitewatch.store import captures, journal
from sitewatch.store.database import Store

_MOST_COMPARISONS = 6  # for one page, since a person waits for them


class Places:
    """Finds where one page's edits would be told if the configuration named no region."""

    def __init__(self, store: Store, doc_id: str) -> None:
        self._store, self._doc_id = store, doc_id
        self._compared: dict[tuple[str | None, str | None], Sequence[content.Change]] = {}

    def are_one(self, earlier: Event, later: Event) -> bool:
        """Whether only the naming, renaming or removal of a region sets the two apart."""
        if earlier.current_amount is None or not any(map(_may_be_named, (earlier, later))):
            return False
        rules = self._fingerprints.get(earlier.evidence_ref)
        if rules and rules == self._fingerprints.get(later.evidence_ref):
            return False
        return bool(self._regions(earlier) & self._regions(later))

    @cached_property
    def _fingerprints(self) -> dict[str | None, str]:
        return {v.capture: v.fingerprint for v in journal.versions_of(self._store, self._doc_id)}

    def _regions(self, event: Event) -> set[str]:
        if not _may_be_named(event):
            return {event.region}
        refs = event.previous_evidence_ref, event.evidence_ref
        if refs not in self._compared and len(self._compared) < _MOST_COMPARISONS:
            self._compared[refs] = self._changes(event.source_url, *refs)
        found = {
            change.region
            for change in self._compared.get(refs, ())
            if change.aspect == "text" and _amounts(change) == _amounts(event)
        }
        return found & {event.region} or found

    def _changes(self, url: str, *refs: str | None) -> Sequence[content.Change]:
        versions = []
        for ref in refs:
            if not (capture := ref and captures.find(self._store, ref, url)):
                return ()
            try:
                versions.append(content.extract(capture, PageRules(), any_format=True))
            except content.Unreadable:
                return ()
        before, after = versions
        return content.judge(before, after, PageRules()).changes


def _may_be_named(event: Event) -> bool:
    """Any other edit to the text of an HTML page comes with a selector."""
    return event.selector is None and event.aspect == "text"


def _amounts(edit: Event | content.Change) -> list[Decimal | None]:
    amounts = (edit.previous_amount, edit.current_amount)
    return [None if amount is None else Decimal(amount) for amount in amounts]
