"""Reading and comparing the formats other than HTML. Each has a row in FORMATS."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content.formats import calendars, json_values, office, opaque, pdf, plain, xml_values
from sitewatch.content.patterns import Patterns, in_force
from sitewatch.content.sniffing import Body, format_of
from sitewatch.content.values import (
    LONGEST_SUMMARY,
    Capture,
    Change,
    Data,
    NotADocument,
    Reading,
    Unreadable,
)


class Format(NamedTuple):
    read: Callable[[Body, PageRules], Data]
    changes: Callable[[Data, Data, PageRules], list[Change]]
    with_text: Callable[[Data, str], Data] = plain.with_text  # for a text that a pipeline rewrote


FORMATS = {
    "pdf": Format(pdf.read, pdf.changes, pdf.with_text),
    "json": Format(json_values.read, json_values.changes, json_values.with_text),
    "xml": Format(xml_values.read, xml_values.changes),
    "text": Format(plain.read, plain.changes),
    "office": Format(office.read, office.changes),
    "calendar": Format(calendars.read, calendars.changes),
    "bytes": Format(opaque.read, opaque.changes),
}


def read_data(capture: Capture, rules: PageRules, any_format: bool = False) -> Data | None:
    """The parsed document, or None for HTML. `any_format` reads a file without text as bytes."""
    body = Body(capture)
    name = format_of(body)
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
        data = FORMATS[name].read(body, rules)
    except opaque.Opaque as problem:
        if not any_format:
            raise
        data = opaque.read(body, rules, problem.reason)
    except Unreadable as problem:
        if not (any_format and problem.cause == "empty"):
            raise
        data = opaque.read(body, rules)
    if patterns := Patterns(rules.ignore_text):  # refuse a slow one before this is a baseline
        for line in data.text.splitlines():
            patterns.strip(line)
    readings = data.readings or tuple(Reading(region.name) for region in rules.regions)
    return replace(data, summary=data.summary[:LONGEST_SUMMARY], readings=readings)


def with_text(data: Data, text: str) -> Data:
    """The document with another text. A format that cannot read that back compares it by line."""
    lines = [line for line in text.split("\n") if line.strip()]
    summary = " ".join(lines[0].split())[:LONGEST_SUMMARY] if lines else ""
    return FORMATS[data.format].with_text(replace(data, summary=summary), "\n".join(lines))


def data_changes(before: Data, after: Data, rules: PageRules) -> list[Change]:
    """The changes between two documents: muted ones too, but none that a region answers for."""
    if before.text == after.text:
        return []
    name = after.format if before.format == after.format else "text"
    lines = before.text.splitlines(), after.text.splitlines()
    rules = replace(rules, ignore_text=in_force(rules.ignore_text, *lines))
    patterns = Patterns(rules.ignore_text)
    return [patterns.muting(change) for change in FORMATS[name].changes(before, after, rules)]
