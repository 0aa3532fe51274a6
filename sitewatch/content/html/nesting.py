"""Limits on markup that would take the parser minutes or gigabytes, checked before it runs."""

import re
from collections import Counter

from sitewatch.content.values import Unreadable

MAX_TAGS = 500_000  # that open an element
MAX_DEPTH = 10_000  # the parser's time grows with the square of the depth
MAX_ATTRIBUTES = 10_000  # on one tag
MAX_REOPENED = 1_000_000  # unclosed formatting tags, times all tags: each block opens them again

# Below these sizes, the worst markup parses in about a second.
_FEW_TAGS_TO_NEST = 2 * MAX_DEPTH
_FEW_TAGS_TO_REOPEN = 1400
_FEW_CHARACTERS = 150_000
_FEW_UNCLOSED = 20

_TAG = re.compile(r"<(/?[a-zA-Z][^\s/<>]*+)(?:[^<>]*+(?<!/)>|(?<=<div)|(?<=<section))")
_FORMATTING_NAMES = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
# The lookaheads only turn other tags away sooner.
_FORMATTING_NAME = rf"(?=[bcefinstuBCEFINSTU])(?!span)(?i:{_FORMATTING_NAMES})"
_FORMATTING = re.compile(rf"<(/?)({_FORMATTING_NAME})([\s/][^<>]*+)?>")
_FORMATTING_WITH_ATTRIBUTES = re.compile(rf"<{_FORMATTING_NAME}[\s/][^<>]*+>")
_LONG_TAG = re.compile(rf"<[a-zA-Z][^<>]{{{2 * MAX_ATTRIBUTES},}}")
_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_RAW_TEXT = ("script", "style", "textarea")
# These have no content, or are closed by the next of their kind.
_FLAT = re.compile(
    r"area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr|a|p|li|d[td]|t[rdh]"
    r"|option|html|head|body"
)


def too_deep() -> Unreadable:
    return _refusal(f"nests its elements over {MAX_DEPTH:,} deep")


def check_nesting(source: str) -> None:
    tags = source.count("<")
    if tags > MAX_TAGS and tags - min(source.count("</"), MAX_TAGS) > MAX_TAGS:
        raise _refusal(f"has over {MAX_TAGS:,} elements")
    if len(source) > _FEW_CHARACTERS and _most_attributes(source) > MAX_ATTRIBUTES:
        raise _refusal(f"has a tag with over {MAX_ATTRIBUTES:,} attributes")
    if tags > _FEW_TAGS_TO_REOPEN and _kinds_of_formatting(source) * tags > MAX_REOPENED:
        unclosed = _unclosed_formatting(source)
        if unclosed > _FEW_UNCLOSED and unclosed * tags > MAX_REOPENED:
            raise _refusal(f"leaves {unclosed:,} different formatting tags open")
    if tags > _FEW_TAGS_TO_NEST and _is_too_deep(source):
        raise too_deep()


def _refusal(fault: str) -> Unreadable:
    return Unreadable(
        "too_large",
        f"The page {fault}, which is more than sitewatch reads. Leave it out with `exclude`, or"
        " ask its owner to mend it.",
    )


def _most_attributes(source: str) -> int:
    blocks = range(0, len(source) - MAX_ATTRIBUTES, MAX_ATTRIBUTES)
    # A tag that is long enough covers a whole block.
    if all(source.find("<", start, start + MAX_ATTRIBUTES) >= 0 for start in blocks):
        return 0
    tags = (_QUOTED.sub(" ", tag) for tag in _LONG_TAG.findall(source))
    return max((len(tag.replace("/", " ").split()) for tag in tags), default=0)


def _kinds_of_formatting(source: str) -> int:
    """A bound on `_unclosed_formatting` that costs a quarter as much."""
    return len(set(_FORMATTING_WITH_ATTRIBUTES.findall(source))) + len(_FORMATTING_NAMES.split("|"))


def _unclosed_formatting(source: str) -> int:
    """The parser keeps only three that are alike."""
    balance: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    for (slash, name, _), times in Counter(_FORMATTING.findall(source)).items():
        balance[name.lower()] += -times if slash else times
        kinds[name.lower()] += 1
    return sum(max(min(count, kinds[name]), 0) for name, count in balance.items())


def _is_too_deep(source: str) -> bool:
    written = _TAG.findall(source)
    names = {
        each: each.lower() for each in set(written) if not _FLAT.fullmatch(each.lower().lstrip("/"))
    }
    open_tags: list[str] = []
    counts: Counter[str] = Counter()
    for name in filter(None, map(names.get, written)):
        if name[0] == "/":
            closed, name = "", name[1:]
            while closed != name and counts[name]:
                closed = open_tags.pop()
                counts[closed] -= 1
        elif not (open_tags and open_tags[-1] in _RAW_TEXT):
            open_tags.append(name)
            counts[name] += 1
            if len(open_tags) > MAX_DEPTH:
                return True
    return False
