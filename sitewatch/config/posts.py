"""What a POST sends: its body, its content type, and a label that tells it from others."""

import json
import re
from collections.abc import Callable, Iterator
from hashlib import sha256
from html import escape
from typing import Any, Literal
from urllib.parse import parse_qsl, quote_plus, urlencode

from msgspec import Struct

from sitewatch.config.keys import Kind, check_references, choice
from sitewatch.config.secrets import REFERENCE
from sitewatch.errors import UsageError

Method = Literal["get", "post"]
Body = str | dict[str, Any]
JSON = "application/json"
FORM = "application/x-www-form-urlencoded"

_LABEL_WORDS = 6
_FORM_TEXT = re.compile(r"[^\s=&{<]+=[^&\n]*(?:&[^\s=&]*(?:=[^&\n]*)?)*")
_JSON_START = re.compile(r'\s*(?:\{\s*["\'}]|\[)')
_SECRET_NAME = re.compile(r"auth|token|key(?!word)|secret|sess|pass|pwd|sign|cred|jwt|srf", re.I)
_JSON_STRING_OR_REFERENCE = re.compile(rf'"(?:[^"\\]|\\.)*"|{REFERENCE.pattern}', re.DOTALL)
_LABEL_WORD = re.compile(r"(?<![A-Za-z0-9])(?:[A-Za-z]{1,24}|[0-9]{1,5})(?![A-Za-z0-9])")


class Post(Struct, frozen=True):
    """What a page's POST sends. `${NAME}` is left unresolved."""

    body: str
    content_type: str

    @classmethod
    def of(cls, body: Body, declared: str) -> "Post":
        """`declared` is the site's Content-Type header, which decides if there is one."""
        if isinstance(body, str):
            return cls(body, declared or _likely_type(body))
        if FORM in declared.lower():
            fields = {name: _as_field(value) for name, value in body.items()}
            return cls(_with_references(urlencode(fields, doseq=True)), declared)
        return cls(json.dumps(body, ensure_ascii=False, default=str), declared or JSON)

    @property
    def digest(self) -> str:
        return sha256(self.body.encode()).hexdigest()[:16]

    def payload(self, resolve: Callable[[str], str]) -> bytes:
        """The body, with each secret filled in and escaped as its format asks."""
        kind = _likely_type(self.body)

        def filled(reference: re.Match[str]) -> str:
            value = resolve(reference[0])
            if reference[0] == self.body:
                return value
            if "json" in kind:
                return json.dumps(value)[1:-1]
            if FORM in kind:
                return quote_plus(value)
            return escape(value) if "xml" in kind else value

        return REFERENCE.sub(filled, self.body).encode(errors="surrogateescape")

    @property
    def label(self) -> str:
        """The body's first words and a checksum. It depends on no other body, so it lasts."""
        words = _LABEL_WORD.findall(REFERENCE.sub(" ", " ".join(self._telling_values())))
        words = [word for word in dict.fromkeys(words) if word != "query"]
        return "-".join([*words[:_LABEL_WORDS], self.digest[:4]])

    def _telling_values(self) -> Iterator[str]:
        """Those of a form or of JSON, less any whose name is that of a secret."""
        try:
            yield from _values(json.loads(self.body))
        except ValueError:
            if _FORM_TEXT.fullmatch(self.body):
                yield from _values(dict(parse_qsl(self.body)))


def read_body(value: Any) -> Body:
    """No message shows the body, which may hold a key."""
    if not isinstance(value, str | dict):
        raise UsageError(
            'Write text in quotes, or a table such as { query = "…" } for JSON. For several'
            " bodies, give each a [[site.page]] with the same `match`."
        )
    text = value if isinstance(value, str) else json.dumps(value, default=str)
    check_references(text)
    if _JSON_START.match(text):
        try:
            json.loads(_JSON_STRING_OR_REFERENCE.sub(lambda s: "0" if s[1] else s[0], text))
        except json.JSONDecodeError as error:
            raise UsageError(
                f"It starts like JSON, but is none ({error.msg.lower()}, line {error.lineno})."
                " Mend it, or write it as a table."
            ) from None
    return value


def holds_key(name: str, body: str) -> bool:
    """Whether a body, or the field of this name in one, seems to hold a secret."""
    return any(map(_SECRET_NAME.search, [name, *re.findall(r"(\w+)\W{0,2}[:=>]", body)]))


def _likely_type(body: str) -> str:
    if _JSON_START.match(body):
        return JSON
    if body.lstrip().startswith("<"):
        return "text/xml; charset=utf-8"
    if not body or _FORM_TEXT.fullmatch(body):
        return FORM
    is_graphql = re.match(r"\s*(?:query\b[^{]*)?\{", body)
    return "application/graphql" if is_graphql else "text/plain; charset=utf-8"


def _as_field(value: Any) -> Any:
    return json.dumps(value, default=str) if isinstance(value, bool | dict) else value


def _with_references(encoded: str) -> str:
    return re.sub(r"%24%7B(\w+)%7D", r"${\1}", encoded)


def _values(data: Any) -> Iterator[str]:
    """The shortest first, since a variable tells two queries apart sooner than their text."""
    if isinstance(data, dict):
        data = [value for name, value in data.items() if not _SECRET_NAME.search(name)]
    if isinstance(data, list):
        yield from sorted((text for value in data for text in _values(value)), key=len)
    else:
        yield str(data)


METHOD = Kind(choice(Method).read, {"enum": ["GET", "POST", "get", "post"]})
BODY = Kind(read_body, {"type": ["string", "object"]})
