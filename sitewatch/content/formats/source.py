"""A capture, as the formats see it."""

import codecs
import re
from functools import cached_property
from urllib.parse import unquote, urlsplit

from sitewatch.content.html.text import composed
from sitewatch.content.values import Capture, Unreadable

# Browsers read these labels as the larger character sets.
_SUPERSETS = {"gbk": "gb18030", "euc_jp": "euc_jis_2004", "iso2022_jp": "iso2022_jp_ext"}
# For an undeclared encoding, w3lib takes the domain's country as a hint. With no country, it
# reads a lone "£" as the Polish "Ł", so such a domain counts as a Western one.
_IN_A_COUNTRY = re.compile(r"\w+://[^/?#]*\.(?!ai|cc|co|eu|fm|in|me|to|tv)[a-z]{2}(?:[:/?#]|$)")
_WESTERN_URL = "https://example.co.uk/"


def _show_bytes(error: UnicodeError) -> tuple[str, int]:
    """One U+FFFD for every byte would hide edits, and a backslash would break JSON."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(f"‹x{byte:02X}›" for byte in error.object[error.start : error.end]), error.end


codecs.register_error("sitewatch.show_bytes", _show_bytes)


def decode(capture: Capture) -> str:
    return encoding_and_text(capture)[1]


def encoding_and_text(capture: Capture) -> tuple[str, str]:
    """The name of the body's encoding, and its text. A byte that does not decode reads ‹xA3›."""
    from w3lib.encoding import html_encoding

    hint = capture.url if _IN_A_COUNTRY.match(capture.url) else _WESTERN_URL
    encoding = html_encoding(capture.content_type, capture.body, url=hint)
    text = capture.body.decode(_SUPERSETS.get(encoding, encoding), "sitewatch.show_bytes")
    return encoding, text.removeprefix("\ufeff")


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
        return composed(unquote(parts.path.rstrip("/").rpartition("/")[2])) or parts.netloc

    @property
    def is_table(self) -> bool:
        """Whether it is named as CSV or TSV is."""
        return self.name.lower().endswith((".csv", ".tsv"))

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
