"""What is stored for a site as a whole: its state, sitemaps and feeds, and open faults."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from sitewatch.clock import stamp
from sitewatch.store.database import Store
from sitewatch.structure.faults import Fault
from sitewatch.structure.state import SiteState, Source


def state_of(store: Store, site: str) -> SiteState:
    sql = "SELECT * FROM sites WHERE name = ?"
    return store.row(SiteState, sql, [site]) or SiteState(name=site)


def save_state(store: Store, state: SiteState) -> None:
    store.put("sites", [state])


def robots_of(store: Store, site: str) -> Source | None:
    return store.row(Source, "SELECT * FROM sources WHERE site = ? AND kind = 'robots'", [site])


def save_robots(store: Store, robots: Source) -> None:
    store.execute("DELETE FROM sources WHERE site = ? AND kind = 'robots'", [robots.site])
    store.put("sources", [robots])


def listings_of(store: Store, site: str) -> list[Source]:
    sql = "SELECT * FROM sources WHERE site = ? AND kind != 'robots' ORDER BY url"
    return list(store.rows(Source, sql, [site]))


def replace_listings(store: Store, site: str, listings: Iterable[Source]) -> None:
    store.execute("DELETE FROM sources WHERE site = ? AND kind != 'robots'", [site])
    store.put("sources", listings)


def faults_of(store: Store, site: str) -> list[Fault]:
    sql = "SELECT * FROM faults WHERE site = ? ORDER BY url, region"
    return list(store.rows(Fault, sql, [site]))


def replace_faults(store: Store, site: str, faults: Iterable[Fault]) -> None:
    store.execute("DELETE FROM faults WHERE site = ?", [site])
    store.put("faults", faults)


def holds(store: Store, now: datetime) -> dict[str, datetime]:
    rows = store.execute("SELECT host, until FROM holds WHERE until > ?", [stamp(now)])
    return {host: datetime.fromisoformat(until) for host, until in rows}


def save_holds(store: Store, until: Mapping[str, datetime]) -> None:
    rows = [(host, stamp(moment)) for host, moment in until.items()]
    store.connection.executemany("INSERT OR REPLACE INTO holds (host, until) VALUES (?, ?)", rows)


def drop_listing(store: Store, listing: Source) -> None:
    store.execute("DELETE FROM sources WHERE site = ? AND url = ?", [listing.site, listing.url])


def drop_faults(store: Store, site: str, subject: str) -> None:
    store.execute("DELETE FROM faults WHERE site = ? AND subject = ?", [site, subject])
