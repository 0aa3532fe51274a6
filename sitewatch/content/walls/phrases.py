"""Whether a short page as a whole says one of the phrases in phrases.toml, or only mentions it."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from sitewatch.content.amounts import find_prices
from sitewatch.content.noise.lexicon import LOADING_WORDS
from sitewatch.content.walls.view import BRIEF, MENU, TERSE, View

_TOPIC = re.compile(r"\b(how|why|what(?! you)|fix\w*|means?|guide|errors|handling|status$)\b")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|„[^“]*“|«[^»]*»|「[^」]*」')
_BETWEEN_PARTS = re.compile(r"\s[-–—·•»/]\s|::|[|｜]|:\s(?!\d+$)|(?<=\w)[.!]\s")


@cache
def data_file(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text("utf-8"))


@cache
def pattern(kind: str, group: str) -> re.Pattern[str]:
    written = data_file("phrases.toml")[kind][group].replace("<loading>", LOADING_WORDS)
    phrases = re.split(r"[;\n]", written.replace("'", "['’]"))
    return re.compile("|".join(filter(None, map(str.strip, phrases))))


def is_headline(text: str, kind: str, group: str = "headline") -> bool:
    """Whether the text is such a phrase and no more, but for punctuation and filler."""
    return bool(pattern(kind, group).fullmatch(_without_filler(text)))


def has_headline(kind: str, page: View) -> bool:
    """Among a site's menus, a page may be about the phrase: it gets less room."""
    has_room = page.is_bare or (page.size < BRIEF and not page.css("code"))
    return has_room and is_titled(page, kind, "headline")


def has_hint(kind: str, page: View) -> bool:
    """A headline that real pages have too needs a sentence, or a page with little else."""
    if not is_titled(page, kind, "hint"):
        return False
    is_alone = page.size < TERSE / 2 and (page.is_bare or page.lines == page.headings)
    return is_alone or (page.size < 2 * BRIEF and _says(page.lines, kind))


def has_sentence(kind: str, page: View) -> bool:
    """In its first heading, or anywhere on a brief page that has no subject of its own."""
    has_messages = "email" in page.fields or len(page.controls) >= 2 * MENU  # a form, or a listing
    if has_messages and kind in ("bot", "error"):
        return False
    if _says(page.headings[:1], kind):
        return (page.is_bare or page.size < 2 * BRIEF) and not is_article(page)
    # A wall is headed by an apology or by nothing, and a bare one also by the site's name.
    has_subject = not page.is_bare and any(map(_without_filler, page.headings[:1]))
    has_room = page.size < BRIEF and not has_subject
    return has_room and _says(page.lines, kind) and not is_article(page)


def is_article(page: View) -> bool:
    """Whether it explains errors, reports a status, or sells something."""
    has_topic = any(_TOPIC.search(title.lower()) for title in (page.title, *page.headings[:1]))
    return has_topic or any(map(find_prices, page.lines))


def _without_filler(text: str) -> str:
    words = " ".join(re.sub(r"[^\w'’-]+|\B-\B", " ", text.lower()).split())
    return " ".join(pattern("filler", "word").sub("", words).split())


def _says(lines: list[str], kind: str) -> bool:
    return any(pattern(kind, "sentence").search(_QUOTED.sub("", line.lower())) for line in lines)


def is_titled(page: View, kind: str, group: str) -> bool:
    titles = [page.title, *(page.headings or page.lines)[:1]]
    parts = [part for title in titles for part in (title, *_BETWEEN_PARTS.split(title))]
    if not (page.title or page.headings):  # a lone figure is a value, not a status code
        parts = [part for part in parts if not part.isdigit()]
    return any(is_headline(part, kind, group) for part in parts) and not is_article(page)
