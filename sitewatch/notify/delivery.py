"""A run's part in delivery. With nothing to deliver, it loads none of what sends."""

from contextlib import suppress
from datetime import datetime
from hashlib import sha256

from sitewatch import __version__
from sitewatch.clock import Clock
from sitewatch.config.model import Config, Site
from sitewatch.config.secrets import Secrets
from sitewatch.errors import ConfigError
from sitewatch.events import Event
from sitewatch.notify import queries
from sitewatch.notify.page_texts import PageTexts
from sitewatch.notify.targets import Target, current_target, parcel_for, sealed, targets_of, wanted
from sitewatch.store.database import Store


def refuse_unusable(config: Config, secrets: Secrets) -> None:
    """Raises `ConfigError` for a target or template that cannot work, before any request."""
    _refuse_wrong_templates(config)
    targets = targets_of(config.routes)
    for target in targets:
        url = target.endpoint(secrets).url
        if target.is_webhook and not url.lower().startswith(("http://", "https://")):
            raise ConfigError(
                f"{config.path}, {target.name}: its address must start with http:// or https://."
                " For other services, use `to`."
            )
    if services := [target for target in targets if not target.is_webhook]:
        _refuse_unknown_services(config, services, secrets)


def enqueue(
    store: Store, config: Config, run_id: str, site: Site, events: list[Event], now: datetime
) -> None:
    """Puts a site's new events in the outbox, in the transaction that records them."""
    texts = PageTexts(store, config)
    for route in config.routes:
        if chosen := wanted(route, site, events, texts):
            queries.save(store, [parcel_for(t, run_id, chosen, now) for t in targets_of([route])])


def send_owed(store: Store, config: Config, secrets: Secrets, clock: Clock) -> list[str]:
    """Sends what the outbox owes. Returns a sentence for each target that did not take all."""
    _release_stranded(store, config, clock())
    if not queries.routes_with(store, "owed"):
        return []
    from sitewatch.notify.dispatch import dispatch

    return dispatch(store, config, secrets, clock).problems


def _release_stranded(store: Store, config: Config, now: datetime) -> None:
    """Makes owed what had gathered for a route that no longer takes digests."""
    in_use = {route.name for route in config.routes if route.when == "digest"}
    if queries.routes_with(store, "gathering") <= in_use:
        return
    targets = targets_of(config.routes)
    with store.transaction():
        stranded = [
            parcel
            for parcel in queries.in_state(store, "gathering")
            if not (target := current_target(parcel, targets)) or target.route.when != "digest"
        ]
        queries.save(store, sealed(stranded, now))


def _refuse_wrong_templates(config: Config) -> None:
    """Only after an edit, so that an idle run loads no Jinja."""
    sources = [each for route in config.routes for each in (route.subject, route.template) if each]
    if not sources:
        return
    record = config.data / "accepted-templates"
    fingerprint = sha256(repr([__version__, sources]).encode()).hexdigest().encode()
    with suppress(OSError):
        if record.read_bytes() == fingerprint:
            return
    from sitewatch.config.templates import check_templates

    check_templates(config)
    with suppress(OSError):
        config.data.mkdir(exist_ok=True)
        record.write_bytes(fingerprint)


def _refuse_unknown_services(config: Config, targets: list[Target], secrets: Secrets) -> None:
    """Asks Apprise about each URL. Loading it takes a third of a second, so only after an edit."""
    record = config.data / "accepted-targets"
    fingerprints = "".join(f"{target.fingerprint}\n" for target in targets).encode()
    with suppress(OSError):
        if record.read_bytes() == fingerprints:
            return
    from sitewatch.notify.service import Service
    from sitewatch.notify.transport import NotDelivered

    for target in targets:
        try:
            Service(target.endpoint(secrets).url)
        except NotDelivered as failure:
            raise ConfigError(
                f"{config.path}, {target.name}: {failure}. Compare it with the service's page in"
                " Apprise's documentation. For a plain JSON POST, use `webhook`."
            ) from None
    with suppress(OSError):
        config.data.mkdir(exist_ok=True)
        record.write_bytes(fingerprints)
