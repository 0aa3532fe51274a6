"""One message, written for its target and sent."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from sitewatch.config.model import Config
from sitewatch.deliver import webhook
from sitewatch.deliver.queues import Message
from sitewatch.deliver.targets import Address, covers
from sitewatch.operations.briefing.capture_links import readable_copies, review_links
from sitewatch.operations.briefing.digest import digest_of, entries_of
from sitewatch.report.digest import LAYERS, Digest
from sitewatch.report.message import alert, digest_message, digest_subject
from sitewatch.report.outline import outline_of
from sitewatch.store import briefing
from sitewatch.store.database import Store
from sitewatch.structure.events import Event

if TYPE_CHECKING:
    from sitewatch.deliver.service import Service

_MAIL_SIZE = 95_000  # Gmail cuts a message off at 102 KB
_MAX_ATTACHED = 20  # captures
_MAX_IN_ATTACHMENT = 2000  # events in each part


def send_message(store: Store, config: Config, address: Address, message: Message) -> None:
    """Raises `NotDelivered`."""
    events = briefing.events_by_id(store, message.event_ids)
    if message.parcels[0].is_digest:
        digest = _digest(store, config, message, events)
        if address.is_webhook:
            webhook.post(address, {"events": events, "digest": digest})
        else:
            _send_digest(store, _service(address), digest)
    elif events and address.is_webhook:
        webhook.post(address, {"events": events})
    elif events:
        service = _service(address)
        text = alert(entries_of(store, events), service.channel, review_links(config, events))
        service.send(text.subject, text.body)


def _service(address: Address) -> "Service":
    from sitewatch.deliver.service import Service

    return Service(address.url)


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
    if not service.takes_html_mail:
        text = digest_message(digest, service.channel)
        service.send(text.subject, text.body)
        return
    from sitewatch.report.documents import as_mail, as_markdown, file_name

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
