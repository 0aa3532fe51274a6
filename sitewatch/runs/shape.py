"""The report's shape, the same from every command and from Python. See docs/report.md."""

from typing import Literal

from msgspec import Struct

from sitewatch.events import Event
from sitewatch.vocabulary import Cause, Health, Limit, MissingReason, Mode


class PageEntry(Struct, frozen=True, gc=False):
    doc_id: str
    title: str | None
    url: str
    site: str


class ChangedPage(PageEntry, frozen=True, kw_only=True):
    last_modified: str | None
    scraped_date: str | None
    reason: Literal["content_modified"] = "content_modified"
    pending: bool


class ScrapeConfig(Struct, frozen=True):
    max_depth: int
    max_pages: int
    include: tuple[str, ...]
    exclude: tuple[str, ...]


class NewPage(PageEntry, frozen=True, kw_only=True):
    base_url: str
    scrape_config: ScrapeConfig
    watched: bool
    pending: bool


class MissingPage(PageEntry, frozen=True, kw_only=True):
    reason: MissingReason
    moved_to: str | None
    found_on: tuple[str, ...]
    pending: bool


class FailedPage(Struct, frozen=True, kw_only=True):
    doc_id: str | None  # a sitemap or feed has none
    title: str | None
    url: str
    site: str
    error: str
    cause: Cause


class BrokenLink(Struct, frozen=True, kw_only=True):
    url: str
    site: str
    status: int | None
    found_on: tuple[str, ...]


class Session(Struct, frozen=True, kw_only=True):
    site: str
    base_url: str
    docs_count: int
    baselined: int
    unchanged: int
    changed: int
    new: int
    missing: int
    failed: int
    truncated: bool
    truncated_by: Limit | None
    health: Health
    ok: bool
    first_run: bool
    requests: int
    bytes: int
    seconds: float
    notes: tuple[str, ...]


class Report(Struct, kw_only=True):
    run_id: str | None  # None, like `mode`, in the report of a period
    mode: Mode | None
    since: str
    until: str
    baselined: list[PageEntry] = []
    unchanged: list[PageEntry] = []
    changed: list[ChangedPage] = []
    new_pages: list[NewPage] = []
    missing_pages: list[MissingPage] = []
    failed: list[FailedPage] = []
    broken_links: list[BrokenLink] = []
    rescraped: list[str] = []
    scrape_sessions: list[Session] = []
    events: list[Event] = []
