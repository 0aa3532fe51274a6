"""The latest of a site's or a page's runs, checks and faults. Each query reads few rows."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from sitewatch.sitewide.faults import Fault
from sitewatch.sitewide.outcome import SiteRun
from sitewatch.sitewide.state import Page
from sitewatch.store.database import Store
from sitewatch.vocabulary import Cause

_NAMED = "site IN (SELECT value FROM json_each(?))"


class Check(Struct, frozen=True):
    created_at: str
    status: int | None
    cause: Cause | None
    response_size_bytes: int
    elapsed_ms: int


def latest_runs(store: Store, site: str, limit: int) -> list[SiteRun]:
    """Newest first, without those that had no page to check."""
    sql = "SELECT * FROM site_runs WHERE site = ? AND checked > 0 ORDER BY rowid DESC LIMIT ?"
    return list(store.rows(SiteRun, sql, [site, limit]))


def latest_checks(store: Store, doc_id: str, limit: int) -> list[Check]:
    sql = "SELECT * FROM url_checks WHERE url_id = ? ORDER BY id DESC LIMIT ?"
    return list(store.rows(Check, sql, [doc_id, limit]))


def broken_links(store: Store, site: str, limit: int) -> list[Page]:
    sql = """SELECT * FROM page_states INDEXED BY page_states_by_state
        WHERE site = ? AND state = 'broken' LIMIT ?"""
    return list(store.rows(Page, sql, [site, limit]))


def faults_of(store: Store, page: Page) -> list[Fault]:
    sql = "SELECT * FROM faults WHERE site = ? AND subject = ?"
    return list(store.rows(Fault, sql, [page.site, page.doc_id]))


def is_held(store: Store, page: Page) -> bool:
    sql = "SELECT 1 FROM news WHERE site = ? AND doc_id = ? AND pending"
    return bool(store.value(sql, [page.site, page.doc_id]))


def failing_sites(store: Store, sites: Sequence[str]) -> dict[str, int]:
    """The number of open faults of each site that has any."""
    sql = f"SELECT site, count(*) FROM faults WHERE {_NAMED} GROUP BY site"
    return dict(store.execute(sql, [msgspec.json.encode(sites).decode()]))


def count_held(store: Store, sites: Sequence[str]) -> int:
    sql = f"""SELECT count(*) FROM (SELECT DISTINCT site, doc_id FROM news
        INDEXED BY news_pending WHERE pending AND {_NAMED})"""
    return int(store.value(sql, [msgspec.json.encode(sites).decode()]))
