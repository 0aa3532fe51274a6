"""The edits that a site's runs recorded, which a replay is set against."""

from collections import defaultdict

from sitewatch.events import Event
from sitewatch.store import history
from sitewatch.store.database import Store
from sitewatch.store.journal import StoredVersion


def urls_of(event: Event) -> tuple[str, ...]:
    return event.pages or (event.source_url,)


class Record:
    """It reads each run once."""

    def __init__(self, store: Store, site: str) -> None:
        self._store, self._site = store, site
        self._by_run: dict[str, list[Event]] = {}
        self._by_page: dict[tuple[str, str], list[Event]] = defaultdict(list)

    def of_run(self, run_id: str) -> list[Event]:
        if run_id not in self._by_run:
            self._by_run[run_id] = history.edits_of_run(self._store, self._site, run_id)
            for event in self._by_run[run_id]:
                for url in urls_of(event):
                    self._by_page[run_id, url].append(event)
        return self._by_run[run_id]

    def of_version(self, version: StoredVersion) -> list[Event]:
        self.of_run(version.run_id)
        return self._by_page.get((version.run_id, version.source_url), [])
