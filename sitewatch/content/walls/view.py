"""A page as the rules on walls see it. Each part is read from its outline when first asked for."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import Self

from selectolax.lexbor import LexborNode

from sitewatch.content.html.elements import is_undisplayed, shown_text
from sitewatch.content.html.outline import Outline, Passage
from sitewatch.content.html.text import plain
from sitewatch.content.values import Version

SHORT = 1500  # characters of prose; a page that says more is taken at its word
BRIEF, TERSE = 500, 200  # a paragraph, and a sentence or two
MENU = 10  # links: a wall has a few, to its vendor or a status page

_DIRECTORY = 300  # links, which are content enough without any prose
_CONTROLS = ("button", "label", "option", "textarea")
_SHUT = re.compile(r"modal|dialog|pop-?up|drop-?down|drawer")
_CONSENT = re.compile(r"cookie|consent|gdpr|\bcmp\b")
_UNTYPED = ("hidden", "submit", "button", "checkbox")


class View:
    """Of the whole page, whatever `select` and `ignore` say. A data file has only its `text`."""

    def __init__(self, outline: Outline | None, text: str = "") -> None:
        self._outline, self._text = outline, text
        self._passages = outline.passages if outline else []
        self._shown: set[int] = set()  # elements that nothing hides, by `mem_id`

    @classmethod
    def of(cls, version: Version) -> Self:
        return cls(version.whole, version.data.text if version.data else "")

    def css(self, selector: str) -> list[LexborNode]:
        return self._outline.boxes[0].node.parser.css(selector) if self._outline else []

    @cached_property
    def title(self) -> str:
        return " ".join(" ".join(node.text() for node in self.css("head > title")).split())

    @cached_property
    def texts(self) -> set[str]:
        return {passage.text for passage in self._passages}

    @cached_property
    def content(self) -> list[str]:
        return [each.text for each in self._passages if not each.noise] + self._text.splitlines()

    @cached_property
    def length(self) -> int:
        return sum(map(len, self.content))

    @cached_property
    def template(self) -> set[str]:
        """The text of the passages that are muted, or stand outside the main content."""
        main = self._outline.main if self._outline else None
        outside = self._passages[: main.start] + self._passages[main.end :] if main else []
        muted = [each for each in self._passages if each.noise]
        return {each.text for each in outside + muted if each.box.tag != "noscript"}

    @cached_property
    def links(self) -> set[str]:
        return {h for h in self._outline.hrefs if h.partition("#")[0]} if self._outline else set()

    @cached_property
    def is_short(self) -> bool:
        """It reads no more of a long page than it must."""
        sizes = accumulate(len(_line(passage)) - passage.linked for passage in self._prose())
        return all(size <= SHORT for size in sizes) and len(self.controls) < _DIRECTORY

    @cached_property
    def lines(self) -> list[str]:
        """What the page itself says: no template, dialogs, buttons or lone links."""
        return [_line(passage) for passage in self._prose()]

    @cached_property
    def headings(self) -> list[str]:
        return [passage.text for passage in self._prose() if passage.box.level]

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.lines))

    @cached_property
    def controls(self) -> list[str]:
        """The labels of the content's links, buttons and fields."""
        return [each.text for each in self._passages if _is_control(each) and not each.noise]

    @cached_property
    def fields(self) -> list[str]:
        """The type of each field that a visitor sees and types in."""
        shown = (node for node in self.css("input, textarea") if not self._is_hidden(node))
        types = ((node.attrs.get("type") or "text").lower() for node in shown)
        return [kind for kind in types if kind not in _UNTYPED]

    @cached_property
    def is_bare(self) -> bool:
        """Without a site's menus, as a page is that a firewall or a server wrote."""
        return len(self.links) < MENU and not self.css("nav a, [role=navigation] a")

    def _prose(self) -> Iterator[Passage]:
        said = (each for each in self._passages if not (each.noise or _is_control(each)))
        return (each for each in said if not self._is_hidden(each.box.node))

    def _is_hidden(self, node: LexborNode | None) -> bool:
        path = []
        while node is not None and node.tag != "body" and node.mem_id not in self._shown:
            if _hides(node):
                return True
            path.append(node.mem_id)
            node = node.parent
        self._shown.update(path)
        return False


def _line(passage: Passage) -> str:
    """A stack trace says no more than its first line."""
    return passage.text.partition("\n")[0] if passage.box.tag == "pre" else passage.text


def _is_control(passage: Passage) -> bool:
    is_link = passage.linked >= len(passage.text) and passage.box.level != 1
    return is_link or passage.box.tag in _CONTROLS


def _hides(node: LexborNode) -> bool:
    """Whether it is a cookie notice, a dialog, or something small that is not displayed."""
    attrs = node.attributes
    names = f"{node.tag} {attrs.get('role')} {attrs.get('id')} {attrs.get('class')}".lower()
    if _CONSENT.search(names) and node.css_first("button") and not node.css_first("main, nav"):
        return True
    is_shut = is_undisplayed(attrs) or _SHUT.search(names)
    return bool(is_shut) and len(plain(shown_text(node))) < SHORT  # more is content behind a tab
