"""Sends what the outbox owes: each target's messages in order, and the targets side by side.

The caller holds the store's turn, so no run is adding to a message, and nobody else is sending it.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from sitewatch.clock import Clock, stamp
from sitewatch.config.model import Config, Route
from sitewatch.config.secrets import Secrets
from sitewatch.digest import pictures
from sitewatch.digest.abridged import abridge
from sitewatch.digest.announcements import Announcement, announcements
from sitewatch.digest.capture_links import readable_copies, review_links
from sitewatch.digest.contents import Digest, digest_of, entries_of, newest_first
from sitewatch.digest.notes import noted_events
from sitewatch.digest.summaries import with_summaries
from sitewatch.events import Event
from sitewatch.notify import queries
from sitewatch.notify.conditions import slow_expression
from sitewatch.notify.illustrated import MOST_IN_MAIL, send_with_crops
from sitewatch.notify.message import (
    Channel,
    Text,
    alert,
    digest_message,
    digest_subject,
    gaps_named,
)
from sitewatch.notify.own_wording import OwnWording, is_worded
from sitewatch.notify.page_texts import PageTexts
from sitewatch.notify.queries import Parcel
from sitewatch.notify.targets import Endpoint, Target, covers, current_target, targets_of, wanted
from sitewatch.notify.transport import NotDelivered, TooLarge, post_json
from sitewatch.store.database import Store
from sitewatch.store.events import events_by_id
from sitewatch.vocabulary import LAYERS
from sitewatch.wording.text import count

if TYPE_CHECKING:
    from sitewatch.notify.service import Service

PARK_AFTER = timedelta(days=7)
_AT_ONCE = 100  # endpoints, so that a slow one holds up no other
_NO_TARGET = "the configuration no longer has this target"
_TOO_LARGE = "it answered HTTP 413 to a single event"
_WAYS_OUT = "`sitewatch outbox --resend` sends parked messages again, and `--discard` drops them."
_MAIL_SIZE = 95_000  # Gmail cuts a message off at 102 KB
_MAIL_LIMITS = (200, 100, 50, 30, 20, 10, 5, 1)  # events in each part, tried until the mail fits
_MAX_ATTACHED = 20  # captures
_MAX_IN_ATTACHMENT = 2000  # events in each part
_SHORT_TEXT = 200  # characters in each text of a shortened event
_SHORT_LIST = 3  # and its pages


@dataclass
class Message:
    """The parcels that go to one endpoint together, and the routes that they came by."""

    parcels: list[Parcel] = field(default_factory=list)
    routes: list[Route] = field(default_factory=list)  # all with the same wording
    remarks: list[str] = field(default_factory=list)  # on what went wrong in writing it

    @property
    def event_ids(self) -> set[str]:
        return {event_id for parcel in self.parcels for event_id in parcel.event_ids}


@dataclass
class Queue:
    """The messages that one endpoint is owed."""

    target: Target  # the first of those that have this endpoint
    endpoint: Endpoint
    messages: dict[Hashable, Message] = field(default_factory=dict)  # oldest first


@dataclass
class Dispatched:
    """What was sent and what was not, as sentences."""

    sent: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class Receipt(Struct, frozen=True):
    """Some of a message's events, and what became of them."""

    event_ids: set[str]
    outcome: Literal["sent", "shortened", "too large"] = "sent"


def dispatch(store: Store, config: Config, secrets: Secrets, clock: Clock) -> Dispatched:
    """Sends all that is owed. What fails stays owed, or is parked once it is a week old."""
    owed = queries.in_state(store, "owed")
    queues, orphans = _queues_of(owed, targets_of(config.routes), secrets)
    result = Dispatched(problems=_park_orphans(store, orphans, clock()))
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for done in pool.map(lambda queue: _drain(config, queue, clock), queues):
            result.sent += done.sent
            result.problems += done.problems
    return result


def owed_digests(store: Store, config: Config, secrets: Secrets) -> list[list[Event]]:
    """The events of each digest that `dispatch` would send, but for those with a template."""
    digests = (parcel for parcel in queries.in_state(store, "owed") if parcel.is_digest)
    queues, _ = _queues_of(digests, targets_of(config.routes), secrets)
    messages = (message for queue in queues for message in queue.messages.values())
    return [events_by_id(store, m.event_ids) for m in messages if not m.routes[0].template]


def _queues_of(
    parcels: Iterable[Parcel], targets: list[Target], secrets: Secrets
) -> tuple[list[Queue], list[Parcel]]:
    """A queue for each endpoint, and the parcels that no target is left for."""
    queues: dict[Endpoint, Queue] = {}
    orphans = []
    for parcel in parcels:
        target = current_target(parcel, targets)
        if target is None:
            orphans.append(parcel)
            continue
        endpoint = target.endpoint(secrets)
        queue = queues.setdefault(endpoint, Queue(target, endpoint))
        wording = target.route.subject, target.route.template
        message = queue.messages.setdefault((parcel.batch, wording), Message())
        message.parcels.append(parcel)
        if target.route not in message.routes:
            message.routes.append(target.route)
    return list(queues.values()), orphans


def _drain(config: Config, queue: Queue, clock: Clock) -> Dispatched:
    """Sends the queue's messages in order, up to the first that fails."""
    messages, done = list(queue.messages.values()), Dispatched()
    receipts: list[Receipt] = []
    finished = 0
    with Store(config.data) as store:  # a connection serves one thread
        try:
            for message in messages:
                for receipt in _send_message(store, config, queue.endpoint, message):
                    _strike_off(store, message, receipt, clock())
                    receipts.append(receipt)
                with store.transaction():
                    queries.delete(store, message.parcels)
                finished += 1
        except Exception as failure:
            problem = _hold_back(store, messages[finished:], _reason(failure), clock())
            done.problems.append(f"Could not deliver to {queue.target.name}: {problem}")
    done.problems += dict.fromkeys(remark for each in messages for remark in each.remarks)
    done.problems += _oversized(receipts, queue.target.name)
    if sent := [receipt for receipt in receipts if receipt.outcome != "too large"]:
        events = count(sum(len(receipt.event_ids) for receipt in sent), "event")
        done.sent.append(f"Sent {count(len(sent), 'message')} ({events}) to {queue.target.name}.")
    return done


def _strike_off(store: Store, message: Message, receipt: Receipt, now: datetime) -> None:
    """Takes the receipt's events out of what is owed, so that a later run goes on after them."""
    rest, parked = [], []
    for parcel in message.parcels:
        left = tuple(each for each in parcel.event_ids if each not in receipt.event_ids)
        rest.append(replace(parcel, event_ids=left))
        if receipt.outcome == "too large" and left != parcel.event_ids:
            alone = replace(parcel, id=None, event_ids=tuple(receipt.event_ids))
            parked.append(_failed(alone, _TOO_LARGE, now, park=True))
    with store.transaction():
        queries.save(store, parked)
        if any(parcel.event_ids for parcel in rest):
            queries.save(store, rest)
        else:
            queries.delete(store, rest)
    message.parcels = rest


def _oversized(receipts: list[Receipt], target: str) -> list[str]:
    """A sentence for the events that went shortened, and one for those that were parked."""
    outcomes = Counter(receipt.outcome for receipt in receipts)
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
    """The failure in words. A bug is not raised, or its message would end every later run."""
    if isinstance(failure, NotDelivered):
        return str(failure)
    return f"sitewatch failed to write the message ({type(failure).__name__}); please report this"


def _hold_back(store: Store, messages: list[Message], reason: str, now: datetime) -> str:
    """Records that the first message failed and the others wait. Returns that in words."""
    parked = 0
    with store.transaction():
        for message in messages:
            is_old = message.parcels[0].owed_since <= stamp(now - PARK_AFTER)
            queries.save(store, [_failed(p, reason, now, park=is_old) for p in message.parcels])
            parked += is_old
    sentences = [f"{reason}."]
    if owed := len(messages) - parked:
        sentences.append(f"The next run tries again ({count(owed, 'message')} owed).")
    if parked:
        sentences.append(f"Parked {count(parked, 'message')} after seven days. {_WAYS_OUT}")
    return " ".join(sentences)


def _park_orphans(store: Store, orphans: list[Parcel], now: datetime) -> list[str]:
    """Parks the parcels whose target is gone. Returns a sentence for each such target."""
    with store.transaction():
        queries.save(store, [_failed(parcel, _NO_TARGET, now, park=True) for parcel in orphans])
    return [
        f"Parked what was owed to route {route!r} ({label}): {_NO_TARGET}. Once a route of that"
        f" name has a target for it, {_WAYS_OUT}"
        for route, label in dict.fromkeys((parcel.route, parcel.label) for parcel in orphans)
    ]


def _failed(parcel: Parcel, reason: str, now: datetime, *, park: bool) -> Parcel:
    """The parcel with one more failed attempt."""
    return replace(
        parcel,
        state="parked" if park else "owed",
        attempts=parcel.attempts + 1,
        last_attempt_at=stamp(now),
        last_error=reason,
    )


def _send_message(
    store: Store, config: Config, endpoint: Endpoint, message: Message
) -> Iterator[Receipt]:
    """Writes and sends it. Yields a receipt for each request, or raises `NotDelivered`."""
    events = events_by_id(store, message.event_ids)
    is_digest = message.parcels[0].is_digest
    if not (events or is_digest):
        return
    texts = PageTexts(store, config)
    message.remarks += filter(None, (slow_expression(r, events, texts) for r in message.routes))
    if endpoint.is_webhook:
        yield from _post(store, config, endpoint, message, events)
        return
    from sitewatch.notify.service import Service

    service, route = Service(endpoint.url), message.routes[0]
    # A digest stays whole under a subject of its own.
    has_wording = route.template or (route.subject and not is_digest)
    worded = [event for event in events if has_wording and is_worded(route, event)]
    if worded and len(worded) < len(events):
        _send_to_person(store, config, service, message, worded)
        yield Receipt({event.id for event in worded})
        others = [event for event in events if not is_worded(route, event)]
        write = partial(alert, entries_of(store, others), links=review_links(config, others))
        _send_text(store, service, write, others)
    else:
        _send_to_person(store, config, service, message, events)
    yield Receipt(message.event_ids)


def _send_to_person(
    store: Store, config: Config, service: "Service", message: Message, events: list[Event]
) -> None:
    """In the route's own words, as far as it has them and they work."""
    digest = _digest(store, config, message, events) if message.parcels[0].is_digest else None
    own = _own_wording(store, config, message, events, digest)
    subject = None
    if any(is_worded(own.route, event) for event in events):
        subject = own.subject()
        if own.send(service, subject or (digest_subject(digest) if digest else None)):
            return
    if digest:
        remark = " (its own wording failed)" if own.failure else ""
        _send_digest(store, service, digest, (subject or digest_subject(digest)) + remark)
    else:
        write = partial(alert, own.entries, links=own.links, subject=subject, closing=own.failure)
        _send_text(store, service, write, events)


def _own_wording(
    store: Store, config: Config, message: Message, events: list[Event], digest: Digest | None
) -> OwnWording:
    entries = newest_first(digest.entries) if digest else entries_of(store, events)
    links, gaps = review_links(config, events), gaps_named(digest) if digest else []
    return OwnWording(message.routes[0], entries, links, gaps, message.remarks)


def _post(
    store: Store, config: Config, endpoint: Endpoint, message: Message, events: list[Event]
) -> Iterator[Receipt]:
    """With the route's template. What that fails for goes in the usual body."""
    route, more = message.routes[0], {}
    if events and (route.subject or route.template):
        digest = _digest(store, config, message, events) if message.parcels[0].is_digest else None
        own = _own_wording(store, config, message, events, digest)
        for posted in own.post(endpoint):
            yield Receipt({event.id for event in posted})
        owed = message.event_ids
        if not (events := [event for event in events if event.id in owed]):
            return
        more = own.beside_events()
    yield from _post_in_parts(store, config, endpoint, message, events, more)


def _post_in_parts(
    store: Store,
    config: Config,
    endpoint: Endpoint,
    message: Message,
    events: list[Event],
    beside: dict[str, str],
) -> Iterator[Receipt]:
    """All in one POST. After a 413, in order, in parts of at most half the size that failed."""
    is_digest = message.parcels[0].is_digest

    def is_taken(part: list[Event], **more: object) -> bool:
        digest = {"digest": _digest(store, config, message, part)} if is_digest else {}
        return _is_taken(endpoint, {"events": part, **digest, **beside, **more})

    if not events:
        post_json(endpoint, {"events": [], "digest": _digest(store, config, message, [])})
    sizes = [len(msgspec.json.encode(event)) for event in events]
    start, room = 0, sum(sizes)
    while start < len(events):
        end, size = start + 1, sizes[start]
        while end < len(events) and size + sizes[end] <= room:
            end, size = end + 1, size + sizes[end]
        part = events[start:end]
        ids = {event.id for event in part}
        if is_taken(part):
            yield Receipt(ids)
        elif len(part) > 1:
            room = size // 2
            continue
        elif (short := _shortened(part[0])) != part[0] and is_taken([short], shortened=True):
            yield Receipt(ids, "shortened")
        else:
            yield Receipt(ids, "too large")
        start = end


def _is_taken(endpoint: Endpoint, payload: object) -> bool:
    """Posts the payload. False after a 413."""
    try:
        post_json(endpoint, payload)
    except TooLarge:
        return False
    return True


def _shortened(event: Event) -> Event:
    """With only the start of its long texts. Its `id` and its address lead to the rest."""
    texts = {
        name: text[:_SHORT_TEXT] + "…"
        for name, text in asdict(event).items()
        if isinstance(text, str) and len(text) > _SHORT_TEXT and name != "source_url"
    }
    return replace(event, **texts, pages=event.pages and event.pages[:_SHORT_LIST])


def _digest(store: Store, config: Config, message: Message, events: list[Event]) -> Digest:
    """The digest of the events, over the sites and the period of the message."""
    since, until = min(parcel.since for parcel in message.parcels), message.parcels[0].until
    digest = digest_of(
        store,
        [site for site in config.sites if any(covers(route, site) for route in message.routes)],
        events,
        announced(store, config, message.routes, since, until),
        since,
        until,
        layers={layer for route in message.routes for layer in route.layers or LAYERS},
        noted=[
            event
            for event in noted(store, config, message.routes, since, until)
            if event.id not in message.event_ids
        ],
    )
    return with_summaries(store, config, replace(digest, captures=review_links(config, events)))


def announced(
    store: Store, config: Config, routes: list[Route], since: str, until: str
) -> list[Announcement]:
    """What is new in banners and menus in a period, as far as one of the routes wants it."""
    texts = PageTexts(store, config)
    return [
        each
        for site in config.sites
        if any(covers(route, site) for route in routes)
        for each in announcements(store, site, since, until)
        if any(wanted(route, site, [each.as_news], texts) for route in routes)
    ]


def noted(store: Store, config: Config, routes: list[Route], since: str, until: str) -> list[Event]:
    """The events that got a note in a period, as far as one of the routes wants them."""
    sites, texts = {site.name: site for site in config.sites}, PageTexts(store, config)
    return [
        event
        for event in noted_events(store, since, until)
        if event.site in sites
        if any(wanted(route, sites[event.site], [event], texts) for route in routes)
    ]


def _send_digest(store: Store, service: "Service", digest: Digest, subject: str) -> None:
    if service.takes_html_mail:
        # A server that finds it too large gets the short form, which has no attachments.
        with suppress(TooLarge):
            _mail_digest(store, service, digest, subject)
            return
    _send_text(store, service, partial(digest_message, digest, subject=subject), digest.entries)


def _send_text(
    store: Store, service: "Service", write: Callable[[Channel], Text], events: Iterable[Event]
) -> None:
    has_screenshots = any(event.screenshot_ref for event in events)
    if not (has_screenshots and send_with_crops(store, service, write(service.channel))):
        service.send(write)


def _mail_digest(store: Store, service: "Service", digest: Digest, subject: str) -> None:
    """Mails as much as fits, with its captures and any rest attached."""
    from sitewatch.digest.formats import as_mail, as_markdown, file_name

    copies = {} if digest.captures else readable_copies(store, abridge(digest), _MAX_ATTACHED)
    crops = pictures.crops_of(store, abridge(digest).lines, MOST_IN_MAIL)
    for limit in _MAIL_LIMITS:
        abridged = abridge(digest, limit)
        html = as_mail(abridged, copies, crops)
        if len(html.encode()) <= _MAIL_SIZE:
            break
    files = {file_name(ref): copies[ref] for ref in abridged.captures() if ref in copies}
    if not abridged.is_whole:
        files["digest.md"] = as_markdown(abridge(digest, _MAX_IN_ATTACHMENT))
    if shown := {pictures.file_name(e.id): crops[e.id] for e in abridged.lines if e.id in crops}:
        with suppress(NotDelivered):
            return service.send_mail(subject, html, {**files, **shown})
    return service.send_mail(subject, as_mail(abridged, copies), files)
