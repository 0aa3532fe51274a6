"""Captures: shown in a sandboxed frame, or downloaded. None is ever sent as a page of ours."""

import mimetypes
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.resources import files
from io import BytesIO
from secrets import token_urlsafe

from flask import Blueprint, Response, render_template, request, send_file
from markupsafe import escape
from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, Unreadable
from sitewatch.content.formats import read_data
from sitewatch.content.sniffing import decode, document_ending
from sitewatch.errors import UsageError
from sitewatch.history.versions import StoredCapture, find_capture
from sitewatch.store import pages
from sitewatch.web.context import find_site, not_found, store
from sitewatch.web.picker import MAX_SIZE, Picker

_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:;"
    " form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
_TEXT_TYPES = ("text/", "json", "xml")

NUMBER = "data-sitewatch"
MARKED = "data-sitewatch-marked"
FIRST_MARKED = "sitewatch-marked"

_DROPPED = [
    *("script", "noscript", "template", "link", "meta", "base", "title", "source", "track"),
    *("iframe", "frame", "frameset", "fencedframe", "object", "embed", "audio", "video"),
    *("noembed", "noframes", "xmp", "plaintext", "textarea", "animate", "set"),
]
_URL_ATTRIBUTES = {
    "href",
    "xlink:href",
    "src",
    "srcset",
    "action",
    "formaction",
    "background",
    "ping",
}
_BEHAVIOURS = {"autofocus", "name", "disabled", "inert", "contenteditable", "nonce", "tabindex"}

views = Blueprint("captures", __name__, url_prefix="/captures")


def capture_or_404(digest: str) -> StoredCapture:
    try:
        return find_capture(store(), digest)
    except UsageError as error:
        not_found(str(error))


def as_capture(stored: StoredCapture) -> Capture:
    return Capture("", stored.body, stored.content_type)


def shows_as_html(stored: StoredCapture) -> bool:
    """Whether the capture is shown as a web page, and not as text."""
    try:
        if document_ending(stored.body):
            return False
        return "html" in stored.content_type or not read_data(as_capture(stored), PageRules(), True)
    except Unreadable:
        return False


@views.get("/<digest>")
def capture(digest: str) -> str:
    stored, page = capture_or_404(digest), pages.by_id(store(), request.args.get("page", ""))
    return render_template(
        "capture.html",
        capture=stored,
        page=page,
        site=page and find_site(page.site),
        is_html=shows_as_html(stored),
    )


@views.get("/<digest>/frame")
def frame(digest: str) -> Response:
    """A capture, made inert. `mark` is a selector to outline. `pick` lets only our script run."""
    stored = capture_or_404(digest)
    head, sandbox = f"<style>{_static_file('capture.css')}</style>", "sandbox"
    if "pick" in request.args:
        nonce = token_urlsafe()
        head += f'<script nonce="{nonce}">{_static_file("frame.js")}</script>'
        sandbox = f"sandbox allow-scripts; script-src 'nonce-{nonce}'"
    try:
        html = (
            _html_frame(stored, head)
            if shows_as_html(stored)
            else _text_frame(_readable_text(stored), head)
        )
    except (UsageError, Unreadable) as error:
        html = _text_frame(str(error), head)
    return Response(html, headers={"Content-Security-Policy": f"{_POLICY}; {sandbox}"})


@views.get("/<digest>/download")
def download(digest: str) -> Response:
    stored = capture_or_404(digest)
    ending = mimetypes.guess_extension(stored.content_type.partition(";")[0].strip().lower())
    if ending not in (".html", ".pdf", ".json", ".xml", ".ics"):
        ending = ".txt"
    name = stored.digest[:12] + (document_ending(stored.body) or ending)
    response = send_file(BytesIO(stored.body), "application/octet-stream", True, name)
    response.headers["Content-Security-Policy"] = f"{_POLICY}; sandbox"
    return response


def _html_frame(stored: StoredCapture, head: str) -> str:
    picker, marked = Picker(as_capture(stored)), []
    if css := request.args.get("mark"):
        with suppress(UsageError):
            marked = picker.matching(css)
    return inert_html(picker.tree, picker.elements, marked, head)


def _readable_text(stored: StoredCapture) -> str:
    if len(stored.body) > MAX_SIZE:
        return "This capture is too large to show. Download it."
    claims_text = any(sign in stored.content_type for sign in _TEXT_TYPES)
    if claims_text and not document_ending(stored.body):
        return decode(as_capture(stored))
    data = read_data(as_capture(stored), PageRules(), True)
    return data.text if data else ""


def _text_frame(text: str, head: str) -> str:
    return f'<!DOCTYPE html><html lang="en">{head}<pre>{escape(text)}</pre></html>'


@cache
def _static_file(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")


def inert_html(
    tree: LexborHTMLParser, elements: list[LexborNode], marked: list[LexborNode], head: str
) -> str:
    """Someone else's HTML, made fit to be shown in a frame. It changes `tree`.

    The frame's sandbox and policy are what stop scripts and requests. This takes out what they let
    through (links, refreshes, preconnects), and what would be parsed differently a second time.
    Each of `elements` gets its number, and `head` goes before the page's own.
    """
    for number, element in enumerate(elements):
        _disarm(element, element.attributes)
        element.attrs[NUMBER] = str(number)
    for element in marked:
        element.attrs[MARKED] = ""
    if marked:
        marked[0].insert_before(_anchor())
    for style in tree.css("style"):
        _keep_only_text(style)
    tree.strip_tags(_DROPPED)
    return f"<!DOCTYPE html>{head}{tree.root.html if tree.root else ''}"


def _anchor() -> LexborNode:
    anchor = LexborHTMLParser(f'<span id="{FIRST_MARKED}"></span>').css_first("span")
    assert anchor
    return anchor


def _disarm(element: LexborNode, attributes: Mapping[str, str | None]) -> None:
    for name, value in attributes.items():
        is_embedded = name == "src" and (value or "").startswith("data:image/")
        makes_request = name in _URL_ATTRIBUTES and not is_embedded
        has_behaviour = name in _BEHAVIOURS or name.startswith("on")
        imitates_ours = name.startswith(NUMBER)
        may_reparse_as_tag = "<" in name + (value or "")
        if any((makes_request, has_behaviour, imitates_ours, may_reparse_as_tag)):
            del element.attrs[name]


def _keep_only_text(style: LexborNode) -> None:
    css = style.text().replace("<", r"\3c ")
    for child in list(style.iter(include_text=True)):
        child.decompose()
    style.insert_child(css)
