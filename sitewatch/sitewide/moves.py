"""Finds a page that has gone among those that have just appeared."""

import heapq
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.content.values import Change, Version
from sitewatch.sitewide.state import Baseline

FOLLOWS_THE_MOVE = "an address that moved with the page"

_SKETCH_SIZE = 128
_FEWEST_PHRASES = 8
_ALIKE_UNDER_ONE_TITLE = 0.45
_ALIKE = 0.7
_SHARED_BY_ONE_PAGE = 0.4
_MOST_HOLDERS = 50  # a phrase that more pages share tells none apart
_CANDIDATES = 3  # the new pages that each old one is measured against
_PARTS_OF_ORIGIN = 3  # of a URL that is split at its slashes
# Scripts that are written without spaces count by the character.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+")


class Sketch(Struct, frozen=True):
    """As little of a page as tells how like another it is."""

    title: str
    phrases: frozenset[int]  # the lowest hashes: a fair sample that is the same for like texts


def is_same_page(before: Version, after: Version) -> bool:
    """Whether two versions that a redirect connects have one title, or read alike.

    They need less in common than two that nothing connects.
    """
    same_title = bool(before.title) and before.title == after.title
    return same_title or reads_alike(before.text, after.text)


def reads_alike(one: str, other: str) -> bool:
    """Whether much of the shorter text is in the longer. Very short ones go by their words."""
    parts: list[set[int] | set[str]] = [phrases(one), phrases(other)]
    if min(map(len, parts)) < _FEWEST_PHRASES:
        parts = [set(_WORD.findall(text.casefold())) for text in (one, other)]
    return len(parts[0] & parts[1]) > _SHARED_BY_ONE_PAGE * min(map(len, parts))


def with_addresses_muted(
    changes: Iterable[Change], old_url: str, new_url: str, new_urls: Mapping[str, str]
) -> tuple[Change, ...]:
    """Mute each change that only follows a page's move. `new_urls` are those of other moves."""
    old, new = old_url.split("/"), new_url.split("/")
    swaps = [(old_url, new_url), (urlsplit(old_url).path, urlsplit(new_url).path)]
    swaps.append(("/".join(old[:3]), "/".join(new[:3])))
    while min(len(old), len(new)) > _PARTS_OF_ORIGIN and old[-1] == new[-1]:
        del old[-1], new[-1]
    swaps.append(("/".join(old) + "/", "/".join(new) + "/"))

    def follows(was: str, now: str) -> bool:
        spellings = (was, new_urls.get(was), *(was.replace(a, b, 1) for a, b in swaps))
        return now in spellings

    def only_follows(change: Change) -> bool:
        was, now = (change.previous_value or "").split(), (change.current_value or "").split()
        return was != now and len(was) == len(now) and all(map(follows, was, now))

    return tuple(
        replace(change, muted=FOLLOWS_THE_MOVE)
        if not (change.muted or change.named) and only_follows(change)
        else change
        for change in changes
    )


def identical(gone: dict[str, Baseline], arrived: dict[str, Baseline]) -> dict[str, str]:
    """The key of each page that has gone, and that of an arrival with the very same text."""
    by_text: dict[str, list[str]] = defaultdict(list)
    for key in sorted(arrived):
        if arrived[key].text_length:
            by_text[arrived[key].text_digest].append(key)
    moves = {}
    for key in sorted(gone):
        if twins := by_text.get(gone[key].text_digest):
            name = _last_segment(key)
            moves[key] = next((twin for twin in twins if _last_segment(twin) == name), twins[0])
            twins.remove(moves[key])
    return moves


def alike(old: dict[str, Sketch], new: dict[str, Sketch]) -> dict[str, str]:
    """The key of each old page, and that of the new one that is most like it, if one is enough."""
    holders: dict[int, list[str]] = defaultdict(list)
    for key in sorted(new):
        for phrase in new[key].phrases:
            holders[phrase].append(key)
    pairs = []
    for key, page in old.items():
        shared = Counter(
            other for phrase in page.phrases for other in holders[phrase][:_MOST_HOLDERS]
        )
        for other, _ in shared.most_common(_CANDIDATES):
            likeness = _likeness(page, new[other])
            needed = _ALIKE_UNDER_ONE_TITLE if page.title == new[other].title else _ALIKE
            if likeness >= needed:
                pairs.append((-likeness, key, other))
    moves: dict[str, str] = {}
    taken = set()
    for _, key, other in sorted(pairs):
        if key not in moves and other not in taken:
            moves[key] = other
            taken.add(other)
    return moves


def phrases(text: str) -> set[int]:
    """A hash of each three words in a row."""
    words = _WORD.findall(text.casefold())
    triples = zip(words, words[1:], words[2:], strict=False)
    return {zlib.crc32(" ".join(triple).encode()) for triple in triples}


def sketch(title: str, own_phrases: set[int]) -> Sketch:
    """The title with a sample of the phrases, which is empty if there are too few to compare."""
    enough = own_phrases if len(own_phrases) >= _FEWEST_PHRASES else ()
    return Sketch(title, frozenset(heapq.nsmallest(_SKETCH_SIZE, enough)))


def _likeness(one: Sketch, other: Sketch) -> float:
    sample = sorted(one.phrases | other.phrases)[:_SKETCH_SIZE]
    return len(one.phrases.intersection(other.phrases, sample)) / len(sample)


def _last_segment(key: str) -> str:
    return key.rstrip("/").rpartition("/")[2]
