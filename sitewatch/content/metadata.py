"""What a page tells search engines, and how that changed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from urllib.parse import urljoin

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.config.model import PageRules
from sitewatch.content.formats.lines import value_change
from sitewatch.content.formats.volatile import without_tracking
from sitewatch.content.html.text import composed
from sitewatch.content.json_ld import json_ld_changes
from sitewatch.content.patterns import Patterns
from sitewatch.content.readings import Metadata
from sitewatch.content.values import Capture, Change

_CRAWLERS = ("robots", "googlebot", "googlebot-news", "bingbot")
_UNREAD_COUNT = re.compile(r"^\(\d+\+?\) ")


def read_metadata(tree: LexborHTMLParser, capture: Capture, rules: PageRules) -> Metadata:
    titles, descriptions, robots = [], [], [capture.robots_header]
    links, json_ld, base = [], [], capture.url
    for node in _tags(tree, capture):
        tag, attrs = node.tag, node.attributes
        name = (attrs.get("name") or "").strip().lower()
        if tag == "link":
            links.append(attrs)
        elif tag == "title" and node.parent and node.parent.tag in ("head", "body", "div"):
            titles.append(node.text())
        elif tag == "base":
            base = _absolute(capture.url, attrs.get("href"))
        elif tag == "script" and "ld+json" in (attrs.get("type") or "").lower():
            json_ld.append(node.text().strip())
        elif name == "description":
            descriptions.append(attrs.get("content") or "")
        elif name in _CRAWLERS:
            robots += _directives(
                attrs.get("content") or "", "" if name == "robots" else f"{name}: "
            )
    canonical = {_absolute(base, a.get("href")) for a in links if "canonical" in _relations(a)}
    languages = {
        f"{language.strip().lower()} {_absolute(base, attrs.get('href'))}"
        for attrs in links
        if (language := attrs.get("hreflang")) and "alternate" in _relations(attrs)
    }
    return Metadata(
        title=" ".join(composed("".join(titles[:1])).split()),
        description=" ".join(composed("".join(descriptions[:1])).split()),
        canonical="\n".join(sorted(canonical)),
        robots=", ".join(sorted(set(_directives(",".join(robots))))),
        hreflang="\n".join(sorted(languages)),
        json_ld=tuple(json_ld),
    )


def metadata_changes(
    before: Metadata, after: Metadata, rules: PageRules, visible: Sequence[Change] = ()
) -> list[Change]:
    """Muted ones too. `visible` are the page's other changes, which JSON-LD may only repeat."""
    if before == after:
        return []
    changes = list(_tag_changes(before, after))
    changes += json_ld_changes(before.json_ld, after.json_ld, [*visible, *changes])
    return list(map(Patterns(rules.ignore_text).muting, changes))


def _tags(tree: LexborHTMLParser, capture: Capture) -> list[LexborNode]:
    found = [node for node in tree.head.iter() if node.tag in ("meta", "link")] if tree.head else []
    # Frameworks that stream a page put them in its body, but a search there walks the whole tree.
    if len(found) != capture.body.count(b"<meta") + capture.body.count(b"<link"):
        found = tree.tags("meta") + tree.tags("link")
    if b"ld+json" in capture.body:
        found += tree.tags("script")
    base = tree.head.css_first("base[href]") if tree.head else None
    return [*filter(None, (tree.css_first("title"), base)), *found]


def _tag_changes(before: Metadata, after: Metadata) -> Iterator[Change]:
    for name in ("title", "description", "canonical", "robots", "hreflang"):
        old, new = (getattr(side, name).splitlines() for side in (before, after))
        was, now = ("\n".join(x for x in a if x not in b) for a, b in ((old, new), (new, old)))
        if was != now:
            change = value_change(name, was or None, now or None, "site")
            is_count = _UNREAD_COUNT.sub("", was) == _UNREAD_COUNT.sub("", now)
            yield replace(change, muted="counter" if is_count else None)


def _directives(content: str, crawler: str = "") -> list[str]:
    parts = (
        " ".join(part.split()) for part in re.sub(r": +(?=[-\d])", ":", content).lower().split(",")
    )
    return [crawler + part for part in parts if part]


def _relations(link: dict[str, str | None]) -> list[str]:
    return (link.get("rel") or "").lower().split()


def _absolute(base: str, href: str | None) -> str:
    address = (href or "").strip()
    with suppress(ValueError):
        address = urljoin(base, address)
    return without_tracking(address)
