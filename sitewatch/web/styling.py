"""Gives a capture its kept style sheets, in a form that needs no request and hides no edit.

The frame's policy is what stops requests. That does not depend on how a sheet is read here.
"""

import re
from base64 import b64encode
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.content.css import DEEPEST_IMPORT, css_text, sheet_address, with_imports
from sitewatch.content.html.links import base_of, sheet_links
from sitewatch.sitewide.style_sheets import KnownSheets, StyleSheet
from sitewatch.store import attachments, captures, style_sheets
from sitewatch.store.database import Store

_MOST_CHARACTERS = 8_000_000  # of all the sheets in one frame
_GREY = "#a3a8b2"  # both white and black text can be read on it
_NUMBER = re.compile(r"\d{1,5}")

# Only a browser knows which rules apply to an element. So each declaration that hides is made to
# depend on a variable, which capture.css takes away from the edit and all that is around it.
_END = r"(?=\s*+(?:[;}!]|\Z))"
_NOT_DISPLAYED = re.compile(rf"(?<![\w-])display\s*+:\s*+none{_END}", re.IGNORECASE)
_OUT_OF_SIGHT = re.compile(
    r"(?<![\w-])(?:(?:max-)?(?:height|width)|font-size|grid-template-rows|left|right|top"
    r"|text-indent|margin-left|margin-top)\s*+:\s*+(?P<value>-?[\d.]++[a-z%]*+)" + _END,
    re.IGNORECASE,
)
_NO_SIZE = re.compile(r"0[a-z%]*|1px")
_FAR_OFF = re.compile(r"-\d{3,}[a-z%]*")
# Nor may anything lie over the edit: a header that follows the scrolling, or a banner.
_STICKY = re.compile(r"(?<![\w-])position\s*+:\s*+(?:-webkit-)?sticky", re.I)
_TOPMOST = re.compile(r"(?<![\w-])z-index\s*+:\s*+\d{10,}", re.IGNORECASE)
_BACKGROUND = re.compile(r"(?<![\w-])background(?:-image)?\s*+:(?:url\([^()]*+\)|[^;{}])*+", re.I)
_OUTSIDE_URL = re.compile(r"""url\(\s*+(?!["']?(?:data:|#|%23))[^()]*+\)""", re.IGNORECASE)


class Sheets:
    """The sheets of one capture. One from before they were kept gets those that its site has."""

    def __init__(self, store: Store, capture: str, doc_id: str | None, site: str | None) -> None:
        self._store, self._room = store, _MOST_CHARACTERS
        self._own = KnownSheets(
            StyleSheet(url=file.url, tried_at="", digest=file.digest, source_url=file.source_url)
            for file in attachments.of_capture(store, capture, "style", doc_id)
        )
        self._of_site = KnownSheets(s for s in style_sheets.of_site(store, site or "") if s.digest)
        self._used: set[str] = set()

    @property
    def are_used(self) -> bool:
        return bool(self._used)

    def css(self, url: str, depth: int = 0) -> str | None:
        """The sheet with its imports in it. None if it is not kept, or was given already."""
        own, of_site = self._own, self._of_site
        sheet = own.by_url.get(url) or own.latest_like(url)
        if not (sheet and sheet.url not in self._used):
            sheet = of_site.by_url.get(url) or of_site.latest_like(url)
        if not (sheet and sheet.digest) or sheet.url in self._used or depth > DEEPEST_IMPORT:
            return None
        self._used.add(sheet.url)
        body = captures.body_of(self._store, sheet.digest) or b""
        if len(body) > self._room:
            return None
        self._room -= len(body)
        return self.prepared(css_text(body), sheet.source_url or sheet.url, depth + 1)

    def prepared(self, css: str, base: str, depth: int = 0) -> str:
        """CSS as the frame needs it. An import stays one, so its layer and conditions hold."""

        def embedded(url: str) -> str | None:
            imported = self.css(url, depth)
            return imported and _data_url("text/css;charset=utf-8", imported)

        return with_imports(_adapted(css), base, embedded)


def apply_styles(tree: LexborHTMLParser, url: str, sheets: Sheets) -> None:
    """Puts each sheet in its link's place, and a grey stand-in in that of each picture."""
    base = base_of(tree, url)
    for style in tree.css("style"):
        set_text(style, sheets.prepared(style.text(), base))
    for element in tree.css("[style]"):
        element.attrs["style"] = _adapted(element.attrs.get("style") or "")
    for link, reference, media in list(sheet_links(tree)):
        address = sheet_address(reference, base)
        if css := address and sheets.css(address):
            link.insert_before(_style_for(media))
            assert link.prev
            set_text(link.prev, css)
    for picture in tree.css("img"):
        if not (picture.attrs.get("src") or "").startswith("data:image/"):
            picture.attrs["src"] = _stand_in_for(picture)


def set_text(style: LexborNode, text: str) -> None:
    """Makes `text` all that the element holds."""
    for child in list(style.iter(include_text=True)):
        child.decompose()
    style.insert_child(text)


def _style_for(media: str) -> LexborNode:
    style = LexborHTMLParser("<style></style>").css_first("style")
    assert style
    style.attrs["media"] = media.replace("<", "< ").replace("< =", "<=")  # so that it opens no tag
    return style


def _adapted(css: str) -> str:
    """With what hides made conditional, and grey for each background that cannot be loaded."""
    css = _NOT_DISPLAYED.sub("display:var(--sitewatch-none,revert)", css)
    css = _OUT_OF_SIGHT.sub(_conditional, css)
    css = _STICKY.sub("position:static", css)
    css = _TOPMOST.sub("z-index:999999999", css)
    grey = f"url({_stand_in(12, 12)})"
    return _BACKGROUND.sub(lambda found: _OUTSIDE_URL.sub(grey, found[0]), css)


def _conditional(declaration: re.Match[str]) -> str:
    name, value = declaration[0].partition(":")[0].strip().lower(), declaration["value"]
    is_size = name.endswith(("height", "width", "size", "rows"))
    hides = (_NO_SIZE if is_size else _FAR_OFF).fullmatch(value)
    return f"{name}:var(--sitewatch-hides) {value}" if hides else declaration[0]


def _stand_in_for(picture: LexborNode) -> str:
    """A picture of the size that the page gives, which shows its `alt`."""
    label = " ".join((picture.attrs.get("alt") or "").split())[:80]
    given = (_NUMBER.fullmatch(picture.attrs.get(name) or "") for name in ("width", "height"))
    width, height = (int(size[0]) if size else 0 for size in given)
    return _stand_in(width or 24 + 6 * len(label), height or 24, label)


def _stand_in(width: int, height: int, label: str = "") -> str:
    text = f'<text x="8" y="16" font-family="sans-serif" font-size="12">{escape(label)}</text>'
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' style="background:{_GREY}">{text if label else ""}</svg>'
    )
    return _data_url("image/svg+xml", svg)


def _data_url(kind: str, text: str) -> str:
    return f"data:{kind};base64,{b64encode(text.encode(errors='replace')).decode()}"
