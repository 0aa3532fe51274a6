"""The API as an application of its own: its token, its routes, and its errors as JSON."""

import sqlite3
from functools import cache, partial
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, TooManyRequests
from werkzeug.routing import BaseConverter

from sitewatch.config.limits import Refused
from sitewatch.editor import Stale
from sitewatch.errors import ConfigError, SitewatchError, UsageError
from sitewatch.store.database import FILE_NAME, explain
from sitewatch.web import context
from sitewatch.web.api import checks, events, pages, review, sites
from sitewatch.web.api.endpoints import PREFIX, Endpoints, Problem, as_response
from sitewatch.web.api.openapi import describe
from sitewatch.web.safety import (
    GUESSES_WAIT,
    TOKEN_VARIABLE,
    UNKNOWN_HOST,
    Guesses,
    HostNames,
    add_headers,
    token_in,
)

MOUNT = "/api"  # so that an unknown version gets JSON too
MAX_BODY = 1_000_000
TOO_LARGE = f"The body is over {MAX_BODY:,} bytes. Send less at a time."

endpoint = Endpoints()


@endpoint("GET", "/openapi.json")
def get_openapi() -> dict[str, Any]:
    """This description."""
    return _description()


ENDPOINTS = [
    *sites.endpoint,
    *checks.endpoint,
    *events.endpoint,
    *pages.endpoint,
    *review.endpoint,
    *endpoint,
]
_description = cache(partial(describe, ENDPOINTS))


class _SiteName(BaseConverter):
    """A site's name may hold slashes."""

    regex, part_isolating, weight = ".+?", False, 200


def create_api(state: context.AppState, hosts: HostNames) -> Flask:
    """The WSGI application to mount at MOUNT. It shares the page's checks and changes."""
    app = Flask(__package__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY, PROVIDE_AUTOMATIC_OPTIONS=False)
    app.extensions["sitewatch"] = state
    app.url_map.merge_slashes = False
    app.url_map.converters["site"] = _SiteName
    for each in ENDPOINTS:
        path = each.path.replace("{name}", "{site:name}").replace("{", "<").replace("}", ">")
        rule = PREFIX.removeprefix(MOUNT) + path
        app.add_url_rule(rule, each.view.__name__, each.answer, methods=[each.method])
    app.before_request(partial(_admit, hosts, Guesses()))
    app.after_request(add_headers)
    app.teardown_appcontext(context.close_store)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(SitewatchError, _our_error)
    app.register_error_handler(sqlite3.Error, _store_error)
    app.register_error_handler(OSError, _file_error)
    return app


def _admit(hosts: HostNames, guesses: Guesses) -> None:
    """Refuse a request without the token, before anything tells of the store."""
    try:
        token = token_in(context.app_state().config_path.parent)
    except ConfigError:
        token = None
    if not token:
        abort(
            403,
            "The API is shut, since its token is missing or cannot be read. Set"
            f" {TOKEN_VARIABLE} in the .env beside the configuration.",
        )
    if not hosts.has_requested(is_locked=True):
        abort(403, UNKNOWN_HOST)
    if guesses.are_used_up():
        raise TooManyRequests("Too many wrong tokens. Wait a minute.", retry_after=GUESSES_WAIT)
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    # WSGI gives a header's bytes as Latin-1.
    given_bytes = given.strip(" \t").encode("latin-1", "replace")
    if scheme.lower() != "bearer" or not guesses.is_right(given_bytes, token):
        abort(401, f"Send `Authorization: Bearer` with the token that {TOKEN_VARIABLE} holds.")


def _http_error(error: HTTPException) -> Response:
    reason = error.description or error.name
    if isinstance(error, MethodNotAllowed):
        allowed = " or ".join(sorted(set(error.valid_methods or ()) - {"HEAD"}))
        reason = f"This address does not take {request.method}. Use {allowed}."
    elif error is request.routing_exception:
        reason = f"The API has no such address. {PREFIX}/openapi.json lists those that it has."
    elif error.code == 413:
        reason = TOO_LARGE
    elif error.code == 500:
        reason = "sitewatch has a bug here. Report it, with what `sitewatch serve` has printed."
    response = as_response(Problem(reason), error.code or 500)
    response.headers.extend(each for each in error.get_headers() if each[0] != "Content-Type")
    if error.code == 401:
        response.headers["WWW-Authenticate"] = 'Bearer realm="sitewatch"'
    return response


def _our_error(error: SitewatchError) -> Response:
    is_callers = isinstance(error, UsageError) and not isinstance(error, ConfigError)
    status = 409 if isinstance(error, Stale) else 400 if is_callers else 503
    if not isinstance(error, Refused):
        return as_response(Problem(str(error)), status)
    reason = f"In the {error.table}: {error}" if error.table else str(error)
    return as_response(Problem(reason, error.key or None), status)


def _store_error(error: sqlite3.Error) -> Response:
    return _our_error(explain(context.config().data / FILE_NAME, error))


def _file_error(error: OSError) -> Response:
    return _our_error(SitewatchError(f"{error}. Check the permissions and the free space."))
