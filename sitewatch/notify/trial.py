"""A test message along a route. It bypasses the outbox, so a failure leaves nothing owed."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial

from msgspec.structs import asdict

from sitewatch.clock import stamp
from sitewatch.config.model import Config, Route
from sitewatch.config.network import use_network_settings
from sitewatch.config.secrets import Secrets
from sitewatch.digest.shape import Entry
from sitewatch.errors import UsageError
from sitewatch.events import Event
from sitewatch.notify import webhook
from sitewatch.notify.dispatch import Dispatched
from sitewatch.notify.failures import NotDelivered
from sitewatch.notify.message import alert
from sitewatch.notify.service import Service
from sitewatch.notify.targets import Address, Target, targets_of


def try_routes(config: Config, names: tuple[str, ...], now: datetime) -> Dispatched:
    """Every route, without `names`."""
    use_network_settings(config.folder)
    secrets, result = Secrets(config.folder), Dispatched()
    by_address: dict[Address, list[Target]] = {}
    for target in targets_of(_routes(config, names)):
        by_address.setdefault(target.address(secrets), []).append(target)
    with ThreadPoolExecutor(len(by_address)) as pool:
        failures = pool.map(lambda address: _failure(address, _sample(now)), by_address)
    for targets, failure in zip(by_address.values(), failures, strict=True):
        if failure:
            result.problems += [
                f"Could not deliver to {target.name}: {failure}. Check its address, and try again."
                for target in targets
            ]
        else:
            result.sent += [f"Sent a test message to {target.name}." for target in targets]
    return result


def _routes(config: Config, names: tuple[str, ...]) -> list[Route]:
    known = [route.name for route in config.routes]
    if not known:
        raise UsageError(f"{config.path} has no route yet. Add a [[route]] with a name and `to`.")
    for name in names:
        if name not in known:
            raise UsageError(
                f"{config.path} has no route named {name!r}. Its routes: {', '.join(known)}."
            )
    return [route for route in config.routes if route.name in (names or known)]


def _failure(address: Address, event: Event) -> str | None:
    try:
        if address.is_webhook:
            webhook.post(address, {"events": [event], "test": True})
        else:
            Service(address.url).send(partial(alert, [Entry(**asdict(event))], links={}))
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
