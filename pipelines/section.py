from typing import Any

from sitewatch import content
from sitewatch.items import CaptureItem


class Section:
    """Cuts the document at its headings and stable containers."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, CaptureItem) and item.document:
            item.sections = content.cut_sections(item.document)
        return item
