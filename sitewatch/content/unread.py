"""Tells, without a parse, that two bodies of a page differ only where nothing is read.

Most sites put a fresh token in every answer: in a comment, a script, a `meta` tag or a hidden
field. This goes from one difference to the next, and looks at the tag or comment that holds it.
In any doubt the answer is no, which costs a parse and nothing else.

Code that comes to read one of those places must say so here, and in tests/content/test_unread.py.
"""

import re
from functools import cached_property
from html import unescape

from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content.sniffing import Body, encoding_and_text, format_of
from sitewatch.content.values import Capture

_MOST_DIFFERENCES = 2000  # beyond this, a parse is quicker
_STEPS = (4096, 64, 1)  # characters that are compared at once

TOKEN_NAME = re.compile("csrf|xsrf|token|nonce|request-?id|trace|baggage", re.IGNORECASE)
_TOKEN_VALUE = re.compile(r"(?=\D*\d)\S{8}")
_UNREAD_DATA = re.compile(r"value|integrity|data-(?!.*(?:stock|availab|sold|cfemail)).*")
# A selector that could match by what is passed over here. An escape may spell any of it.
_LOOKING_CLOSER = re.compile(
    rf"\[[^\]=]*(?:value|content|src|type|integrity|data-|{TOKEN_NAME.pattern})[^\]=]*="
    r"|contains|\b(?:meta|script)\b|\[[^\]]*\\",
    re.IGNORECASE,
)
# What walls/, frames/ and metadata.py search for in a script or in the whole source.
_SOUGHT = ("document.cookie", "location.reload", "captcha-delivery", "sgcaptcha", "srcdoc")
_COUNTED = ("<meta", "<link")

# The pieces that a browser cuts markup into. What looks like a tag or a comment is none inside an
# attribute or an element of raw text, so each of those is one piece up to its end tag.
_SPACE = r"\t\n\f\r "
_NAME_END = rf"(?=[{_SPACE}/>])"
_RAW = "script|style|title|textarea|xmp|iframe|noembed|noframes"
_NAME = rf"[^{_SPACE}/>][^{_SPACE}/>=]*+"
_EQUALS = rf"[{_SPACE}]*+=[{_SPACE}]*+"
_VALUE = rf""""[^"]*+"|'[^']*+'|(?!["'])[^{_SPACE}>]*+"""
_ATTRIBUTES = rf"(?:[{_SPACE}/]*+{_NAME}(?:{_EQUALS}(?:{_VALUE})|(?!{_EQUALS})))*+[{_SPACE}/]*+>"
_ANY_TAG = rf"[a-z][^{_SPACE}/>]*+{_ATTRIBUTES}"
_TAG = rf"<(?!(?:{_RAW}|plaintext|svg|math){_NAME_END}){_ANY_TAG}"
_COMMENT = r"<!--(?>-?>|.*?--!?>)"
_OTHER = rf"</{_ANY_TAG}|<(?!!--|/[a-z])[!?/][^>]*+>|<(?=[^a-z!?/])"
# A drawing or a formula has no raw text. It is a piece only if that makes no difference to it.
_IN_A_DRAWING = (
    rf"[^<]++|{_TAG}|</(?!svg|math){_ANY_TAG}|{_COMMENT}"
    rf"|<(?:style|title){_NAME_END}{_ATTRIBUTES}[^<]*+</(?:style|title)>"
)
# After this, a browser passes over a script's first end tag. Such a script is no piece.
_ESCAPE = r"!--(?:[^<]++|<(?!/?script|!--))*+<script"
_FLAGS = re.ASCII | re.DOTALL | re.IGNORECASE
_PIECE = re.compile(
    rf"[^<]++|{_OTHER}|(?P<tag>{_TAG})|(?P<comment>{_COMMENT})"
    rf"|(?P<opening><(?P<name>{_RAW}){_NAME_END}{_ATTRIBUTES})"
    rf"(?P<content>(?:[^<]++|<(?!/(?P=name){_NAME_END}|{_ESCAPE}))*+)(?=</(?P=name){_NAME_END})"
    rf"|<(?P<root>svg|math){_NAME_END}{_ATTRIBUTES}(?:{_IN_A_DRAWING})*+</(?P=root)>",
    _FLAGS,
)
_PLAIN_RUN = re.compile(rf"(?:[^<]*+(?:{_OTHER}|{_TAG}))*+", _FLAGS)
_TAG_NAME_END = re.compile(_NAME_END)
_ATTRIBUTE = re.compile(rf"({_NAME})(?:{_EQUALS}({_VALUE}))?")
_BLANK = re.compile(rf"[{_SPACE}]+|{_COMMENT}", _FLAGS)
_ENDING = re.compile(rf"(?:{_BLANK.pattern}|</html>)*+", _FLAGS)
_OF_A_HEAD = re.compile(
    rf"<(?:!doctype|html|head|meta|link|base|/?(?:title|script|style)){_NAME_END}", _FLAGS
)

_ROCKET_LOADER = re.compile(r"^[\da-f]{24}-")  # Cloudflare's prefix to the type of a script
_WORD = re.compile(r"[A-Za-z]{4}")  # a script without one may leave its element looking vacant
_ID = re.compile(r"""[iI][dD]\s*=\s*["']?([\w-]+)""")
_WORD_BREAKS = {code: " " for code in range(256) if not re.fullmatch(r"[\w-]", chr(code))}


def reads_the_same(earlier: bytes, capture: Capture, rules: PageRules) -> bool:
    """Whether `capture` is sure to give the version that the body `earlier` gave in its place."""
    captures = replace(capture, body=earlier), capture
    if rules.regions or _LOOKING_CLOSER.search(" ".join((*rules.select, *rules.ignore))):
        return False
    if any(format_of(Body(each)) for each in captures):
        return False
    # Where no header names the encoding, the bytes of a comment may decide it.
    (encoding, before), (later_encoding, after) = map(encoding_and_text, captures)
    if encoding != later_encoding:
        return False
    old, new = _Markup(before), _Markup(after)
    script_words: set[str] = set()  # that came or went
    for _ in range(_MOST_DIFFERENCES):
        if not old.skip_what_it_shares(new):
            # A script that names an element may be about to fill it: see script_signs.py.
            return not script_words or script_words.isdisjoint(_ID.findall(after))
        was, now = old.piece(), new.piece()
        # What `select` matches is read, even if it is a script.
        if was and now and _are_alike(was, now, skips_code=not rules.select):
            old.at, new.at = was.end(), now.end()
            script_words |= _words_in(was) ^ _words_in(now)
        elif not (old.drop_piece() or new.drop_piece()):
            return False
    return False


class _Markup:
    """A page's source, and how far it is known to read as another does."""

    def __init__(self, source: str) -> None:
        self.source, self.at = source, 0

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

    def drop_piece(self) -> bool:
        """Moves past its next piece, if the page reads the same without it."""
        piece = self.piece()
        if piece is None or any(word in piece[0] for word in _SOUGHT):
            return False
        if piece["tag"]:
            is_unread = _is_token_meta(*_parsed(piece["tag"])) and self.at in self._head
        else:
            is_blank = _BLANK.fullmatch(piece[0]) and not any(_counts(piece))
            is_unread = bool(is_blank) and (self.at in self._head or self._is_at_its_end())
        if is_unread:
            self.at = piece.end()
        return is_unread

    @cached_property
    def _head(self) -> range:
        """From `<head>` to the first piece that cannot be in a head, wherever `</head>` stands."""
        start, at = len(self.source), 0
        while (piece := _PIECE.match(self.source, at)) and (
            _BLANK.fullmatch(piece[0]) or _OF_A_HEAD.match(piece[0])
        ):
            at = piece.end()
            if piece[0].lower().startswith("<head"):
                start = min(start, at)
        return range(start, at)

    def _is_at_its_end(self) -> bool:
        is_after_body = 0 < self.source.rfind("</body>") < self.at
        return is_after_body and bool(_ENDING.fullmatch(self.source, self.at))


def _are_alike(one: re.Match[str], other: re.Match[str], skips_code: bool) -> bool:
    """Whether two pieces differ only in parts that nothing reads."""
    return (
        _as_read(one, skips_code) == _as_read(other, skips_code)
        and _counts(one) == _counts(other)
        and all((word in one[0]) == (word in other[0]) for word in _SOUGHT)
    )


def _counts(piece: re.Match[str]) -> list[int]:
    return list(map(piece[0].count, _COUNTED))


def _as_read(piece: re.Match[str], skips_code: bool) -> object:
    """What is left of a piece without its tokens, and without a comment's or a script's text."""
    if piece["comment"]:
        return None
    if not (tag := piece["tag"] or piece["opening"]):
        return piece[0]
    element, attributes = _parsed(tag)
    kept = {name: _value_as_read(element, attributes, name) for name in attributes}
    # JSON-LD is read as metadata.
    is_code = element == "script" and "ld+json" not in unescape(tag).lower()
    is_skipped = skips_code and is_code and _WORD.search(piece["content"])
    return element, list(kept.items()), None if is_skipped else piece["content"]


def _parsed(tag: str) -> tuple[str, dict[str, str]]:
    """Its element's name, and its attributes. Of two with one name, the first counts."""
    element = _TAG_NAME_END.split(tag[1:], maxsplit=1)[0]
    attributes: dict[str, str] = {}
    for name, written in _ATTRIBUTE.findall(tag, 1 + len(element)):
        value = written[1:-1] if written.startswith(("'", '"')) else written
        attributes.setdefault(name.lower(), value)
    return element.lower(), attributes


def _is_token_meta(element: str, attributes: dict[str, str]) -> bool:
    is_plain = element == "meta" and attributes.keys() == {"name", "content"}
    return is_plain and bool(TOKEN_NAME.search(attributes["name"]))


def _value_as_read(element: str, attributes: dict[str, str], name: str) -> str | None:
    """The value of one of a tag's attributes, or None if it is a token."""
    value = attributes[name]
    if (element, name) == ("script", "type"):
        return _ROCKET_LOADER.sub("", value)
    is_unseen = element == "script" or (element, attributes.get("type")) == ("input", "hidden")
    is_token = (
        TOKEN_NAME.search(name)
        or (element, name) == ("script", "src")
        or (name == "content" and _is_token_meta(element, attributes))
        or (is_unseen and _UNREAD_DATA.fullmatch(name) and _TOKEN_VALUE.match(value))
    )
    return None if is_token else value


def _words_in(piece: re.Match[str]) -> set[str]:
    return set((piece["content"] or "").translate(_WORD_BREAKS).split())
