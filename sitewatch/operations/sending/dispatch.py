"""Sends what the outbox owes: each target's messages in order, and the targets side by side.

The caller holds the store's turn, so no run is adding to a message, and nobody else is sending it.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from msgspec.structs import replace

from sitewatch.clock import Clock, stamp
from sitewatch.config.model import Config
from sitewatch.config.secrets import Secrets
from sitewatch.deliver.failures import NotDelivered
from sitewatch.deliver.queues import Message, Queue, queues_of
from sitewatch.deliver.targets import targets_of
from sitewatch.operations.sending.messages import send_message
from sitewatch.report.wording import count
from sitewatch.store import outbox
from sitewatch.store.database import Store
from sitewatch.store.outbox import Parcel

PARK_AFTER = timedelta(days=7)
_AT_ONCE = 100
_NO_TARGET = "the configuration no longer has this target"
_WAYS_OUT = "`sitewatch outbox --resend` sends parked messages again, and `--discard` drops them."


@dataclass
class Dispatched:
    """Each a sentence."""

    sent: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def dispatch(store: Store, config: Config, secrets: Secrets, clock: Clock) -> Dispatched:
    owed = outbox.in_state(store, "owed")
    queues, orphans = queues_of(owed, targets_of(config.routes), secrets)
    result = Dispatched(problems=_park_orphans(store, orphans, clock()))
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for done in pool.map(lambda queue: _drain(config, queue, clock), queues):
            result.sent += done.sent
            result.problems += done.problems
    return result


def _drain(config: Config, queue: Queue, clock: Clock) -> Dispatched:
    messages, done = list(queue.messages.values()), Dispatched()
    sent: list[Message] = []
    with Store(config.data) as store:  # a connection serves one thread
        try:
            for message in messages:
                send_message(store, config, queue.address, message)
                with store.transaction():
                    outbox.delete(store, message.parcels)
                sent.append(message)
        except Exception as failure:
            problem = _hold_back(store, messages[len(sent) :], _reason(failure), clock())
            done.problems.append(f"Could not deliver to {queue.target.name}: {problem}")
    if sent:
        events = count(sum(len(message.event_ids) for message in sent), "event")
        done.sent.append(f"Sent {count(len(sent), 'message')} ({events}) to {queue.target.name}.")
    return done


def _reason(failure: Exception) -> str:
    """A message that cannot be written stays owed, so raising would end every later run here."""
    if isinstance(failure, NotDelivered):
        return str(failure)
    return f"sitewatch failed to write the message ({type(failure).__name__}); please report this"


def _hold_back(store: Store, messages: list[Message], reason: str, now: datetime) -> str:
    """The first has failed, and the others wait behind it."""
    parked = 0
    with store.transaction():
        for message in messages:
            is_old = message.parcels[0].owed_since <= stamp(now - PARK_AFTER)
            outbox.save(store, [_failed(p, reason, now, park=is_old) for p in message.parcels])
            parked += is_old
    sentences = [f"{reason}."]
    if owed := len(messages) - parked:
        sentences.append(f"The next run tries again ({count(owed, 'message')} owed).")
    if parked:
        sentences.append(f"Parked {count(parked, 'message')} after seven days. {_WAYS_OUT}")
    return " ".join(sentences)


def _park_orphans(store: Store, orphans: list[Parcel], now: datetime) -> list[str]:
    with store.transaction():
        outbox.save(store, [_failed(parcel, _NO_TARGET, now, park=True) for parcel in orphans])
    return [
        f"Parked what was owed to route {route!r} ({label}): {_NO_TARGET}. Once a route of that"
        f" name has a target for it, {_WAYS_OUT}"
        for route, label in dict.fromkeys((parcel.route, parcel.label) for parcel in orphans)
    ]


def _failed(parcel: Parcel, reason: str, now: datetime, *, park: bool) -> Parcel:
    return replace(
        parcel,
        state="parked" if park else "owed",
        attempts=parcel.attempts + 1,
        last_attempt_at=stamp(now),
        last_error=reason,
    )
