"""Sends what the outbox owes: each target's messages in order, and the targets side by side.

The caller holds the store's turn, so no run is adding to a message, and nobody else is sending it.
"""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from msgspec.structs import replace

from sitewatch.clock import Clock, stamp
from sitewatch.config.model import Config
from sitewatch.config.secrets import Secrets
from sitewatch.notify.failures import NotDelivered
from sitewatch.notify.messages import Part, send_message
from sitewatch.notify.queues import Message, Queue, queues_of
from sitewatch.notify.targets import targets_of
from sitewatch.store import outbox
from sitewatch.store.database import Store
from sitewatch.store.outbox import Parcel
from sitewatch.wording.text import count

PARK_AFTER = timedelta(days=7)
_AT_ONCE = 100
_NO_TARGET = "the configuration no longer has this target"
_TOO_LARGE = "it answered HTTP 413 to a single event"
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
    parts: list[Part] = []
    finished = 0
    with Store(config.data) as store:  # a connection serves one thread
        try:
            for message in messages:
                for part in send_message(store, config, queue.address, message):
                    _strike_off(store, message, part, clock())
                    parts.append(part)
                with store.transaction():
                    outbox.delete(store, message.parcels)
                finished += 1
        except Exception as failure:
            problem = _hold_back(store, messages[finished:], _reason(failure), clock())
            done.problems.append(f"Could not deliver to {queue.target.name}: {problem}")
    done.problems += _oversized(parts, queue.target.name)
    if sent := [part for part in parts if part.outcome != "too large"]:
        events = count(sum(len(part.event_ids) for part in sent), "event")
        done.sent.append(f"Sent {count(len(sent), 'message')} ({events}) to {queue.target.name}.")
    return done


def _strike_off(store: Store, message: Message, part: Part, now: datetime) -> None:
    """Take a part out of what is owed, so that a later run goes on after it."""
    rest, parked = [], []
    for parcel in message.parcels:
        left = tuple(each for each in parcel.event_ids if each not in part.event_ids)
        rest.append(replace(parcel, event_ids=left))
        if part.outcome == "too large" and left != parcel.event_ids:
            alone = replace(parcel, id=None, event_ids=tuple(part.event_ids))
            parked.append(_failed(alone, _TOO_LARGE, now, park=True))
    with store.transaction():
        outbox.save(store, parked)
        if any(parcel.event_ids for parcel in rest):
            outbox.save(store, rest)
        else:
            outbox.delete(store, rest)
    message.parcels = rest


def _oversized(parts: list[Part], target: str) -> list[str]:
    """A sentence for the events that went shortened, and one for those that were parked."""
    outcomes = Counter(part.outcome for part in parts)
    sentences = []
    if shortened := outcomes["shortened"]:
        sentences.append(
            f"Shortened {count(shortened, 'event')} for {target}: {_TOO_LARGE}. `sitewatch events"
            " --json` has every event in full. Raise the receiver's limit on a request's size."
        )
    if parked := outcomes["too large"]:
        sentences.append(
            f"Parked {count(parked, 'event')} for {target}: {_TOO_LARGE}. Raise the receiver's"
            f" limit on a request's size. {_WAYS_OUT}"
        )
    return sentences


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
