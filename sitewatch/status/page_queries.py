"""The pages whose latest versions `status` points out."""

from collections import Counter

from sitewatch.status.shape import Rewrite, Swing, Unstable
from sitewatch.store.database import Store

RECENT_CHECKS = 10
_LISTED = 20
_CHANGES_READ = 500
_FEWEST_CHANGES = 4
_SHORTEST_TEXT = 200  # characters: on a shorter page, any edit is a large share
_EDITS = "FROM event_log WHERE doc_id = {} AND observed_at = {} AND muted IS NULL"


def upheavals(store: Store, site: str, since: str) -> tuple[list[Swing], list[Rewrite]]:
    """Of the latest edits: those that moved a third of the sections, or else half of the text."""
    sql = f"""SELECT new.doc_id, new.source_url, new.at, old.section_count, new.section_count,
            max(new.text_length, old.text_length),
            (SELECT total(length(previous_value)) + total(length(current_value))
             {_EDITS.format("new.doc_id", "new.at")})
        FROM versions AS new JOIN versions AS old ON old.id = (
            SELECT id FROM versions WHERE doc_id = new.doc_id AND id < new.id
            ORDER BY id DESC LIMIT 1)
        WHERE new.site = ? AND new.kind = 'changed' AND new.at >= ?
        ORDER BY new.at DESC LIMIT {_CHANGES_READ}"""
    swings: list[Swing] = []
    rewrites: list[Rewrite] = []
    for doc_id, url, at, was, now, length, touched in store.execute(sql, [site, since]):
        if abs(now - was) >= max(3, was / 3):
            swings.append(Swing(url, at, was, now))
        elif now == was and _SHORTEST_TEXT <= length <= 2 * touched and len(rewrites) < _LISTED:
            share = min(_rewritten(store, doc_id, at) / length, 1)
            rewrites += [Rewrite(url, at, round(share, 2))] if share >= 0.5 else []
    return swings[:_LISTED], rewrites


def _rewritten(store: Store, doc_id: str, at: str) -> float:
    """In characters. An event holds whole sentences, of which one word may have changed."""
    sql = f"SELECT ifnull(previous_value, ''), ifnull(current_value, '') {_EDITS.format('?', '?')}"
    total = 0.0
    for values in store.execute(sql, [doc_id, at]):
        # By runs of four characters, which serves for scripts without spaces too.
        old, new = ({text[i : i + 4] for i in range(len(text))} for text in values)
        total += max(map(len, values)) * (1 - len(old & new) / max(len(old), len(new), 1))
    return total


def unstable(store: Store, site: str, since: str) -> list[Unstable]:
    """The pages that changed on four in five of their last checks."""
    sql = f"""SELECT doc_id FROM versions WHERE site = ? AND kind = 'changed' AND at >= ?
        ORDER BY at DESC LIMIT {_CHANGES_READ * RECENT_CHECKS}"""
    changes = Counter(store.column(sql, [site, since]))
    often = [doc_id for doc_id, times in changes.items() if times >= _FEWEST_CHANGES]
    likeliest = sorted(often, key=changes.__getitem__, reverse=True)[: 3 * _LISTED]
    found = [
        page
        for doc_id in likeliest
        if (page := _lately(store, doc_id, since))
        and page.changes >= max(_FEWEST_CHANGES, 0.8 * page.checks)
    ]
    return sorted(found, key=lambda page: (-page.changes, page.url))[:_LISTED]


def _lately(store: Store, doc_id: str, since: str) -> Unstable | None:
    sql = f"""WITH checks AS (SELECT run_id FROM url_checks WHERE url_id = :page AND cause IS NULL
            ORDER BY id DESC LIMIT {RECENT_CHECKS})
        SELECT url, (SELECT count(*) FROM checks) AS checks,
            (SELECT count(*) FROM versions WHERE doc_id = :page AND at >= :since
             AND kind = 'changed' AND run_id IN checks) AS changes
        FROM page_states WHERE doc_id = :page AND state = 'live'"""
    return store.row(Unstable, sql, {"page": doc_id, "since": since})
