"""Plain text, compared by line."""

import re
from collections import Counter

from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content.amounts import with_amounts
from sitewatch.content.formats.lines import REORDERED, edited_lines, value_change
from sitewatch.content.formats.source import Source
from sitewatch.content.patterns import IGNORED_TEXT, Patterns
from sitewatch.content.readings import Data
from sitewatch.content.values import Change
from sitewatch.content.walls import screen_text

_MAX_SINGLE_EDITS = 20  # more make one change
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_STAMP = re.compile(
    r"(?:[#;/]+.{0,40}?|\W*(?:last )?(?:generated|updated|fetched|created|built)\b.{0,40}?)"
    r"\d\d:\d\d(?::\d\d)?.{0,30}",
    re.IGNORECASE,
)
_DATED_ON_PURPOSE = re.compile(r"effective|expire|until|deadline|valid|from", re.IGNORECASE)


def is_text(source: Source) -> bool:
    is_wide = source.body.startswith((b"\xff\xfe", b"\xfe\xff"))
    return is_wide or not _BINARY.search(source.body, 0, 2048)


def read(source: Source, rules: PageRules) -> Data:
    lines = [" ".join(words) for line in source.text.splitlines() if (words := line.split())]
    text = "\n".join(lines)
    return Data(
        format="text",
        title=source.name,
        summary=lines[0][:200] if lines else "",
        text=text,
        sections=((source.name, text),),
        not_found=screen_text(text),
    )


def changes(before: Data, after: Data, rules: PageRules) -> list[Change]:
    patterns, found = Patterns(rules.ignore_text), []
    old, new = before.text.splitlines(), after.text.splitlines()
    for reason, is_noise in (
        ("timestamp", _is_stamp),
        (IGNORED_TEXT, lambda s: patterns and not patterns.strip(s)),
    ):
        was, now = ([line for line in side if is_noise(line)] for side in (old, new))
        if was != now:
            found.append(replace(_change(after.title, was, now), muted=reason))
        old, new = (
            [line for line in side if line not in noise]
            for side, noise in ((old, set(was)), (new, set(now)))
        )
    return found + _edits(after.title, old, new, rules.ignore_order)


def _edits(name: str, old: list[str], new: list[str], ignore_order: bool) -> list[Change]:
    edits = [(old[was], new[now]) for was, now in edited_lines(old, new)]
    gone = Counter(line for was, _ in edits for line in was)
    moved = gone & Counter(line for _, now in edits for line in now)
    left, right = moved.copy(), moved.copy()
    edits = [(_without(was, left), _without(now, right)) for was, now in edits]
    edits = [edit for edit in edits if any(edit)]
    if len(edits) > _MAX_SINGLE_EDITS:
        edits = [([x for was, _ in edits for x in was], [x for _, now in edits for x in now])]
    found = [with_amounts(_change(name, *edit)) for edit in edits]
    if moved:
        order = _change(f"{name} (order)", *(_around(side, moved) for side in (old, new)))
        found.append(replace(order, muted=REORDERED if ignore_order else None))
    return found


def _without(lines: list[str], moved: Counter[str]) -> list[str]:
    """Uses `moved` up."""
    rest = []
    for line in lines:
        if moved[line]:
            moved[line] -= 1
        else:
            rest.append(line)
    return rest


def _around(lines: list[str], moved: Counter[str]) -> list[str]:
    """The lines that moved, each with its neighbours."""
    near = {at + step for at, line in enumerate(lines) if line in moved for step in (-1, 0, 1)}
    return [line for at, line in enumerate(lines) if at in near]


def _is_stamp(line: str) -> bool:
    return ":" in line and bool(_STAMP.fullmatch(line)) and not _DATED_ON_PURPOSE.search(line)


def _change(name: str, was: list[str], now: list[str]) -> Change:
    return value_change(
        name, "\n".join(was) or None, "\n".join(now) or None, confidence="positional"
    )
