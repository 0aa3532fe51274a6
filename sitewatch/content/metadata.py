"""What a page tells search engines, in its tags and its JSON-LD, and how that changed."""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote_plus

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.config.model import PageRules
from sitewatch.content.addresses import absolute, addresses_in, picture_likeness, picture_name
from sitewatch.content.amounts import amounts_of
from sitewatch.content.diff.lines import REORDERED, value_change
from sitewatch.content.formats.json_values import parse
from sitewatch.content.formats.tree import Location, TreeDiff
from sitewatch.content.formats.volatile import without_tracking
from sitewatch.content.html.elements import shown_text
from sitewatch.content.html.links import base_of
from sitewatch.content.html.outline import Outline, is_within
from sitewatch.content.html.text import composed, one_line, plain
from sitewatch.content.noise import roles
from sitewatch.content.patterns import Patterns
from sitewatch.content.values import REPEATS, SAME_AMOUNT, Capture, Change, Metadata

_CRAWLERS = ("robots", "googlebot", "googlebot-news", "bingbot")
_PREVIEW = ("og:title", "og:description", "og:image")
_OPEN_GRAPH = (*_PREVIEW, "og:availability", "product:availability")
_FOREIGN = (roles.EMBED, roles.POPUP, roles.COOKIES, roles.FALLBACK, roles.HIDDEN)
_UNREAD_COUNT = re.compile(r"^\(\d+\+?\) ")

_MODIFIED = r"(date|last)?_?(modified|updated)(_?(time|date|at))?|sdDatePublished"
_NOISE = (
    (re.compile(r"\.@id$"), "token"),
    (re.compile(rf"\.(\w+:)?({_MODIFIED})(\.@value)?$", re.IGNORECASE), "timestamp"),
    (
        re.compile(r"\.interaction(Statistic|Count)\b|\.(review|rating|comment|word)Count$"),
        "counter",
    ),
)
_SHORTEST_REPEAT = 4  # characters; less is found in any text by chance
_MAX_SINGLE_VALUES = 3
_MAX_COMPARISONS = 250_000  # in looking for repeats


def read_metadata(tree: LexborHTMLParser, capture: Capture, whole: Outline) -> Metadata:
    """`whole` is the page's outline, which shows the headings that are not its own."""
    titles, descriptions, robots = [], [], [capture.robots_header]
    links, json_ld, base = [], [], base_of(tree, capture.url)
    open_graph: dict[str, str] = {}
    for node in _tags(tree, capture):
        tag, attrs = node.tag, node.attributes
        name = (attrs.get("name") or "").strip().lower()
        if tag == "link":
            links.append(attrs)
        elif tag == "title" and node.parent and node.parent.tag in ("head", "body", "div"):
            titles.append(node.text())
        elif tag == "script" and "ld+json" in (attrs.get("type") or "").lower():
            json_ld.append(node.text().strip())
        elif name == "description":
            descriptions.append(attrs.get("content") or "")
        elif (key := attrs.get("property") or name) in _OPEN_GRAPH:
            open_graph.setdefault(key, plain(composed(attrs.get("content") or "")))
        elif name in _CRAWLERS:
            crawler = "" if name == "robots" else f"{name}: "
            robots += _directives(attrs.get("content") or "", crawler)
    canonical = {_address(base, a.get("href")) for a in links if "canonical" in _relations(a)}
    languages = {
        f"{language.strip().lower()} {_address(base, attrs.get('href'))}"
        for attrs in links
        if (language := attrs.get("hreflang")) and "alternate" in _relations(attrs)
    }
    if open_graph.get("og:image"):
        open_graph["og:image"] = _address(base, open_graph["og:image"].replace(" ", "%20"))
    return Metadata(
        title=plain(composed("".join(titles[:1]))),
        description=plain(composed("".join(descriptions[:1]))),
        canonical="\n".join(sorted(canonical)),
        robots=", ".join(sorted(set(_directives(",".join(robots))))),
        hreflang="\n".join(sorted(languages)),
        lang=((tree.root and tree.root.attrs.get("lang")) or "").strip().lower().replace("_", "-"),
        h1=_h1(tree, whole),
        open_graph=tuple(sorted(open_graph.items())),
        json_ld=tuple(json_ld),
    )


def metadata_changes(
    before: Metadata, after: Metadata, rules: PageRules, visible: Sequence[Change]
) -> list[Change]:
    """The changes of tags and JSON-LD, muted ones too.

    `visible` are the page's other changes, which JSON-LD may only repeat.
    """
    if before == after:
        return []
    changes = list(_tag_changes(before, after))
    changes += _h1_change(before.h1, after.h1, visible)
    changes += _open_graph_changes(before, after, [*changes, *visible])
    changes += _json_ld_changes(before.json_ld, after.json_ld, [*visible, *changes])
    return list(map(Patterns(rules.ignore_text).muting, changes))


def mute_repeats(changes: Sequence[Change], visible: Sequence[Change]) -> list[Change]:
    """For a value of JSON-LD that is told late, after it has rotated."""
    return [
        replace(each, muted=_reason(each, visible))
        if each.since and not each.muted and each.region.startswith("JSON-LD ")
        else each
        for each in changes
    ]


def _tags(tree: LexborHTMLParser, capture: Capture) -> list[LexborNode]:
    found = [node for node in tree.head.iter() if node.tag in ("meta", "link")] if tree.head else []
    # Frameworks that stream a page put them in its body, but a search there walks the whole tree.
    if len(found) != capture.body.count(b"<meta") + capture.body.count(b"<link"):
        found = tree.tags("meta") + tree.tags("link")
    if b"ld+json" in capture.body:
        found += tree.tags("script")
    title = tree.css_first("title")
    return [title, *found] if title else found


def _tag_changes(before: Metadata, after: Metadata) -> Iterator[Change]:
    for name in ("title", "description", "canonical", "robots", "hreflang", "lang"):
        old, new = (getattr(side, name).splitlines() for side in (before, after))
        was, now = ("\n".join(x for x in a if x not in b) for a, b in ((old, new), (new, old)))
        if was != now:
            change = value_change(name, was or None, now or None, "site")
            is_count = _UNREAD_COUNT.sub("", was) == _UNREAD_COUNT.sub("", now)
            yield replace(change, muted="counter" if is_count else None)


def _h1(tree: LexborHTMLParser, whole: Outline) -> str:
    """The first that no widget or dialog brought along. One in the masthead counts."""
    foreign = {box.node.mem_id for box, reason in whole.zones.items() if reason in _FOREIGN}
    h1 = next((each for each in tree.css("h1") if not is_within(each, foreign)), None)
    if h1 is None:
        return ""
    return one_line(shown_text(h1, " ")) or "(without text)"


def _h1_change(was: str, now: str, visible: Sequence[Change]) -> list[Change]:
    """For an `h1` that came or went. Its words are compared with the page's text."""
    if bool(was) == bool(now):
        return []
    change = value_change("h1", was or None, now or None, "site")
    is_told = any(not each.muted and _repeats(change, each) for each in visible)
    return [replace(change, muted=REPEATS if is_told else None)]


def _open_graph_changes(before: Metadata, after: Metadata, told: Sequence[Change]) -> list[Change]:
    """Muted where they repeat the title, the description or the page, from which they are made."""
    old, new = dict(before.open_graph), dict(after.open_graph)
    changes = []
    for name in _OPEN_GRAPH:
        was, now = old.get(name) or None, new.get(name) or None
        if was != now and not (name == "og:image" and _is_one_picture(was, now)):
            change = value_change(name, was, now, "site")
            is_told = any(not each.muted and _previews(change, each) for each in told)
            changes.append(replace(change, muted=REPEATS if is_told else None))
    # Tags that come or go together are the work of one plug-in.
    whole = [each for each in changes if each.kind != "changed" and not each.muted]
    if len(whole) <= 1:
        return changes
    was, now = (
        "\n".join(f"{each.region}: {value}" for each in whole if (value := each.texts[side]))
        for side in (0, 1)
    )
    rest = [each for each in changes if each not in whole]
    return [*rest, value_change("Open Graph", was or None, now or None, "site")]


def _is_one_picture(was: str | None, now: str | None) -> bool:
    return was is not None and now is not None and picture_likeness(was, now) != "other"


def _previews(change: Change, other: Change) -> bool:
    if change.region != "og:image":
        return _repeats(change, other)
    name = picture_name(change.current_value or "")
    if other.aspect == "picture":
        return name in map(picture_name, addresses_in(other.current_value))
    # Many sites draw the picture from the title, and name it so.
    was, now = ({*re.findall(r"\w+", each.casefold())} for each in other.texts)
    said = {*re.findall(r"[^\W_]+", unquote_plus(change.current_value or "").casefold())}
    return other.region == "title" and bool(now - was) and now - was <= said


def _directives(content: str, crawler: str = "") -> list[str]:
    parts = (
        " ".join(part.split()) for part in re.sub(r": +(?=[-\d])", ":", content).lower().split(",")
    )
    return [crawler + part for part in parts if part]


def _relations(link: dict[str, str | None]) -> list[str]:
    return (link.get("rel") or "").lower().split()


def _address(base: str, href: str | None) -> str:
    """A malformed address stays as written, so that an edit to it is seen."""
    written = (href or "").strip()
    return without_tracking(absolute(base, written) or written)


def _json_ld_changes(
    before: tuple[str, ...], after: tuple[str, ...], visible: Sequence[Change]
) -> list[Change]:
    if before == after:
        return []
    old, new = _by_type(before), _by_type(after)
    diff = TreeDiff(ignore_order=True, layer="site")
    found: list[Change] = []
    for kind in {**new, **old}:
        was, now = old.get(kind, []), new.get(kind, [])
        place = Location(f"JSON-LD {kind}")
        is_alone = len(was) == len(now) == 1
        found += diff.changes(was[0], now[0], place) if is_alone else diff.changes(was, now, place)
    # A JSON-LD list is a set.
    changes = [change for change in found if change.muted != REORDERED]
    shown = visible[: _MAX_COMPARISONS // (len(changes) + 1)]
    return _folded([replace(each, muted=each.muted or _reason(each, shown)) for each in changes])


def _folded(changes: list[Change]) -> list[Change]:
    """A new template or plug-in rewrites many values at once. Prices keep their own changes."""
    single = [change for change in changes if not change.muted and change.layer == "site"]
    if len(single) <= _MAX_SINGLE_VALUES:
        return changes
    was, now = (
        "\n".join(
            f"{change.region.removeprefix('JSON-LD ')}: {value}"
            for change, value in zip(single, side, strict=True)
            if value
        )
        for side in zip(*(change.texts for change in single), strict=True)
    )
    rest = [change for change in changes if change.muted or change.layer != "site"]
    return [*rest, value_change("JSON-LD", was or None, now or None, "site")]


def _by_type(blocks: tuple[str, ...]) -> dict[str, list[Any]]:
    things: dict[str, list[Any]] = {}
    for block in blocks:
        try:
            value = parse(re.sub(r"^\W*CDATA\[|[/*\s]*\]\]>\W*$|;$", "", block) or "[]")
        except (ValueError, RecursionError):
            things.setdefault("(not valid JSON)", []).append("a block that search engines skip")
            continue
        for thing in _things(value):
            kind = thing.get("@type", "Thing")
            name = ", ".join(map(str, kind)) if isinstance(kind, list) else str(kind)
            things.setdefault(name, []).append(_normal(thing))
    return things


def _things(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, list):
        for each in value:
            yield from _things(each)
    elif isinstance(value, dict):
        yield from _things(value["@graph"]) if "@graph" in value else [value]


def _normal(value: Any) -> Any:
    """Without the spellings that JSON-LD treats as one."""
    if isinstance(value, list):
        return _normal(value[0]) if len(value) == 1 else list(map(_normal, value))
    if isinstance(value, dict):
        return {key: _normal(each) for key, each in value.items() if key != "@context"}
    if isinstance(value, str):
        return re.sub(r"^https?://schema\.org/", "", " ".join(value.split()))
    return value if value is None or isinstance(value, bool) else str(value)


def _reason(change: Change, visible: Sequence[Change]) -> str | None:
    for pattern, reason in _NOISE:
        if pattern.search(change.region):
            return reason
    was, now = amounts_of(change)
    if was is not None and was == now:
        return SAME_AMOUNT
    return REPEATS if any(_repeats(change, each) for each in visible) else None


def _repeats(change: Change, other: Change) -> bool:
    if any(amounts := amounts_of(change)):
        return amounts == amounts_of(other) and (not other.muted or other.named)
    if change.region.endswith(".availability"):
        return False  # stock/changes.py knows which product each change is of
    if change.kind != other.kind:
        return False
    values = list(zip(change.texts, other.texts, strict=True))
    is_telling = max(len(min(pair, key=len)) for pair in values) >= _SHORTEST_REPEAT
    return is_telling and (all(a in b for a, b in values) or all(b in a for a, b in values))
