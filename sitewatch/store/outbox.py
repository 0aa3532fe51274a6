"""What waits in the outbox, for `outbox` and `status` to show. notify/ fills and empties it."""

from msgspec import Struct

from sitewatch.store.database import Store


class Backlog(Struct, frozen=True, kw_only=True):
    """What one target has not had yet. No field holds an address or a secret."""

    route: str
    target: str  # such as "webhook", "slack://" or "${SLACK_URL}"
    owed: int  # messages
    parked: int  # messages
    events: int  # in those messages
    for_next_digest: int  # events
    oldest_at: str | None
    last_attempt_at: str | None
    last_error: str | None


def backlogs(store: Store) -> list[Backlog]:
    """A summary for each target that has something in the outbox."""
    # Beside a single max(), SQLite takes the bare columns from the row that holds the maximum.
    sql = """SELECT route, label AS target, last_error, max(last_attempt_at) AS last_attempt_at,
        count(DISTINCT batch) FILTER (WHERE state = 'owed') AS owed,
        count(DISTINCT batch) FILTER (WHERE state = 'parked') AS parked,
        sum(json_array_length(event_ids) * (state != 'gathering')) AS events,
        sum(json_array_length(event_ids) * (state = 'gathering')) AS for_next_digest,
        (SELECT min(until) FROM outbox AS same WHERE same.route = outbox.route
            AND same.target = outbox.target AND same.state != 'gathering') AS oldest_at
        FROM outbox GROUP BY route, outbox.target ORDER BY route, label"""
    return list(store.rows(Backlog, sql))
