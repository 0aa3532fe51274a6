"""All that rules would silence on a page."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace
from selectolax.lexbor import LexborNode

from sitewatch.config.model import PageRules, Site
from sitewatch.content.amounts import find_prices
from sitewatch.content.extraction import normalize
from sitewatch.content.html.outline import is_within, lineage
from sitewatch.content.html.selectors import ignored_by
from sitewatch.content.match_limits import limit_of, limited_expression, limited_selector
from sitewatch.content.patterns import Patterns, count_matches, in_force
from sitewatch.content.regions.markup import lines_of
from sitewatch.content.values import Capture, Document

MuteKey = Literal["ignore", "ignore_text"]
MUTE_KEYS: tuple[MuteKey, ...] = ("ignore", "ignore_text")

_MUCH_TEXT, _MUCH_SHARE = 1000, 0.25  # characters, and of the page
_FEW_SENTENCES = 250  # characters; so little is much only if it is most of the page
_WORDS_BEFORE = 4  # a price, where it is quoted
_LONGEST_LINE = 300  # characters around an element in which a split price is looked for


class Mute(Struct, frozen=True):
    """One entry of `ignore` or of `ignore_text`."""

    key: MuteKey
    value: str

    @property
    def has_limit(self) -> bool:
        return limit_of(self.value) is not None

    def limited_to(self, matches: int) -> "Mute":
        """The same rule, which mutes nothing on a page where it has more matches."""
        if self.key == "ignore_text":
            return Mute(self.key, limited_expression(self.value, matches))
        is_id = re.fullmatch(r"#[\w-]+", self.value)  # which names one element as it is
        return self if is_id else Mute(self.key, limited_selector(self.value, matches))


class Silenced(Struct, frozen=True):
    """A text that a rule silences, with what stays watched before and after it on its line."""

    text: str
    node: LexborNode | None  # that holds it, on a web page
    has_price: bool
    lead: str = ""
    tail: str = ""


class Reach(Struct, frozen=True):
    """What some rules silence on one page."""

    silenced: list[Silenced]
    page_size: int  # characters
    regions: list[str]  # the named ones that lose text

    @property
    def size(self) -> int:
        return sum(len(each.text) for each in self.silenced)

    @property
    def share(self) -> float:
        return min(self.size / (self.page_size or 1), 1)

    @property
    def is_much(self) -> bool:
        least_share = _MUCH_SHARE if self.size > _FEW_SENTENCES else 3 * _MUCH_SHARE
        return self.size > _MUCH_TEXT or self.share >= least_share

    @property
    def is_risky(self) -> bool:
        """Whether it takes much of the page, a price or a named region."""
        return bool(self.is_much or self.prices or self.regions)

    @property
    def prices(self) -> list[str]:
        """The text around each, which starts at most a few words before it."""
        return [_at_its_price(each) for each in self.silenced if each.has_price]


def _at_its_price(silenced: Silenced) -> str:
    line, start = silenced.lead + silenced.text + silenced.tail, len(silenced.lead)
    at = next((price.start for price in find_prices(line) if price.end > start), start)
    words = line[:at].split(" ")
    return (
        line if len(words) <= _WORDS_BEFORE else f"…{' '.join(words[-_WORDS_BEFORE:])}{line[at:]}"
    )


def values_of(mutes: Sequence[Mute], key: MuteKey) -> tuple[str, ...]:
    return tuple(each.value for each in mutes if each.key == key)


def mutes_in(rules: PageRules | Site) -> list[Mute]:
    return [Mute(key, value) for key in MUTE_KEYS for value in dict.fromkeys(getattr(rules, key))]


def with_only(rules: PageRules, mutes: Sequence[Mute]) -> PageRules:
    """The rules, with these in place of their own `ignore` and `ignore_text`."""
    ignore, ignore_text = (values_of(mutes, key) for key in MUTE_KEYS)
    return replace(rules, ignore=ignore, ignore_text=ignore_text)


def unmuted(capture: Capture, rules: PageRules) -> Document:
    """The capture, read without `ignore` and `ignore_text`. Raises Unreadable."""
    return normalize(capture, with_only(rules, ()), True)


def reach_of(
    mutes: Sequence[Mute],
    capture: Capture,
    rules: PageRules,
    page: Document,
    fields: Sequence[str] = (),
) -> Reach:
    """What the mutes silence in a capture, of which `page` is the `unmuted` reading."""
    found = [each for mute in mutes for each in silenced_by(mute, page, fields)]
    muted = normalize(capture, with_only(rules, mutes), True).readings if rules.regions else ()
    regions = [now.name for was, now in zip(page.readings, muted, strict=True) if was != now]
    passages = page.outline.passages if page.outline else ()
    size = len(page.data.text) if page.data else sum(len(p.text) for p in passages if not p.noise)
    return Reach(found, size, regions)


def fields_of(region: str, value: str | None) -> list[str]:
    """A value as `ignore_text` sees it in metadata and in data files."""
    return [f"{region}: {line}" for line in (value or "").splitlines()]


def silenced_by(mute: Mute, page: Document, fields: Sequence[str] = ()) -> list[Silenced]:
    """Each text that the rule silences, in the page's order. Failing any, those in `fields`."""
    if mute.key == "ignore_text":
        patterns = Patterns(in_force((mute.value,), _body_lines(page)))
        found = [each for line, node in _lines(page) for each in _matches(patterns, line, node)]
        return found or [each for line in fields for each in _matches(patterns, line, None)]
    matched = _elements(mute, page)
    return [_element(node) for node in matched.values() if not is_within(node.parent, matched)]


def matches_on(mute: Mute, page: Document) -> int:
    """As a limit counts them."""
    if mute.key == "ignore_text":
        return count_matches(mute.value, _body_lines(page))
    return len(_elements(mute, page))


def _elements(mute: Mute, page: Document) -> dict[int, LexborNode]:
    return ignored_by(page.outline.boxes[0].node.parser, mute.value) if page.outline else {}


def _body_lines(page: Document) -> list[str]:
    return page.data.text.splitlines() if page.data else page.outline.texts if page.outline else []


def _element(node: LexborNode) -> Silenced:
    text = " ".join(lines_of(node))
    has_price = bool(find_prices(text))
    for around in list(lineage(node))[1:3] if text and not has_price else ():
        # The sign of a price may stand in another element than its amount.
        if len(around.text(strip=True)) <= _LONGEST_LINE:
            whole, rest = (
                find_prices(" ".join(lines_of(around, skipped, as_price=True)))
                for skipped in ((), {node.mem_id})
            )
            has_price |= [each.amount for each in whole] != [each.amount for each in rest]
    return Silenced(text, node, has_price)


def _lines(page: Document) -> Iterator[tuple[str, LexborNode | None]]:
    """The texts that `ignore_text` is tried on."""
    if page.data:
        yield from ((line, None) for line in page.data.text.splitlines())
    for passage in page.outline.passages if page.outline else ():
        yield passage.text, passage.box.node
    for name in ("title", "description", "canonical", "robots", "lang"):
        if value := getattr(page.metadata, name):
            yield f"{name}: {value}", None


def _matches(patterns: Patterns, line: str, node: LexborNode | None) -> list[Silenced]:
    found = patterns.matches(line)
    prices = {text: find_prices(text) for text in {text for text, _ in found}}
    return [
        Silenced(
            text[start:end],
            node,
            any(price.start < end and start < price.end for price in prices[text]),
            text[max(start - _LONGEST_LINE, 0) : start],
            text[end : end + _LONGEST_LINE],
        )
        for text, (start, end) in found
    ]
