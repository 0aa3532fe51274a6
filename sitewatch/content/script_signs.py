"""Signs that scripts fill in part of a page that has text of its own.

A sign proves nothing. It earns the page one trial in a browser.
"""

import re

from selectolax.lexbor import LexborNode

from sitewatch.content.values import Version

WAITING = (
    r"loading|fetching|retrieving|please wait|one moment|just a moment|chargement|cargando"
    r"|carregando|caricamento|(?:wird|werden) geladen|lädt|laden|bitte warten|laddar|indlæser"
    r"|laster|ladataan|ładowanie|wczytywanie|načítání|загрузка|завантаження|yükleniyor"
    r"|加载中|載入中|正在加载|読み込み中|로딩 ?중"
)
_PLACEHOLDER = re.compile(
    rf"\b(?:{WAITING}|calculating|checking)\b.{{0,30}}(?:…|\.\.\.)|(?:^|: )(?:{WAITING})\W*$", re.I
)
_UNFILLED = re.compile(r"\{\{ ?[\w.$]+[^{}]{0,40}\}\}")
_STAND_IN = re.compile(r"[\W_]*(?:0+(?:[.,]0+)?|n/?a|tb[ad])?[\W_]*", re.I)  # a dash, or "$0.00"
_LONGEST_PLACEHOLDER = 60  # characters, with its label

_SCRIPT = 'script:not([type*="json"]):not([type*="template"])'
_BOXES = frozenset(
    ("div", "p", "section", "article", "ul", "ol", "dl", "dd", "table", "tbody", "td")
)
_INLINE = frozenset(("span", "strong", "b", "em", "output", "data", "li", "h2", "h3"))
_BINDINGS = ("x-text", "x-html", "v-text", "v-html", "ng-bind", "data-bind", "hx-get", "data-src")
_VALUES = ("price", "stock", "availab", "amount", "total", "status", "result")
_BUSY = ("skeleton", "spinner", "shimmer", "placeholder", "loading", "loader")
# Asked of the parser, so that Python sees only a few of a page's elements.
_CANDIDATES = ", ".join(
    [
        *(f"{tag}[id]" for tag in sorted(_BOXES | _INLINE)),
        ":empty:not(br, hr, img, input, a, path, use, td, i, span:not(p > *, td > *, div > *))",
        *(f"[{name}]" for name in (*_BINDINGS, "aria-busy=true", "data-price", "data-url")),
        *(f"[class*={word}]" for word in (*_VALUES, *_BUSY)),
    ]
)
_SHOWS_NO_TEXT = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|gpt|anchor|target|top|icon|spacer|clear\w*|divider|separator"
    r"|overlay|backdrop|modal|cookie\w*|consent|(?:re)?captcha|map|video|player|share|social"
    r"|disqus|fb-root|progress|errors?|toc|search\w*)(?![a-z])",
    re.I,
)
_MOST_SIGNS = 50


def script_signs(version: Version) -> frozenset[str]:
    """The placeholders and empty containers in the page's content, if it has any script."""
    outline = version.outline
    if outline is None:
        return frozenset()
    body = outline.boxes[0].node
    page = body.parent or body
    if page.css_first(_SCRIPT) is None:
        return frozenset()
    signs = {
        passage.text
        for passage in outline.passages
        if (
            "{{" in passage.text or len(passage.text) <= _LONGEST_PLACEHOLDER or "…" in passage.text
        )
        and not passage.noise
        and _is_placeholder(passage.text)
        and passage.box.tag != "pre"
        and passage.box.node.css_first("code") is None
    }
    content = page.css_first("main, [role=main]") or body
    for node in content.css(_CANDIDATES):
        if len(signs) < _MOST_SIGNS and _is_vacant(node) and _awaits_text(node, page):
            signs.add(node.html or "")
    return frozenset(signs)


def _is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text) or _UNFILLED.search(text))


def _is_vacant(node: LexborNode) -> bool:
    """Whether it holds at most a few empty elements, or a dash or a zero."""
    first = node.first_child
    if first is None:
        return True
    if len(list(zip(node.traverse(), range(10), strict=False))) >= 10:
        return False
    has_media = node.css_first("img, svg, iframe, video, canvas, input, button, a, hr, br, i")
    return has_media is None and bool(_STAND_IN.fullmatch(node.text()))


def _awaits_text(node: LexborNode, page: LexborNode) -> bool:
    """Whether a vacant element is marked for a script to find, and is no anchor or ornament."""
    attributes, tag = node.attributes, node.tag or ""
    id_ = attributes.get("id") or ""
    names = f"{id_} {attributes.get('class') or ''}".lower()
    if _SHOWS_NO_TEXT.search(names) or attributes.get("aria-hidden") == "true" or _is_aside(node):
        return False
    if tag not in _BOXES | _INLINE and "-" not in tag:
        return False
    if any(word in names for word in (*_VALUES, *_BUSY)) or "aria-busy" in attributes:
        return True
    if any(name in _BINDINGS or name.startswith("data-") for name in attributes):
        return True
    return "-" in tag or (bool(id_) and not _is_anchor(node, id_, page))


def _is_anchor(node: LexborNode, id_: str, page: LexborNode) -> bool:
    """Manuals put an empty element before or in whatever a link may lead to."""
    is_plain = re.fullmatch(r"[\w-]+", id_)
    if not is_plain or page.css_first(f'a[href="#{id_}"]') is not None:
        return True
    if any(re.search(rf"\b{id_}\b", script.text()) for script in page.css(_SCRIPT)):
        return False
    before, after = node.prev, node.next
    follows_text = before is not None and before.is_text_node and bool(before.text().strip())
    precedes_text = after is not None and bool(after.text().strip() or after.next)
    return node.tag in _INLINE and precedes_text and not follows_text


def _is_aside(node: LexborNode) -> bool:
    parent = node.parent
    while parent is not None and parent.tag not in ("nav", "footer", "dialog", "pre", "noscript"):
        parent = parent.parent
    return parent is not None
