from typing import Any

from sitewatch import content
from sitewatch.items import CaptureItem


class Normalize:
    """Parses the capture once: boilerplate is marked, and whitespace and markup stop mattering."""

    def process_item(self, item: Any) -> Any:
        if isinstance(item, CaptureItem):
            try:
                item.document = content.normalize(item.capture, item.rules, item.any_format)
            except content.Unreadable as problem:
                item.problem = problem
        return item
