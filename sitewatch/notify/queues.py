"""From the outbox's parcels to each target's messages, under today's configuration."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from secrets import token_hex

from msgspec.structs import replace

from sitewatch.clock import stamp
from sitewatch.config.model import Route
from sitewatch.config.secrets import Secrets
from sitewatch.events import Event
from sitewatch.notify.targets import Address, Target, targets_of
from sitewatch.store.outbox import Parcel


@dataclass
class Message:
    parcels: list[Parcel] = field(default_factory=list)
    routes: list[Route] = field(default_factory=list)

    @property
    def event_ids(self) -> set[str]:
        return {event_id for parcel in self.parcels for event_id in parcel.event_ids}


@dataclass
class Queue:
    target: Target  # the first of those that have this address
    address: Address
    messages: dict[str, Message] = field(default_factory=dict)  # by batch, oldest first


def parcel_for(target: Target, batch: str, events: Iterable[Event], now: datetime) -> Parcel:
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
    """What has gathered becomes owed, as one digest for each address."""
    batch, at = token_hex(6), stamp(now)
    return [replace(each, batch=batch, state="owed", until=at, owed_since=at) for each in parcels]


def heir(parcel: Parcel, targets: list[Target]) -> Target | None:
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


def queues_of(
    parcels: Iterable[Parcel], targets: list[Target], secrets: Secrets
) -> tuple[list[Queue], list[Parcel]]:
    """A queue for each address, and the parcels that no target is left for."""
    queues: dict[Address, Queue] = {}
    orphans = []
    for parcel in parcels:
        target = heir(parcel, targets)
        if target is None:
            orphans.append(parcel)
            continue
        address = target.address(secrets)
        queue = queues.setdefault(address, Queue(target, address))
        message = queue.messages.setdefault(parcel.batch, Message())
        message.parcels.append(parcel)
        if target.route not in message.routes:
            message.routes.append(target.route)
    return list(queues.values()), orphans
