"""What each element means for the text of a page."""

import re
from collections.abc import Mapping
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.content.html.text import digest, squeezed
from sitewatch.content.unread import TOKEN_NAME

LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = """address article aside blockquote body button caption center dd details dialog dir div
dl dt fieldset figcaption figure footer form header hgroup hr label legend li main marquee menu nav
noscript ol optgroup option p pre search section select summary table tbody td textarea tfoot th
thead tr ul"""
_UNSEEN = """-comment script style template svg iframe object canvas audio video title datalist rp
rt noembed noframes annotation wbr area frame"""
_INLINE = "span code em strong b i small sup sub u abbr font time cite tt"  # the commonest

BLOCKS = frozenset((*_BLOCKS.split(), *LEVELS))
UNSEEN = frozenset(_UNSEEN.split())
INLINE = frozenset(_INLINE.split())
STRUCK = frozenset(("s", "del", "strike"))
REFERRING = {"area": "href", "frame": "src", "iframe": "src"}
ROLES = {
    "navigation": "nav",
    "menubar": "nav",
    "menu": "nav",
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "aside",
    "alertdialog": "dialog",
    "heading": "h2",
    "listitem": "li",
    "grid": "table",
    "row": "tr",
    "cell": "td",
    "gridcell": "td",
    "columnheader": "th",
    "rowheader": "th",
    **{role: role for role in ("main", "dialog", "search", "table")},
}
SCRIPT = 'script:not([type*="json"]):not([type*="template"])'  # one that a browser runs
PERMALINKS = frozenset(("¶", "#", "§", "🔗"))

ADVERT_NAME = r"ads?|advert\w*|adsbygoogle"  # a word of a class or an id
_DISPLAY_NONE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-srcset", "src", "srcset")
_MOST_WRAPPERS = 5
_FEWEST_LOGOS = 3  # one or two pictures are an illustration
_LINE = re.compile(r"(?<![\w-])text-decoration(?:-line)? *:[^;]*line-through", re.IGNORECASE)
_LINE_CLASSES = ".line-through, .text-decoration-line-through, .strikethrough, .strike-through"
_YES = re.compile(r"(?<![a-z])(?:check(?!box)|tick(?!et)|yes\b|included)", re.IGNORECASE)
_NO = re.compile(
    r"(?<![a-z])(?:cross|times|xmark|close|minus|dash\b|not-included)|-(?:x|no)\b(?!-)", re.I
)


def shown_text(node: LexborNode, separator: str = "") -> str:
    """The element's text. Unlike `node.text()`, without that of its scripts and style sheets."""
    if node.css_first("script, style") is None:
        return node.text(separator=separator)
    texts = (each for each in node.traverse(include_text=True) if each.is_text_node)
    shown = (each for each in texts if each.parent and each.parent.tag not in ("script", "style"))
    return separator.join(each.text_content or "" for each in shown)


def is_undisplayed(attributes: Mapping[str, str | None]) -> bool:
    """Whether an element's own attributes take it off the page, whatever the style sheets say."""
    style = attributes.get("style")
    return "hidden" in attributes or bool(style and _DISPLAY_NONE.search(style))


def is_custom_block(node: LexborNode, tag: str) -> bool:
    return "-" in tag and next(node.iter(), None) is not None


def icon_in(element: LexborNode) -> str:
    """What a cell without text shows: comparison tables say yes and no with pictures."""
    icon = element.css_first("img, svg, i, [aria-label], span[class]")
    if icon is None:
        return ""
    labels = (icon.attrs.get(name) for name in ("alt", "aria-label", "title"))
    if label := next(filter(None, labels), shown_text(icon)).strip():
        return label
    names = " ".join(map(_names_of, icon.traverse()))
    if _NO.search(names) or _YES.search(names):
        return "✗" if _NO.search(names) else "✓"
    drawing = "".join(path.attrs.get("d") or "" for path in icon.css("path"))
    return f"[icon {digest(squeezed(drawing), 4)}]" if drawing else ""


def _names_of(node: LexborNode) -> str:
    """Its tag and its attributes, but for those that may differ in each answer."""
    attributes = node.attributes if node.is_element_node else {}
    if node.tag == "script" or attributes.get("type") == "hidden":
        return ""
    kept = (f"{name}={value}" for name, value in attributes.items() if not TOKEN_NAME.search(name))
    return " ".join([node.tag or "", *kept])


def picture_address(picture: LexborNode) -> str:
    """Under lazy loading, `src` is a placeholder."""
    attributes = picture.attributes
    for name in _SOURCES:
        address = (attributes.get(name) or "").strip()
        if address and not address.startswith("data:"):
            return address.split()[0].rstrip(",") if name.endswith("set") else address
    return ""


def button_label(node: LexborNode) -> str:
    is_button = (node.attrs.get("type") or "").lower() in ("submit", "button")
    return f" {node.attrs.get('value') or ''} " if is_button else ""


def reveal_addresses(tree: LexborHTMLParser) -> None:
    """Cloudflare hides e-mail addresses on some answers and not on others."""
    for node in reversed(tree.css("[data-cfemail]")):
        with suppress(ValueError):
            key, *masked = bytes.fromhex(node.attrs.get("data-cfemail") or "")
            node.replace_with(bytes(byte ^ key for byte in masked).decode())


def cells_by_role(tree: LexborHTMLParser, source: str) -> frozenset[int]:
    if "columnheader" not in source or tree.css_first("[role=columnheader]") is None:
        return frozenset()
    return frozenset(cell.mem_id for cell in tree.css("[role=row] > [role]"))


def edit_links(tree: LexborHTMLParser, source: str) -> frozenset[int]:
    """The `[edit]` in a wiki's headings, which comes and goes with the reader's rights."""
    found = tree.css(".mw-editsection") if "mw-editsection" in source else ()
    return frozenset(node.mem_id for node in found)


def struck_by_style(tree: LexborHTMLParser, source: str) -> frozenset[int]:
    """The elements that an inline style strikes out, or a class that means nothing else."""
    if "-through" not in source and "strikethrough" not in source:
        return frozenset()
    styled = tree.css('[style*="line-through"]')
    lined = [each for each in styled if _LINE.search(each.attrs.get("style") or "")]
    return frozenset(each.mem_id for each in lined + tree.css(_LINE_CLASSES))


def is_plain_code(pre: LexborNode) -> bool:
    """Whether its text can be taken whole, which spares a walk over every highlighted token."""
    return pre.css_first("br, a, div, button, script, style, svg, s, del, strike, tr") is None


def listed_pictures(tree: LexborHTMLParser) -> frozenset[int]:
    """Described pictures that stand three or more together with no text: a wall of logos."""
    is_bare: dict[int, bool] = {}
    groups: dict[int, dict[int, str]] = {}
    pictures = tree.tags("img")
    for picture in pictures if len(pictures) >= _FEWEST_LOGOS else ():
        if not (label := (picture.attrs.get("alt") or "").strip()):
            continue
        top = picture
        for _ in range(_MOST_WRAPPERS):
            parent = top.parent
            if parent is None or parent.tag in ("td", "body"):
                break
            if parent.mem_id not in is_bare:
                is_bare[parent.mem_id] = not parent.text(strip=True)
            if not is_bare[parent.mem_id]:
                break
            top = parent
            groups.setdefault(top.mem_id, {})[picture.mem_id] = label
    walls = (group for group in groups.values() if len(set(group.values())) >= _FEWEST_LOGOS)
    return frozenset(picture for wall in walls for picture in wall)
