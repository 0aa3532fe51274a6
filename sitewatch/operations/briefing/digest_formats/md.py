"""Markdown."""

from sitewatch.operations.briefing.capture_links import with_file_links
from sitewatch.report.digest import Digest
from sitewatch.report.documents import as_markdown
from sitewatch.report.outline import outline_of
from sitewatch.store.database import Store


def write(digest: Digest, store: Store) -> str:
    return as_markdown(outline_of(with_file_links(store, digest)))
