from typing import Any

from itemadapter import ItemAdapter
from scrapy.exceptions import DropItem


class Store:
    """Stages the capture and drops it, so that feed exports hold events alone."""

    def process_item(self, item: Any) -> Any:
        page = ItemAdapter(item)
        if capture := page.get("capture"):
            page["evidence_ref"] = page["staging"].keep(capture.body, capture.content_type)
            raise DropItem("staged")
        return item
