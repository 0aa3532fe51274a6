"""Routes and their targets: which events each gets, and under what name its messages wait."""

import re
from collections.abc import Iterable
from hashlib import sha256
from urllib.parse import quote

from msgspec import Struct

from sitewatch.config.model import Route, Site
from sitewatch.config.secrets import REFERENCE, Secrets
from sitewatch.events import Event

_LOGIN = re.compile(r"[\w+.-]+://[^/?#:]*:[^/?#]*@")


class Address(Struct, frozen=True):
    """A target with its secrets filled in. Routes that give the same one share their messages."""

    url: str
    is_webhook: bool
    key: str | None = None

    def __repr__(self) -> str:
        return "Address(…)"


class Target(Struct, frozen=True):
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

    def address(self, secrets: Secrets) -> Address:
        key = self.route.secret if self.is_webhook else None
        return Address(_filled_in(self.url, secrets), self.is_webhook, key and secrets.resolve(key))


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
    return (not route.sites or site.name in route.sites) and _admits(route.tags, *site.tags)


def wanted(route: Route, site: Site, events: Iterable[Event]) -> list[Event]:
    """An event must pass every filter that the route has."""
    if not covers(route, site):
        return []
    return [
        event
        for event in events
        if _admits(route.layers, event.layer)
        and _admits(route.kinds, event.kind)
        and _admits(route.regions, event.region)
    ]


def _filled_in(url: str, secrets: Secrets) -> str:
    """In `USER:PASSWORD@`, a value is escaped: its `@`, `/` or `#` would give another host."""
    end = login.end() if (login := _LOGIN.match(url)) else 0
    escaped = REFERENCE.sub(lambda name: quote(secrets.resolve(name[0]), safe=""), url[:end])
    return escaped + secrets.resolve(url[end:])


def _admits(names: tuple[str, ...], *values: str) -> bool:
    return not names or any(n.casefold() == v.casefold() for n in names for v in values)


def _label(url: str, number: int | None) -> str:
    if reference := REFERENCE.match(url):
        label = reference[0]
    else:
        label = url.partition("://")[0][:20] + "://"
    return f"{label} #{number}" if number else label
