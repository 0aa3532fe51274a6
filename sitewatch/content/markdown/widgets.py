"""How documentation tools mark up code, tabs and admonitions, and the controls beside them."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from sitewatch.content.html.outline import Box

_LANGUAGE = re.compile(
    r"(?<!\S)(?:(?:mw-highlight-)?lang(?:uage)?-|highlight-(?:source-)?|brush: ?|sourceCode )"
    r"([\w+#.-]+)"
)
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,30}")
_NO_LANGUAGE = ("default", "none", "rouge")
_MOST_WRAPPERS = 8  # between a `pre` and what names its language, a table of numbers included
_MOST_LABELS = 2  # passages that such a wrapper has beside the code: a file's name, and a button
_ADMONITION = re.compile(
    r"(?<!\S)(?:(?:theme-)?admonition|custom-block|markdown-alert|callout|starlight-aside)(?!\S)"
)
_TITLE = re.compile(r"(?:admonition|custom-block|markdown-alert|callout)-title|admonitionHeading")
_CONTROLS = """.headerlink, .header-anchor, .hash-link, .mw-editsection, .md-content__button,
    .footnote-backref, .mw-cite-backlink, .mw-jump-link, pre button, pre + button,
    button:has(+ pre), button:has(+ .lang + pre), .lang:has(+ pre), .printfooter, #siteSub,
    .comment-respond, .mw-portlet"""
_TAB = "[role=tab], input[type=radio] ~ label, .tabbed-labels > label"


def language_of(pre: Box) -> str:
    """The language that the code's element or one around it names, or else nothing."""
    around = islice(pre.lineage(), _MOST_WRAPPERS)
    wrappers = [box.node for box in around if box.count <= pre.count + _MOST_LABELS]
    for node in filter(None, (pre.node.css_first("code"), *wrappers)):
        if node.tag in ("body", "main", "article"):  # there it is the language of the prose
            break
        named = _LANGUAGE.search(node.attrs.get("class") or "")
        names = (node.attrs.get("data-lang"), node.attrs.get("data-language"), named and named[1])
        for name in filter(None, names):
            if _LANGUAGE_NAME.fullmatch(name) and name not in _NO_LANGUAGE:
                return name
    return ""


def is_admonition(box: Box) -> bool:
    return bool(_ADMONITION.search(box.attributes.get("class") or ""))


def is_title(box: Box) -> bool:
    """Whether it names what follows, and is no heading."""
    return box.tag in ("summary", "dt") or bool(_TITLE.search(box.attributes.get("class") or ""))


def controls(body: LexborNode) -> set[int]:
    """Permalinks, edit links and tabs, copy buttons, comment forms and print lines, by `mem_id`."""
    return {node.mem_id for node in body.css(_CONTROLS)}


def tabs(body: LexborNode) -> dict[int, LexborNode]:
    """The tab of each panel, by the panel's `mem_id`, where a row of tabs is above the panels."""
    rows: dict[int, list[LexborNode]] = {}
    for tab in {node.mem_id: node for node in body.css(_TAB)}.values():
        row = _row_of(tab)
        rows.setdefault(row.mem_id if row else 0, []).append(tab)
    found: dict[int, LexborNode] = {}
    for labels in rows.values():
        panels = _panels(labels)
        if len(panels) == len(labels):
            found |= {panel.mem_id: tab for panel, tab in zip(panels, labels, strict=True)}
    return found


def _row_of(tab: LexborNode) -> LexborNode | None:
    return tab.parent.parent if tab.parent and tab.parent.tag == "li" else tab.parent


def _panels(labels: list[LexborNode]) -> list[LexborNode]:
    """The elements after a row of tabs, or those in the one element after it."""
    row = _row_of(labels[0])
    if row is None or row.parent is None:
        return []
    names = f"{row.attrs.get('class')} {row.attrs.get('role')}"
    if "tab" not in names.lower():  # the radio buttons of a form
        return []
    after: list[LexborNode] = []
    node = row.next
    while node is not None and len(after) <= len(labels):
        after += [node] if node.is_element_node else []
        node = node.next
    if not after or after[0].attrs.get("role") == "tabpanel":
        return after[: len(labels)]
    return [each for each in after[0].iter() if each.is_element_node]
