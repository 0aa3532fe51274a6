"""What is stored for a site as a whole: its state, sitemaps and feeds, and open faults."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from sitewatch.clock import stamp
from sitewatch.sitewide.cadence import LONGEST_HOLD
from sitewatch.sitewide.faults import Fault
from sitewatch.sitewide.state import SiteState, Source
from sitewatch.store.database import Store


def state_of(store: Store, site: str) -> SiteState:
    sql = "SELECT * FROM sites WHERE name = ?"
    return store.row(SiteState, sql, [site]) or SiteState(name=site)


def site_names(store: Store) -> list[str]:
    """The names of the sites that have a history here."""
    return store.column("SELECT name FROM sites ORDER BY name")


def start_urls(store: Store) -> dict[str, str]:
    """The `url` under which each site last had a full run, by its name."""
    sql = "SELECT name, json_extract(reach, '$.url') FROM sites WHERE reach IS NOT NULL"
    return dict(store.execute(sql + " ORDER BY baselined_at DESC"))


def start_read_at(store: Store, site: str, key: str) -> str | None:
    """The key of the URL that the site's start page redirects to, if it does."""
    sql = "SELECT alias_key FROM page_states WHERE site = ? AND key = ?"
    alias_key: str | None = store.value(sql, [site, key])
    return alias_key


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
    """Until when each host asked to be left alone. A longer hold came from a wrong clock."""
    sql = "SELECT host, until FROM holds WHERE until > ? AND until <= ?"
    rows = store.execute(sql, [stamp(now), stamp(now + LONGEST_HOLD)])
    return {host: datetime.fromisoformat(until) for host, until in rows}


def save_holds(store: Store, until: Mapping[str, datetime]) -> None:
    rows = [(host, stamp(moment)) for host, moment in until.items()]
    store.connection.executemany("INSERT OR REPLACE INTO holds (host, until) VALUES (?, ?)", rows)


def drop_listing(store: Store, listing: Source) -> None:
    store.execute("DELETE FROM sources WHERE site = ? AND url = ?", [listing.site, listing.url])


def drop_faults(store: Store, site: str, subject: str) -> None:
    store.execute("DELETE FROM faults WHERE site = ? AND subject = ?", [site, subject])
