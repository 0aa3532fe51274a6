"""The digest of a period as a document."""

from datetime import datetime
from importlib import import_module

from msgspec.structs import replace

from sitewatch.config.model import Config
from sitewatch.digest import formats as digest_formats
from sitewatch.digest.capture_links import review_links
from sitewatch.digest.reading import period_digest
from sitewatch.store.database import Store


def digest_document(
    store: Store, config: Config, since: datetime, now: datetime, site: str | None, form: str
) -> str:
    """`form` is one of `digest_formats.NAMES`."""
    digest = period_digest(store, config, since, now, site)
    digest = replace(digest, captures=review_links(config, digest.entries))
    text: str = import_module(f"{digest_formats.__name__}.{form}").write(digest, store)
    return text
