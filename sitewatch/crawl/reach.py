"""What a finished link crawl says about the pages that it did not reach."""

from sitewatch.crawl.site_crawl import SiteCrawl
from sitewatch.crawl.traps import Traps
from sitewatch.crawl.walk import Walk
from sitewatch.store import pages, sites


def conclude_walk(crawl: SiteCrawl, walk: Walk, traps: Traps) -> None:
    context, findings = crawl.context, crawl.findings
    findings.facets = tuple(sorted(traps.facets))
    findings.reached_orphans = walk.reached_orphans
    findings.limit = "max_depth" if walk.too_deep else None
    findings.uncovered = {
        address.key
        for address in pages.watched_by_depth(context.store, context.site.name)
        if not context.scope.watches(address)
    }
    findings.uncovered |= {
        lead.address.key for lead in walk.admitted_variants if walk.is_facet(lead)
    }
    # A page that is reached only through a marked link is skipped from now on, and not missing.
    only_marked = {
        k for k in walk.marked if k not in walk.frontier and k not in context.scope.named
    }
    context.skipped |= only_marked
    findings.uncovered |= only_marked
    if context.site.crawl:
        findings.notes = _notes(crawl, walk)
        if _saw_every_link(crawl):
            unreached = {key for key in crawl.checks.crawled if key not in walk.frontier}
            _sort_unreached(crawl, unreached - only_marked)


def _sort_unreached(crawl: SiteCrawl, keys: set[str]) -> None:
    """A page that an edit to the rules left without a link is let go, and is no news."""
    context, findings, reach = crawl.context, crawl.findings, crawl.state.reach
    rules_changed = reach is None or reach.lost_ground(context.site)
    for key in keys:
        page = pages.by_key(context.store, context.site.name, key)
        assert page
        if rules_changed or page.named or page.baseline is None:
            findings.uncovered.add(key)
        else:
            findings.unreached.add(key)


def _saw_every_link(crawl: SiteCrawl) -> bool:
    """Something that cannot be read may hold links. Once it has a fault event, we stop waiting."""
    checks, listings = crawl.checks, crawl.listings
    if crawl.intake.ran_out_of_room or checks.over_limit or not listings.were_read:
        return False
    faults = sites.faults_of(crawl.context.store, crawl.context.site.name)
    unread = {page.doc_id for page in checks.never_read_failures if not page.named}
    unread |= {
        url for url, failure in listings.failures.items() if failure.status not in (404, 410)
    }
    start = crawl.context.staging.outcome(crawl.start.key)
    has_start = crawl.start.baseline is not None or (start is not None and not start.failure)
    start_is_gone = start is not None and start.result == "gone"
    return has_start and not start_is_gone and unread <= {f.subject for f in faults if f.announced}


def _notes(crawl: SiteCrawl, walk: Walk) -> list[str]:
    context, notes = crawl.context, []
    links = map(context.scope.address, walk.links_of(crawl.start).urls)
    is_alone = crawl.checks.done <= context.scope.named.keys()
    if is_alone and not all(map(context.scope.is_under_root, links)):
        notes.append(
            f"A crawl stays under its start URL, and the links of {context.site.url} lead outside"
            " it. To watch them, set `url` to a folder above; to watch this page alone, set"
            " `crawl = false`."
        )
    if skipped := len(walk.trapped - crawl.checks.done):
        notes.append(
            "Links to calendar dates, filters, sort orders and tools such as edit or share were"
            f" not followed ({skipped}). Name any that matter under `pages`."
        )
    return notes
