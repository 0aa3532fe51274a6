"""Pages whose content is left to their scripts."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.content.walls import refusals
from sitewatch.content.walls.glance import BRIEF, TERSE, Glance
from sitewatch.content.walls.wording import any_of, folded

MOUNT = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root, [ng-view], [ui-view]"
_SCRIPT = 'script:not([type*="json"]):not([type*="template"])'


def is_shell(page: Glance, tree: LexborHTMLParser) -> bool:
    if page.size > BRIEF or not tree.css_first(_SCRIPT):
        return False
    said = [line for line in page.lines if not _is_placeholder(line)]
    waits = len(said) < len(page.lines) or any(map(_is_vacant, tree.css(f"{MOUNT}, main")))
    if not waits:
        return not said and _shows_nothing(page, tree)
    rest = [line for line in said if line not in page.headings[:1]]
    return (
        sum(map(len, rest)) < 20 and not re.search(r"\d", "".join(rest)) and len(page.controls) < 8
    )


def _shows_nothing(page: Glance, tree: LexborHTMLParser) -> bool:
    """Of a page without prose. An application draws its tabs before it has any content."""
    if tree.css_first(MOUNT):
        return len(page.controls) < 20 and all(len(text.split()) < 3 for text in page.controls)
    return not (page.controls or page.fields or (page.has_media and page.has_furniture))


def _is_placeholder(line: str) -> bool:
    said = folded(line)
    asks = len(said) < TERSE and any_of(refusals.ASKS_FOR_SCRIPTS).search(said)
    return bool(asks or any_of(refusals.LOADING).fullmatch(said))


def _is_vacant(node: LexborNode) -> bool:
    return not node.text(strip=True) and not node.css_first("img[alt], iframe, video, form")
