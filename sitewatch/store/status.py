"""What `status` reads of one site. Each query stays within an index, or reads few rows."""

from typing import NamedTuple

from sitewatch.report.status_shape import DeadRegion, Failing
from sitewatch.store.database import Store
from sitewatch.vocabulary import Health, Mode


class Standing(NamedTuple):
    health: Health
    paused_by_user: int
    last_run: str | None
    last_success: str | None
    docs_count: int
    missing: int
    broken_links: int
    pending: int


class Counts(NamedTuple):
    checked: int
    failed: int
    timeouts: int


def hold_still(store: Store) -> None:
    """Until the store is closed, its reads see one moment and share one lock."""
    store.execute("BEGIN")


def standing(store: Store, site: str) -> Standing | None:
    """None before the site's first run."""
    pages = "SELECT count(*) FROM page_states WHERE site = name AND state"
    runs = "SELECT finished_at FROM site_runs WHERE site = name"
    sql = f"""SELECT health, paused_by_user,
        ({runs} ORDER BY started_at DESC LIMIT 1), ({runs} AND ok ORDER BY started_at DESC LIMIT 1),
        ({pages} = 'live') + ({pages} = 'unread'), ({pages} = 'missing'), ({pages} = 'broken'),
        (SELECT count(*) FROM (SELECT DISTINCT doc_id FROM news WHERE site = name AND pending))
        FROM sites WHERE name = ?"""
    row = store.execute(sql, [site]).fetchone()
    return Standing._make(row) if row else None


def last_started(store: Store, site: str) -> dict[Mode, str]:
    return dict(store.execute("SELECT mode, started_at FROM last_runs WHERE site = ?", [site]))


def run_counts(store: Store, site: str, limit: int) -> list[tuple[int, int, int]]:
    """The checks, failures and timeouts of each run that checked a page, newest first."""
    sql = """SELECT checked, failed, timeouts FROM site_runs WHERE site = ? AND checked > 0
        ORDER BY started_at DESC LIMIT ?"""
    return store.execute(sql, [site, limit]).fetchall()


def held_until(store: Store, host: str, now: str) -> str | None:
    until: str | None = store.value(
        "SELECT until FROM holds WHERE host = ? AND until > ?", [host, now]
    )
    return until


def has_faults(store: Store, site: str) -> bool:
    """Far cheaper than grouping none, which counts with a thousand healthy sites."""
    return bool(store.value("SELECT 1 FROM faults WHERE site = ? LIMIT 1", [site]))


def failing(store: Store, site: str) -> list[Failing]:
    """Beside min(), SQLite takes the bare columns from the row that has the minimum."""
    sql = """SELECT cause, count(*), min(since), url, message FROM faults
        WHERE site = ? AND cause != 'region_empty' AND (subject != 'site' OR cause = 'degraded')
        GROUP BY cause, subject = 'site' ORDER BY subject = 'site' DESC, 2 DESC, cause"""
    return [Failing(*row) for row in store.execute(sql, [site])]


def dead_regions(store: Store, site: str) -> list[DeadRegion]:
    sql = """SELECT coalesce(nullif(region, ''), 'select'), count(*), min(since), url FROM faults
        WHERE site = ? AND cause = 'region_empty' GROUP BY region ORDER BY region"""
    return [DeadRegion(*row) for row in store.execute(sql, [site])]
