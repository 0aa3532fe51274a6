"""Which format a capture has, and the formats other than HTML. To add one, add it to FORMATS."""

import re
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content.formats import binary, json_values, pdf, plain, xml_values
from sitewatch.content.formats.source import Source, decode, encoding_and_text
from sitewatch.content.patterns import Patterns
from sitewatch.content.readings import Data, Reading
from sitewatch.content.values import Capture, Change, NotADocument, Unreadable

__all__ = ["data_changes", "decode", "encoding_and_text", "read_data"]


class Format(NamedTuple):
    types: str  # an expression for the media types that declare it
    is_content: Callable[[Source], bool]
    read: Callable[[Source, PageRules], Data]
    changes: Callable[[Data, Data, PageRules], list[Change]]
    with_text: Callable[[Data, str], Data] = plain.with_text


_TEXT_TYPES = r"text/.*|.*(yaml|toml|ndjson|jsonl|[ct]sv|-separated-values)"

FORMATS = {
    "pdf": Format(r".*/(x-)?pdf", pdf.is_pdf, pdf.read, pdf.changes, pdf.with_text),
    "json": Format(
        r".*[/+]json",
        json_values.is_json,
        json_values.read,
        json_values.changes,
        json_values.with_text,
    ),
    "xml": Format(r".*[/+]xml", xml_values.is_xml, xml_values.read, xml_values.changes),
    "text": Format(_TEXT_TYPES, plain.is_text, plain.read, plain.changes),
    "bytes": Format(r".*", lambda source: True, binary.read, binary.changes),
}

_HTML_TYPES = ("text/html", "application/xhtml+xml")
# Excel's types say as little as these others: Windows gives them to CSV files.
_UNDECLARED = re.compile(r"|.*/(octet-stream|unknown|(x-|force-)?download|binary|.*excel)")
_ASSETS = re.compile(r"(image|audio|video|font)/.*|text/css|.*(java|ecma)script")
_PROLOGUE = r"(?:<!--.*?-->\s*|<[?!](?!doctype html)[^>]*>\s*)*+"
_XHTML = re.compile(rf"{_PROLOGUE}<(!doctype html|html)[\s>]", re.DOTALL)
_MARKUP = re.compile(
    rf"{_PROLOGUE}<(!doctype html|html|head|body|script|div|p|h\d|title|meta|table|a|br?)[\s>/]",
    re.DOTALL,
)


def read_data(capture: Capture, rules: PageRules, any_format: bool = False) -> Data | None:
    """None for HTML. With `any_format`, a file without text is watched by its bytes."""
    source = Source(capture)
    name = _format_of(source)
    if name is None:
        return None
    if name == "bytes" and not any_format:
        raise NotADocument(
            "unreadable",
            "It is an image, a script, an archive or another file that is not a document. Name it"
            " under `pages` to watch its bytes.",
        )
    if not capture.body.strip():
        raise Unreadable(
            "empty", "The body is empty. Open the address to see whether it should be."
        )
    try:
        data = FORMATS[name].read(source, rules)
    except Unreadable as problem:
        if not (any_format and problem.cause == "empty"):
            raise
        data = binary.read(source, rules)
    if patterns := Patterns(rules.ignore_text):  # refuse a slow one before this is a baseline
        for line in data.text.splitlines():
            patterns.strip(line)
    return replace(data, readings=data.readings or tuple(Reading(r.name) for r in rules.regions))


def with_text(data: Data, text: str) -> Data:
    """The document with another text. A format that cannot read that back compares it by line."""
    lines = [line for line in text.split("\n") if line.strip()]
    summary = " ".join(lines[0].split())[:200] if lines else ""
    return FORMATS[data.format].with_text(replace(data, summary=summary), "\n".join(lines))


def data_changes(before: Data, after: Data, rules: PageRules) -> list[Change]:
    """Muted ones too, but none that a region answers for."""
    if before.text == after.text:
        return []
    name = after.format if before.format == after.format else "text"
    patterns = Patterns(rules.ignore_text)
    return [patterns.muting(change) for change in FORMATS[name].changes(before, after, rules)]


def _format_of(source: Source) -> str | None:
    """Servers send PDF, JSON and feeds under any type, and everything as octet-stream."""
    declared = source.declared
    if _ASSETS.fullmatch(declared):
        return "bytes"
    name = next(name for name, each in FORMATS.items() if re.fullmatch(each.types, declared))
    is_undeclared = _UNDECLARED.fullmatch(declared) or (name == "bytes" and source.is_table)
    if is_undeclared or declared in (*_HTML_TYPES, "text/plain"):
        for sniffed in ("pdf", "json"):
            if FORMATS[sniffed].is_content(source):
                return sniffed
        if xml_values.is_feed(source):
            return "xml"
    is_xhtml = declared.endswith("xml") and _XHTML.match(source.start)
    if declared in _HTML_TYPES or is_xhtml:
        return None
    if not is_undeclared:
        return name
    if _MARKUP.match(source.start):
        return None
    return next(name for name, each in FORMATS.items() if each.is_content(source))
