"""A PDF's text, without what belongs to its pages: compared by word, and shown by sentence."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from contextlib import closing, suppress
from itertools import accumulate, pairwise
from typing import Any

from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content.amounts import find_prices, with_amounts
from sitewatch.content.diff.lines import Span, edited_lines, value_change
from sitewatch.content.diff.matching import origins
from sitewatch.content.html.text import composed, sentence_ends
from sitewatch.content.sniffing import Body
from sitewatch.content.values import Change, Data, Unreadable

MAX_PAGES = 2000
MAX_CHARACTERS = 10_000_000

_PAGES_IN_STEP = 3  # two figures can follow each other by chance
_NEARBY = 3  # pages on either side, whose numbers a page's is set against
_TRAILER = 65_536  # bytes at the end, among which a whole file has its end mark
_LONGEST_PRICE = 30  # characters
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# PDFium marks a hyphen at the end of a line, and joins the lines.
_CLEANED = {**_LIGATURES, 0x02: "-\n", 0xFFFE: "-\n", 0xAD: "", 0: ""}
_PAGE_NUMBER = re.compile(
    r"(?<![\w$€£.,/-])(\d{1,4})(?: ?(?:/|of|von|de|sur|di|van) ?\d{1,4})?(?![\w.,%/-])"
)
_LEADER = re.compile(r"(?: ?\.){4,}")
_ONLY_A_NUMBER = re.compile(r"\W*(?:page|seite|p[áa]gina|p\.)? ?#\W*", re.IGNORECASE)

# Unlike vocabulary.UNSPACED, with their punctuation: a line may break at any of these.
_UNSPACED = "\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_WORD = re.compile(rf"(?:[{_UNSPACED}]|[^\s{_UNSPACED}]+) ?")
_HYPHEN = re.compile(r"(?<=[^\W\d])[-‐](?=[^\W\d])")
_BROKEN_WORD = re.compile(r"[^\W\d][-‐]$")
_NARROWEST_COLUMN = 45  # characters; a page of shorter lines is a list or a slide
_FULL_LINE = 0.6  # of the page's longest; a shorter one ends its paragraph
_ROW_END = re.compile(r"[\d%€]$")


def read(body: Body, rules: PageRules) -> Data:
    title, pages = _pages(body)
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
        title=title or body.name,
        summary=sentences[0],
        text=text,
        name=body.name,
        content=prose,
    )


def changes(before: Data, after: Data, rules: PageRules) -> list[Change]:
    prose: Prose = after.content
    return prose.changes_since(before.content, after.title)


def with_text(data: Data, text: str) -> Data:
    prose: Prose = data.content
    lines = [" ".join(line.split()) for line in text.split("\n") if line]
    return replace(data, text=text, content=prose.with_sentences(lines))


def _pages(body: Body) -> tuple[str, list[list[str]]]:
    """The title, and the lines of each page."""
    import pypdfium2

    if b"%%EOF" not in body.raw[-_TRAILER:]:
        raise body.broken("PDF", "it has no end")
    pages, size = [], 0
    try:
        with closing(pypdfium2.PdfDocument(body.raw)) as document:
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
        raise body.broken("PDF", str(error).rstrip(".")) from None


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
            each
            for page in offsets[max(0, index - _NEARBY) : index + _NEARBY + 1]
            for each in page & own
        )
        numbers.append(
            index + next((each for each, n in nearby.most_common(1) if n >= _PAGES_IN_STEP), 1)
        )
    return numbers


def _unnumbered(line: str, number: int) -> str:
    return _PAGE_NUMBER.sub(lambda found: "#" if int(found[1]) == number else found[0], line)


class Prose:
    """Text whose line and page breaks mean nothing, made from the lines of each page."""

    def __init__(self, pages: list[list[str]]) -> None:
        self._words: list[str] = []  # each with the space after it
        self._page_starts: list[int] = []
        self._breaks = {0}  # where a sentence, heading or table row starts
        for lines in pages:
            self._page_starts.append(len(self._words))
            width = max(map(len, lines), default=0)
            for line in lines:
                self._add(line)
                is_wrapped = width >= _NARROWEST_COLUMN and len(line) >= _FULL_LINE * width
                if not is_wrapped or _ROW_END.search(line):
                    self._breaks.add(len(self._words))
        words = self._words
        word_ends = list(accumulate(map(len, words)))
        self._breaks.update(
            bisect_left(word_ends, end) + 1 for end in sentence_ends("".join(words))
        )
        self._breaks.add(len(words))

    def sentences(self) -> list[str]:
        breaks = sorted(self._breaks)
        return [self._text(start, end) or "" for start, end in pairwise(breaks)]

    def with_sentences(self, sentences: list[str]) -> "Prose":
        """These sentences instead, each on the page of the one that it was made from."""
        starts = sorted(self._breaks)
        pages: list[list[str]] = [[] for _ in self._page_starts]
        page = 0
        for sentence, origin in zip(sentences, origins(self.sentences(), sentences), strict=True):
            if origin is not None:
                page = bisect_right(self._page_starts, starts[origin]) - 1
            pages[page].append(sentence)
        return Prose(pages)

    def changes_since(self, old: "Prose", name: str) -> list[Change]:
        changes = []
        for was, now in self._edited_sentences(old):
            region = f"{name}, page {bisect_right(self._page_starts, now.start)}"
            values = old._text(was.start, was.stop), self._text(now.start, now.stop)
            changes.append(with_amounts(value_change(region, *values, confidence="positional")))
        return changes

    def _edited_sentences(self, old: "Prose") -> list[Span]:
        """Each run of edited words, widened over unedited ones until both sides have a break."""
        edits = edited_lines(old._keys(), self._keys())
        starts = [now.start for _, now in edits[1:]] + [len(self._words)]
        spans: list[Span] = []
        for (was, now), limit in zip(edits, starts, strict=False):
            floor = spans[-1][1].stop if spans else 0
            back = self._reach(old, was.start, now.start, floor)
            forth = self._reach(old, was.stop, now.stop, limit)
            first = (was.start + back, now.start + back)
            if spans and first[1] == floor and self._runs_on(old, *spans[-1]):
                earlier = spans.pop()
                first = (earlier[0].start, earlier[1].start)
            spans.append((slice(first[0], was.stop + forth), slice(first[1], now.stop + forth)))
        return spans

    def _reach(self, old: "Prose", was: int, now: int, limit: int) -> int:
        steps = range(0, limit - now, 1 if limit > now else -1)
        return next((n for n in steps if self._both_break(old, was + n, now + n)), limit - now)

    def _both_break(self, old: "Prose", was: int, now: int) -> bool:
        return was in old._breaks and now in self._breaks

    def _runs_on(self, old: "Prose", was: slice, now: slice) -> bool:
        """Neighbouring sentences make one change, but a price or a row keeps its own."""
        if not self._both_break(old, was.stop, now.stop):
            return True
        tail = self._text(max(now.start, now.stop - _LONGEST_PRICE), now.stop) or ""
        return not (_ROW_END.search(tail) or find_prices(tail))

    def _add(self, line: str) -> None:
        words = _WORD.findall(f"{line} ")
        if self._words and _BROKEN_WORD.search(self._words[-1].rstrip()) and line[0].isalpha():
            self._breaks.discard(len(self._words))
            words[0] = self._words.pop().rstrip() + words[0]
        self._words += words

    def _keys(self) -> list[str]:
        return [
            (word if word.isalpha() else _HYPHEN.sub("", word))
            for word in map(str.rstrip, self._words)
        ]

    def _text(self, start: int, end: int) -> str | None:
        return "".join(self._words[start:end]).strip() or None
