"""What the exports read: the public views, the pages' latest content, and every capture."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from sitewatch.sitewide.state import Page
from sitewatch.store.database import Store
from sitewatch.store.journal import StoredVersion

# Of a page, in a query on `pages`: it arrived, changed, left or came back at or after :since.
# A run is told by its end, since what it saw before :since was not in the store until then.
HAS_NEWS = """(changed_at >= :since OR doc_id IN (
    SELECT doc_id FROM news LEFT JOIN site_runs USING (site, run_id)
    WHERE coalesce(finished_at, at) >= :since))"""
_OF_SITE = "(:site IS NULL OR site = :site)"


class Filter(NamedTuple):
    """Which rows to export: those of one site, and those since a stamp."""

    site: str | None = None
    since: str | None = None


class Table(NamedTuple):
    columns: list[str]
    rows: Iterator[tuple[object, ...]]


def pages(store: Store, only: Filter) -> Table:
    sql = f"""SELECT * FROM pages WHERE {_OF_SITE} AND (:since IS NULL OR {HAS_NEWS})
        ORDER BY site, url"""
    return _table(store, sql, only)


def checks(store: Store, only: Filter) -> Table:
    sql = f"""SELECT * FROM checks WHERE {_OF_SITE} AND checked_at >= coalesce(:since, '')
        ORDER BY checked_at, site, url"""
    return _table(store, sql, only)


def notes(store: Store, only: Filter) -> Table:
    """The notes. One on a layer has no site."""
    sql = f"""SELECT notes.id, event_id, site, notes.layer, text, written_at
        FROM notes LEFT JOIN events ON events.id = event_id
        WHERE {_OF_SITE} AND written_at >= coalesce(:since, '') ORDER BY notes.id"""
    return _table(store, sql, only)


def _table(store: Store, sql: str, only: Filter) -> Table:
    cursor = store.execute(sql, only._asdict())
    return Table([column[0] for column in cursor.description], cursor)


class Taken(Struct, frozen=True):
    """A capture, with where and when it was taken."""

    url: str
    at: str
    digest: str
    content_type: str


def ever_read(store: Store, only: Filter, watched_sites: Sequence[str]) -> Iterator[Page]:
    """The pages that have had content. No time is known for one that is no longer watched."""
    sql = f"""SELECT * FROM page_states WHERE (:site IS NULL OR site = :site)
        AND doc_id IN (SELECT doc_id FROM versions)
        AND (:since IS NULL OR state IN ('unwatched', 'forgotten')
            OR site NOT IN (SELECT value FROM json_each(:sites))
            OR doc_id IN (SELECT doc_id FROM pages WHERE {HAS_NEWS}))
        ORDER BY site, key"""
    return store.rows(Page, sql, only._asdict() | {"sites": json.dumps(watched_sites)})


def versions_since(store: Store, page: Page, since: str) -> list[StoredVersion]:
    """The page's version at that time, and the later ones. Empty if it had none yet."""
    sql = """SELECT * FROM versions WHERE doc_id = :page AND id >= (
            SELECT max(versions.id) FROM versions LEFT JOIN site_runs USING (site, run_id)
            WHERE doc_id = :page AND coalesce(finished_at, at) < :since)
        ORDER BY id"""
    return list(store.rows(StoredVersion, sql, {"page": page.doc_id, "since": since}))


def arrivals(store: Store, since: str) -> set[str]:
    """The `doc_id` of each page with other news than an edit since then, such as its return."""
    sql = """SELECT doc_id FROM news LEFT JOIN site_runs USING (site, run_id)
        WHERE kind != 'changed' AND coalesce(finished_at, at) >= ?"""
    return set(store.column(sql, [since]))


def captures(store: Store, only: Filter, doc_ids: Sequence[str]) -> Iterator[Taken]:
    """The captures, oldest first: every version, and once each, whatever else was content.

    An attachment that was not fetched, such as a screenshot, goes by its role and its page's URL.
    """
    sql = """WITH others (site, doc_id, url, at, digest, content_type) AS (
            SELECT site, doc_id, json_extract(baseline, '$.source_url'),
                json_extract(baseline, '$.read_at'), json_extract(baseline, '$.capture'),
                json_extract(baseline, '$.content_type') FROM page_states
            UNION ALL SELECT site, NULL, url, coalesce(read_at, confirmed_at), capture, NULL
                FROM sources WHERE NOT absent
            UNION ALL SELECT site, doc_id, source_url, previous_observed_at, previous_evidence_ref,
                NULL FROM event_log WHERE kind NOT IN ('fault', 'recovered')
            UNION ALL SELECT site, doc_id, source_url, observed_at, evidence_ref, NULL
                FROM event_log WHERE kind NOT IN ('fault', 'recovered', 'page_moved')
        ), taken (site, doc_id, url, at, digest, content_type) AS (
            SELECT site, doc_id, source_url, at, capture, content_type FROM versions
            UNION ALL SELECT site, doc_id, url, min(at), digest, content_type FROM others
                WHERE digest NOT IN (SELECT capture FROM versions) GROUP BY site, url, digest
        ), of_pages AS (
            SELECT * FROM taken WHERE (:site IS NULL OR site = :site)
                AND (:pages = '[]' OR doc_id IN (SELECT value FROM json_each(:pages)))
        ), lists AS (
            SELECT attachments.site, list, role, url, min(attachments.at) AS at
            FROM of_pages JOIN attachments
                ON capture = digest AND attachments.doc_id = of_pages.doc_id
            WHERE max(attachments.at, of_pages.at) >= coalesce(:since, '')
            GROUP BY attachments.site, list, role, url
        ), chosen (url, at, digest, content_type) AS (
            SELECT url, at, digest, content_type FROM of_pages WHERE at >= coalesce(:since, '')
            UNION ALL SELECT coalesce(file.url, 'urn:' || role || ':' || lists.url),
                min(at), digest, NULL
            FROM lists JOIN attached_files AS file USING (site, list) GROUP BY 1, digest
        )
        SELECT DISTINCT url, at, digest,
            coalesce(chosen.content_type, captures.content_type) AS content_type
        FROM chosen JOIN captures USING (digest)
        ORDER BY at, url"""
    return store.rows(Taken, sql, only._asdict() | {"pages": json.dumps(doc_ids)})


def first_version_at(store: Store) -> str | None:
    """When the history that the store keeps begins."""
    at: str | None = store.value("SELECT min(at) FROM versions")
    return at
