"""A capture, as the formats see it."""

from functools import cached_property
from urllib.parse import unquote, urlsplit

from sitewatch.content.values import Capture, Unreadable


def decode(capture: Capture) -> str:
    return encoding_and_text(capture)[1]


def encoding_and_text(capture: Capture) -> tuple[str, str]:
    """The name of the body's encoding, and its text."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(capture.content_type, capture.body, url=capture.url)


class Source:
    def __init__(self, capture: Capture) -> None:
        self.capture = capture
        self.body = capture.body
        self.declared = capture.content_type.partition(";")[0].strip().lower()

    @cached_property
    def text(self) -> str:
        return decode(self.capture)

    @cached_property
    def start(self) -> str:
        """Enough to tell one format from another, whatever the encoding."""
        return self.body[:2048].replace(b"\0", b"").decode("ascii", "ignore").lstrip().lower()

    @property
    def name(self) -> str:
        parts = urlsplit(self.capture.url)
        return unquote(parts.path.rstrip("/").rpartition("/")[2]) or parts.netloc

    def broken(self, kind: str, detail: str) -> Unreadable:
        return Unreadable(
            "unreadable",
            f"The body is not whole, valid {kind} ({detail}). Open the address to see what the"
            " server sends.",
        )

    def too_deep(self, kind: str, limit: int) -> Unreadable:
        return Unreadable(
            "unreadable",
            f"The {kind} is nested more than {limit} levels deep. Leave it out with `exclude`.",
        )
