"""The links and pictures in a page's content, each with the text that it is known by."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from msgspec import Struct
from selectolax.lexbor import LexborNode

from sitewatch.content.addresses import PICTURE, absolute
from sitewatch.content.formats.volatile import without_tracking
from sitewatch.content.html.elements import ADVERT_NAME, shown_text
from sitewatch.content.html.links import download_of
from sitewatch.content.html.outline import Anchor, Box, Outline, Passage
from sitewatch.content.html.text import one_line, squeezed
from sitewatch.urls import identify
from sitewatch.vocabulary import Aspect

_SCHEMES = ("http://", "https://", "mailto:", "tel:")
_AROUND = frozenset(("nav", "header", "footer", "aside", "dialog", "noscript"))
_ADVERT = re.compile(rf"(?<![^\s_-])(?:{ADVERT_NAME}|captcha\w*)(?![^\s_-])", re.I)
# These hold the page's own address, or that of its neighbour.
_OF_THE_PAGE = re.compile(r"\b(?:next|prev|sponsored)\b")
_OF_THE_VISIT = re.compile(
    r"\w*nonce|\w*csrf\w*|form_key|uenc|ref|referr?er|source|ver|cache\w*|rand\w*|_\w*",
    re.IGNORECASE,
)
_INDEX = re.compile(r"(?:/index)?(?:\.html?|\.php)?/?(?=\?|$)")
_MASKED_MAIL = "/cdn-cgi/l/email-protection"  # Cloudflare's, on some answers and not on others
_PIXEL = ("0", "1", "2")  # the width of a picture that only counts visitors
_ITEM = 20  # passages; a larger box is no card, and its first heading names nothing in it


class Reference(Struct, frozen=True, eq=False):
    """A link to a page, or a picture."""

    aspect: Aspect
    written: str  # its address, as the page has it
    url: str
    label: str  # a link's words, or a picture's `alt`
    title: str  # of its card or section
    neighbours: tuple[str, ...]  # the passages at and beside it, within its item
    passage: Passage  # the nearest
    node: LexborNode


def link_identity(url: str) -> str:
    """What two links to one page share, whatever their scheme, fragment and tracking."""
    address = identify(without_tracking(url))
    if address is None:
        return unquote(url.partition("?")[0]).casefold().replace(" ", "")  # mailto: or tel:
    page, _, query = address.key.partition("?")
    pairs = [each for each in query.split("&") if not _OF_THE_VISIT.fullmatch(each.split("=")[0])]
    route = re.search(r"#!?(/[^?]+)", url)
    return f"{_INDEX.sub('', page.casefold(), 1)}?{'&'.join(pairs)}{route[1] if route else ''}"


def anchors_in_content(outline: Outline) -> list[Anchor]:
    """Those that stand in or beside a passage which is not muted."""
    is_muted = [*(bool(passage.noise) for passage in outline.passages), True]
    return [each for each in outline.anchors if not (is_muted[each[0]] and is_muted[each[0] - 1])]


def references_in(outline: Outline, base: str) -> Iterator[Reference]:
    """In reading order. Downloads are not among them: they are compared with their text."""
    for index, written, box, node in anchors_in_content(outline):
        url = _target(written, base)
        is_link = node.tag == "a"
        if not url or _MASKED_MAIL in url or (is_link and download_of(node, written, base)):
            continue
        text = shown_text(node, " ") if is_link else node.attrs.get("alt") or ""
        label = one_line(text)
        home = _home(box, label if is_link else "", outline)
        near = [
            each
            for each in outline.passages[max(index - 1, 0) : index + 2]
            if home.holds(each.index)
        ]
        has_text = is_link and bool(label)
        near = [each for each in near if not each.noise and (has_text or each.index <= index)]
        is_own_muted = has_text and index < len(outline.passages) and outline.passages[index].noise
        if not near or is_own_muted or not is_content(node, box, outline):
            continue
        passage = next((each for each in near if each.index == index), near[0])
        if not has_text and passage.is_heading:
            passage = near[0]  # a picture at a section's end
        yield Reference(
            aspect="link" if is_link and not PICTURE.search(url.partition("?")[0]) else "picture",
            written=written,
            url=url,
            label=label,
            title=_title(home, near[0] if not has_text else passage, outline),
            neighbours=tuple(each.text for each in near),
            passage=passage,
            node=node,
        )


def _target(written: str, base: str) -> str:
    """Empty for an address that leads nowhere else, such as a fragment, a script or inline data."""
    written = written.strip()
    if not written or (written[0] == "#" and not written.startswith(("#/", "#!"))):
        return ""
    url = "%20".join(absolute(base, written).split())
    return url if url.lower().startswith(_SCHEMES) else ""


def _home(box: Box, label: str, outline: Outline) -> Box:
    """The smallest box around it that has other text than its own."""
    size = len(label)
    return next((each for each in box.lineage() if outline.size(each) > size), outline.boxes[0])


def _title(home: Box, passage: Passage, outline: Outline) -> str:
    is_item = home.count <= _ITEM and home is not outline.main
    headings = [each for each in outline.within(home) if each.is_heading] if is_item else []
    if len(headings) == 1:
        return squeezed(headings[0].text)
    return squeezed(passage.heading.text) if passage.heading else ""


def is_content(node: LexborNode, box: Box, outline: Outline) -> bool:
    """No rule mutes a box without text, so a logo or a banner is known by what holds it."""
    attrs = node.attrs
    if attrs.get("width") in _PIXEL or _OF_THE_PAGE.search(attrs.get("rel") or ""):
        return False
    if outline.is_ignored(node) or _ADVERT.search(f"{attrs.get('class')} {attrs.get('id')}"):
        return False
    boxes = list(box.lineage())
    is_inside = outline.main in boxes or any(each.tag in ("main", "article") for each in boxes)
    for each in boxes:
        is_around = each.tag in _AROUND and (not is_inside or each.tag in ("nav", "noscript"))
        if each in outline.zones or (not each.count and (is_around or _ADVERT.search(each.names))):
            return False
    return True
