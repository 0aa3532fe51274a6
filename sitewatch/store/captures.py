"""Raw bodies, each stored once under its digest.

A page with a counter on it leaves a capture at every check. Compressed against the page's last real
version, each takes some tens of bytes in place of some thousands.
"""

from hashlib import sha256

from sitewatch.content.values import Capture
from sitewatch.sitewide.state import Baseline
from sitewatch.store.compression import compress_against, decompress, decompress_against
from sitewatch.store.database import Store


def digest_of(body: bytes) -> str:
    return sha256(body).hexdigest()


def body_of(store: Store, digest: str) -> bytes | None:
    """The capture's bytes, or None if the store lacks it."""
    sql = """SELECT own.body, base.body FROM captures AS own
        LEFT JOIN captures AS base ON base.digest = own.base WHERE own.digest = ?"""
    for packed, base in store.execute(sql, [digest]).fetchall():
        return decompress_against(decompress(base), packed) if base else decompress(packed)
    return None


def capture_of(store: Store, baseline: Baseline) -> Capture:
    return baseline.with_body(body_of(store, baseline.capture) or b"")


def find(store: Store, digest: str, url: str) -> Capture | None:
    """The capture as if it were read from `url`, or None if the store lacks it."""
    body = body_of(store, digest)
    return None if body is None else Capture(url, body, capture_type(store, digest) or "")


def capture_type(store: Store, digest: str) -> str | None:
    kind: str | None = store.value("SELECT content_type FROM captures WHERE digest = ?", [digest])
    return kind


def has_capture(store: Store, digest: str) -> bool:
    return bool(store.value("SELECT 1 FROM captures WHERE digest = ?", [digest]))


def shrink(store: Store, doc_id: str, digest: str) -> None:
    """Store a capture as its difference from the page's last real version, if that halves it.

    A base is always whole, so that reading a capture takes at most two steps.
    """
    whole = store.value(
        """SELECT body FROM captures WHERE digest = :digest AND base IS NULL
        AND NOT EXISTS (SELECT 1 FROM captures WHERE base = :digest)""",
        {"digest": digest},
    )
    found = store.execute(
        """SELECT digest, body FROM captures WHERE digest != ? AND digest = (
            SELECT coalesce(base, digest) FROM versions JOIN captures ON digest = capture
            WHERE doc_id = ? AND kind != 'noise' ORDER BY id DESC LIMIT 1)""",
        [digest, doc_id],
    ).fetchone()
    if whole is None or found is None:
        return
    base, packed = found
    delta = compress_against(decompress(packed), decompress(whole))
    if len(delta) < len(whole) / 2:
        sql = "UPDATE captures SET base = ?, body = ? WHERE digest = ?"
        store.execute(sql, [base, delta, digest])
