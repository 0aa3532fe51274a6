"""One message, written for its target and sent."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from sitewatch.config.model import Config
from sitewatch.digest.capture_links import readable_copies, review_links
from sitewatch.digest.outline import outline_of
from sitewatch.digest.reading import digest_of, entries_of
from sitewatch.digest.shape import LAYERS, Digest
from sitewatch.events import Event
from sitewatch.notify import webhook
from sitewatch.notify.failures import TooLarge
from sitewatch.notify.message import alert, digest_message, digest_subject
from sitewatch.notify.queues import Message
from sitewatch.notify.targets import Address, covers
from sitewatch.store import briefing
from sitewatch.store.database import Store

if TYPE_CHECKING:
    from sitewatch.notify.service import Service

_MAIL_SIZE = 95_000  # Gmail cuts a message off at 102 KB
_MAX_ATTACHED = 20  # captures
_MAX_IN_ATTACHMENT = 2000  # events in each part
_SHORT_TEXT = 200  # characters in each text of a shortened event
_SHORT_LIST = 3  # and its pages


class Part(Struct, frozen=True):
    """Some of a message's events, and what became of them."""

    event_ids: set[str]
    outcome: Literal["sent", "shortened", "too large"] = "sent"


def send_message(
    store: Store, config: Config, address: Address, message: Message
) -> Iterator[Part]:
    """Yields each part once the target has answered for it. Raises `NotDelivered`."""
    events = briefing.events_by_id(store, message.event_ids)
    is_digest = message.parcels[0].is_digest
    if not (events or is_digest):
        return
    if address.is_webhook:
        yield from _post_in_parts(store, config, address, message, events)
        return
    from sitewatch.notify.service import Service

    service = Service(address.url)
    if is_digest:
        _send_digest(store, service, _digest(store, config, message, events))
    else:
        service.send(partial(alert, entries_of(store, events), links=review_links(config, events)))
    yield Part(message.event_ids)


def _post_in_parts(
    store: Store, config: Config, address: Address, message: Message, events: list[Event]
) -> Iterator[Part]:
    """All in one POST. After a 413, in order, in parts of at most half the size that failed."""
    is_digest = message.parcels[0].is_digest

    def is_taken(part: list[Event], **more: object) -> bool:
        digest = {"digest": _digest(store, config, message, part)} if is_digest else {}
        return _is_taken(address, {"events": part, **digest, **more})

    if not events:
        webhook.post(address, {"events": [], "digest": _digest(store, config, message, [])})
    sizes = [len(msgspec.json.encode(event)) for event in events]
    start, room = 0, sum(sizes)
    while start < len(events):
        end, size = start + 1, sizes[start]
        while end < len(events) and size + sizes[end] <= room:
            end, size = end + 1, size + sizes[end]
        part = events[start:end]
        ids = {event.id for event in part}
        if is_taken(part):
            yield Part(ids)
        elif len(part) > 1:
            room = size // 2
            continue
        elif (short := _shortened(part[0])) != part[0] and is_taken([short], shortened=True):
            yield Part(ids, "shortened")
        else:
            yield Part(ids, "too large")
        start = end


def _is_taken(address: Address, payload: object) -> bool:
    """False after a 413."""
    try:
        webhook.post(address, payload)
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
    digest = digest_of(
        store,
        [site for site in config.sites if any(covers(route, site) for route in message.routes)],
        events,
        since=min(parcel.since for parcel in message.parcels),
        until=message.parcels[0].until,
        layers={layer for route in message.routes for layer in route.layers or LAYERS},
    )
    return replace(digest, captures=review_links(config, events))


def _send_digest(store: Store, service: "Service", digest: Digest) -> None:
    if service.takes_html_mail:
        # A server that finds it too large gets the short form, which has no attachments.
        with suppress(TooLarge):
            _mail_digest(store, service, digest)
            return
    service.send(partial(digest_message, digest))


def _mail_digest(store: Store, service: "Service", digest: Digest) -> None:
    from sitewatch.digest.documents import as_mail, as_markdown, file_name

    copies = {} if digest.captures else readable_copies(store, outline_of(digest), _MAX_ATTACHED)
    for limit in (200, 100, 50, 30, 20, 10, 5, 1):
        outline = outline_of(digest, limit)
        html = as_mail(outline, attached=copies)
        if len(html.encode()) <= _MAIL_SIZE:
            break
    files = {file_name(ref): copies[ref] for ref in outline.captures() if ref in copies}
    if not outline.is_whole:
        files["digest.md"] = as_markdown(outline_of(digest, _MAX_IN_ATTACHMENT))
    service.send_mail(digest_subject(digest), html, files)
