"""Raw bodies, each stored once under its digest."""

from hashlib import sha256

from sitewatch.content.values import Capture
from sitewatch.sitewide.state import Baseline
from sitewatch.store.compression import decompress, decompress_against
from sitewatch.store.database import Store


def digest_of(body: bytes) -> str:
    return sha256(body).hexdigest()


def body_of(store: Store, digest: str) -> bytes | None:
    sql = """SELECT own.body, base.body FROM captures AS own
        LEFT JOIN captures AS base ON base.digest = own.base WHERE own.digest = ?"""
    for packed, base in store.execute(sql, [digest]).fetchall():
        return decompress_against(decompress(base), packed) if base else decompress(packed)
    return None


def capture_of(store: Store, baseline: Baseline) -> Capture:
    return baseline.with_body(body_of(store, baseline.capture) or b"")


def capture_type(store: Store, digest: str) -> str | None:
    kind: str | None = store.value("SELECT content_type FROM captures WHERE digest = ?", [digest])
    return kind
