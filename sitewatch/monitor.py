"""The Python API."""

import os
from pathlib import Path
from typing import Any

import msgspec

from sitewatch import watchlist
from sitewatch.config.load import find_config, load_config
from sitewatch.runs.child import run_in_child
from sitewatch.runs.report import Report
from sitewatch.runs.run import RunRequest
from sitewatch.store import lookup
from sitewatch.store.database import Store


class Monitor:
    """The sites of one `sitewatch.toml`, given as its path or its folder.

    Each call reads the configuration afresh, runs in a child process and blocks until it is done,
    so calls can be repeated, and made inside a running event loop. Each returns the run's report
    as a dict, and raises a `SitewatchError` if the run cannot be made.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = find_config(None if path is None else Path(path))

    def check_url_updates(
        self, auto_rescrape: bool = False, check_structure: bool = True
    ) -> dict[str, Any]:
        """Check every site: a full run, or a quick one without `check_structure`.

        Without `auto_rescrape`, what the run finds stays in every report until it is accepted.
        """
        request = RunRequest(mode="full" if check_structure else "quick", hold=not auto_rescrape)
        return _as_dict(run_in_child(self.path, request).report)

    def rescrape_document(self, doc_id: str) -> dict[str, Any]:
        """Fetch one page and accept it. One that cannot be read stays held."""
        config = load_config(self.path)
        with Store(config.data) as store:
            page = lookup.known_pages(config, store, doc_id)[0]
        return self._fetch_and_accept(
            {page.site: (page.url,)}
            if page.is_watched
            else watchlist.start_watching(self.path, page.url)
        )

    def scrape_url(self, url: str) -> dict[str, Any]:
        """Fetch a URL and accept it. One that is not watched yet is added to the configuration."""
        return self._fetch_and_accept(watchlist.start_watching(self.path, url))

    def _fetch_and_accept(self, urls: dict[str, tuple[str, ...]]) -> dict[str, Any]:
        request = RunRequest(pages=urls, accept=True)
        return _as_dict(run_in_child(self.path, request).report)


def _as_dict(report: Report) -> dict[str, Any]:
    """The report as `--json` prints it: with lists, not tuples."""
    return msgspec.json.decode(msgspec.json.encode(report), type=dict[str, Any])
