from typing import Any

from itemadapter import ItemAdapter

from sitewatch.content import hash_sections


class Hash:
    """Makes the version: the ordered sections, with digests of their text alone."""

    def process_item(self, item: Any) -> Any:
        page = ItemAdapter(item)
        if (sections := page.get("sections")) is not None:
            page["version"] = hash_sections(page["document"], sections)
        return item
