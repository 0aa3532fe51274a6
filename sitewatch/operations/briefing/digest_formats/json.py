"""JSON, which leaves nothing out."""

import msgspec

from sitewatch.operations.briefing.capture_links import with_file_links
from sitewatch.report.digest import Digest
from sitewatch.store.database import Store


def write(digest: Digest, store: Store) -> str:
    return msgspec.json.format(msgspec.json.encode(with_file_links(store, digest))).decode()
