"""Documents other than HTML."""

from sitewatch.config.model import PageRules
from sitewatch.content.readings import Data
from sitewatch.content.values import Capture, Change


def decode(capture: Capture) -> str:
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(capture.content_type, capture.body, url=capture.url)[1]


def read_data(capture: Capture, rules: PageRules, any_format: bool = False) -> Data | None:
    return None


def data_changes(before: Data, after: Data, rules: PageRules) -> list[Change]:
    return []
