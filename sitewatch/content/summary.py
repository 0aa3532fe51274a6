"""The paragraph that sums a page up: its own first words, and not its template's."""

import re
from collections.abc import Callable
from functools import partial
from itertools import chain, takewhile

from sitewatch.content import moments
from sitewatch.content.html.outline import Box, Outline, Passage

_MOST_PASSAGES = 200
_SHORTEST_SENTENCE = 20  # characters outside links
_SHORTEST_PARAGRAPH = 40  # the same, for one that ends in no stop
_LONGEST_DATELINE = 120
_OPENING = 40  # characters that a description shares with the paragraph that it was cut from
_MOST_ABOVE = 5  # passages over that paragraph
_LARGEST_ASIDE = 15  # passages

_LONGEST_END = 6  # characters: a stop, and the quotes and brackets after it
_SENTENCE_END = re.compile(r"[.!?:…。！？：؟।][\"'”’»)\]」]*$")
_DIGIT = re.compile(r"\d")
_DATE = re.compile(rf"{moments.DAY}|{moments.AGO}", re.IGNORECASE)
_ASIDES = frozenset(("aside", "nav", "footer", "form", "dialog", "figcaption", "button"))
_NOTICE = re.compile(r"\b(?:admonition|alert|callout|notice|note|byline|comment)\b")


def summary_of(outline: Outline, description: str) -> str:
    """Its first sentences below its title, or else its first line that is no byline or notice."""
    if (main := outline.main) is None:
        return ""
    top = outline.passages[main.start : min(main.end, main.start + _MOST_PASSAGES)]
    title = next((each for each in top if each.box.level == 1 and not each.noise), None)
    # The title's article, if it has one, and otherwise all that follows the title.
    articles = [box for box in title.box.lineage() if box.tag == "article"] if title else []
    start = title.index if title else main.start
    for box in (*articles[:1], main):
        below = outline.passages[start : min(box.end, start + _MOST_PASSAGES)]
        passages = [each for each in below if not (each.noise or each.box.level)]
        if found := _opening(passages, description, partial(_is_own, outline, title)):
            return found.text
    return ""


def _opening(
    passages: list[Passage], description: str, is_own: Callable[[Passage], bool]
) -> Passage | None:
    # Generators cut a description from the author's text, which shows where that begins.
    start = description[:_OPENING] if len(description) >= _OPENING else None
    described = (each for each in passages[:_MOST_ABOVE] if start and each.text.startswith(start))
    if first := next(filter(is_own, filter(_is_prose, chain(described, passages))), None):
        return first
    long = [each for each in passages if len(each.text) - each.linked >= _SHORTEST_PARAGRAPH]
    return next(filter(is_own, [*long, *passages]), None)


def _is_prose(passage: Passage) -> bool:
    size = len(passage.text) - passage.linked
    if size < _SHORTEST_SENTENCE or passage.box.tag == "pre":
        return False
    return size > _LONGEST_DATELINE or bool(_SENTENCE_END.search(passage.text[-_LONGEST_END:]))


def _is_own(outline: Outline, title: Passage | None, passage: Passage) -> bool:
    boxes = takewhile(lambda box: not (title and box.holds(title.index)), passage.box.lineage())
    return not (any(_is_an_aside(box, outline) for box in boxes) or _is_a_dateline(passage))


def _is_an_aside(box: Box, outline: Outline) -> bool:
    """A notice, a form, a comment or another page's teaser. Some pages are one large form."""
    if box.count > _LARGEST_ASIDE:
        return False
    if box.tag == "article" and any(p.box.level and p.linked for p in outline.within(box)):
        return True
    return box.tag in _ASIDES or bool(_NOTICE.search(f"{box.names} {box.attributes.get('role')}"))


def _is_a_dateline(passage: Passage) -> bool:
    """A line with a date, other than a sentence that says much more."""
    text = passage.text
    date = _DATE.search(text) if len(text) <= _LONGEST_DATELINE and _DIGIT.search(text) else None
    if date is None:
        return False
    return len(text) - len(date[0]) <= _SHORTEST_PARAGRAPH or not _is_prose(passage)
