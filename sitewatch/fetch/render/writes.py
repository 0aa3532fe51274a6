"""Tells the requests of a page's scripts that may change something from those that read.

A script's request is not a link. It reads with nonces, long queries and POST, so only what it
says of itself counts: its method, the verb that ends its path, and the operation that it names.
With credentials the burden turns round for a POST, which must show that it reads.
"""

import json
import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote

from scrapy import Request

from sitewatch.fetch.client import url_of
from sitewatch.sitewide.verbs import CHANGING, COMMITTING, DESTROYING, EDITING, READING, words

_READING_METHODS = ("GET", "HEAD", "OPTIONS", "POST", "QUERY", "SEARCH", "PROPFIND", "REPORT")
_METHOD_FIELDS = ("_method", "x-http-method-override", "x-http-method", "x-method-override")
_OPERATION_FIELDS = ("action", "do", "op", "operation", "cmd", "command", "method", "task", "mode")
_ACTS = "|".join(DESTROYING | {"vote"})
_ACCOUNT_ACTS = "|".join(COMMITTING | CHANGING)  # these count only with credentials
_ORDERS = "buy|buynow|purchase|checkout|pay|subscribe"  # not to be placed anew at each check
_EDITS = "|".join(EDITING)
_READS = "|".join(READING)
_PROGRAM_SUFFIX = re.compile(r"\.(?:php|aspx?|ashx|jsp|cgi|do|action)$", re.I)
_FILE_SUFFIX = re.compile(r"\.(?:m?js|css|json|md|html?|txt|xml|csv|wasm)$", re.I)
_ID = re.compile(r"[\da-f-]*\d[\da-f-]*", re.I)
_GRAPHQL_TEXT = re.compile(r'""".*?"""|"(?:\\.|[^"\\])*"|#[^\n]*', re.S)
_GRAPHQL_TOKEN = re.compile(r"[{}()]|\w+")
_FORM_PART = re.compile(r'; name="([^"]{1,100})"\r\n\r\n([^\r]*)')


def writes(
    request: Request,
    *,
    signed_in: bool,
    navigates: bool = False,
    vouched_for: bool = False,
    by_step: bool = False,
) -> bool:
    """Whether the request may act. A form that a script posts does, unless it is a search.

    At an address that the user has `vouched_for`, only the method and a mutation count. A POST
    that comes `by_step` is one that the user has asked for, so it need not show that it reads.
    """
    path, _, query = url_of(request).target.partition("?")
    fields = [*parse_qsl(query, keep_blank_values=True), *_body_fields(request.body)]
    headers = [(name.lower(), value) for name, value in request.headers.to_unicode_dict().items()]
    overrides = (value for name, value in [*fields, *headers] if name in _METHOD_FIELDS)
    if any(method.upper() not in _READING_METHODS for method in (request.method, *overrides)):
        return True
    graphql = {kind for name, value in fields if name == "query" for kind in _graphql_kinds(value)}
    if "mutation" in graphql:
        return True
    if vouched_for:
        return False
    segment = _last_segment(path)
    operations = [_words(value) for name, value in fields if name.lower() in _OPERATION_FIELDS]
    if request.method == "POST":
        endpoint = _words(_FILE_SUFFIX.sub("", segment))
        if any(_is_led_or_ended_by(_ACTS, name) for name in (endpoint, *operations)):
            return True
        names_a_write = any(map(_names_a_write, (endpoint, *operations)))
        if by_step:
            orders = any(_is_led_or_ended_by(_ORDERS, name) for name in (endpoint, *operations))
            return orders or (signed_in and names_a_write)
        reads = bool(graphql) or _has(_READS, endpoint)
        reads |= bool(operations) and all(_has(_READS, name) for name in operations)
        return (signed_in or navigates) and (names_a_write or not reads)
    acts = f"{_ACTS}|{_ACCOUNT_ACTS}" if signed_in else _ACTS
    # On a public site, `/docs/api/delete` is a page. So is `delete.md` anywhere.
    if signed_in and not _FILE_SUFFIX.search(segment):
        name = _words(segment)
        # A longer name is a title, as in `/articles/how-to-delete`.
        if re.fullmatch(acts, name) or (name.count(" ") == 1 and _is_led_or_ended_by(_ACTS, name)):
            return True
    flags = (_words(name) for name, value in fields if value.lower() not in ("0", "false", "no"))
    return any(re.fullmatch(_ACTS, flag) for flag in flags) or any(
        _is_led_or_ended_by(acts, name) for name in operations
    )


def _names_a_write(name: str) -> bool:
    """`saveSearch` and `list_update` do. `getLastUpdate` does not."""
    return not name.startswith("get ") and _has(f"{_ACTS}|{_ACCOUNT_ACTS}|{_EDITS}", name)


def _has(verbs: str, name: str) -> bool:
    return bool(re.search(rf"\b(?:{verbs})\b", name))


def _is_led_or_ended_by(verbs: str, name: str) -> bool:
    return not name.startswith("get ") and bool(re.search(rf"^(?:{verbs})\b|\b(?:{verbs})$", name))


def _last_segment(path: str) -> str:
    """`delete` of `/posts/7/delete`, `/posts/delete/7/` and `/delete.php`."""
    named = [segment for segment in unquote(path).split("/") if segment]
    named = [segment for segment in named if not _ID.fullmatch(segment)]
    return _PROGRAM_SUFFIX.sub("", named[-1]) if named else ""


def _words(name: str) -> str:
    return " ".join(words(name[:200]))


def _graphql_kinds(document: str) -> Iterator[str]:
    """`query` or `mutation` for each operation. Nothing for other text, JSON included."""
    if re.match(r'\s*\{\s*["}]', document):
        return
    depth, first = 0, ""
    for token in _GRAPHQL_TOKEN.findall(_GRAPHQL_TEXT.sub("", document)):
        if depth == 0 and token == "{":
            if first in ("", "query", "mutation"):
                yield first or "query"
            first = ""
        elif depth == 0:
            first = first or token
        depth += (token in ("{", "(")) - (token in ("}", ")"))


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
            if isinstance(named := call.get("operationName"), str) and not call.get("query"):
                if named.endswith("Mutation"):
                    yield "query", "mutation {"
                yield "operation", named
