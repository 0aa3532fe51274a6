"""The limit on nesting. The parser's time grows with the square of the depth."""

import re

from sitewatch.content.values import Unreadable

MAX_DEPTH = 10_000

_FEW_TAGS = 2 * MAX_DEPTH  # however these are nested, parsing takes under a second
_TAG = re.compile(r"<(/?[a-zA-Z][^\s/<>]*)")
_RAW_TEXT = ("script", "style", "textarea")
# These have no content, or are closed by the next of their kind.
_FLAT = frozenset(
    "area base br col embed hr img input link meta param source track wbr a p li dt dd tr td th"
    " option html head body path circle rect line polygon polyline ellipse use stop".split()
)


def too_deep() -> Unreadable:
    return Unreadable(
        "too_large",
        f"The page nests its elements over {MAX_DEPTH:,} deep, which no browser would show."
        " Leave it out with `exclude`, or ask its owner to close their tags.",
    )


def check_nesting(source: str) -> None:
    if source.count("<") <= _FEW_TAGS:
        return
    open_tags: list[str] = []
    counts: dict[str, int] = {}
    for name in " ".join(_TAG.findall(source)).lower().split():
        if name[0] == "/":
            name = name[1:]
            while counts.get(name):
                closed = open_tags.pop()
                counts[closed] -= 1
                if closed == name:
                    break
        elif name not in _FLAT and not (open_tags and open_tags[-1] in _RAW_TEXT):
            open_tags.append(name)
            counts[name] = counts.get(name, 0) + 1
            if len(open_tags) > MAX_DEPTH:
                raise too_deep()
