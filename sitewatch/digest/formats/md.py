"""Markdown."""

from sitewatch.digest.capture_links import with_file_links
from sitewatch.digest.documents import as_markdown
from sitewatch.digest.outline import outline_of
from sitewatch.digest.shape import Digest
from sitewatch.store.database import Store


def write(digest: Digest, store: Store) -> str:
    return as_markdown(outline_of(with_file_links(store, digest)))
