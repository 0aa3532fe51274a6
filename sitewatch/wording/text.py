"""Text for people: counts, times, and text from a page made to stay text where it is shown."""

import re
from datetime import datetime
from typing import Literal
from urllib.parse import quote

# Control characters, and those that turn the direction of the text around them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

# "plain" is shown as it is. "chat" can mention people. "markdown" is a chat that also formats.
Markup = Literal["plain", "chat", "markdown"]

_BREAK = "\u200b"  # invisible, and part of no chat's syntax
_MENTION = re.compile(
    r"(?<![A-Za-z0-9])@|@(?=everyone|here|channel|all\b|room)|<(?=[!@#]|/?at\b|users/|\w+:)|\](?=\()",
    re.IGNORECASE,
)
_FORMATTING = re.compile(r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")


def count(number: int, noun: str) -> str:
    """Such as "1 page" or "1,200 pages"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def and_other_pages(pages: int) -> str:
    """What follows the address of the first of so many pages, such as " and 3 other pages"."""
    return f" and {count(pages - 1, 'other page')}" if pages > 1 else ""


def moment(stamp: str) -> str:
    """A stored time as "Mon 2026-03-02 07:00"."""
    return datetime.fromisoformat(stamp).strftime("%a %Y-%m-%d %H:%M")


def printable(text: str) -> str:
    """Text from a page, made unable to steer a terminal."""
    lines = text.replace("\r", "").replace("\v", "\n").replace("\f", "\n")
    return _UNPRINTABLE.sub("\ufffd", lines)


def one_line(text: str | None, limit: int) -> str:
    """Printable text on one line of at most `limit` characters, with " / " for each break."""
    lines = (" ".join(line.split()) for line in (text or "")[: 4 * limit].splitlines())
    line = printable(" / ".join(filter(None, lines)))
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def inert(text: str, markup: Markup) -> str:
    """Text that neither formats nor mentions anyone. It must not be the start of a line."""
    if markup == "plain":
        return text
    text = _MENTION.sub(rf"\g<0>{_BREAK}", text)
    return _FORMATTING.sub(r"\\\g<0>", text) if markup == "markdown" else text


def markdown_text(text: str) -> str:
    """Text escaped for a Markdown file, some of whose readers ignore a backslash before HTML."""
    entities = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
    return _FORMATTING.sub(lambda mark: entities.get(mark[0], "\\" + mark[0]), text)


def inert_url(url: str) -> str:
    """The same address, with nothing in it that ends a link, formats or mentions."""
    origin = re.match(r"[a-z]+://(?:[\w.-]+|\[[0-9a-fA-F:.]+\])", url)
    start = origin.end() if origin else 0
    return url[:start] + quote(url[start:], safe=":/?#&=%+,;")
