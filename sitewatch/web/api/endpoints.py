"""How an endpoint is declared. Its signature both reads the request and makes the OpenAPI text.

A parameter that the path names comes from there, `body` is the JSON body, and the rest is the
query. What the function returns is the answer.
"""

import inspect
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

import msgspec
from flask import Response, request
from msgspec import Meta, Struct

from sitewatch.config.keys import nearest
from sitewatch.config.limits import Refused
from sitewatch.wording.terminal import escape_controls

PREFIX = "/api/v1"
PER_PAGE, MOST_PER_PAGE = 100, 1000
MOST_ROWS = 2**63 - 1  # SQLite takes no larger number

Item = TypeVar("Item")
Key = TypeVar("Key")
View = TypeVar("View", bound=Callable[..., object])

Row = Annotated[int, Meta(ge=0, le=MOST_ROWS)]
Limit = Annotated[int, Meta(ge=1, le=MOST_PER_PAGE, description="The most items to return.")]
Cursor = Annotated[str | None, Meta(description="The `cursor` of the last answer.")]
Since = Annotated[str | None, Meta(description="A time ago or a date: 12h, 7d or 2026-03-01.")]
SiteFilter = Annotated[str | None, Meta(description="Only the site of this name.")]


class Listing(Struct, Generic[Item]):
    """A part of a list. While `has_more`, ask again with its `cursor` and the same filters."""

    items: list[Item]
    cursor: str | None
    has_more: bool


class Problem(Struct):
    """The cause and the next step. `key` is the setting or parameter to correct, if any."""

    error: str
    key: str | None = None


class File(NamedTuple):
    """An answer that is no JSON."""

    name: str
    body: bytes
    stored_type: str


class Endpoint(NamedTuple):
    method: str
    path: str  # as OpenAPI writes it: /events/{id}
    view: Callable[..., object]
    signature: inspect.Signature
    status: int
    errors: Sequence[int]  # besides those that any request may meet

    @property
    def path_names(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    @property
    def query_names(self) -> list[str]:
        return [
            each for each in self.signature.parameters if each not in ("body", *self.path_names)
        ]

    def answer(self, **in_path: str) -> Response:
        given = in_path | self._query()
        arguments = {name: self._read(name, text) for name, text in given.items()}
        if body := self.signature.parameters.get("body"):
            arguments["body"] = _read_body(body.annotation)
        found = self.view(**arguments)
        if isinstance(found, File):
            return _download(found)
        if found is None:
            empty = Response(status=self.status)
            del empty.headers["Content-Type"]
            return empty
        return as_response(found, self.status)

    def _query(self) -> dict[str, str]:
        """A misspelled filter is refused, since ignoring it would give a wrong list."""
        known = self.query_names
        for name, values in request.args.lists():
            if name not in known:
                near = nearest(name, known)
                step = f"Did you mean `{near}`?" if near else "Leave it out."
                raise Refused(f"{self.method} {self.path} has no such parameter. {step}", name)
            if len(values) > 1:
                raise Refused("It is given several times. Give it once.", name)
        return request.args.to_dict()

    def _read(self, name: str, text: str) -> Any:
        kind = self.signature.parameters[name].annotation
        try:
            # Loose reading would take the text "null" for None, though a site may be named so.
            return msgspec.convert(text, kind)
        except msgspec.ValidationError:
            pass
        try:
            return msgspec.convert(text, kind, strict=False)
        except msgspec.ValidationError as error:
            raise Refused(
                f"{error}. Give a value that {PREFIX}/openapi.json allows.", name
            ) from None


class Endpoints(list[Endpoint]):
    """Those of one module. An instance is the decorator that declares one."""

    def __call__(
        self, method: str, path: str, status: int = 200, errors: Sequence[int] = ()
    ) -> Callable[[View], View]:
        def declare(view: View) -> View:
            self.append(Endpoint(method, path, view, inspect.signature(view), status, errors))
            return view

        return declare


def as_response(value: object, status: int = 200) -> Response:
    text = escape_controls(msgspec.json.encode(value))
    return Response(text + b"\n", status, mimetype="application/json")


def listing(
    found: Iterable[tuple[object, Item]], limit: int, cursor: str | None = None
) -> Listing[Item]:
    """The first `limit` items. Each comes after the key that the list is ordered by."""
    taken = list(islice(found, limit + 1))
    shown = taken[:limit]
    return Listing(
        items=[item for _, item in shown],
        cursor=cursor_of(shown[-1][0]) if shown else cursor or None,
        has_more=len(taken) > limit,
    )


def cursor_of(key: object) -> str:
    return urlsafe_b64encode(msgspec.json.encode(key)).decode().rstrip("=")


def key_of(cursor: str | None, kind: Any, start: Key) -> Key:
    """The key that a cursor holds, of this type. `start` if there is no cursor."""
    if not cursor:
        return start
    try:
        key: Key = msgspec.json.decode(urlsafe_b64decode(cursor + "=="), type=kind)
    except (ValueError, RecursionError):
        raise Refused(
            "This list gave no such cursor. Send one as it came, or none to start over.", "cursor"
        ) from None
    return key


def _read_body(kind: Any) -> Any:
    """Whatever its Content-Type says: no browser sends a token unasked, so no form can forge it."""
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except msgspec.ValidationError as error:
        raise Refused(f"{error}. Send the body that {PREFIX}/openapi.json describes.") from None
    except (ValueError, RecursionError) as error:
        raise Refused(f"The body is no JSON ({error}). Send a JSON object in UTF-8.") from None


def _download(file: File) -> Response:
    """A capture is a stranger's page, so a browser must neither show nor run it."""
    headers = {
        "Content-Disposition": f'attachment; filename="{file.name}"',
        "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
        "X-Stored-Content-Type": re.sub(r"[^ -~]", "", file.stored_type),
    }
    return Response(file.body, headers=headers, mimetype="application/octet-stream")
