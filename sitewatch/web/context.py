"""What every view works with: the configuration as it is now, the store, and the clock."""

from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import NoReturn

from flask import abort, current_app, g, redirect, request
from msgspec import Struct
from werkzeug import Response

from sitewatch.clock import Clock
from sitewatch.config.load import parse_config
from sitewatch.config.model import Config, Site
from sitewatch.sitewide.state import Page
from sitewatch.store import inbox, pages
from sitewatch.store.database import Store
from sitewatch.web.check_queue import CheckQueue
from sitewatch.whole_files import read_text

_parsed = lru_cache(maxsize=4)(parse_config)


class Setting(Struct, frozen=True):
    config_path: Path
    clock: Clock
    checks: CheckQueue


def setting() -> Setting:
    found: Setting = current_app.extensions["sitewatch"]
    return found


def now() -> datetime:
    return setting().clock()


def config() -> Config:
    """Read for each request, since the user's editor and other commands change it too."""
    if "config" not in g:
        path = setting().config_path
        g.config = _parsed(read_text(path), path) if path.exists() else Config(path=path)
    found: Config = g.config
    return found


def store() -> Store:
    if "store" not in g:
        g.store = Store(config().data)
    found: Store = g.store
    return found


def close_store(error: BaseException | None) -> None:
    if opened := g.pop("store", None):
        opened.close()


def find_site(name: str) -> Site | None:
    """None for a site that was removed from the configuration. Its history is still shown."""
    return next((site for site in config().sites if site.name == name), None)


def site_or_404(name: str) -> Site:
    return find_site(name) or not_found(f"The configuration has no site named {name!r}.")


def page_or_404(doc_id: str) -> Page:
    return pages.by_id(store(), doc_id) or not_found("The store has no such page.")


def event_or_404(event_id: str) -> inbox.Entry:
    found = inbox.entry(store(), event_id)
    return found or not_found("The store has no such event. It may have been pruned.")


def not_found(reason: str) -> NoReturn:
    abort(404, reason)


def wants_json() -> bool:
    return request.accept_mimetypes.best == "application/json"


def back(anchor: str = "") -> Response:
    """To the view that sent the form, and never to another site."""
    target = request.form.get("back", "")
    is_ours = target[:1] == "/" and target[1:2] not in ("/", "\\") and target.isprintable()
    return redirect((target if is_ours else "/") + (anchor and f"#{anchor}"), 303)
