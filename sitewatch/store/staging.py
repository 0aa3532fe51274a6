"""Where a site's results wait for its verdict.

These are temporary tables: they take no lock on the store, spill to disk as they grow, and vanish
with the process, however it ends.
"""

from collections.abc import Callable, Iterator

import msgspec
from msgspec.structs import replace

from sitewatch.content.values import Capture
from sitewatch.sitewide.outcome import Attachment, Outcome, Role
from sitewatch.sitewide.state import Baseline
from sitewatch.store import captures
from sitewatch.store.compression import compress, decompress
from sitewatch.store.database import Store

_TABLES = (
    """CREATE TEMP TABLE IF NOT EXISTS staged_outcomes (
        site TEXT, key TEXT, is_plain INTEGER, body BLOB, PRIMARY KEY (site, key))""",
    """CREATE TEMP TABLE IF NOT EXISTS staged_captures (
        site TEXT, digest TEXT, content_type TEXT, size INTEGER, body BLOB,
        PRIMARY KEY (site, digest))""",
)
_OUTCOME = msgspec.msgpack.Decoder(Outcome)


class Staging:
    """`borrow` gives a stored capture by its digest, where the store is on another machine."""

    def __init__(
        self, store: Store, site: str, borrow: Callable[[str], bytes] | None = None
    ) -> None:
        self._borrow = borrow
        self.store = store
        self.site = site
        for table in _TABLES:
            store.execute(table)

    def add(self, outcome: Outcome, *, is_plain: bool = False) -> None:
        """A plain outcome is a known page's, with no difference: it bears on no other verdict."""
        row = [self.site, outcome.key, is_plain, msgspec.msgpack.encode(outcome)]
        self.store.execute("INSERT OR REPLACE INTO staged_outcomes VALUES (?, ?, ?, ?)", row)

    def attach(self, key: str, role: Role, files: tuple[Attachment, ...]) -> None:
        """Names further files in an outcome that is staged already."""
        if outcome := self.outcome(key):
            outcome = replace(outcome, attachments=outcome.attachments | {role: files})
            sql = "UPDATE staged_outcomes SET body = ? WHERE site = ? AND key = ?"
            self.store.execute(sql, [msgspec.msgpack.encode(outcome), self.site, key])

    def outcome(self, key: str) -> Outcome | None:
        sql = "SELECT body FROM staged_outcomes WHERE site = ? AND key = ?"
        body = self.store.value(sql, [self.site, key])
        return _OUTCOME.decode(body) if body else None

    def outcomes(self, *, with_plain: bool = True) -> Iterator[Outcome]:
        """In the order of their keys."""
        sql = "SELECT body FROM staged_outcomes WHERE site = ? AND is_plain <= ? ORDER BY key"
        return (_OUTCOME.decode(row[0]) for row in self.store.execute(sql, [self.site, with_plain]))

    def keep(self, body: bytes, content_type: str) -> str:
        """Stage a capture, and return its digest."""
        digest = captures.digest_of(body)
        row = [self.site, digest, content_type, len(body), compress(body)]
        self.store.execute("INSERT OR IGNORE INTO staged_captures VALUES (?, ?, ?, ?, ?)", row)
        return digest

    def body_of(self, digest: str) -> bytes:
        """A capture, whether it is staged or stored."""
        sql = "SELECT body FROM staged_captures WHERE site = ? AND digest = ?"
        packed = self.store.value(sql, [self.site, digest])
        if packed:
            return decompress(packed)
        return self._borrow(digest) if self._borrow else captures.body_of(self.store, digest) or b""

    def capture_of(self, baseline: Baseline) -> Capture:
        return baseline.with_body(self.body_of(baseline.capture))

    def commit_capture(self, digest: str | None) -> None:
        """Move a capture into the store, now that something points at it."""
        self.store.execute(
            """INSERT OR IGNORE INTO captures (digest, content_type, size, body)
            SELECT digest, content_type, size, body FROM staged_captures
            WHERE site = ? AND digest = ?""",
            [self.site, digest],
        )

    def clear(self) -> None:
        for table in ("staged_outcomes", "staged_captures"):
            self.store.execute(f"DELETE FROM {table} WHERE site = ?", [self.site])
