"""The Flask application: its views, and how errors are shown."""

import sqlite3
from pathlib import Path
from secrets import token_bytes

from flask import Flask, jsonify, render_template
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from sitewatch.clock import Clock
from sitewatch.editor import Editor
from sitewatch.errors import ConfigError, SitewatchError, UsageError
from sitewatch.store.database import FILE_NAME, explain
from sitewatch.web import (
    captures,
    changes,
    context,
    filters,
    importing,
    inbox,
    pages,
    routes,
    rule_forms,
    rule_list,
    scheduling,
    screenshots,
    site_settings,
    sites,
)
from sitewatch.web.api.app import MOUNT, create_api
from sitewatch.web.check_queue import CheckQueue
from sitewatch.web.queries import count_unread
from sitewatch.web.safety import Access, Gate, HostNames, add_headers

MAX_BODY = 1_000_000  # but for an import


def create_app(config: Path, access: Access, clock: Clock) -> Flask:
    """The review page and the API for the configuration at `config`, as a WSGI application."""
    app = Flask(__package__)
    # The cookie carries one-time messages and nothing else, so its key need not outlive us.
    app.config.update(
        SECRET_KEY=token_bytes(),
        SESSION_COOKIE_NAME="sitewatch",
        SESSION_COOKIE_SAMESITE="Strict",
        MAX_CONTENT_LENGTH=MAX_BODY,
    )
    app.extensions["sitewatch"] = context.AppState(
        config, clock, CheckQueue(config, clock), Editor(config, clock)
    )
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(filters.FILTERS)
    app.jinja_env.tests["unfinished"] = lambda preview: isinstance(preview, rule_forms.Unfinished)
    app.jinja_env.globals.update(
        filters.GLOBALS,
        revision=context.revision,
        schedule_state=scheduling.state,
        all_sites=lambda: context.config().sites,
        screenshots_of=screenshots.shown_for,
        count_unread=lambda: count_unread(context.store()),
    )
    app.before_request(Gate(access, config))
    app.after_request(add_headers)
    app.teardown_appcontext(context.close_store)
    for module in (changes, inbox, pages, sites, captures, rule_forms, rule_list, screenshots):
        app.register_blueprint(module.views)
    for module in (site_settings, routes, importing):
        app.register_blueprint(module.views)
    app.register_error_handler(HTTPException, _http_error)
    app.register_error_handler(SitewatchError, _our_error)
    app.register_error_handler(sqlite3.Error, _store_error)
    api = create_api(app.extensions["sitewatch"], HostNames(access, config))
    app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {MOUNT: api})  # type: ignore[method-assign]
    return app


def compile_templates(app: Flask) -> None:
    """Compile every template now, so that the first visit to a view is as quick as the next."""
    for name in app.jinja_env.list_templates():
        app.jinja_env.get_template(name)


def _http_error(error: HTTPException) -> ResponseReturnValue:
    return _problem(error.code or 500, error.name.capitalize(), error.description or "")


def _our_error(error: SitewatchError) -> ResponseReturnValue:
    if isinstance(error, ConfigError):
        return _problem(503, "The configuration needs mending", str(error))
    return _problem(400 if isinstance(error, UsageError) else 503, "That did not work", str(error))


def _store_error(error: sqlite3.Error) -> ResponseReturnValue:
    return _our_error(explain(context.config().data / FILE_NAME, error))


def _problem(status: int, title: str, reason: str) -> ResponseReturnValue:
    if context.wants_json():
        return jsonify(error=reason), status
    return render_template("problem.html", title=title, reason=reason), status
