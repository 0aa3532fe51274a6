"""Captures: shown in a sandboxed frame, or downloaded. None is ever sent as a page of ours."""

import mimetypes
import re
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
from sitewatch.content.html.outline import lineage
from sitewatch.content.sniffing import decode, document_ending
from sitewatch.errors import UsageError
from sitewatch.history.queries import origin_of
from sitewatch.history.versions import StoredCapture, find_capture
from sitewatch.store import pages
from sitewatch.web.context import find_site, not_found, store
from sitewatch.web.picker import MAX_SIZE, Picker
from sitewatch.web.styling import Sheets, apply_styles, set_text

_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline' data:; img-src data:; font-src data:;"
    " form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
_TEXT_TYPES = ("text/", "json", "xml")

NUMBER = "data-sitewatch"
MARKED = "data-sitewatch-marked"
EDGE = "data-sitewatch-edge"
SHOWN = "data-sitewatch-shown"
FIRST_MARKED = "sitewatch-marked"

_OPENS_A_TAG = re.compile(r"<(?=[a-zA-Z/!?])")
_IMPORTANT = re.compile(r"!\s*important", re.IGNORECASE)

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
_WITHOUT_SPANS = ("table", "thead", "tbody", "tfoot", "tr", "img", "input", "select", "option")
_BEHAVIOURS = {"autofocus", "name", "disabled", "inert", "contenteditable", "nonce", "tabindex"}

views = Blueprint("captures", __name__, url_prefix="/captures")


def capture_or_404(digest: str) -> StoredCapture:
    try:
        return find_capture(store(), digest)
    except UsageError as error:
        not_found(str(error))


def as_capture(stored: StoredCapture, doc_id: str | None = None) -> Capture:
    """With its address, which its frames and style sheets are relative to."""
    return Capture(origin_of(store(), stored.digest, doc_id)[1], stored.body, stored.content_type)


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
    """A capture of the `page`, made inert. `pick` lets only our script run.

    What is outlined is given by `mark`, a selector, or by the numbers of its `elements`. With an
    `edge`, that is where a text came or went.
    """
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
    page, url = origin_of(store(), stored.digest, request.args.get("page"))
    picker = Picker(Capture(url, stored.body, stored.content_type))
    numbers = set(request.args.get("elements", "").split(","))
    marked = [element for at, element in enumerate(picker.elements) if str(at) in numbers]
    mark = (EDGE, request.args["edge"]) if "edge" in request.args else (MARKED, "edit")
    if css := request.args.get("mark"):
        with suppress(UsageError):
            marked, mark = picker.matching(css), (MARKED, "")
    sheets = Sheets(
        store(), stored.digest, page.doc_id if page else None, page.site if page else None
    )
    apply_styles(picker.tree, url, sheets)
    bare = "" if sheets.are_used else "<html data-sitewatch-bare>"
    return inert_html(picker.tree, picker.elements, marked, bare + head, mark)


def _readable_text(stored: StoredCapture) -> str:
    if len(stored.body) > MAX_SIZE:
        return "This capture is too large to show. Download it."
    claims_text = any(sign in stored.content_type for sign in _TEXT_TYPES)
    if claims_text and not document_ending(stored.body):
        return decode(as_capture(stored))
    data = read_data(as_capture(stored), PageRules(), True)
    return data.text if data else ""


def _text_frame(text: str, head: str) -> str:
    return (
        f'<!DOCTYPE html><html lang="en" data-sitewatch-bare>{head}<pre>{escape(text)}</pre></html>'
    )


@cache
def _static_file(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")


def inert_html(
    tree: LexborHTMLParser,
    elements: list[LexborNode],
    marked: list[LexborNode],
    head: str,
    mark: tuple[str, str] = (MARKED, ""),
) -> str:
    """Someone else's HTML, made fit to be shown in a frame. It changes `tree`.

    The frame's sandbox and policy are what stop scripts and requests. This takes out what they let
    through (links, refreshes, preconnects), and what would be parsed differently a second time.
    Each of `elements` gets its number, each of `marked` the attribute `mark`, and `head` goes
    before the page's own.
    """
    for number, element in enumerate(elements):
        _disarm(element, element.attributes)
        element.attrs[NUMBER] = str(number)
    for element in marked:
        element.attrs[mark[0]] = mark[1].replace("<", "")
        _reveal(element)
    if marked:
        _scroll_to(marked[0], at_its_end=mark == (EDGE, "after"))
    for style in tree.css("style"):
        set_text(style, _OPENS_A_TAG.sub(r"\\3c ", style.text()))
    tree.strip_tags(_DROPPED)
    return f"<!DOCTYPE html>{head}{tree.root.html if tree.root else ''}"


def _scroll_to(element: LexborNode, *, at_its_end: bool) -> None:
    """Gives the frame's fragment its target, and upsets few of the page's selectors."""
    anchor = LexborHTMLParser(f'<span id="{FIRST_MARKED}"></span>').css_first("span")
    assert anchor
    takes_anchor = element.tag not in _WITHOUT_SPANS
    if takes_anchor and (at_its_end or element.id):
        element.insert_child(anchor)
    else:
        element.attrs["id"] = FIRST_MARKED


def _disarm(element: LexborNode, attributes: Mapping[str, str | None]) -> None:
    for name, value in attributes.items():
        is_embedded = name == "src" and (value or "").startswith("data:image/")
        makes_request = name in _URL_ATTRIBUTES and not is_embedded
        has_behaviour = name in _BEHAVIOURS or name.startswith("on")
        imitates_ours = name.startswith(NUMBER)
        may_reparse_as_tag = "<" in name + (value or "")
        if any((makes_request, has_behaviour, imitates_ours, may_reparse_as_tag)):
            del element.attrs[name]


def _reveal(marked: LexborNode) -> None:
    """Opens all that is around an element. capture.css overrules the styles that hide it."""
    for element in lineage(marked):
        attributes = element.attributes
        if SHOWN in attributes:
            return
        element.attrs[SHOWN] = ""
        for name in attributes.keys() & {"hidden", "popover"}:
            del element.attrs[name]
        if element.tag in ("details", "dialog"):
            element.attrs["open"] = ""
        if element.tag == "option":
            element.attrs["selected"] = ""
        if style := attributes.get("style"):
            element.attrs["style"] = _IMPORTANT.sub("", style)
