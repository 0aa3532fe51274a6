"""What a person asks of the outbox: send the digests, send again, or discard."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from msgspec.structs import replace

from sitewatch.clock import Clock, stamp
from sitewatch.config.model import Config
from sitewatch.config.network import use_network_settings
from sitewatch.config.secrets import Secrets
from sitewatch.digest.reading import unchecked
from sitewatch.errors import UsageError
from sitewatch.notify.delivery import refuse_unusable
from sitewatch.notify.dispatch import Dispatched, dispatch
from sitewatch.notify.queues import heir, parcel_for, sealed
from sitewatch.notify.targets import Target, covers, targets_of, wanted
from sitewatch.store import events, locks, outbox
from sitewatch.store.database import Store
from sitewatch.store.outbox import Parcel

# A digest with no events, only what could not be checked, goes out at most about daily.
_REMIND_AFTER = timedelta(hours=23)


def send_digests(
    config: Config, first_since: datetime, clock: Clock, on_wait: Callable[[], None]
) -> Dispatched:
    """Each target gets what has gathered for it. Its first digest reaches back to `first_since`."""
    with _turn(config, on_wait) as (store, secrets):
        with store.transaction():
            _seal_digests(store, config, stamp(first_since), clock())
        return dispatch(store, config, secrets, clock)


def resend(
    config: Config, route: str | None, clock: Clock, on_wait: Callable[[], None]
) -> Dispatched:
    """Parked messages get seven more days, and are tried at once with all else that is owed."""
    with _turn(config, on_wait) as (store, secrets):
        with store.transaction():
            again = {"state": "owed", "owed_since": stamp(clock())}
            outbox.save(store, [replace(parcel, **again) for parcel in _parked(store, route)])
        return dispatch(store, config, secrets, clock)


def discard(config: Config, route: str | None, on_wait: Callable[[], None]) -> int:
    """Returns the number of parked messages that were dropped. Their events stay."""
    with locks.turn(config.data, None, on_wait), Store(config.data) as store, store.transaction():
        parcels = _parked(store, route)
        outbox.delete(store, parcels)
    return len({(parcel.batch, parcel.target) for parcel in parcels})


@contextmanager
def _turn(config: Config, on_wait: Callable[[], None]) -> Iterator[tuple[Store, Secrets]]:
    use_network_settings(config.folder)
    secrets = Secrets(config.folder)
    refuse_unusable(config, secrets)
    with locks.turn(config.data, None, on_wait), Store(config.data) as store:
        yield store, secrets


def _parked(store: Store, route: str | None) -> list[Parcel]:
    parcels = [p for p in outbox.in_state(store, "parked") if route in (None, p.route)]
    if route and not parcels and route not in outbox.routes_with(store, "owed"):
        raise UsageError(f"No message waits for {route!r}. `sitewatch outbox` lists those that do.")
    return parcels


def _seal_digests(store: Store, config: Config, first_since: str, now: datetime) -> None:
    targets = targets_of(config.routes)
    served = [target for target in targets if target.route.when == "digest"]
    gathered = outbox.in_state(store, "gathering")
    if not served and not gathered:
        raise UsageError(
            f'No route in {config.path} has when = "digest". Add one, or leave out --send to print'
            " the digest."
        )
    with_news = {heir(parcel, targets) for parcel in gathered}
    lasts = [outbox.last_digest(store, t.route.name, t.fingerprint) for t in served]
    for target, last in zip(served, lasts, strict=True):
        opening = _opening(store, config, target, last or first_since, now, is_first=last is None)
        if (
            opening.event_ids
            or target in with_news
            or _has_gaps_to_tell(store, config, target, last, opening)
        ):
            gathered.append(opening)
            outbox.mark_digest(store, target.route.name, target.fingerprint, stamp(now))
    outbox.save(store, sealed(gathered, now))


def _opening(
    store: Store, config: Config, target: Target, since: str, now: datetime, *, is_first: bool
) -> Parcel:
    """It starts the digest's period. A first one brings the events from before the route."""
    earlier = [
        event
        for site in (config.sites if is_first else ())
        if covers(target.route, site)
        for event in wanted(target.route, site, events.search(store, site=site.name, since=since))
    ]
    return replace(parcel_for(target, "", earlier, now), since=since)


def _has_gaps_to_tell(
    store: Store, config: Config, target: Target, last: str | None, opening: Parcel
) -> bool:
    if last and last > stamp(datetime.fromisoformat(opening.until) - _REMIND_AFTER):
        return False
    covered = [site for site in config.sites if covers(target.route, site)]
    return bool(unchecked(store, covered, opening.since, opening.until))
