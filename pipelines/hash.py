from typing import Any

from sitewatch import content
from sitewatch.items import CaptureItem


class Hash:
    """Makes the version: the ordered sections, with digests of their text alone."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, CaptureItem) and item.document and item.sections is not None:
            item.version = content.hash_sections(item.document, tuple(item.sections))
        return item
