"""Captures: shown in a sandbox, or downloaded. None is ever sent as a page of ours."""

import mimetypes
from contextlib import suppress
from functools import cache
from importlib.resources import files
from io import BytesIO
from secrets import token_urlsafe

from flask import Blueprint, Response, render_template, request, send_file
from markupsafe import escape

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, Unreadable
from sitewatch.content.formats import decode, read_data
from sitewatch.errors import UsageError
from sitewatch.history.versions import StoredCapture, find_capture
from sitewatch.store import pages
from sitewatch.web.context import find_site, not_found, store
from sitewatch.web.inert import inert_html
from sitewatch.web.picking import MAX_SIZE, Picking

_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:;"
    " form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
_TEXT_TYPES = ("text/", "json", "xml")

views = Blueprint("captures", __name__, url_prefix="/captures")


def stored_capture(digest: str) -> StoredCapture:
    try:
        return find_capture(store(), digest)
    except UsageError as error:
        not_found(str(error))


def as_capture(stored: StoredCapture) -> Capture:
    return Capture("", stored.body, stored.content_type)


def is_html(stored: StoredCapture) -> bool:
    try:
        return "html" in stored.content_type or not read_data(as_capture(stored), PageRules(), True)
    except Unreadable:
        return False


@views.get("/<digest>")
def capture(digest: str) -> str:
    stored, page = stored_capture(digest), pages.by_id(store(), request.args.get("page", ""))
    return render_template(
        "capture.html",
        capture=stored,
        page=page,
        site=page and find_site(page.site),
        is_html=is_html(stored),
    )


@views.get("/<digest>/frame")
def frame(digest: str) -> Response:
    """`mark` is a selector to outline. With `pick`, our script, and no other, may run."""
    stored = stored_capture(digest)
    head, sandbox = f"<style>{_own_file('capture.css')}</style>", "sandbox"
    if "pick" in request.args:
        nonce = token_urlsafe()
        head += f'<script nonce="{nonce}">{_own_file("frame.js")}</script>'
        sandbox = f"sandbox allow-scripts; script-src 'nonce-{nonce}'"
    try:
        html = _page(stored, head) if is_html(stored) else _plain(_readable(stored), head)
    except (UsageError, Unreadable) as error:
        html = _plain(str(error), head)
    return Response(html, headers={"Content-Security-Policy": f"{_POLICY}; {sandbox}"})


@views.get("/<digest>/download")
def download(digest: str) -> Response:
    stored = stored_capture(digest)
    ending = mimetypes.guess_extension(stored.content_type.partition(";")[0].strip().lower())
    name = stored.digest[:12] + (ending if ending in (".html", ".pdf", ".json", ".xml") else ".txt")
    response = send_file(BytesIO(stored.body), "application/octet-stream", True, name)
    response.headers["Content-Security-Policy"] = f"{_POLICY}; sandbox"
    return response


def _page(stored: StoredCapture, head: str) -> str:
    picking, marked = Picking(as_capture(stored)), []
    if css := request.args.get("mark"):
        with suppress(UsageError):
            marked = picking.matching(css)
    return inert_html(picking.tree, picking.elements, marked, head)


def _readable(stored: StoredCapture) -> str:
    if len(stored.body) > MAX_SIZE:
        return "This capture is too large to show. Download it."
    if any(sign in stored.content_type for sign in _TEXT_TYPES) and stored.body[:4] != b"%PDF":
        return decode(as_capture(stored))
    data = read_data(as_capture(stored), PageRules(), True)
    return data.text if data else ""


def _plain(text: str, head: str) -> str:
    return f'<!DOCTYPE html><html lang="en">{head}<pre>{escape(text)}</pre></html>'


@cache
def _own_file(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")
