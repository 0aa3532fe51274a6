"""Pages, their versions, and what is made from those: diffs, Markdown and evidence."""

from typing import Annotated, Literal, NoReturn

from flask import abort
from msgspec import Meta

from sitewatch.clock import stamp
from sitewatch.config.model import Site
from sitewatch.content import Unreadable
from sitewatch.errors import UsageError
from sitewatch.history.diff import Difference, between_versions, version_number
from sitewatch.history.markdown import PageMarkdown, page_markdown
from sitewatch.history.versions import History, PageVersion, find_capture, history_of, page_version
from sitewatch.sitewide import state as stored
from sitewatch.store import journal, lookup, pages
from sitewatch.web.api import queries
from sitewatch.web.api.endpoints import (
    PER_PAGE,
    Cursor,
    Endpoints,
    File,
    Limit,
    Listing,
    Row,
    Since,
    SiteFilter,
    key_of,
    listing,
)
from sitewatch.web.api.filters import known_site, start_of
from sitewatch.web.api.queries import Page
from sitewatch.web.context import config, find_site, not_found, store

endpoint = Endpoints()

VersionName = Annotated[
    str | None, Meta(description="A version's `number` or `evidence_ref`, or a date.")
]


@endpoint("GET", "/pages", errors=[404])
def list_pages(
    site: SiteFilter = None,
    url: Annotated[str | None, Meta(description="Only the page at this address.")] = None,
    state: Literal["live", "missing", "unread", "duplicate", "unwatched", "forgotten"]
    | None = None,
    since: Since = None,
    cursor: Cursor = None,
    limit: Limit = PER_PAGE,
) -> Listing[Page]:
    """Pages by site and address, as `sitewatch export pages` has them.

    With `since`, those that arrived, changed, went missing or came back since then.
    """
    named = None if url is None else lookup.pages_named(config(), store(), url)
    found = queries.pages_after(
        store(),
        key_of(cursor, queries.PageKey, ("", "")),
        limit + 1,
        site=known_site(site),
        state=state,
        since=None if since is None else stamp(start_of(since)),
        doc_ids=None if named is None else [page.doc_id for page in named],
    )
    return listing(found, limit, cursor)


@endpoint("GET", "/pages/{doc_id}")
def get_page(doc_id: str) -> Page:
    """One page, as it is now."""
    return queries.page_by_id(store(), doc_id) or _no_page(doc_id)


@endpoint("GET", "/pages/{doc_id}/history")
def get_history(doc_id: str) -> History:
    """All of a page's versions and events, as `sitewatch history --json` prints them."""
    return history_of(store(), page_or_404(doc_id))


@endpoint("GET", "/pages/{doc_id}/versions")
def list_versions(
    doc_id: str, cursor: Cursor = None, limit: Limit = PER_PAGE
) -> Listing[PageVersion]:
    """A page's versions, oldest first, each with its edits."""
    after = key_of(cursor, Row, 0)
    versions = enumerate(journal.versions_of(store(), page_or_404(doc_id).doc_id), 1)
    found = (
        (version.id, page_version(store(), number, version))
        for number, version in versions
        if (version.id or 0) > after
    )
    return listing(found, limit, cursor)


@endpoint("GET", "/pages/{doc_id}/diff", errors=[409])
def diff_versions(doc_id: str, before: VersionName = None, after: VersionName = None) -> Difference:
    """Two versions under today's rules, as `sitewatch diff --json` prints them.

    `after` is the latest by default, and `before` the one before `after`.
    """
    page = page_or_404(doc_id)
    return between_versions(store(), _site_of(page), page, before, after)


@endpoint("GET", "/pages/{doc_id}/markdown", errors=[409])
def get_markdown(doc_id: str, version: VersionName = None) -> PageMarkdown:
    """A page as `sitewatch export markdown` writes it, or one of its versions."""
    page, chosen = page_or_404(doc_id), None
    if version and (versions := journal.versions_of(store(), page.doc_id)):
        chosen = versions[version_number(versions, version) - 1]
    try:
        return page_markdown(store(), _site_of(page), page, chosen)
    except Unreadable as problem:
        abort(409, f"{page.url} has no Markdown. {problem.message}")


@endpoint("GET", "/evidence/{ref}")
def get_evidence(ref: str) -> File:
    """A capture or an attachment, as `sitewatch evidence` prints it.

    `ref` is an `evidence_ref`, a `screenshot_ref`, an attachment's `digest` or an event's `id`.
    """
    try:
        found = find_capture(store(), ref)
    except UsageError as error:
        not_found(str(error))
    return File(found.digest, found.body, found.content_type)


def page_or_404(doc_id: str) -> stored.Page:
    return pages.by_id(store(), doc_id) or _no_page(doc_id)


def _no_page(doc_id: str) -> NoReturn:
    not_found(f"No page has the doc_id {doc_id[:80]!r}. GET /pages?url=... finds a page's.")


def _site_of(page: stored.Page) -> Site:
    return find_site(page.site) or abort(
        409, f"{page.site} was removed, and its rules are needed for this. Add it again."
    )
