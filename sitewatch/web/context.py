"""What every view works with: the configuration as it is now, the store, and the clock."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NoReturn

from flask import abort, current_app, flash, g, redirect, request
from msgspec import Struct
from werkzeug import Response

from sitewatch.clock import Clock
from sitewatch.config.edit import STARTER
from sitewatch.config.load import parse_config
from sitewatch.config.model import Config, Site
from sitewatch.editor import Change, Editing, Editor, revision_of
from sitewatch.schedule.loop import LoopState
from sitewatch.sitewide.state import Page
from sitewatch.store import pages
from sitewatch.store.database import Store
from sitewatch.web import queries
from sitewatch.web.check_queue import CheckQueue
from sitewatch.whole_files import read_text

_parsed = lru_cache(maxsize=4)(parse_config)


class AppState(Struct):
    """What the application keeps from one request to the next."""

    config_path: Path
    clock: Clock
    checks: CheckQueue
    editor: Editor
    schedule: LoopState | None = None  # with `serve --schedule`


def app_state() -> AppState:
    found: AppState = current_app.extensions["sitewatch"]
    return found


def now() -> datetime:
    return app_state().clock()


def config() -> Config:
    """The configuration. It is read for each request, since editors and commands change it."""
    if "config" not in g:
        path = app_state().config_path
        text = read_text(path) if path.exists() else STARTER
        g.config, g.revision = _parsed(text, path), revision_of(text)
    found: Config = g.config
    return found


def revision() -> str:
    """That of `config()`, for a form to carry."""
    config()
    return str(g.revision)


def editor() -> Editor:
    return app_state().editor


@contextmanager
def changing(summary: str) -> Iterator[Editing]:
    """A change from the revision that the form carries. The next view offers to undo it."""
    try:
        with editor().changing(summary, request.form.get("revision")) as editing:
            yield editing
    finally:
        g.pop("config", None)
    offer_undo(editing.change)


def offer_undo(change: Change | None) -> None:
    if change:
        flash(change.summary, f"undo {change.id}")
    else:
        flash("Nothing was changed.")


def store() -> Store:
    """The store, opened once for each request."""
    if "store" not in g:
        g.store = Store(config().data)
    found: Store = g.store
    return found


def close_store(error: BaseException | None) -> None:
    if opened := g.pop("store", None):
        opened.close()


def find_site(name: str) -> Site | None:
    """The configured site of this name. None for a removed one, whose history is still shown."""
    return next((site for site in config().sites if site.name == name), None)


def site_or_404(name: str) -> Site:
    return find_site(name) or not_found(f"The configuration has no site named {name!r}.")


def page_or_404(doc_id: str) -> Page:
    return pages.by_id(store(), doc_id) or not_found("The store has no such page.")


def event_or_404(event_id: str) -> queries.InboxEvent:
    found = queries.event_by_id(store(), event_id)
    return found or not_found("The store has no such event. It may have been pruned.")


def not_found(reason: str) -> NoReturn:
    abort(404, reason)


def wants_json() -> bool:
    return request.accept_mimetypes.best == "application/json"


def back(anchor: str = "") -> Response:
    """A redirect to the view that sent the form, and never to another site."""
    target = request.form.get("back", "")
    # A browser reads a second slash or a backslash as the start of a host, and drops tabs.
    names_host = target[1:2] in ("/", "\\") or not target.isprintable()
    is_ours = target.startswith("/") and not names_host
    return redirect((target if is_ours else "/") + (anchor and f"#{anchor}"), 303)
