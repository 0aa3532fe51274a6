"""Raw bodies, each stored once under its digest."""

from hashlib import sha256

from sitewatch.content.values import Capture
from sitewatch.store.compression import decompress
from sitewatch.store.database import Store
from sitewatch.structure.state import Baseline


def digest_of(body: bytes) -> str:
    return sha256(body).hexdigest()


def body_of(store: Store, digest: str) -> bytes | None:
    packed = store.value("SELECT body FROM captures WHERE digest = ?", [digest])
    return None if packed is None else decompress(packed)


def capture_of(store: Store, baseline: Baseline) -> Capture:
    body = body_of(store, baseline.capture) or b""
    return Capture(baseline.source_url, body, baseline.content_type, baseline.robots_header)
