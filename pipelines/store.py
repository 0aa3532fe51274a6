from typing import Any

from sitewatch.items import CaptureItem, Staged


class Store:
    """Stages the capture, and lets its check end in an outcome. Both wait for the site's commit."""

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, CaptureItem):
            return item
        if not item.is_stored:
            item.evidence_ref = item.staging.keep(item.capture.body, item.capture.content_type)
        # Taken out, since the check refers to the item too, and a circle would keep both in memory.
        conclude, item.conclude = item.conclude, None
        if conclude:
            await conclude(item)
        raise Staged(item)
