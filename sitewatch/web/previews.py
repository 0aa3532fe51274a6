"""A preview may replay years of captures, so each request does only a short turn of it."""

from collections.abc import Callable
from datetime import timedelta
from secrets import token_hex
from typing import cast
from urllib.parse import urlencode

from flask import current_app, request
from msgspec import Struct
from werkzeug.local import LocalProxy

from sitewatch.history.replay import Stepwise
from sitewatch.store.database import Store
from sitewatch.web.context import now, store
from sitewatch.web.rule_trials import Preview

TURN = timedelta(milliseconds=60)
MOST_UNFINISHED = 8


class Unfinished(Struct):
    work: Stepwise[Preview]
    url: str  # of its next turn
    steps: int = 0


def take_turn(begin: Callable[[Store], Stepwise[Preview]]) -> Preview | Unfinished:
    """Goes on with the preview that this request's URL belongs to, or else begins one."""
    waiting: dict[str, Unfinished] = current_app.extensions.setdefault("previews", {})
    url = _url_with(request.args.get("ticket") or token_hex(8))
    # Each turn reads through its own request's connection, so none stays open between turns.
    preview = waiting.pop(url, None) or Unfinished(begin(cast(Store, LocalProxy(store))), url)
    until = now() + TURN
    try:
        while True:
            next(preview.work)
            preview.steps += 1
            if now() >= until:
                break
    except StopIteration as end:
        return cast(Preview, end.value)
    waiting[url] = preview
    for abandoned in list(waiting)[:-MOST_UNFINISHED]:
        waiting.pop(abandoned, None)
    return preview


def _url_with(ticket: str) -> str:
    query = urlencode({**request.args.to_dict(), "ticket": ticket})
    return f"{request.script_root}{request.path}?{query}"
