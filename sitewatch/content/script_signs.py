"""Signs that scripts fill in part of a page that has text of its own.

A sign proves nothing. It earns the page one trial in a browser.
"""

import re
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from sitewatch.content.html.elements import ADVERT_NAME, LEVELS, SCRIPT
from sitewatch.content.html.outline import element_beside, lineage
from sitewatch.content.noise.lexicon import LOADING_WORDS
from sitewatch.content.values import Version

# The further words have other meanings too, which may cost a trial here, and elsewhere an edit.
WAITING = (
    rf"{LOADING_WORDS}|fetching|retrieving|one moment|just a moment|werden geladen|bitte warten"
    r"|indlæser|laster|ladataan|wczytywanie|načítání|завантаження"
)
_PLACEHOLDER = re.compile(
    rf"\b(?:{WAITING}|calculating|checking)\b.{{0,30}}(?:…|\.\.\.)|(?:^|: )(?:{WAITING})\W*$", re.I
)
_UNFILLED = re.compile(r"\{\{ ?[\w.$]+[^{}]{0,40}\}\}")
_STAND_IN = re.compile(r"[\W_]*(?:0+(?:[.,]0+)?|n/?a|tb[ad])?[\W_]*", re.I)  # a dash, or "$0.00"
_LONGEST_PLACEHOLDER = 80  # characters, with its label
# These two spare nearly every passage a closer look.
_MAY_WAIT = re.compile(r"…|\.\.\.|[lL](?:oading|OADING)")
_MAY_STAND_IN = re.compile(r"[—–]|--|0[.,]00|^[-0]$|[ $£€][-0]$|N/A|TB[AD]")

_BOXES = frozenset(
    ("div", "main", "p", "section", "article", "ul", "ol", "dl", "dd", "table", "tbody", "td")
)
_INLINE = frozenset(("span", "strong", "b", "em", "output", "data", "li", "h2", "h3"))
_HOLDERS = _BOXES | _INLINE
_ASIDES = frozenset(("nav", "footer", "dialog", "pre", "noscript"))
_NO_TEXT = "img, svg, iframe, video, canvas, input, button, a, hr, br, i"
_BINDING = re.compile(
    r"data-(?!v-|astro-|drupal-)|[xv]-(?:text|html)|ng-bind|(?:ng|ui)-view|hx-get|aria-busy"
)
_FILLED_NAME = re.compile(
    r"price|stock|availab|amount|total|status|result|skeleton|spinner|shimmer|placeholder|loading"
    r"|loader",
    re.I,
)
_SHOWS_NO_TEXT = re.compile(
    rf"(?<![a-z])(?:{ADVERT_NAME}|gpt|anchor|target|top|icon|spacer|clear\w*|divider|separator"
    r"|overlay|backdrop|modal|cookie\w*|consent|(?:re)?captcha|map|video|player|share|social"
    r"|disqus|fb-root|progress|errors?|toc|img|image)(?![a-z])",
    re.I,
)
_MOST_SIGNS = 50
_MOST_INSIDE = 10  # elements in a skeleton


class _Page:
    """What a page's scripts and links name. It is looked up once, and only if needed."""

    def __init__(self, root: LexborNode) -> None:
        self.root = root

    @cached_property
    def scripts(self) -> str:
        return "\n".join(each.text() for each in self.root.css(SCRIPT))

    @cached_property
    def fragments(self) -> set[str | None]:
        return {each.attrs.get("href") for each in self.root.css('a[href^="#"]')}


def script_signs(version: Version) -> frozenset[str]:
    """The placeholders and empty containers in the page's content, if it has any script."""
    outline = version.outline
    if outline is None:
        return frozenset()
    body = outline.boxes[0].node
    page = _Page(body.parent or body)
    if page.root.css_first(SCRIPT) is None:
        return frozenset()
    signs: set[str] = set()
    has_braces = "{{" in version.text
    vacant = (page.root.css_first("main, [role=main]") or body).css(":blank")
    for passage in outline.passages:
        text = passage.text
        if passage.noise or (len(text) > _LONGEST_PLACEHOLDER and not has_braces):
            continue
        is_brief = len(text) <= _LONGEST_PLACEHOLDER
        waits = is_brief and _MAY_WAIT.search(text) and _PLACEHOLDER.search(text)
        if waits or (has_braces and _UNFILLED.search(text)):
            if passage.box.node.css_first("pre, code") is None:
                signs.add(text)
        elif is_brief and passage.box.count == 1 and _MAY_STAND_IN.search(text):
            vacant += filter(_is_vacant, passage.box.node.css("*"))
    for node in vacant:
        tag = node.tag or ""
        may_hold_text = tag in _HOLDERS or "-" in tag
        if may_hold_text and len(signs) < _MOST_SIGNS and (slot := _slot(node, page)):
            signs.add(slot.html or "")
    return frozenset(signs)


def _slot(node: LexborNode, page: _Page) -> LexborNode | None:
    """The vacant element that a script is to fill: this one, or the box around it."""
    if _awaits_text(node, page):
        return node
    around = node.parent
    may_be_skeleton = node.tag in _BOXES and around is not None and around.tag in _BOXES
    if around and may_be_skeleton and _is_vacant(around) and _awaits_text(around, page):
        return around
    return None


def _is_vacant(node: LexborNode) -> bool:
    """Whether it holds at most a few empty elements, or a dash or a zero."""
    is_small = next(islice(node.traverse(), _MOST_INSIDE, None), None) is None
    return is_small and bool(_STAND_IN.fullmatch(node.text())) and not node.css_first(_NO_TEXT)


def _awaits_text(node: LexborNode, page: _Page) -> bool:
    """Whether a vacant element is marked for a script to find, and is no anchor or ornament."""
    attributes = node.attributes
    id_ = attributes.get("id") or ""
    names = f"{id_} {attributes.get('class') or ''}"
    is_bound = "-" in (node.tag or "") or any(map(_BINDING.match, attributes))
    is_named = bool(_FILLED_NAME.search(names))
    if not (id_ or is_bound or is_named):
        return False
    if _SHOWS_NO_TEXT.search(names) and "price" not in names.lower():
        return False
    if attributes.get("aria-hidden") == "true" or (id_ and _stands_before_a_heading(node)):
        return False
    if _is_aside(node) or _awaits_a_query(node):
        return False
    return is_bound or is_named or not _is_anchor(node, id_, page)


def _awaits_a_query(node: LexborNode) -> bool:
    """The results of a search page, below its form, stay empty until someone asks."""
    before = element_beside(node, "prev")
    return before is not None and "search" in (node.id or "") and bool(before.css("form [name=q]"))


def _stands_before_a_heading(node: LexborNode) -> bool:
    return node.tag == "span" and node.next is not None and node.next.tag in LEVELS


def _is_anchor(node: LexborNode, id_: str, page: _Page) -> bool:
    """Manuals put an empty element before whatever a link may lead to."""
    if not re.fullmatch(r"[\w-]+", id_):
        return True
    if id_ in page.scripts and re.search(rf"{id_}(?<![\w-]{id_})(?![\w-])", page.scripts):
        return False
    before, after = node.prev, node.next
    follows_text = before is not None and before.is_text_node and bool(before.text().strip())
    precedes_text = after is not None and bool(after.next or after.text().strip())
    is_in_a_marker = node.parent is not None and node.parent.tag == "span" and bool(node.parent.id)
    is_marker = node.tag == "span" and (precedes_text or is_in_a_marker) and not follows_text
    return is_marker or f"#{id_}" in page.fragments


def _is_aside(node: LexborNode) -> bool:
    return any(each.tag in _ASIDES for each in lineage(node.parent))
