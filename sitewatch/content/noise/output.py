"""What a documentation builder prints anew each time that it runs a page's examples.

An edit is muted when its lines are a program's output, and only machine values in them differ.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby, islice
from operator import attrgetter

from sitewatch.content import moments
from sitewatch.content.amounts import find_prices
from sitewatch.content.diff.units import Edit
from sitewatch.content.formats.volatile import without_machine_values
from sitewatch.content.html.outline import Outline, Passage
from sitewatch.content.html.text import sentences, squeezed

MACHINE_VALUES = "machine values in an example's output"

_WRAPPERS = 3  # the block, its highlighter's box and the output area; next comes the whole cell
# MediaWiki's `mw-parser-output` is the whole article.
_OUTPUT_CLASS = re.compile(r"\b(?<!parser-)(?:nb|std)?(?:[oO]utput|out|stderr)(?![a-z])")
# No `$`: a shell session is pasted by its author, and no builder runs it.
_PROMPT = re.compile(r"(?:>>>|In \[\d+\]:|julia>) ")
_CONTINUED = re.compile(r"\s*\.\.\.+:?(?: |$)")
# R numbers each line by its first element, so a longer value moves the numbers.
_MARGIN = re.compile(r"^(?:#>|##)? ?(?:\[\d+\])?")
_LONGEST_LINE = 2000  # characters; bounds the search for values

_VALUE = re.compile(
    r"(?P<path>(?<![\w./])/(?:opt|usr|home|root|Users|Library)/[\w./+-]+)"
    rf"|(?P<clock>(?:{moments.CTIME}|(?:\d{{4}}[-/]\d\d[-/]\d\d[T ])?{moments.SECOND}"
    r"(?:,\d{3}\b)?(?: (?:[A-Z]{2,3}T)\b)?))"
    r"|(?P<duration>(?<![\w.])\d+(?:\.\d+)? ?(?:[nµμum]?s|secs?|seconds?)\b)"
    r"|(?P<decimal>(?<![\w.])-?\d+\.\d+(?:e[-+]?\d+)?(?!\.?\w))"
)
_VERSION = re.compile(r"\d+(?:\.\d+)+")
_PAST_THE_HOUR = re.compile(r"(?<=\d):\d\d:\d\d")
_MEASURED = re.compile(
    r"\b(?:took|elapsed|per loop|(?:wall|cpu|run|running|total|execution) ?times?|time taken"
    r"|time difference|(?:done|finished|completed|passed|ran \d+ tests?) in)\b",
    re.IGNORECASE,
)
_LIMIT = re.compile(r"time[ _-]?out|limit|\bmax|default|interval", re.IGNORECASE)
_PRECISE = re.compile(r"\.0*[1-9]\d{3}")  # more digits than a figure that someone picked
_DRAW = re.compile(r"\b(?:rand(?:n|om|int)?|r(?:unif|norm|exp|beta|gamma)|rvs|default_rng)[.(]")
_SEED = re.compile(r"(?:seed!?|default_rng|RandomState)\(\d|(?:seed|random_state) ?= ?\d")


def rerun_output(edits: list[Edit], after: Outline) -> Iterator[Edit]:
    """The edits that running the same examples again would explain."""
    printed = cache(_printed_in)
    in_output = [
        edit for edit in edits if all(squeezed(u.text) in printed(u.passage) for u in edit.units)
    ]
    first_draw = _first_draw(after) if in_output else 0
    for _, group in groupby(in_output, attrgetter("run")):
        run = list(group)
        is_random = all(edit.new.passage.index >= first_draw for edit in run if edit.new)
        # Neighbours go together, since values of another length wrap at other places.
        if _is_rerun(run, is_random):
            yield from run
        else:
            yield from (edit for edit in run if _is_rerun([edit], is_random))


def _printed_in(passage: Passage) -> set[str]:
    """The squeezed sentences of a block that are output, and nowhere in it code."""
    if passage.box.tag != "pre":
        return set()
    lines = [line for line in passage.text.splitlines() if line.strip()]
    classes = (box.attributes.get("class") or "" for box in passage.box.lineage())
    is_all_output = any(map(_OUTPUT_CLASS.search, islice(classes, _WRAPPERS))) or all(
        line.startswith("##") for line in lines
    )
    is_session = bool(_PROMPT.match(passage.text))
    printed: set[str] = set()
    written: set[str] = set()
    for line in lines:
        is_typed = _PROMPT.match(line) or _CONTINUED.match(line) or line.startswith("$ ")
        is_printed = line.lstrip().startswith("#>") or is_all_output or is_session
        is_printed = is_printed and not is_typed and len(line) <= _LONGEST_LINE
        (printed if is_printed else written).update(map(squeezed, sentences(line)))
    return printed - written


def _first_draw(outline: Outline) -> int:
    """Where the page's code first draws random numbers. With a fixed seed, that is its end."""
    code = [passage for passage in outline.passages if passage.box.tag == "pre"]
    draws = (passage.index for passage in code if _DRAW.search(passage.text))
    is_seeded = any(_SEED.search(passage.text) for passage in code)
    return len(outline.passages) if is_seeded else next(draws, len(outline.passages))


def _is_rerun(edits: list[Edit], is_random: bool) -> bool:
    was = " ".join(_MARGIN.sub("", edit.old.text) for edit in edits if edit.old)
    now = " ".join(_MARGIN.sub("", edit.new.text) for edit in edits if edit.new)
    is_same = was == now
    was, now = without_machine_values(was), without_machine_values(now)
    if is_same or _wording(was) != _wording(now):
        return False
    pairs = zip(_VALUE.finditer(was), _VALUE.finditer(now), strict=True)
    differing = [(old, new) for old, new in pairs if old[0] != new[0]]
    is_timed = bool(_MEASURED.search(now)) and not _LIMIT.search(now)
    return all(_varies(*pair, is_random, is_timed) for pair in differing)


def _wording(text: str) -> object:
    """What must stay: the words, the kind and place of each value, and the prices."""
    words = squeezed(_VALUE.sub(lambda value: f"\0{value.lastgroup}\0", text))
    return words, [price.amount for price in find_prices(text)]


def _varies(old: re.Match[str], new: re.Match[str], is_random: bool, is_timed: bool) -> bool:
    """Whether two values of one kind differ as those of two runs do."""
    match new.lastgroup:
        case "path":
            return _VERSION.sub("", old[0]) == _VERSION.sub("", new[0])
        case "clock":  # a step of whole hours or days is another result, such as another zone
            return _PAST_THE_HOUR.findall(old[0]) != _PAST_THE_HOUR.findall(new[0])
        case "duration":
            return is_timed
    return is_random and any(_PRECISE.search(value[0]) for value in (old, new))
