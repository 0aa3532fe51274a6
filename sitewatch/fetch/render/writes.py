"""Tells the requests of a page's scripts that would change something from those that read.

A script's request is not a link. It reads with nonces, long queries and POST, so only what it
says of itself counts: its method, the verb that ends its path, and the operation that it names.
"""

import json
import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote

from sitewatch.fetch.hop import Hop

_READING_METHODS = ("GET", "HEAD", "OPTIONS", "POST", "QUERY", "SEARCH", "PROPFIND", "REPORT")
_METHOD_FIELDS = ("_method", "x-http-method-override", "x-http-method", "x-method-override")
_OPERATION_FIELDS = ("action", "do", "op", "operation", "cmd", "command", "method", "task", "mode")
# Servers act on these even for a GET.
_ACTS = (
    r"(?:log|sign) ?(?:out|off)|delete|destroy|remove|trash|purge|revert|rollback|revoke|deactivate"
    r"|unsubscribe|(?:up|down)?vote|add to \w+"
)
# In a GET these may name a page or a form.
_WRITES = (
    r"create|update|edit|save|add(?! ?ons?\b)|set|mark|send|submit|publish|approve|reject|accept"
    r"|cancel|confirm|archive|restore|reset|clear|dismiss|toggle|enable|disable|upload|move|rename"
    r"|buy|purchase|checkout|pay|transfer|subscribe|(?:un)?(?:follow|like|watch)"
)
_ACT = re.compile(_ACTS)
_NAMES_AN_ACT = re.compile(rf"(?:{_ACTS})\b.*|.* (?:{_ACTS})")
_NAMES_A_WRITE = re.compile(rf"(?:{_WRITES})\b.*|.* (?:{_WRITES})")
_NAMES_A_READ = re.compile(r"(?:get|list|load|fetch|find|search|query|filter)\b.*|.* search")
_PROGRAM_SUFFIX = re.compile(r"\.(?:php|aspx?|ashx|jsp|cgi|do|action)$", re.I)
_FILE_SUFFIX = re.compile(r"\.(?:m?js|css|json|md|html?|txt|xml|csv|wasm)$", re.I)
_ID = re.compile(r"[\da-f-]*\d[\da-f-]*", re.I)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_GRAPHQL_TEXT = re.compile(r'""".*?"""|"(?:\\.|[^"\\])*"|#[^\n]*', re.S)
_MUTATION = re.compile(r"(?:\A|\})\s*mutation\b\s*\w*\s*[({@]")
_FORM_PART = re.compile(r'; name="([^"]{1,100})"\r\n\r\n([^\r]*)')


def writes(hop: Hop, *, signed_in: bool, navigates: bool = False) -> bool:
    """Whether the request would act. A form that a script posts does, unless it is a search."""
    path, _, query = hop.address.target.partition("?")
    fields = [*parse_qsl(query, keep_blank_values=True), *_body_fields(hop.body)]
    overrides = (value for name, value in [*fields, *hop.headers.items()] if name in _METHOD_FIELDS)
    if any(method.upper() not in _READING_METHODS for method in (hop.method, *overrides)):
        return True
    if any(name == "query" and _is_mutation(value) for name, value in fields):
        return True
    segment = _last_segment(path)
    operations = [_words(value) for name, value in fields if name.lower() in _OPERATION_FIELDS]
    if hop.method == "POST":
        names = [_words(_FILE_SUFFIX.sub("", segment)), *operations]
        if navigates and not any(map(_NAMES_A_READ.fullmatch, names)):
            return True
        return any(_names_a_change(name, any_write=signed_in) for name in names)
    # On a public site, `/docs/api/delete` is a page. So is `delete.md` anywhere.
    if signed_in and not _FILE_SUFFIX.search(segment):
        operations.append(_words(segment))
    is_flagged = any(_ACT.fullmatch(_words(name)) for name, _ in fields)
    return is_flagged or any(_names_a_change(name, any_write=False) for name in operations)


def _names_a_change(name: str, *, any_write: bool) -> bool:
    if _NAMES_A_READ.fullmatch(name):
        return False
    return bool(_NAMES_AN_ACT.fullmatch(name) or (any_write and _NAMES_A_WRITE.fullmatch(name)))


def _last_segment(path: str) -> str:
    """`delete` of `/posts/7/delete`, `/posts/delete/7/` and `/delete.php`."""
    named = [segment for segment in unquote(path).split("/") if segment]
    named = [segment for segment in named if not _ID.fullmatch(segment)]
    return _PROGRAM_SUFFIX.sub("", named[-1]) if named else ""


def _words(name: str) -> str:
    return " ".join(_WORD.findall(name[:200])).lower()


def _is_mutation(query: str) -> bool:
    return bool(_MUTATION.search(_GRAPHQL_TEXT.sub("", query)))


def _body_fields(body: bytes) -> Iterator[tuple[str, str]]:
    """The text fields of a form, of a JSON object or a batch of them, or of bare GraphQL."""
    text = body.decode(errors="replace")
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        yield from _FORM_PART.findall(text) or parse_qsl(text)
        yield "query", text
        return
    for call in data if isinstance(data, list) else [data]:
        if isinstance(call, dict):
            yield from ((name, value) for name, value in call.items() if isinstance(value, str))
            # A persisted query comes without its text, and is named for what it is.
            if str(call.get("operationName")).endswith("Mutation"):
                yield "query", "mutation {"
