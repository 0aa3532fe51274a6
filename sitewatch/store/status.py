"""What `status` reads of one site. Each query stays within an index, or reads few rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sitewatch.report.status_shape import DeadRegion, Failing, Rewrite, Swing, Unstable
from sitewatch.store.database import Store
from sitewatch.vocabulary import Health, Mode

_LISTED = 20
_CHANGES_READ = 500
_RECENT_CHECKS = 10
_FEWEST_CHANGES = 4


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


@contextmanager
def snapshot(store: Store) -> Iterator[None]:
    """Reads see one moment while a run commits, and do not each pay for a lock."""
    store.execute("BEGIN")
    try:
        yield
    finally:
        store.connection.rollback()


def standing(store: Store, site: str) -> Standing | None:
    """None before the site's first run."""
    pages = "SELECT count(*) FROM page_states WHERE site = name AND state"
    runs = "SELECT finished_at FROM site_runs WHERE site = name"
    sql = f"""SELECT health, paused_by_user,
        ({runs} ORDER BY started_at DESC LIMIT 1), ({runs} AND ok ORDER BY started_at DESC LIMIT 1),
        ({pages} IN ('live', 'unread')), ({pages} = 'missing'), ({pages} = 'broken'),
        (SELECT count(DISTINCT doc_id) FROM news WHERE site = name AND pending)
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


def upheavals(store: Store, site: str, since: str) -> tuple[list[Swing], list[Rewrite]]:
    """Of the latest edits: those that moved a third of the sections, or else half of the text."""
    sql = f"""SELECT * FROM (
        SELECT new.source_url, new.at, old.section_count AS was, new.section_count AS now,
            1.0 * max(
                abs(new.text_length - old.text_length),
                (SELECT total(max(length(ifnull(previous_value, '')),
                                  length(ifnull(current_value, ''))))
                 FROM event_log WHERE doc_id = new.doc_id AND observed_at = new.at
                 AND muted IS NULL)
            ) / max(new.text_length, old.text_length) AS share,
            max(new.text_length, old.text_length) AS length
        FROM versions AS new JOIN versions AS old ON old.id = (
            SELECT id FROM versions WHERE doc_id = new.doc_id AND at < new.at
            ORDER BY at DESC LIMIT 1)
        WHERE new.site = ? AND new.kind = 'changed' AND new.at >= ?
        ORDER BY new.at DESC LIMIT {_CHANGES_READ})
        WHERE abs(now - was) >= max(3, was / 3.0) OR (now = was AND share >= 0.5 AND length >= 200)
        """
    swings, rewrites = [], []
    for url, at, was, now, share, _ in store.execute(sql, [site, since]):
        if was != now:
            swings.append(Swing(url, at, was, now))
        else:
            rewrites.append(Rewrite(url, at, round(min(share, 1.0), 2)))
    return swings[:_LISTED], rewrites[:_LISTED]


def unstable(store: Store, site: str, since: str) -> list[Unstable]:
    """The pages that changed on four in five of their last checks."""
    checks = f"""SELECT run_id FROM url_checks WHERE url_id = often.doc_id AND cause IS NULL
        ORDER BY id DESC LIMIT {_RECENT_CHECKS}"""
    sql = f"""SELECT * FROM (
        SELECT url,
            (SELECT count(*) FROM versions WHERE doc_id = often.doc_id AND at >= :since
             AND +kind = 'changed' AND run_id IN ({checks})) AS changes,
            (SELECT count(*) FROM ({checks})) AS checks
        FROM (
            SELECT doc_id FROM (
                SELECT doc_id FROM versions WHERE site = :site AND kind = 'changed' AND at >= :since
                ORDER BY at DESC LIMIT {_CHANGES_READ * _RECENT_CHECKS})
            GROUP BY doc_id HAVING count(*) >= {_FEWEST_CHANGES}
            ORDER BY count(*) DESC LIMIT {3 * _LISTED}
        ) AS often JOIN page_states USING (doc_id) WHERE state = 'live')
        WHERE changes >= {_FEWEST_CHANGES} AND 5 * changes >= 4 * checks
        ORDER BY changes DESC, url LIMIT {_LISTED}"""
    return [Unstable(*row) for row in store.execute(sql, {"site": site, "since": since})]
