"""Finds secrets however they are escaped, and puts their `${NAME}` in their place.

Escapes can be mixed and nested without end, so spellings are not listed. The text is unescaped one
layer at a time, each layer is searched, and what is found is traced back to the original bytes.
Every other byte stays as it was.
"""

import html
import re
from array import array
from base64 import b64decode, b64encode
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

# A shorter value, such as a language or a version, would be found in pages by chance.
SHORTEST_SECRET = 8
MAX_LAYERS = 6  # of escapes within escapes

_ESCAPE = re.compile(
    rb"%(?:[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})"
    rb"|\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    rb"|u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]{1,5}\}|x[0-9a-fA-F]{2}|[t -/:-@\[-`{-~])"
    rb"|&(?:#[0-9]{1,8};?|#[xX][0-9a-fA-F]{1,8};?|[a-zA-Z][a-zA-Z0-9]{1,31};)"
)
# The web's encodings that agree with ASCII, and those that do not.
_NARROW_ENCODINGS = (
    *("utf-8", "latin-1", "koi8-r", "koi8-u", "cp866", "cp874", "mac-roman"),
    *("cp932", "euc-jp", "gb18030", "big5hkscs", "cp949"),
    *(f"cp{number}" for number in range(1250, 1259)),
    *(f"iso8859-{number}" for number in (2, 3, 4, 5, 6, 7, 8, 10, 13, 14, 15, 16)),
)
_WIDE_ENCODINGS = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
_SNIFFED_BYTES = 1024

_AFTER_SCHEME = re.compile(r"([A-Za-z][\w-]*) +(\S+)")
_COOKIE = re.compile(r"(?:^|;)\s*([^\s;=:/]+)=([^;]*)")
_QUOTED_PARAMETER = re.compile(r'([\w-]+)="([^"]*)"')
_LOGIN = re.compile(r"[^\s:;=]*:(?!//)(.+)")
_WORDS = re.compile(r"[A-Z]?[a-z]{2,15}(?:[ _/-][A-Z]?[a-z]{2,15})*")
SECRET_NAME = re.compile(
    r"auth|bearer|token|key|secret|sess|sid|pass|login|remember|srf", re.IGNORECASE
)

_REFERENCE = rb"\$\{[\w.]+\}"
_STRING_OR_CONCEALED_NUMBER = re.compile(
    rb'"(?:[^"\\]|\\.)*+"?|(?<![\d.])(-?[\d.]*+' + _REFERENCE + rb"[\d.]*)", re.DOTALL
)

_Span = tuple[int, int, bytes]  # from, to, and the reference to put there


def with_parts(name: str, value: str) -> dict[str, str]:
    """The reference for a variable's value, and for each part of it that is a secret by itself.

    Cookies get a reference each, such as `${COOKIE.sid}`, so that two never read as the same.
    """
    value = value.strip('"') or value  # or the quotes around an echo would go with it
    found = _AFTER_SCHEME.fullmatch(value)
    token = found[2] if found and _may_be_secret(found[1], found[2]) else value
    parts = {token: name}
    for key, text in _COOKIE.findall(value) + _QUOTED_PARAMETER.findall(value):
        text = text.strip().strip('"')
        if _may_be_secret(key, text):
            parts[text] = f"{name}.{re.sub(r'[^A-Za-z0-9]', '_', key)}"
    for login in (token, _from_base64(token)):
        if found := _LOGIN.fullmatch(login):
            encoded = b64encode(login.encode(errors="surrogateescape")).decode()
            parts |= {login: name, encoded: name, found[1]: f"{name}.password"}
    long_enough = {text: label for text, label in parts.items() if len(text) >= SHORTEST_SECRET}
    return {text: f"${{{label}}}" for text, label in (long_enough | {value: name}).items()}


def _may_be_secret(key: str, text: str) -> bool:
    """False for the likes of `consent=accepted`: concealing those would garble a page's prose."""
    return bool(SECRET_NAME.search(key)) or not _WORDS.fullmatch(text)


class Concealer:
    """Conceals each key of `references` behind its value."""

    def __init__(self, references: Mapping[str, str]) -> None:
        self._references = {reference.encode() for reference in references.values()}
        self._has_number = any(secret.isdigit() for secret in references)
        # A secret may hold escapes of its own, as cookies do, and loses them with the text's.
        self._patterns = [
            (_pattern(form), reference.encode())
            for secret, reference in references.items()
            for form in _layers(secret.encode(errors="surrogateescape"))
        ]

    def text(self, text: str) -> str:
        if not self._patterns:
            return text
        return self._replaced(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")

    def body(self, body: bytes) -> bytes:
        """The body in its own encoding, which need not be known."""
        if not self._patterns:
            return body
        if b"\0" in body[:_SNIFFED_BYTES]:
            for encoding in _WIDE_ENCODINGS:
                body = self._wide(body, encoding)
        return self._document(body)

    def _wide(self, body: bytes, encoding: str) -> bytes:
        whole = len(body) - len(body) % len(" ".encode(encoding))
        try:
            narrow = body[:whole].decode(encoding, "surrogatepass").encode(errors="surrogatepass")
            text = self._document(narrow).decode(errors="surrogatepass")
        except UnicodeError:
            return body
        return text.encode(encoding, "surrogatepass") + body[whole:]

    def _document(self, body: bytes) -> bytes:
        concealed = self._replaced(body)
        if self._has_number and concealed is not body and body.lstrip()[:1] in (b"{", b"["):
            # In JSON, a reference can take a number's place only as a string.
            return _STRING_OR_CONCEALED_NUMBER.sub(
                lambda found: b'"%b"' % found[1] if found[1] else found[0], concealed
            )
        return concealed

    def _replaced(self, data: bytes) -> bytes:
        spans = self._spans(data)
        if not spans:
            return data
        # A reference stands for itself, so that concealing twice changes nothing more.
        spans += [
            (*found.span(), found[0])
            for found in re.finditer(_REFERENCE, data)
            if found[0] in self._references
        ]
        pieces, done = [], 0
        for start, end, reference in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= done:
                pieces += [data[done:start], reference]
            done = max(done, end)
        return b"".join([*pieces, data[done:]])

    def _spans(self, data: bytes) -> list[_Span]:
        """Where the secrets are in `data`. One echo may be found in several layers."""
        spans: list[_Span] = []
        for layer in reversed(_layers(data)):
            spans = _traced_back(spans, layer) if spans else []
            for pattern, reference in self._patterns:
                spans += [(*found.span(), reference) for found in pattern.finditer(layer)]
        return spans


def _layers(data: bytes) -> list[bytes]:
    """`data`, and what is left each time that its escapes are undone."""
    layers = [data]
    while len(layers) <= MAX_LAYERS:
        plainer = _ESCAPE.sub(lambda escape: _unescaped(escape[0]), layers[-1])
        if plainer == layers[-1]:
            break
        layers.append(plainer)
    return layers


@lru_cache(maxsize=4096)
def _unescaped(escape: bytes) -> bytes:
    """The bytes that one escape stands for: UTF-8, unless it names a single byte."""
    text = escape.decode()
    if text[0] == "&":
        return html.unescape(text).encode()
    if text[1] == "u":
        codes = "".join(chr(int(code, 16)) for code in re.findall(r"[0-9a-fA-F]+", text))
        return codes.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
    if len(text) > len(r"\/"):
        return bytes.fromhex(text[-2:])
    return b"\t" if text == r"\t" else escape[1:]


def _traced_back(spans: list[_Span], escaped: bytes) -> list[_Span]:
    """Spans in the layer below `escaped`, as spans in `escaped`."""
    # From each start onwards, the layer below is shorter by that shift.
    starts, shifts = array("q", [0]), array("q", [0])
    for escape in _ESCAPE.finditer(escaped):
        shifts.append(shifts[-1] + len(escape[0]) - len(_unescaped(escape[0])))
        starts.append(escape.end() - shifts[-1])

    def place(at: int) -> int:
        return at + shifts[bisect_right(starts, at) - 1]

    return [(place(start), place(end), reference) for start, end, reference in spans]


def _pattern(form: bytes) -> re.Pattern[bytes]:
    secret = form.decode(errors="surrogateescape")
    # Base64 is often echoed without its padding.
    core = secret.rstrip("=") if len(secret.rstrip("=")) >= SHORTEST_SECRET else secret
    pattern = b"".join(map(_character_pattern, core)) + b"=?" * (len(secret) - len(core))
    # Digits within a longer number are there by chance.
    return re.compile(rb"(?<!\d)%b(?!\d)" % pattern if secret.isdigit() else pattern)


def _character_pattern(character: str) -> bytes:
    if character in " +":
        return rb"[ +]"
    if character.isascii():
        return re.escape(character.encode())
    return b"(?:%b)" % b"|".join(map(re.escape, sorted(set(_encoded(character)), reverse=True)))


def _encoded(character: str) -> Iterator[bytes]:
    sent = character.encode(errors="surrogateescape")
    # Many servers read a header as Latin-1, and echo that reading.
    yield from (sent, sent.decode("latin-1").encode())
    for encoding in _NARROW_ENCODINGS:
        with suppress(UnicodeError):
            yield character.encode(encoding)


def _from_base64(text: str) -> str:
    """The text that it encodes, or "" if it encodes none."""
    try:
        return b64decode(text, validate=True).decode()
    except ValueError:
        return ""
