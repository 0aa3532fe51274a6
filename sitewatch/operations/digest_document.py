"""The digest of a period as a document, with links that work where it will be read."""

from datetime import datetime

import msgspec
from msgspec.structs import replace

from sitewatch.config.model import Config
from sitewatch.operations.capture_links import file_links, readable_copies, review_links
from sitewatch.operations.digest import period_digest
from sitewatch.report.documents import as_html, as_markdown
from sitewatch.report.outline import outline_of
from sitewatch.store.database import Store

_MAX_EMBEDDED = 100


def digest_document(
    store: Store, config: Config, since: datetime, now: datetime, site: str | None, form: str
) -> str:
    """`form` is "md", "html" or "json". HTML gets forwarded, so it carries its captures along."""
    digest = period_digest(store, config, since, now, site)
    outline, links = outline_of(digest), review_links(config, digest.entries)
    if form == "html" and not links:
        return as_html(outline, embedded=readable_copies(store, outline, _MAX_EMBEDDED))
    digest = replace(digest, captures=links or file_links(store, outline))
    if form == "json":
        return msgspec.json.format(msgspec.json.encode(digest)).decode()
    outline = replace(outline, digest=digest)
    return as_html(outline, embedded={}) if form == "html" else as_markdown(outline)
