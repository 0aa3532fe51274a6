from typing import Any

from itemadapter import ItemAdapter

from sitewatch.content import cut_sections


class Section:
    """Cuts the document at its headings and stable containers."""

    def process_item(self, item: Any) -> Any:
        page = ItemAdapter(item)
        if (document := page.get("document")) is not None:
            page["sections"] = cut_sections(document)
        return item
