"""A PDF's text, without what belongs to its pages."""

import re
import unicodedata
from collections import Counter
from contextlib import closing, suppress
from typing import Any

from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content.formats.prose import Prose
from sitewatch.content.formats.source import Source
from sitewatch.content.html.text import composed
from sitewatch.content.readings import Data
from sitewatch.content.values import Change, Unreadable

MAX_PAGES = 2000
MAX_CHARACTERS = 10_000_000

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# PDFium marks a hyphen at the end of a line, and joins the lines.
_CLEANED = {**_LIGATURES, 0x02: "-\n", 0xFFFE: "-\n", 0xAD: "", 0: ""}
_PAGE_NUMBER = re.compile(
    r"(?<![\w$€£.,/-])(\d{1,4})(?: ?(?:/|of|von|de|sur|di|van) ?\d{1,4})?(?![\w.,%/-])"
)
_LEADER = re.compile(r"(?: ?\.){4,}")
_ONLY_A_NUMBER = re.compile(r"\W*(?:page|seite|p[áa]gina|p\.)? ?#\W*", re.IGNORECASE)


def is_pdf(source: Source) -> bool:
    return source.start.startswith("%pdf-")


def read(source: Source, rules: PageRules) -> Data:
    title, pages = _pages(source)
    prose = Prose(_without_running_lines(pages))
    sentences = prose.sentences()
    if not sentences:
        raise Unreadable(
            "empty",
            "The PDF has no text, as with a scan. Name it under `pages` to watch its bytes.",
        )
    text = "\n".join(sentences)
    return Data(
        format="pdf",
        title=title or source.name,
        summary=sentences[0][:200],
        text=text,
        name=source.name,
        content=prose,
    )


def changes(before: Data, after: Data, rules: PageRules) -> list[Change]:
    prose: Prose = after.content
    return prose.changes_since(before.content, after.title)


def with_text(data: Data, text: str) -> Data:
    prose: Prose = data.content
    lines = [" ".join(line.split()) for line in text.split("\n") if line]
    return replace(data, text=text, content=prose.with_sentences(lines))


def _pages(source: Source) -> tuple[str, list[list[str]]]:
    """The title, and the lines of each page."""
    import pypdfium2

    if b"%%EOF" not in source.body[-65536:]:
        raise source.broken("PDF", "it has no end")
    pages, size = [], 0
    try:
        with closing(pypdfium2.PdfDocument(source.body)) as document:
            _refuse_past(len(document), MAX_PAGES, "pages")
            for page in document:
                with closing(page), closing(page.get_textpage()) as text:
                    size += text.count_chars()
                    _refuse_past(size, MAX_CHARACTERS, "characters")
                    cleaned = composed(text.get_text_range().translate(_CLEANED))
                lines = _LEADER.sub(" ", cleaned).splitlines()
                pages.append([" ".join(words) for line in lines if (words := line.split())])
            return _title(document), pages
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            message = "The PDF needs a password. Leave it out with `exclude`."
            raise Unreadable("unreadable", message) from None
        raise source.broken("PDF", str(error).rstrip(".")) from None


def _title(document: Any) -> str:
    with suppress(UnicodeError):
        return " ".join(composed(document.get_metadata_value("Title")).split())
    return ""


def _refuse_past(count: int, limit: int, unit: str) -> None:
    if count > limit:
        message = f"The PDF has more than {limit:,} {unit}. Leave it out with `exclude`."
        raise Unreadable("too_large", message)


def _without_running_lines(pages: list[list[str]]) -> list[list[str]]:
    """Page numbers go. A header stays on the first page that has it, and a footer on the last."""
    edges = [
        {at: _unnumbered(lines[at], number) for at in _edges(lines)}
        for number, lines in zip(_page_numbers(pages), pages, strict=True)
    ]
    counts = Counter(line for edge in edges for line in set(edge.values()))
    left = counts.copy()
    kept = []
    for lines, edge in zip(pages, edges, strict=True):
        page = dict(enumerate(lines))
        for at, line in edge.items():
            if _ONLY_A_NUMBER.fullmatch(line) and at in (0, len(lines) - 1):
                del page[at]
            elif counts[line] > max(1, len(pages) / 3):
                page[at] = line
                if left[line] != (counts[line] if at < len(lines) / 2 else 1):
                    del page[at]
                left[line] -= 1
        kept.append(list(page.values()))
    return kept


def _edges(lines: list[str]) -> list[int]:
    return sorted({0, 1, len(lines) - 2, len(lines) - 1}.intersection(range(len(lines))))


def _page_numbers(pages: list[list[str]]) -> list[int]:
    """Numbering can start late, or again. A page's number is in step with two nearby pages'."""
    offsets = [
        {
            int(found[1]) - index
            for at in _edges(lines)
            for found in _PAGE_NUMBER.finditer(lines[at])
        }
        for index, lines in enumerate(pages)
    ]
    numbers = []
    for index, own in enumerate(offsets):
        nearby = Counter(
            each for page in offsets[max(0, index - 3) : index + 4] for each in page & own
        )
        numbers.append(index + next((each for each, n in nearby.most_common(1) if n > 2), 1))
    return numbers


def _unnumbered(line: str, number: int) -> str:
    return _PAGE_NUMBER.sub(lambda found: "#" if int(found[1]) == number else found[0], line)
