"""JSON, which leaves nothing out."""

from sitewatch.digest.capture_links import with_file_links
from sitewatch.digest.shape import Digest
from sitewatch.store.database import Store
from sitewatch.wording.terminal import as_json


def write(digest: Digest, store: Store) -> str:
    return as_json(with_file_links(store, digest)).decode()
