"""The digest's opening: a few lines for each site that has something to tell."""

from collections import Counter, defaultdict

from msgspec import Struct

from sitewatch.digest.contents import Digest, DigestEvent, noted_first
from sitewatch.events import KINDS
from sitewatch.wording.alerts import Alert, alerts_of
from sitewatch.wording.events import path
from sitewatch.wording.text import count, moment, one_line

_LEADS = 3  # alerts named for each site
_BANNERS = 5
_MENU_ITEMS = 8


class Overview(Struct, frozen=True):
    """One site's lines. They hold text from its pages."""

    site: str
    totals: str  # such as "3 pages changed, 1 new page"
    leads: list[str]  # its most important alerts
    announcements: list[str]


def overviews(digest: Digest) -> list[Overview]:
    """The site with the most important alert first."""
    alerts: dict[str, list[Alert[DigestEvent]]] = defaultdict(list)
    for alert in alerts_of(digest.standing, noted_first):
        alerts[alert.lead.site].append(alert)
    with_gaps = dict.fromkeys(gap.site for gap in digest.unchecked)
    sites = dict.fromkeys([*alerts, *(each.site for each in digest.announcements), *with_gaps])
    return [
        Overview(
            site,
            _totals(alerts[site], has_gaps=site in with_gaps),
            _leads(alerts[site]),
            _announcements(digest, site),
        )
        for site in sites
    ]


def _totals(alerts: list[Alert[DigestEvent]], *, has_gaps: bool) -> str:
    events = [event for alert in alerts for event in alert.events]
    edits = [event for event in events if KINDS[event.kind].group == "edit"]
    edited = {edit.source_url for edit in edits if not edit.pages}
    shared = sum(bool(edit.pages) for edit in edits)
    kinds = Counter(KINDS[event.kind] for event in events)
    parts = [f"{count(len(edited), 'page')} edited"] if edited else []
    parts += [f"{count(shared, 'edit')} across many pages"] if shared else []
    parts += [count(kinds[kind], kind.noun) for kind in KINDS.values() if kind.noun and kinds[kind]]
    parts += ["not everything could be checked"] if has_gaps else []
    return ", ".join(parts) or "no edits to its content"


def _leads(alerts: list[Alert[DigestEvent]]) -> list[str]:
    """Of several alerts on one place, such as a price that moved twice, only the first."""
    by_place: dict[object, Alert[DigestEvent]] = {}
    for alert in alerts:
        if alert.lead.priority != "low":
            by_place.setdefault((alert.lead.source_url, alert.lead.region), alert)
    return [_line(alert) for alert in list(by_place.values())[:_LEADS]]


def _line(alert: Alert[DigestEvent]) -> str:
    lead = alert.lead
    if alert.moves or lead.conclusion:
        return alert.gist(60)
    where = count(len(lead.pages), "page") if lead.pages else path(lead.source_url)
    return f"{alert.gist(60)} ({where})"


def _announcements(digest: Digest, site: str) -> list[str]:
    of_site = [each for each in digest.announcements if each.site == site]
    lines = [
        f"New banner: “{one_line(each.text, 200)}” (on {path(each.event.source_url)},"
        f" first seen {moment(each.event.observed_at)} UTC)"
        for each in of_site
        if each.place == "banner"
    ][:_BANNERS]
    items = [f"“{one_line(each.text, 60)}”" for each in of_site if each.place == "menu"]
    if items:
        more = f" and {len(items[_MENU_ITEMS:]):,} more" if items[_MENU_ITEMS:] else ""
        lines.append(f"New in the menu: {', '.join(items[:_MENU_ITEMS])}{more}")
    return lines
