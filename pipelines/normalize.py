from typing import Any

from itemadapter import ItemAdapter

from sitewatch.content import Unreadable, normalize


class Normalize:
    """Parses the capture once: boilerplate is marked, and whitespace and markup stop mattering."""

    def process_item(self, item: Any) -> Any:
        page = ItemAdapter(item)
        if capture := page.get("capture"):
            try:
                page["document"] = normalize(capture, page["rules"], page["any_format"])
            except Unreadable as problem:
                page["problem"] = problem
        return item
