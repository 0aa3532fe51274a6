"""What a visitor sees of a short page, apart from its menus and banners."""

import re
from dataclasses import dataclass, field
from functools import partial

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.content.html.walk import Leave, skip, walk

MAX_PROSE = 1500  # characters; a page that says more is taken at its word
BRIEF, TERSE = 500, 200  # a paragraph, and a sentence or two

_DEEPEST = 200  # elements; no wall is built so deep

_UNSEEN = frozenset({"script", "style", "template", "svg", "select", "textarea", "noscript"})
_FURNITURE = frozenset({"nav", "footer", "aside"})
_FURNITURE_ROLES = frozenset({"navigation", "contentinfo", "search", "listbox", "menu", "menubar"})
_CONTROLS = frozenset({"a", "button", "label"})
_HEADINGS = frozenset({"h1", "h2", "h3", "h4"})
_INLINE = frozenset({"b", "i", "em", "strong", "span", "u", "small", "font", "abbr", "sup", "sub"})
_MEDIA = frozenset({"img", "video", "audio", "object", "embed", "iframe", "frame"})
_HIDDEN = re.compile(r"display\s*:\s*none")
_STACK_TRACE = re.compile(r"(?m)(^\s*at \S+ ?\(.*\n){5}")
_MENU_NAME = re.compile(r"nav|menu|header|footer|breadcrumb|sidebar|skip", re.IGNORECASE)
_BANNER_NAME = re.compile(r"cookie|consent|gdpr|onetrust|didomi|\bcmp\b", re.IGNORECASE)


class _TooLong(Exception):
    pass


@dataclass
class Glance:
    title: str
    lines: list[str] = field(default_factory=list)  # with headings, without lone links and buttons
    headings: list[str] = field(default_factory=list)
    controls: list[str] = field(default_factory=list)  # the text of links, buttons and labels
    fields: list[str] = field(default_factory=list)  # the type of each input
    size: int = 0  # of the text outside controls
    has_media: bool = False
    has_furniture: bool = False
    has_code: bool = False
    _line: list[str] = field(default_factory=list)
    _line_has_prose: bool = False
    _counted: int = 0  # how many parts of `_line` are in `size`, or belong to a control
    _depth: int = 0

    @property
    def is_bare(self) -> bool:
        """Without the site's menus, as a page is that a firewall or a server wrote."""
        return not self.has_furniture and len(self.controls) < 5

    @property
    def typed_fields(self) -> list[str]:
        return [
            kind for kind in self.fields if kind not in ("hidden", "submit", "button", "checkbox")
        ]

    def read(self, body: LexborNode) -> None:
        walk(body, self._line, self._enter)
        self._end_line()

    def _enter(self, node: LexborNode, tag: str) -> Leave:
        if tag in _INLINE:
            self._descend()
            return self._ascend
        if tag in _CONTROLS and not node.css_first("h1"):
            self._control(node)
        elif tag and tag not in _UNSEEN and tag != "-comment":
            return self._block(node, tag)
        return skip

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise _TooLong

    def _ascend(self) -> None:
        self._depth -= 1

    def _end_line(self) -> None:
        self._count_prose()
        if self._line_has_prose:
            self.lines.append(" ".join("".join(self._line).split()))
        self._line.clear()
        self._line_has_prose, self._counted = False, 0

    def _count_prose(self) -> None:
        if size := sum(len(" ".join(text.split())) for text in self._line[self._counted :]):
            self._line_has_prose = True
            self.size += size
            if self.size > MAX_PROSE:
                raise _TooLong

    def _control(self, node: LexborNode) -> None:
        text = node.text()
        self._count_prose()
        self._line.append(text)
        self._counted = len(self._line)
        if text.strip():
            self.controls.append(" ".join(text.split()))
            if len(self.controls) > 300:
                raise _TooLong
        elif node.tag == "a" and node.css_first("img"):
            self.has_media = True
        if node.tag == "label":
            self.fields += [_type_of(each) for each in node.css("input")]

    def _block(self, node: LexborNode, tag: str) -> Leave:
        if tag == "input":
            self.fields.append(_type_of(node))
        elif _is_furniture(node, tag):
            self.has_furniture = self.has_furniture or bool(node.text(strip=True))
        elif tag == "pre" and _STACK_TRACE.search(node.text()):
            self._line.append("(stack trace)")
        elif tag in ("code", "kbd", "samp", "q"):
            self.has_code = True
            self._line.append(f'"{node.text()}"')
        else:
            self.has_media |= tag in _MEDIA
            self._end_line()
            self._descend()
            return partial(self._end_block, tag, len(self.lines))
        return skip

    def _end_block(self, tag: str, start: int) -> None:
        self._ascend()
        self._end_line()
        if tag in _HEADINGS and self.lines[start:]:
            self.headings.append(" ".join(self.lines[start:]))


def glance_at(tree: LexborHTMLParser) -> Glance | None:
    """None for a page with too much on it to be standing in for another."""
    title = tree.head.css_first("title") if tree.head else None
    glance = Glance(" ".join(title.text().split()) if title else "")
    try:
        if tree.body:
            glance.read(tree.body)
    except _TooLong:
        return None
    return glance


def _type_of(field: LexborNode) -> str:
    return (field.attrs.get("type") or "text").lower()


def _is_furniture(node: LexborNode, tag: str) -> bool:
    attrs = node.attributes
    if tag in _FURNITURE or attrs.get("role") in _FURNITURE_ROLES:
        return not node.css_first("h1, main")
    if "hidden" in attrs or _HIDDEN.search(attrs.get("style") or ""):
        return len(node.text(strip=True)) < MAX_PROSE  # more is content behind a tab
    name = f"{attrs.get('id') or ''} {attrs.get('class') or ''}"
    if tag == "header" or attrs.get("role") == "banner":
        return not node.css_first("h1")
    if _BANNER_NAME.search(name):
        return _is_banner(node)
    if tag == "dialog" or attrs.get("role") in ("dialog", "alertdialog"):
        return bool(_BANNER_NAME.search(node.text()))
    return bool(_MENU_NAME.search(name)) and _is_menu(node)


def _is_banner(node: LexborNode) -> bool:
    """A cookie notice asks something; a cookie policy does not."""
    asks = node.css_first("button, [role=button], [class*=btn], [class*=button], [type=checkbox]")
    return bool(asks) and not node.css_first("main, article, nav") and node.tag != "body"


def _is_menu(node: LexborNode) -> bool:
    if node.css_first("h1, main"):
        return False
    linked = sum(len(link.text(strip=True)) for link in node.css("a, button"))
    text = node.text(strip=True)
    return linked * 2 > len(text) or (len(text) < 300 and "©" in text)
