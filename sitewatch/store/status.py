"""What `status` reads of one site. Each query stays within an index, or reads few rows."""

from typing import NamedTuple

from msgspec import Struct

from sitewatch.config.model import Site
from sitewatch.status.shape import DeadRegion, Failing
from sitewatch.store.database import Store
from sitewatch.vocabulary import Health, Limit, Mode

# Of a row of `site_runs`. Only such a run has seen how far the site reaches.
IS_GOOD_CRAWL = "(ok AND instr(modes, 'full') > 0)"


class Crawl(Struct, frozen=True):
    number: int = 0  # its rowid
    cut_by: Limit | None = None
    notes: tuple[str, ...] = ()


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
        ({runs} ORDER BY rowid DESC LIMIT 1), ({runs} AND ok ORDER BY rowid DESC LIMIT 1),
        ({pages} = 'live') + ({pages} = 'unread'), ({pages} = 'missing'), ({pages} = 'broken'),
        (SELECT count(*) FROM (SELECT DISTINCT doc_id FROM news WHERE site = name AND pending))
        FROM sites WHERE name = ?"""
    row = store.execute(sql, [site]).fetchone()
    return Standing._make(row) if row else None


def last_started(store: Store, site: str) -> dict[Mode, str]:
    return dict(store.execute("SELECT mode, started_at FROM last_runs WHERE site = ?", [site]))


def last_crawl(store: Store, site: str) -> Crawl:
    """The last full run that went well. It is blank if there has been none."""
    sql = f"""SELECT rowid AS number, cut_by, notes FROM site_runs
        WHERE site = ? AND {IS_GOOD_CRAWL} ORDER BY rowid DESC LIMIT 1"""
    return store.row(Crawl, sql, [site]) or Crawl()


def limit_reached(store: Store, site: Site) -> Limit | None:
    """The limit that leaves some of the site's pages unwatched, if one does."""
    if not site.crawl:
        return None
    crawl = last_crawl(store, site.name)
    if _is_over_max_pages(store, site) or _has_turned_away(store, site.name, crawl.number):
        return "max_pages"
    return "max_depth" if crawl.cut_by == "max_depth" else None


def _is_over_max_pages(store: Store, site: Site) -> bool:
    """Whether a lowered limit leaves known pages out. The start page has one of the places."""
    watched = "SELECT count(*) FROM page_states WHERE site = ? AND state IN ('live', 'unread')"
    if store.value(watched, [site.name]) <= site.max_pages:
        return False  # which the index alone can tell
    return bool(store.value(f"{watched} AND NOT named", [site.name]) >= site.max_pages)


def _has_turned_away(store: Store, site: str, since: int) -> bool:
    """Whether a run from that one on had no room for a page, which only a crawl takes in."""
    sql = "SELECT 1 FROM site_runs WHERE site = ? AND rowid >= ? AND cut_by = 'max_pages' LIMIT 1"
    unwatched = "SELECT 1 FROM page_states WHERE site = ? AND state = 'unwatched' LIMIT 1"
    return bool(store.value(unwatched, [site]) and store.value(sql, [site, since]))


def run_counts(store: Store, site: str, limit: int) -> list[tuple[int, int, int]]:
    """The checks, failures and timeouts of each run that checked a page, newest first."""
    sql = """SELECT checked, failed, timeouts FROM site_runs WHERE site = ? AND checked > 0
        ORDER BY rowid DESC LIMIT ?"""
    return store.execute(sql, [site, limit]).fetchall()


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
