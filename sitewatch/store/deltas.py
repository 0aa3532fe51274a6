"""A capture that differs from its page's last real version only in noise is kept as that noise.

A page with a counter on it leaves a capture at every check. Compressed against the earlier one,
each takes some tens of bytes in place of some thousands.
"""

from sitewatch.store.compression import compress_against, decompress
from sitewatch.store.database import Store


def shrink(store: Store, doc_id: str, digest: str) -> None:
    """A base is always whole, so that reading a capture takes at most two steps."""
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
