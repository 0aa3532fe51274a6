"""The record of each site's runs, and of each check."""

from sitewatch.sitewide.outcome import Outcome, SiteRun
from sitewatch.store.database import Store
from sitewatch.urls import document_id
from sitewatch.vocabulary import Mode


def record(store: Store, run: SiteRun) -> None:
    """A degraded run does not count towards the cadence: its work is still to be done."""
    store.put("site_runs", [run])
    modes = run.modes if run.health == "ok" else ()
    sql = "INSERT OR REPLACE INTO last_runs (site, mode, started_at) VALUES (?, ?, ?)"
    store.connection.executemany(sql, [(run.site, mode, run.started_at) for mode in modes])


def of_run(store: Store, site: str, run_id: str) -> SiteRun | None:
    sql = "SELECT * FROM site_runs WHERE site = ? AND run_id = ?"
    return store.row(SiteRun, sql, [site, run_id])


def since(store: Store, site: str, moment: str) -> list[SiteRun]:
    """In the order in which they were recorded."""
    sql = "SELECT * FROM site_runs WHERE site = ? AND started_at >= ? ORDER BY +rowid"
    return list(store.rows(SiteRun, sql, [site, moment]))


def last_started(store: Store, site: str) -> dict[Mode, str]:
    return dict(store.execute("SELECT mode, started_at FROM last_runs WHERE site = ?", [site]))


def record_check(store: Store, site: str, run_id: str, outcome: Outcome) -> None:
    store.execute(
        """INSERT INTO url_checks (url_id, url, site, run_id, status, cause, created_at,
        response_size_bytes, elapsed_ms) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (
            outcome.doc_id or _id_of_new_page(store, site, outcome.key),
            outcome.url,
            site,
            run_id,
            outcome.status,
            outcome.failure.cause if outcome.failure else None,
            outcome.at,
            outcome.size,
            outcome.elapsed_ms,
        ),
    )


def _id_of_new_page(store: Store, site: str, key: str) -> str:
    """In an outage, a check is recorded and its page is not."""
    sql = "SELECT doc_id FROM page_states WHERE site = ? AND key = ?"
    return store.value(sql, [site, key]) or document_id(site, key)
