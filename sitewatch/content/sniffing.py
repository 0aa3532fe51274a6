"""Which format and encoding a body has, from its Content-Type, its address and its first bytes.

Every fetch asks, so this imports no parser, and compiles an expression only when it is used.
"""

import codecs
import json
import re
from collections.abc import Callable
from functools import cached_property
from io import BytesIO
from unicodedata import normalize
from urllib.parse import unquote, urlsplit

from sitewatch.content.values import Capture, Unreadable

_HTML_TYPES = ("text/html", "application/xhtml+xml")
# Excel's types say as little as these others: Windows gives them to CSV files.
_UNDECLARED = r"|.*/(octet-stream|unknown|(x-|force-)?download|binary|.*excel)"
_ASSETS = r"(image|audio|video|font)/.*|text/css|.*(java|ecma)script"
_PROLOGUE = r"(?s)(?:<!--.*?-->\s*|<[?!](?!doctype html)[^>]*>\s*)*+"
_XHTML = rf"{_PROLOGUE}<(!doctype html|html)[\s>]"
_MARKUP = (
    rf"{_PROLOGUE}<(!doctype html|html|head|body|script|div|p|h\d|title|meta|table|a|br?)[\s>/]"
)
# The first element, passing over comments and the markup of a warning that PHP printed.
_FIRST_TAG = (
    r"(?si)<!--.*?(?:-->|\Z)"
    r"|<(?!(?:br?|p|i|font|div|span|pre|script|meta|table|t[rdh])\b)(\w[\w:.-]*)"
)
_FEED_ROOT = r"(?i)(?:[\w.-]+:)?(?:rss|feed|rdf)"
_CONTROL_BYTE = rb"[\x00-\x08\x0e-\x19\x1c-\x1f]"
_START = 2048  # bytes that a format is told by

_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ZIP_HEADER = 30  # bytes before the name of an archive's first part
_OFFICE_PART = (
    rb"\[Content_Types\]|\[trash\]|_rels/|docProps/|docMetadata/|customXml/|word/|xl/|mimetype"
    rb"|META-INF/manifest\.xml|manifest\.rdf|(?:content|styles|meta|settings)\.xml|layout-cache"
    rb"|Configurations2/|Thumbnails/|Pictures/"
)
_OFFICE_TYPES = (
    r".*(wordprocessingml\.document|spreadsheetml\.sheet|ms-excel\.sheet\.macroenabled\.12"
    r"|opendocument\.(text|spreadsheet|presentation))"
)
_OFFICE_ENDINGS = (".docx", ".xlsx", ".xlsm", ".xls", ".odt", ".ods", ".odp")
_ODF_TYPE = rb"application/vnd\.oasis\.opendocument\.(text|spreadsheet|presentation)"

# Browsers read these labels as the larger character sets.
_SUPERSETS = {"gbk": "gb18030", "euc_jp": "euc_jis_2004", "iso2022_jp": "iso2022_jp_ext"}
# For an undeclared encoding, w3lib takes the domain's country as a hint. With no country, it
# reads a lone "£" as the Polish "Ł", so such a domain counts as a Western one.
_IN_A_COUNTRY = r"\w+://[^/?#]*\.(?!ai|cc|co|eu|fm|in|me|to|tv)[a-z]{2}(?:[:/?#]|$)"
_WESTERN_URL = "https://example.co.uk/"


class Body:
    """A capture's body, with its text and what its type and address say of it."""

    def __init__(self, capture: Capture) -> None:
        self.capture = capture
        self.raw = capture.body
        self.declared = media_type(capture.content_type)

    @cached_property
    def text(self) -> str:
        return decode(self.capture)

    @cached_property
    def start(self) -> str:
        """Enough to tell one format from another, whatever the encoding."""
        return self.raw[:_START].replace(b"\0", b"").decode("ascii", "ignore").lstrip().lower()

    @property
    def name(self) -> str:
        parts = urlsplit(self.capture.url)
        return normalize("NFC", unquote(parts.path.rstrip("/").rpartition("/")[2])) or parts.netloc

    @property
    def is_table(self) -> bool:
        """Whether it is declared or named as CSV or TSV."""
        is_declared = re.search("[ct]sv|-separated", self.declared)
        return bool(is_declared) or self.name.lower().endswith((".csv", ".tsv"))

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


def media_type(content_type: str) -> str:
    """A Content-Type header's type, in lower case and without its parameters."""
    return content_type.partition(";")[0].strip().lower()


def is_html(content_type: str, body: bytes = b"") -> bool:
    """Whether a response is declared as HTML, or declares nothing and starts as HTML does."""
    declared = media_type(content_type)
    if declared in ("", "application/octet-stream"):
        return body.lstrip()[:9].lower().startswith((b"<!doctype", b"<html"))
    return declared.startswith(_HTML_TYPES)


def format_of(body: Body) -> str | None:
    """The name of its format, or None for HTML.

    Servers send documents, JSON and feeds under any type, and everything as octet-stream.
    """
    declared = body.declared
    if re.fullmatch(_ASSETS, declared):
        return "bytes"
    if office_kind(body):
        return "office"
    if _is_calendar(body):
        return "calendar"
    name = next(name for name, (types, _) in _SIGNS.items() if re.fullmatch(types, declared))
    is_undeclared = re.fullmatch(_UNDECLARED, declared) or (name == "bytes" and body.is_table)
    if is_undeclared or declared in (*_HTML_TYPES, "text/plain"):
        for sniffed, is_content in (("pdf", _is_pdf), ("json", _is_json), ("xml", _is_feed)):
            if is_content(body):
                return sniffed
    is_xhtml = declared.endswith("xml") and re.match(_XHTML, body.start)
    if declared in _HTML_TYPES or is_xhtml:
        return None
    if not is_undeclared:
        return name
    if re.match(_MARKUP, body.start):
        return None
    return next(name for name, (_, is_content) in _SIGNS.items() if is_content(body))


def may_be_office(start: bytes) -> bool:
    """Whether a file's first bytes could be those of a Word, Excel or OpenDocument file."""
    is_package = start.startswith(_ZIP) and re.match(_OFFICE_PART, start[_ZIP_HEADER:_START])
    return bool(is_package) or start.startswith(_COMPOUND_FILE)


def office_kind(body: Body) -> str | None:
    """One of docx, xlsx, xls, odf, encrypted and damaged, or None for any other file."""
    if body.raw.startswith(_ZIP):
        return _package_kind(body)
    if not body.raw.startswith(_COMPOUND_FILE):
        return None

    def has_stream(name: str) -> bool:
        return f"{name}\0".encode("utf-16-le") in body.raw

    if has_stream("EncryptedPackage"):
        return "encrypted"
    if has_stream("WordDocument") or has_stream("PowerPoint Document"):
        return None  # either may have a workbook inside it
    is_named_so = body.name.lower().endswith(".xls")
    return "xls" if is_named_so or has_stream("Workbook") or has_stream("Book") else None


def document_ending(raw: bytes) -> str | None:
    """The ending under which a PDF or an office file opens, or None for any other body."""
    if raw.startswith(b"%PDF-"):
        return ".pdf"
    kind = office_kind(Body(Capture("", raw, "")))
    if kind == "odf" and (declared := re.search(_ODF_TYPE, raw[:_START])):
        return {b"text": ".odt", b"spreadsheet": ".ods", b"presentation": ".odp"}[declared[1]]
    return f".{kind}" if kind in ("docx", "xlsx", "xls") else None


def _package_kind(body: Body) -> str | None:
    from zipfile import ZipFile

    is_named_so = body.name.lower().endswith(_OFFICE_ENDINGS)
    if not (may_be_office(body.raw) or is_named_so or re.fullmatch(_OFFICE_TYPES, body.declared)):
        return None
    try:
        names = set(ZipFile(BytesIO(body.raw)).namelist())
    except Exception:  # zipfile raises half a dozen kinds for a damaged directory
        return "damaged"
    if any(re.fullmatch(r"word/document\d*\.xml", name) for name in names):
        return "docx"
    if "xl/workbook.xml" in names:
        return "xlsx"
    is_odf = "content.xml" in names and "META-INF/manifest.xml" in names
    if is_odf or re.search(_ODF_TYPE, body.raw[:_START]):
        return "odf"
    return "damaged" if is_named_so else None


def feed_root(text: str) -> re.Match[str] | None:
    """The start of the root element, if `text` is an RSS or Atom feed."""
    first = next((tag for tag in re.finditer(_FIRST_TAG, text) if tag[1]), None)
    return first if first and re.fullmatch(_FEED_ROOT, first[1]) else None


def decode(capture: Capture) -> str:
    """The text of a capture's body."""
    return encoding_and_text(capture)[1]


def encoding_and_text(capture: Capture) -> tuple[str, str]:
    """The name of the body's encoding, and its text. A byte that does not decode reads ‹xA3›."""
    from w3lib.encoding import html_encoding

    hint = capture.url if re.match(_IN_A_COUNTRY, capture.url) else _WESTERN_URL
    encoding = html_encoding(capture.content_type, capture.body, url=hint)
    text = capture.body.decode(_SUPERSETS.get(encoding, encoding), "sitewatch.show_bytes")
    return encoding, text.removeprefix("\ufeff")


def _show_bytes(error: UnicodeError) -> tuple[str, int]:
    """One U+FFFD for every byte would hide edits, and a backslash would break JSON."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(f"‹x{byte:02X}›" for byte in error.object[error.start : error.end]), error.end


codecs.register_error("sitewatch.show_bytes", _show_bytes)


def _is_pdf(body: Body) -> bool:
    return body.start.startswith("%pdf-")


def _is_calendar(body: Body) -> bool:
    return b"vcalendar" in body.raw[:64].lower() and body.start.startswith("begin:vcalendar")


def _is_json(body: Body) -> bool:
    if not body.start.startswith(("{", "[")):
        return False
    try:
        json.loads(body.text, strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def _is_xml(body: Body) -> bool:
    return bool(re.match(r"<\?xml|<[a-z][\w:-]*[\s>]", body.start))


def _is_feed(body: Body) -> bool:
    is_markup = body.start.startswith("<") and not body.start.startswith("<!doctype html")
    return is_markup and feed_root(body.start) is not None


def _is_text(body: Body) -> bool:
    is_wide = body.raw.startswith((b"\xff\xfe", b"\xfe\xff"))
    return is_wide or not re.search(_CONTROL_BYTE, body.raw[:_START])


# For each format, the media types that declare it, and whether a body looks like it.
_SIGNS: dict[str, tuple[str, Callable[[Body], bool]]] = {
    "pdf": (r".*/(x-)?pdf", _is_pdf),
    "office": (_OFFICE_TYPES, lambda body: False),  # `format_of` has looked
    "json": (r".*[/+]json", _is_json),
    "xml": (r".*[/+]xml", _is_xml),
    "text": (r"text/.*|.*(yaml|toml|ndjson|jsonl|[ct]sv|-separated-values)", _is_text),
    "bytes": (r".*", lambda body: True),
}
