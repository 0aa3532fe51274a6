"""Tells once of each certificate that is about to expire."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from msgspec.structs import replace

from sitewatch.events import Event
from sitewatch.sitewide.state import SiteState

NOTICE = timedelta(days=14)


def expiring(
    state: SiteState, certificates: Mapping[str, str], now: str
) -> tuple[SiteState, list[Event]]:
    """The site's next state, and an event for each certificate that has newly come near its end.

    `certificates` has the time at which each origin's expires. That time tells one from another,
    so one that several of the site's hosts share is told once.
    """
    told, events = [end for end in state.expiries_told if end > now], []
    for origin, end in sorted(certificates.items()):
        ends = datetime.fromisoformat(end)
        if end > now and end not in told and ends - datetime.fromisoformat(now) <= NOTICE:
            told.append(end)
            message = (
                f"The certificate of {origin.partition('//')[2]} expires on"
                f" {ends:%Y-%m-%d at %H:%M} UTC. Renew it, or tell the site's owner."
            )
            events.append(
                Event(
                    site=state.name,
                    kind="certificate_expiring",
                    source_url=f"{origin}/",
                    region="certificate",
                    current_value=message,
                    observed_at=now,
                )
            )
    return replace(state, expiries_told=tuple(told)), events
