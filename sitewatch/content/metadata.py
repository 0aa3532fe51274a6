"""What a page tells search engines."""

from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser

from sitewatch.config.model import PageRules
from sitewatch.content.readings import Metadata
from sitewatch.content.values import Capture, Change


def read_metadata(tree: LexborHTMLParser, capture: Capture, rules: PageRules) -> Metadata:
    title = tree.css_first("title")
    return Metadata(" ".join(title.text().split()) if title else "")


def metadata_changes(
    before: Metadata, after: Metadata, rules: PageRules, visible: Sequence[Change] = ()
) -> list[Change]:
    return []
