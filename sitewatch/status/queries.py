"""The SQL for `status`. Each query stays within an index, or reads few rows."""

from collections import Counter
from typing import NamedTuple

from msgspec import Struct

from sitewatch.store.database import Store
from sitewatch.store.pages import IS_FOLLOWED
from sitewatch.vocabulary import Cause, Health

RECENT_CHECKS = 10  # of a page, from which it is judged unstable
_LISTED = 20  # pages of each kind
_CHANGES_READ = 500  # versions: a bound on the work for a busy site
_CANDIDATES = 3 * _LISTED  # pages that changed often, whose last checks are then read

# A page is unstable when it changed this often, and on this share of its recent checks.
_FEWEST_CHANGES = 4
_UNSTABLE_SHARE = 0.8
# A swing moves a third of the sections, and at least three: one or two are an ordinary edit.
_SWING_DIVISOR = 3
_SMALLEST_SWING = 3
# A large text change replaces half of the text. On a very short page, any edit would.
_LARGE_SHARE = 0.5
_SHORTEST_TEXT = 200  # characters
_SHINGLE = 4  # characters by which texts are compared, which serves for scripts without spaces too

_EDITS = "FROM event_log WHERE doc_id = {} AND observed_at = {} AND muted IS NULL"


class Overview(NamedTuple):
    """A site's health, the times of its last runs, and its counts of pages."""

    health: Health
    paused_by_user: int
    last_run: str | None
    last_success: str | None
    docs_count: int
    missing: int
    moved: int
    broken_links: int
    pending: int


class CheckCounts(NamedTuple):
    checked: int
    failed: int
    timeouts: int


class FailingPages(Struct, frozen=True):
    """The open faults of one cause, with the oldest as an example."""

    cause: Cause
    count: int
    since: str
    url: str
    error: str


class DeadRegion(Struct, frozen=True):
    """A region that matches nothing, with the page on which it has done so longest."""

    region: str  # its name, or "select"
    count: int  # of pages
    since: str
    url: str


class SectionSwing(Struct, frozen=True):
    """An edit that added or removed many of a page's sections."""

    url: str
    at: str
    previous_sections: int
    current_sections: int


class LargeTextChange(Struct, frozen=True):
    """An edit that replaced much of a page's text, and left its number of sections alone."""

    url: str
    at: str
    share: float


class UnstablePage(Struct, frozen=True):
    """A page that changed on `changes` of its last `checks`."""

    url: str
    changes: int
    checks: int


def overview(store: Store, site: str) -> Overview | None:
    """The site's overview, or None before its first run."""
    pages = "SELECT count(*) FROM page_states WHERE site = name AND state"
    runs = "SELECT finished_at FROM site_runs WHERE site = name"
    sql = f"""SELECT health, paused_by_user,
        ({runs} ORDER BY rowid DESC LIMIT 1), ({runs} AND ok ORDER BY rowid DESC LIMIT 1),
        ({pages} = 'live') + ({pages} = 'unread')
            + (SELECT count(*) FROM page_states WHERE site = name AND {IS_FOLLOWED}),
        ({pages} = 'missing' AND reason IS NOT 'moved'), ({pages} = 'missing' AND reason = 'moved'),
        ({pages} = 'broken'),
        (SELECT count(*) FROM (SELECT DISTINCT doc_id FROM news WHERE site = name AND pending))
        FROM sites WHERE name = ?"""
    row = store.execute(sql, [site]).fetchone()
    return Overview._make(row) if row else None


def run_counts(store: Store, site: str, limit: int) -> list[CheckCounts]:
    """The checks, failures and timeouts of each run that checked a page, newest first."""
    sql = """SELECT checked, failed, timeouts FROM site_runs WHERE site = ? AND checked > 0
        ORDER BY rowid DESC LIMIT ?"""
    return list(map(CheckCounts._make, store.execute(sql, [site, limit])))


def has_faults(store: Store, site: str) -> bool:
    """Whether the site has an open fault. With a thousand healthy sites, grouping none is slow."""
    return bool(store.value("SELECT 1 FROM faults WHERE site = ? LIMIT 1", [site]))


def failing(store: Store, site: str) -> list[FailingPages]:
    """The site's open faults by cause, its own first. Empty regions are left out."""
    # Beside min(), SQLite takes the bare columns from the row that has the minimum.
    sql = """SELECT cause, count(*), min(since), url, message FROM faults
        WHERE site = ? AND cause != 'region_empty' AND (subject != 'site' OR cause = 'degraded')
        GROUP BY cause, subject = 'site' ORDER BY subject = 'site' DESC, 2 DESC, cause"""
    return [FailingPages(*row) for row in store.execute(sql, [site])]


def dead_regions(store: Store, site: str) -> list[DeadRegion]:
    sql = """SELECT coalesce(nullif(region, ''), 'select'), count(*), min(since), url FROM faults
        WHERE site = ? AND cause = 'region_empty' GROUP BY region ORDER BY region"""
    return [DeadRegion(*row) for row in store.execute(sql, [site])]


def large_changes(
    store: Store, site: str, since: str
) -> tuple[list[SectionSwing], list[LargeTextChange]]:
    """The site's section swings and large text changes from `since` on, newest first."""
    sql = f"""SELECT new.doc_id, new.source_url, new.at, old.section_count, new.section_count,
            new.fingerprint = old.fingerprint, max(new.text_length, old.text_length),
            (SELECT total(length(previous_value)) + total(length(current_value))
             {_EDITS.format("new.doc_id", "new.at")})
        FROM versions AS new JOIN versions AS old ON old.id = (
            SELECT id FROM versions WHERE doc_id = new.doc_id AND id < new.id
            ORDER BY id DESC LIMIT 1)
        WHERE new.site = ? AND new.kind = 'changed' AND new.at >= ?
        ORDER BY new.at DESC LIMIT {_CHANGES_READ}"""
    swings: list[SectionSwing] = []
    rewrites: list[LargeTextChange] = []
    for doc_id, url, at, was, now, same_rules, length, touched in store.execute(sql, [site, since]):
        # Other rules count other sections, and only those that edits brought or took are news.
        if not same_rules and was != now and _lines_gained(store, doc_id, at) / (now - was) < 1:
            was = now
        # The edits' whole length is a cheap upper bound on what they replaced.
        may_be_large = length >= _SHORTEST_TEXT and touched >= _LARGE_SHARE * length
        if abs(now - was) >= max(_SMALLEST_SWING, was / _SWING_DIVISOR):
            swings.append(SectionSwing(url, at, was, now))
        elif now == was and may_be_large and len(rewrites) < _LISTED:
            share = min(_characters_replaced(store, doc_id, at) / length, 1)
            if share >= _LARGE_SHARE:
                rewrites.append(LargeTextChange(url, at, round(share, 2)))
    return swings[:_LISTED], rewrites


def _lines_gained(store: Store, doc_id: str, at: str) -> int:
    """How many more lines a page's edits at one time brought than they took away."""
    rows = store.execute(
        f"SELECT previous_value, current_value {_EDITS.format('?', '?')}", [doc_id, at]
    )
    return sum(len((new or "").splitlines()) - len((old or "").splitlines()) for old, new in rows)


def _characters_replaced(store: Store, doc_id: str, at: str) -> float:
    """Roughly how many characters a page's edits at one time replaced.

    An event holds whole sentences, of which one word may have changed.
    """
    sql = f"SELECT ifnull(previous_value, ''), ifnull(current_value, '') {_EDITS.format('?', '?')}"
    total = 0.0
    for values in store.execute(sql, [doc_id, at]):
        old, new = ({text[i : i + _SHINGLE] for i in range(len(text))} for text in values)
        total += max(map(len, values)) * (1 - len(old & new) / max(len(old), len(new), 1))
    return total


def unstable_pages(store: Store, site: str, since: str) -> list[UnstablePage]:
    """The site's pages that changed on nearly all of their last checks, the worst first."""
    sql = f"""SELECT doc_id FROM versions WHERE site = ? AND kind = 'changed' AND at >= ?
        ORDER BY at DESC LIMIT {_CHANGES_READ * RECENT_CHECKS}"""
    changes = Counter(store.column(sql, [site, since]))
    often = [doc_id for doc_id, times in changes.items() if times >= _FEWEST_CHANGES]
    likeliest = sorted(often, key=changes.__getitem__, reverse=True)[:_CANDIDATES]
    found = [
        page
        for doc_id in likeliest
        if (page := _recent_changes(store, doc_id, since))
        and page.changes >= max(_FEWEST_CHANGES, _UNSTABLE_SHARE * page.checks)
    ]
    return sorted(found, key=lambda page: (-page.changes, page.url))[:_LISTED]


def _recent_changes(store: Store, doc_id: str, since: str) -> UnstablePage | None:
    """How many of a live page's last checks changed it. None for any other page."""
    sql = f"""WITH checks AS (SELECT run_id FROM url_checks WHERE url_id = :page AND cause IS NULL
            ORDER BY id DESC LIMIT {RECENT_CHECKS})
        SELECT url, (SELECT count(*) FROM checks) AS checks,
            (SELECT count(*) FROM versions WHERE doc_id = :page AND at >= :since
             AND kind = 'changed' AND run_id IN checks) AS changes
        FROM page_states WHERE doc_id = :page AND state = 'live'"""
    return store.row(UnstablePage, sql, {"page": doc_id, "since": since})
