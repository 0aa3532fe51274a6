"""Ties each pending line of news to the events that tell of it: in a run, and in an upgrade."""

from sqlite3 import Connection

# An echo stands for its cause. Of a shared edit's pages, the event names only the addresses.
_TIE = """WITH lines AS (
        SELECT news.id, news.site, news.run_id, doc_id, url FROM news INDEXED BY news_pending
        JOIN page_states USING (doc_id) WHERE pending AND {which}
    ), told AS (
        SELECT coalesce(follows, id) AS id, site, run_id, doc_id, pages FROM event_log
        WHERE (run_id, site) IN (SELECT run_id, site FROM lines)
        AND (muted IS NULL OR follows IS NOT NULL) AND kind NOT IN ('fault', 'recovered')
    ), addresses AS (
        SELECT id, site, run_id, url FROM lines UNION SELECT lines.id, site, run_id, source_url
        FROM lines JOIN versions USING (site, doc_id, run_id)
    ), shared AS (
        SELECT DISTINCT told.id, site, run_id, value AS url FROM told, json_each(pages)
    ), pairs (event, line) AS (
        SELECT told.id, lines.id FROM told JOIN lines USING (site, run_id, doc_id)
        UNION SELECT shared.id, addresses.id FROM shared JOIN addresses USING (site, run_id, url)
    )
    INSERT OR IGNORE INTO held_events (seq, line)
    SELECT seq, line FROM pairs CROSS JOIN event_log ON id = event WHERE muted IS NULL"""


def tie_run(connection: Connection, site: str, run_id: str) -> None:
    """For the pages that a run holds, once they and its events are stored."""
    connection.execute(_TIE.format(which="news.site = ? AND news.run_id = ?"), [site, run_id])


def tie_all(connection: Connection) -> None:
    connection.execute(_TIE.format(which="TRUE"))
