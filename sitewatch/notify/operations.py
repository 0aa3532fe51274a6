"""What a person asks for: send the digests, resend or discard what is parked, or test a route."""

from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import asdict, replace

from sitewatch.clock import Clock, stamp
from sitewatch.config.model import Config, Route
from sitewatch.config.network import use_network_settings
from sitewatch.config.secrets import Secrets
from sitewatch.config.templates import check_templates
from sitewatch.digest.contents import DigestEvent, unchecked
from sitewatch.errors import UsageError
from sitewatch.events import Event
from sitewatch.notify import queries
from sitewatch.notify.delivery import refuse_unusable
from sitewatch.notify.dispatch import Dispatched, announced, dispatch, noted, owed_digests
from sitewatch.notify.message import alert
from sitewatch.notify.own_wording import OwnWording
from sitewatch.notify.page_texts import PageTexts
from sitewatch.notify.queries import Parcel
from sitewatch.notify.targets import (
    Endpoint,
    Target,
    covers,
    current_target,
    parcel_for,
    sealed,
    targets_of,
    wanted,
)
from sitewatch.notify.transport import NotDelivered, post_json
from sitewatch.store import events, locks
from sitewatch.store.database import Store

# A digest with no events, only what could not be checked, goes out at most about daily.
_REMIND_AFTER = timedelta(hours=23)


def send_digests(
    config: Config,
    first_since: datetime,
    clock: Clock,
    on_wait: Callable[[], None],
    summarize: Callable[[list[list[Event]]], None],
) -> Dispatched:
    """Each target gets what has gathered for it. Its first digest reaches back to `first_since`.

    With a model, `summarize` first gets the events of each digest, while others can have the turn.
    """
    with _turn(config, on_wait) as (store, secrets):
        with store.transaction():
            _seal_digests(store, config, stamp(first_since), clock())
        if not (config.model and (digests := owed_digests(store, config, secrets))):
            return dispatch(store, config, secrets, clock)
    summarize(digests)
    with _turn(config, on_wait) as (store, secrets):
        return dispatch(store, config, secrets, clock)


def resend(
    config: Config, route: str | None, clock: Clock, on_wait: Callable[[], None]
) -> Dispatched:
    """Parked messages get seven more days, and are tried at once with all else that is owed."""
    with _turn(config, on_wait) as (store, secrets):
        with store.transaction():
            again = {"state": "owed", "owed_since": stamp(clock())}
            queries.save(store, [replace(parcel, **again) for parcel in _parked(store, route)])
        return dispatch(store, config, secrets, clock)


def discard(config: Config, route: str | None, on_wait: Callable[[], None]) -> int:
    """Returns the number of parked messages that were dropped. Their events stay."""
    with locks.turn(config.data, None, on_wait), Store(config.data) as store, store.transaction():
        parcels = _parked(store, route)
        queries.delete(store, parcels)
    return len({(parcel.batch, parcel.target) for parcel in parcels})


@contextmanager
def _turn(config: Config, on_wait: Callable[[], None]) -> Iterator[tuple[Store, Secrets]]:
    """The store and the secrets, once no run is at work."""
    use_network_settings(config.folder)
    secrets = Secrets(config.folder)
    refuse_unusable(config, secrets)
    with locks.turn(config.data, None, on_wait), Store(config.data) as store:
        yield store, secrets


def _parked(store: Store, route: str | None) -> list[Parcel]:
    """The parked parcels of one route, or of all."""
    parcels = [p for p in queries.in_state(store, "parked") if route in (None, p.route)]
    if route and not parcels and route not in queries.routes_with(store, "owed"):
        raise UsageError(f"No message waits for {route!r}. `sitewatch outbox` lists those that do.")
    return parcels


def _seal_digests(store: Store, config: Config, first_since: str, now: datetime) -> None:
    """Makes a digest owed to each target that has news, or gaps to be reminded of."""
    targets = targets_of(config.routes)
    served = [target for target in targets if target.route.when == "digest"]
    gathered = queries.in_state(store, "gathering")
    if not served and not gathered:
        raise UsageError(
            f'No route in {config.path} has when = "digest". Add one, or leave out --send to print'
            " the digest."
        )
    with_news = {current_target(parcel, targets) for parcel in gathered}
    lasts = [queries.last_digest(store, t.route.name, t.fingerprint) for t in served]
    for target, last in zip(served, lasts, strict=True):
        opening = _opening(store, config, target, last or first_since, now, is_first=last is None)
        has_news = (
            opening.event_ids
            or target in with_news
            or announced(store, config, [target.route], opening.since, opening.until)
            or noted(store, config, [target.route], opening.since, opening.until)
        )
        if has_news or _has_gaps_to_tell(store, config, target, last, opening):
            gathered.append(opening)
            queries.mark_digest(store, target.route.name, target.fingerprint, stamp(now))
    queries.save(store, sealed(gathered, now))


def _opening(
    store: Store, config: Config, target: Target, since: str, now: datetime, *, is_first: bool
) -> Parcel:
    """The parcel that starts a digest's period. A first one has the events before the route."""
    route, texts = target.route, PageTexts(store, config)
    earlier = [
        event
        for site in (config.sites if is_first else ())
        if covers(route, site)
        for event in wanted(route, site, events.search(store, site=site.name, since=since), texts)
    ]
    return replace(parcel_for(target, "", earlier, now), since=since)


def _has_gaps_to_tell(
    store: Store, config: Config, target: Target, last: str | None, opening: Parcel
) -> bool:
    """Whether something could not be checked, and the target has had no digest for a day."""
    if last and last > stamp(datetime.fromisoformat(opening.until) - _REMIND_AFTER):
        return False
    covered = [site for site in config.sites if covers(target.route, site)]
    return bool(unchecked(store, covered, opening.since, opening.until))


def try_routes(config: Config, names: tuple[str, ...], now: datetime) -> Dispatched:
    """Sends a test message along the routes named, or all. A failure leaves nothing owed."""
    use_network_settings(config.folder)
    check_templates(config)
    secrets, result = Secrets(config.folder), Dispatched()
    alike: dict[Hashable, list[Target]] = {}
    for target in targets_of(routes_named(config, names)):
        wording = target.route.subject, target.route.template
        alike.setdefault((target.endpoint(secrets), wording), []).append(target)

    def attempt(targets: list[Target]) -> str | None:
        return _failure(targets[0].endpoint(secrets), targets[0].route, now, result.problems)

    with ThreadPoolExecutor(len(alike)) as pool:
        failures = pool.map(attempt, alike.values())
    for targets, failure in zip(alike.values(), failures, strict=True):
        if failure:
            result.problems += [
                f"Could not deliver to {target.name}: {failure}. Check its address, and try again."
                for target in targets
            ]
        else:
            result.sent += [f"Sent a test message to {target.name}." for target in targets]
    return result


def routes_named(config: Config, names: tuple[str, ...]) -> list[Route]:
    """Those routes, or all. Raises UsageError for an unknown name."""
    known = [route.name for route in config.routes]
    if not known:
        raise UsageError(f"{config.path} has no route yet. Add a [[route]] with a name and `to`.")
    for name in names:
        if name not in known:
            raise UsageError(
                f"{config.path} has no route named {name!r}. Its routes: {', '.join(known)}."
            )
    return [route for route in config.routes if route.name in (names or known)]


def _failure(endpoint: Endpoint, route: Route, now: datetime, remarks: list[str]) -> str | None:
    """Sends the sample. Returns why it did not arrive, or None. A failed template is a remark."""
    from sitewatch.notify.service import Service

    event = _sample(now)
    own = OwnWording(route, [DigestEvent(**asdict(event))], {}, failures=remarks)
    try:
        if not endpoint.is_webhook:
            service, subject = Service(endpoint.url), own.subject()
            # The usual subject names the test site. The route's own would pass for real news.
            subject = subject and f"Test: {subject}"
            if not own.send(service, subject):
                service.send(
                    partial(alert, own.entries, links={}, subject=subject, closing=own.failure)
                )
        elif not list(own.post(endpoint)):
            post_json(endpoint, {"events": [event], "test": True, **own.beside_events()})
    except NotDelivered as failure:
        return str(failure)
    return None


def _sample(now: datetime) -> Event:
    return Event(
        id="test",
        site="sitewatch test",
        kind="changed",
        source_url="https://acme.example/pricing",
        region="Example price",
        previous_value="$249",
        current_value="$299",
        previous_amount="249",
        current_amount="299",
        currency="USD",
        layer="product",
        decision="nothing; this is a test message",
        observed_at=stamp(now),
    )
