"""Routes and their targets: which events each gets, and under what name its messages wait."""

import re
from collections.abc import Iterable
from datetime import datetime
from hashlib import sha256
from secrets import token_hex
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.clock import stamp
from sitewatch.config.model import Route, Site
from sitewatch.config.secrets import REFERENCE, Secrets
from sitewatch.events import Event
from sitewatch.notify.conditions import Conditions
from sitewatch.notify.page_texts import PageTexts
from sitewatch.notify.queries import Parcel

_LOGIN = re.compile(r"[\w+.-]+://[^/?#:]*:[^/?#]*@")


class Endpoint(Struct, frozen=True):
    """A target with its secrets filled in. Routes that give the same one share their messages."""

    url: str
    is_webhook: bool
    key: str | None = None

    def __repr__(self) -> str:
        return "Endpoint(…)"


class Target(Struct, frozen=True):
    """One place that a route delivers to: an entry of its `to`, or its `webhook`."""

    route: Route
    url: str  # as the configuration has it
    is_webhook: bool
    label: str  # safe to store and to print

    @property
    def fingerprint(self) -> str:
        """Of the text as written, so a new value behind `${NAME}` is still the same target."""
        kind = "webhook" if self.is_webhook else "to"
        return f"{kind}:{sha256(self.url.encode()).hexdigest()[:8]}"

    @property
    def name(self) -> str:
        return f"route {self.route.name!r} ({self.label})"

    def endpoint(self, secrets: Secrets) -> Endpoint:
        key = self.route.secret if self.is_webhook else None
        return Endpoint(
            _filled_in(self.url, secrets), self.is_webhook, key and secrets.resolve(key)
        )


def targets_of(routes: Iterable[Route]) -> list[Target]:
    found = []
    for route in routes:
        urls = list(dict.fromkeys(route.to))
        for number, url in enumerate(urls, 1):
            found.append(Target(route, url, False, _label(url, number if len(urls) > 1 else None)))
        if route.webhook:
            found.append(Target(route, route.webhook, True, "webhook"))
    return found


def covers(route: Route, site: Site) -> bool:
    """Whether the site passes the route's `sites` and `tags`."""
    is_named = not route.sites or site.name in route.sites
    return is_named and _admits(route.tags, *site.tags)


def wanted(route: Route, site: Site, events: Iterable[Event], texts: PageTexts) -> list[Event]:
    """Those of a site's events that pass every filter and condition that the route has."""
    if not covers(route, site):
        return []
    conditions = Conditions(route, texts)
    return [
        event
        for event in events
        if _admits(route.layers, event.layer)
        and _admits(route.kinds, event.kind)
        and _admits(route.regions, event.region)
        and _admits(route.priorities, event.priority)
        and _admits(route.aspects, event.aspect or "")
        and conditions.admit(event)
    ]


def _filled_in(url: str, secrets: Secrets) -> str:
    """In `USER:PASSWORD@`, a value is escaped: its `@`, `/` or `#` would give another host."""
    end = login.end() if (login := _LOGIN.match(url)) else 0
    escaped = REFERENCE.sub(lambda name: quote(secrets.resolve(name[0]), safe=""), url[:end])
    return escaped + secrets.resolve(url[end:])


def _admits(names: tuple[str, ...], *values: str) -> bool:
    """Whether a filter lets one of the values through. An empty filter lets all through."""
    allowed = {name.casefold() for name in names}
    return not allowed or any(value.casefold() in allowed for value in values)


def _label(url: str, number: int | None) -> str:
    """A name for the target that holds no secret: its `${NAME}`, or its scheme."""
    if reference := REFERENCE.match(url):
        label = reference[0]
    else:
        label = url.partition("://")[0][:20] + "://"
    return f"{label} #{number}" if number else label


def parcel_for(target: Target, batch: str, events: Iterable[Event], now: datetime) -> Parcel:
    """A new row of the outbox. It is owed at once, unless the route takes digests."""
    is_digest = target.route.when == "digest"
    return Parcel(
        batch=batch,
        route=target.route.name,
        target=target.fingerprint,
        label=target.label,
        siblings=tuple(each.fingerprint for each in targets_of([target.route])),
        is_digest=is_digest,
        state="gathering" if is_digest else "owed",
        since=stamp(now),
        until=stamp(now),
        owed_since=stamp(now),
        event_ids=tuple(event.id for event in events),
    )


def sealed(parcels: Iterable[Parcel], now: datetime) -> list[Parcel]:
    """The gathered parcels, now owed in one batch: a digest for each endpoint."""
    batch, at = token_hex(6), stamp(now)
    return [replace(each, batch=batch, state="owed", until=at, owed_since=at) for each in parcels]


def current_target(parcel: Parcel, targets: list[Target]) -> Target | None:
    """The target that a parcel is for, after whatever was edited since it was made.

    It is the same address in the same route; else the one that took its place there; else the
    same address in another route, which is how a renamed route looks.
    """
    in_route = [target for target in targets if target.route.name == parcel.route]
    newcomers = [target for target in in_route if target.fingerprint not in parcel.siblings]
    present = {target.fingerprint for target in in_route}
    if parcel.target in present:
        return next(target for target in in_route if target.fingerprint == parcel.target)
    if newcomers:
        place = [each for each in parcel.siblings if each not in present].index(parcel.target)
        return newcomers[min(place, len(newcomers) - 1)]
    elsewhere = [target for target in targets if target.fingerprint == parcel.target]
    elsewhere.sort(key=lambda target: (target.route.when == "digest") != parcel.is_digest)
    return elsewhere[0] if elsewhere else None
