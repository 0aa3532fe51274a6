"""JSON, which leaves nothing out."""

from sitewatch.operations.briefing.capture_links import with_file_links
from sitewatch.report.digest import Digest
from sitewatch.report.terminal import as_json
from sitewatch.store.database import Store


def write(digest: Digest, store: Store) -> str:
    return as_json(with_file_links(store, digest)).decode()
