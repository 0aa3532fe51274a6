"""Tells, without a parse, that two bodies of a page differ only where nothing is read.

Most sites put a fresh token in every answer: in a comment, a script, a `meta` tag or a hidden
field. This goes from one difference to the next, and looks at the tag or comment that holds it.
In any doubt the answer is no, which costs a parse and nothing else.
"""

import re
from html import unescape

from sitewatch.config.model import PageRules
from sitewatch.content.sniffing import Body, format_of
from sitewatch.content.values import Capture

_MOST_DIFFERENCES = 2000  # beyond this, a parse is quicker
_TOKEN_NAME = "csrf|xsrf|token|nonce|request-?id|trace|baggage"
# A selector that could match by what is passed over here.
_LOOKING_CLOSER = re.compile(
    rf"\[[^\]=]*(?:value|content|src|data-|{_TOKEN_NAME})[^\]=]*=|contains|\b(?:meta|script)\b",
    re.IGNORECASE,
)

# The pieces that a browser cuts markup into. What looks like a tag or a comment is none inside an
# attribute or one of these elements, so each of them is one piece up to its end tag.
_WHOLE = "script|style|title|textarea|xmp|iframe|noembed|noframes|plaintext|svg|math"
_REST_OF_TAG = r"""[^>=]*+(?:=\s*+(?:"[^"]*+"|'[^']*+'|(?!["'])[^\s>]*+)[^>=]*+)*+>"""
_OTHER = rf"</[a-z]{_REST_OF_TAG}|<(?!!--|/[a-z])[!?/][^>]*+>|<(?=[^a-z!?/])"
_TAG = rf"<(?!(?:{_WHOLE})[\s/>])[a-z]{_REST_OF_TAG}"
_COMMENT = r"<!--(?:-?>|.*?--!?>)"
_PIECE = re.compile(
    rf"[^<]++|{_OTHER}|(?P<tag>{_TAG})|(?P<comment>{_COMMENT})"
    rf"|(?P<opening><(?P<name>{_WHOLE})(?=[\s/>]){_REST_OF_TAG})"
    r"(?P<content>(?:[^<]++|<(?!/(?P=name)[\s/>]))*+)(?=</(?P=name)[\s/>])",
    re.ASCII | re.DOTALL | re.IGNORECASE,
)
_PLAIN_RUN = re.compile(rf"(?:[^<]*+(?:{_OTHER}|{_TAG}))*+", re.ASCII | re.IGNORECASE)

_ATTRIBUTE = re.compile(r"""([^\s/>=]+)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]*))?""", re.ASCII)
_NAMES_A_TOKEN = re.compile(_TOKEN_NAME, re.IGNORECASE)
_MAY_BE_A_TOKEN = re.compile(r"(?=\D*\d)\S{8}")  # and not a state of stock, such as "1"
_HOST = re.compile(r"(?:https?:)?//[^/]*|")
_ROCKET_LOADER = re.compile(r"^[\da-f]{24}-")  # Cloudflare's prefix to the type of a script
_ID = re.compile(r"""[iI][dD]\s*=\s*["']?([\w-]+)""", re.ASCII)
_WORD_BREAKS = {code: " " for code in range(256) if not re.fullmatch(r"[\w-]", chr(code), re.ASCII)}
_OF_A_WAITING_ROOM = frozenset(("document", "cookie", "location", "reload"))  # see walls/signs.py
_OF_A_HEAD = re.compile(r"\s*<(?:meta|link|title|script|style|!--|/head>)")
_STEPS = (4096, 64, 1)  # characters that are compared at once


def reads_the_same(earlier: bytes, capture: Capture, rules: PageRules) -> bool:
    """Whether `capture` is sure to give the version that the body `earlier` gave in its place."""
    selectors = " ".join((*rules.select, *rules.ignore))
    if rules.regions or _LOOKING_CLOSER.search(selectors) or format_of(Body(capture)):
        return False
    # After an escape, ISO-2022-JP writes its letters with the bytes of markup.
    if b"\x1b" in earlier:
        return False
    # Markup is ASCII, so any reading that keeps each byte will do.
    old, new = _Markup(earlier.decode("latin-1")), _Markup(capture.body.decode("latin-1"))
    for _ in range(_MOST_DIFFERENCES):
        if not old.skip_what_it_shares(new):
            return not _are_read(old.script_words ^ new.script_words, new.source)
        if not (old.pass_over_with(new) or old.drop_piece() or new.drop_piece()):
            return False
    return False


class _Markup:
    """A page's source, and how far it is known to read as another does."""

    def __init__(self, source: str) -> None:
        self.source, self.at = source, 0
        self.script_words: set[str] = set()  # of the scripts that differ

    def piece(self, end: int | None = None) -> re.Match[str] | None:
        """The next one, if it is whole before `end`."""
        return _PIECE.match(self.source, self.at, len(self.source) if end is None else end)

    def skip_what_it_shares(self, other: "_Markup") -> bool:
        """Moves both to the piece in which they next differ. False if they no longer do."""
        start = end = self.at
        for step in _STEPS:
            while (part := self.source[end : end + step]) and other.source.startswith(
                part, other.at + end - start
            ):
                end += len(part)
        if end == len(self.source) and other.at + end - start == len(other.source):
            return False
        while True:
            run = _PLAIN_RUN.match(self.source, self.at, end)
            self.at = run.end() if run else self.at
            if not (piece := self.piece(end)):
                break
            self.at = piece.end()
        other.at += self.at - start
        return True

    def pass_over_with(self, other: "_Markup") -> bool:
        """Moves both past their next piece, if the two read the same."""
        ours, theirs = self.piece(), other.piece()
        if not (ours and theirs) or _as_read(ours) != _as_read(theirs):
            return False
        for markup, piece in ((self, ours), (other, theirs)):
            markup.at = piece.end()
            if _is_script(piece):
                markup.script_words.update(piece["content"].translate(_WORD_BREAKS).split())
        return True

    def drop_piece(self) -> bool:
        """Moves past its next piece, if the page reads the same without it."""
        piece = self.piece()
        if piece is None:
            return False
        # Stray text ends a head early, so the piece must also stand between a head's tags.
        is_in_head = (
            self.at < self.source.find("</head>")
            and self.source[: self.at].rstrip().endswith(">")
            and _OF_A_HEAD.match(self.source, piece.end())
        )
        is_after_body = 0 < self.source.rfind("</body>") < self.at
        is_blank = piece["comment"] or not piece[0].strip(" \t\r\n")
        is_token = piece["tag"] and _is_token_meta(*_parsed(piece["tag"]))
        if not ((is_blank and (is_in_head or is_after_body)) or (is_token and is_in_head)):
            return False
        self.at = piece.end()
        return True


def _as_read(piece: re.Match[str]) -> str:
    """What is left of a piece without the parts that nothing reads."""
    if piece["comment"]:
        return "<!---->"
    if piece["opening"]:
        return _without_tokens(piece["opening"]) + ("" if _is_script(piece) else piece["content"])
    return _without_tokens(piece[0]) if piece["tag"] else piece[0]


def _is_script(piece: re.Match[str]) -> bool:
    """JSON-LD is none, since it is read as metadata."""
    if (piece["name"] or "").lower() != "script" or "ld+json" in unescape(piece["opening"]).lower():
        return False
    # After these two, a browser passes over the first end tag.
    return "<script" not in piece["content"].partition("<!--")[2].lower()


def _parsed(tag: str) -> tuple[str, dict[str, str]]:
    """Its element's name, and its attributes. Of two with one name, the first counts."""
    (element, _), *attributes = _ATTRIBUTE.findall(tag, 1)
    return element.lower(), {name.lower(): value.strip("\"'") for name, value in attributes[::-1]}


def _is_token_meta(element: str, attributes: dict[str, str]) -> bool:
    is_plain = element == "meta" and attributes.keys() == {"name", "content"}
    return is_plain and bool(_NAMES_A_TOKEN.search(attributes["name"]))


def _without_tokens(tag: str) -> str:
    element, attributes = _parsed(tag)
    is_unseen = element == "script" or (element, attributes.get("type")) == ("input", "hidden")

    def kept(attribute: re.Match[str]) -> str:
        name, value = attribute[1].lower(), (attribute[2] or "").strip("\"'")
        if (element, name) == ("script", "src"):
            return f"src={_HOST.findall(value)[0]}"  # it may be a wall's vendor
        if (element, name) == ("script", "type"):
            return f"type={_ROCKET_LOADER.sub('', value)}"
        is_data = name.startswith("data-") or name in ("value", "integrity")
        is_token = (
            _NAMES_A_TOKEN.search(name)
            or (name == "content" and _is_token_meta(element, attributes))
            or (is_unseen and is_data and _MAY_BE_A_TOKEN.match(value))
        )
        return name if is_token else attribute[0]

    return _ATTRIBUTE.sub(kept, tag)


def _are_read(words: set[str], source: str) -> bool:
    """Whether any of these words in a script is a sign of a wall, or that it fills an element."""
    return bool(words) and not words.isdisjoint(_OF_A_WAITING_ROOM.union(_ID.findall(source)))
