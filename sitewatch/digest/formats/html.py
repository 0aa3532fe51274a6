"""One HTML file. It gets forwarded, so without a review page it carries its captures along."""

from sitewatch.digest.capture_links import readable_copies
from sitewatch.digest.documents import as_html
from sitewatch.digest.outline import outline_of
from sitewatch.digest.shape import Digest
from sitewatch.store.database import Store

_MAX_EMBEDDED = 100


def write(digest: Digest, store: Store) -> str:
    outline = outline_of(digest)
    copies = {} if digest.captures else readable_copies(store, outline, _MAX_EMBEDDED)
    return as_html(outline, embedded=copies)
