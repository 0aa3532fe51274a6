"""Ways for a digest's reader to reach a capture: the review page, a file here, or a copy."""

from collections.abc import Iterable
from itertools import islice

from msgspec.structs import replace

from sitewatch.config.model import Config, PageRules
from sitewatch.content.sniffing import document_ending
from sitewatch.digest.abridged import AbridgedDigest, abridge
from sitewatch.digest.contents import Digest
from sitewatch.events import Event
from sitewatch.store import captures
from sitewatch.store.database import Store, explained
from sitewatch.wording.text import inert_url, moment, printable

_COPIES_SIZE = 3_000_000  # characters in all the copies of one digest


def review_links(config: Config, events: Iterable[Event]) -> dict[str, str]:
    """The URL of each capture on the review page, by ref. Empty without a `review_url`."""
    if not config.review_url:
        return {}
    base = inert_url(config.review_url.rstrip("/"))
    refs = (ref for event in events for ref in (event.evidence_ref, event.previous_evidence_ref))
    return {ref: f"{base}/captures/{ref}" for ref in refs if ref}


def with_file_links(store: Store, digest: Digest) -> Digest:
    """The digest with links, for a program on this machine.

    If it has none, its captures become files that run no script.
    """
    if digest.captures:
        return digest
    folder, links = store.path.parent.resolve() / "evidence", {}
    for ref in abridge(digest).captures():
        body = captures.body_of(store, ref)
        if body is None:
            continue
        file = folder / f"{ref}.{'pdf' if body.startswith(b'%PDF-') else 'txt'}"
        if file.suffix == ".txt" and document_ending(body):
            # An office program would run what the file holds, so the link leads to its text.
            body = f"\ufeff{printable(_text_of(store, ref, '') or '')}\n".encode()
        with explained(file):
            if not file.is_file() or file.stat().st_size != len(body):
                folder.mkdir(exist_ok=True)
                file.write_bytes(body)
        links[ref] = file.as_uri()
    return replace(digest, captures=links)


def readable_copies(store: Store, abridged: AbridgedDigest, limit: int) -> dict[str, str]:
    """The text of the weightiest captures, for a reader who has nothing but the digest."""
    copies, room = {}, _COPIES_SIZE
    for ref, (url, at) in islice(abridged.captures().items(), limit):
        text = _text_of(store, ref, url)
        if text is not None and len(text) <= room:
            room -= len(text)
            # Apprise gives an attachment no charset, so a byte order mark says that it is UTF-8.
            copies[ref] = (
                f"\ufeff{url}\nThe text of this page as it was on {moment(at)} UTC\n"
                f"Its exact bytes: sitewatch evidence {ref}\n\n{printable(text)}\n"
            )
    return copies


def _text_of(store: Store, ref: str, url: str) -> str | None:
    from sitewatch.content import Unreadable, extract

    capture = captures.find(store, ref, url)
    if capture is None:
        return None
    try:
        version = extract(capture, PageRules())
    except Unreadable:
        return capture.body.decode(errors="replace")
    return "\n\n".join(filter(None, [version.title, version.metadata.description, version.text]))
