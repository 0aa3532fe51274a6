from typing import Any

from itemadapter import ItemAdapter


class Diff:
    """Compares the version with the page's baseline."""

    def process_item(self, item: Any) -> Any:
        page = ItemAdapter(item)
        version, basis = page.get("version"), page.get("basis")
        if version and basis and not version.not_found:
            page["judgement"] = basis.judge(version)
        return item
