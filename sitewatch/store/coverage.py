"""How much of a site its last crawl covered, and which limit leaves pages unwatched."""

from msgspec import Struct

from sitewatch.config.model import Site
from sitewatch.store.database import Store
from sitewatch.vocabulary import Limit

# Of a row of `site_runs`. Only such a run has seen how far the site reaches.
IS_GOOD_CRAWL = "(ok AND instr(modes, 'full') > 0)"


class LastCrawl(Struct, frozen=True):
    """A site's last full run that went well."""

    number: int = 0  # its rowid
    cut_by: Limit | None = None
    notes: tuple[str, ...] = ()


def last_crawl(store: Store, site: str) -> LastCrawl:
    """The site's last full run that went well. It is blank if there has been none."""
    sql = f"""SELECT rowid AS number, cut_by, notes FROM site_runs
        WHERE site = ? AND {IS_GOOD_CRAWL} ORDER BY rowid DESC LIMIT 1"""
    return store.row(LastCrawl, sql, [site]) or LastCrawl()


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
