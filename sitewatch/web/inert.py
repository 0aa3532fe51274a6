"""Someone else's HTML, made fit to be shown in a frame.

The frame's sandbox and policy are what stop scripts and requests. This takes out what they let
through (links, refreshes, preconnects), and what would be parsed differently a second time.
"""

from collections.abc import Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode

NUMBER = "data-sitewatch"
MARKED = "data-sitewatch-marked"
FIRST_MARKED = "sitewatch-marked"

_DROPPED = [
    *("script", "noscript", "template", "link", "meta", "base", "title", "source", "track"),
    *("iframe", "frame", "frameset", "fencedframe", "object", "embed", "audio", "video"),
    *("noembed", "noframes", "xmp", "plaintext", "textarea", "animate", "set"),
]
_ADDRESSES = {"href", "xlink:href", "src", "srcset", "action", "formaction", "background", "ping"}
_BEHAVIOURS = {"autofocus", "name", "disabled", "inert", "contenteditable", "nonce", "tabindex"}


def inert_html(
    tree: LexborHTMLParser, elements: list[LexborNode], marked: list[LexborNode], head: str
) -> str:
    """Changes `tree`. Each of its `elements` gets its number; `head` goes before the page's own."""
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
        if (
            (name in _ADDRESSES and not is_embedded)
            or name in _BEHAVIOURS
            or name.startswith(("on", NUMBER))
            or "<" in name + (value or "")
        ):
            del element.attrs[name]


def _keep_only_text(style: LexborNode) -> None:
    css = style.text().replace("<", r"\3c ")
    for child in list(style.iter(include_text=True)):
        child.decompose()
    style.insert_child(css)
