"""Puts values into a template's own text, so that each stays text in the target's format."""

import html
import json
import re
from collections.abc import Callable, Iterator
from urllib.parse import urlsplit

from sitewatch.notify.sandbox import Rendered, TemplateFailed
from sitewatch.wording.text import Markup, inert, inert_url, printable

_URL = re.compile(r"https?://\S+")
_HTML = re.compile(r"</(?:p|div|a|b|i|em|strong|span|h\d|li|td|pre|body|html)>|<br\b", re.I)
_LINK_STARTS = re.compile(r"(?:href|src|action|background)\s*=\s*[\"']?\s*$", re.IGNORECASE)
# At the start of a line, these make a heading, a list, code, or a command to a chat or its bots.
_LINE_MARKUP = re.compile(r"^(?=[ \t#+=/!-]|\d+[.)](?!\d))", re.MULTILINE)
_JSON_QUOTE = re.compile(r'\\.|(")', re.DOTALL)


def is_html(source: str) -> bool:
    """Whether a template is written in HTML."""
    return bool(_HTML.search(source))


def as_text(rendered: Rendered, markup: Markup) -> str:
    """For plain mail, or a chat."""
    parts: list[str] = []
    starts_line = True
    for literal, value in _pairs(rendered):
        if literal:
            starts_line = not literal.rpartition("\n")[2].strip(" \t>*•-")
        parts += [literal, shown(value, markup, starts_line=starts_line)]
    text = "".join(parts).strip()
    return text.replace("\n", "  \n") if markup == "markdown" else text


def shown(value: str, markup: Markup, *, starts_line: bool = True) -> str:
    """A value that cannot format, mention or command, on any of its lines."""
    if markup != "plain" and _URL.fullmatch(value):
        return inert_url(value)
    value = inert(printable(value), markup)
    if markup == "plain":
        return value
    return _LINE_MARKUP.sub(lambda at: "\u200b" if at.start() or starts_line else "", value)


def as_html(rendered: Rendered) -> str:
    """A value is text, or part of one attribute. Only a web address can start a link."""
    parts: list[str] = []
    in_tag = False
    for literal, value in _pairs(rendered):
        if marks := re.findall(r"<(?=[A-Za-z])|>", literal):
            in_tag = marks[-1] == "<"
        if not in_tag:
            escaped = html.escape(printable(value)).replace("\n", "<br>")
        elif _LINK_STARTS.search(literal) and not _URL.match(value):
            escaped = "#"
        else:  # the attribute may have no quotes
            escaped = re.sub(r"[^\w:/.?%#-]", lambda mark: f"&#{ord(mark[0])};", printable(value))
        parts += [literal, escaped]
    return "".join(parts).strip()


def as_json(rendered: Rendered, url: str) -> bytes:
    """A value is part of a string inside quotes, and a whole JSON value outside them.

    Raises `TemplateFailed` unless the result is valid.
    """
    parts: list[str] = []
    in_quotes = False
    escape = _for_receiver(url)
    for literal, value in zip(rendered.literals, rendered.values, strict=False):
        in_quotes ^= _JSON_QUOTE.findall(literal).count('"') % 2 == 1
        parts += [literal] if literal.strip() or in_quotes else []
        follows_value = bool(parts) and parts[-1].rstrip()[-1:] not in ("[", "{", ":", ",")
        if in_quotes:
            parts.append(json.dumps(escape(value.text), ensure_ascii=False)[1:-1])
        elif not value.json or (follows_value and value.text.strip() in (",", "")):
            # As from {{ "," if not loop.last }}.
            parts += value.text.split()
        else:
            parts.append(json.dumps(_each_text(json.loads(value.json), escape), ensure_ascii=False))
    body = "".join([*parts, rendered.literals[-1]]).strip()
    try:
        json.loads(body, parse_constant=int)  # which refuses NaN
    except (ValueError, RecursionError) as error:
        raise TemplateFailed(f"it did not give valid JSON ({error})") from None
    return body.encode()


def _for_receiver(url: str) -> Callable[[str], str]:
    """A program gets exact text. The incoming webhook of a chat would format it, and mention."""
    host = f".{urlsplit(url).hostname}"
    if host.endswith(".slack.com"):
        return lambda text: html.escape(shown(text, "chat", starts_line=False), quote=False)
    if host.endswith((".discord.com", ".discordapp.com")):
        return lambda text: shown(text, "markdown")
    return str


def _each_text(value: object, escape: Callable[[str], str]) -> object:
    if isinstance(value, dict):
        return {key: _each_text(item, escape) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, escape) for item in value]
    return escape(value) if isinstance(value, str) else value


def _pairs(rendered: Rendered) -> Iterator[tuple[str, str]]:
    """Each literal with the text after it. Values that touch are one, as "x@" and "here" are."""
    literal, texts = rendered.literals[0], []
    for value, following in zip(rendered.values, rendered.literals[1:], strict=True):
        texts.append(value.text)
        if following:
            yield literal, "".join(texts)
            literal, texts = following, []
    yield literal, "".join(texts)
