"""Text from a page or a person, made to stay text where it is shown."""

import re
from typing import Literal
from urllib.parse import quote

# "plain" is shown as it is. "chat" can mention people. "markdown" is a chat that also formats.
Markup = Literal["plain", "chat", "markdown"]

_BREAK = "\u200b"  # invisible, and part of no chat's syntax
_MENTION = re.compile(
    r"(?<![A-Za-z0-9])@|@(?=everyone|here|channel|all\b|room)|<(?=[!@#]|/?at\b|users/|\w+:)|\](?=\()",
    re.IGNORECASE,
)
_FORMATTING = re.compile(r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")


def inert(text: str, markup: Markup) -> str:
    """For text that follows something else on its line."""
    if markup == "plain":
        return text
    text = _MENTION.sub(rf"\g<0>{_BREAK}", text)
    return _FORMATTING.sub(r"\\\g<0>", text) if markup == "markdown" else text


def markdown_text(text: str) -> str:
    """For a Markdown document, some of whose readers ignore a backslash before HTML."""
    entities = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
    return _FORMATTING.sub(lambda mark: entities.get(mark[0], "\\" + mark[0]), text)


def inert_url(url: str) -> str:
    """The same address, with nothing in it that ends a link, formats or mentions."""
    origin = re.match(r"[a-z]+://(?:[\w.-]+|\[[0-9a-fA-F:.]+\])", url)
    start = origin.end() if origin else 0
    return url[:start] + quote(url[start:], safe=":/?#&=%+,;")
