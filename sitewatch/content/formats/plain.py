"""Plain text, compared by line."""

import re
from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content.amounts import with_amounts
from sitewatch.content.diff.lines import REORDERED, edited_lines, value_change
from sitewatch.content.html.text import composed
from sitewatch.content.moments import MOMENT
from sitewatch.content.patterns import IGNORED_TEXT, Patterns
from sitewatch.content.sniffing import Body
from sitewatch.content.values import ORDER, Change, Data

_MAX_SINGLE_EDITS = 20  # more make one change
# A label that says when the file was written, and right after it a date with a time of day.
_STAMP = re.compile(
    r"(?P<label>\s*+\W{0,8}(?:(?:this )?(?:file|list|page|report|data|feed) (?:was )?)?"
    r"(?:last[ _-]?|auto-?|automatically )?"
    r"(?:generated|updated?|modified|fetched|retrieved|exported|built|created)"
    r"(?: (?:by|with) .{1,60}?)?(?:[ _]?(?:at|on|date|time))? ?[:=]? ?[\"']?)"
    rf"(?P<moment>{MOMENT})(?!\d)",
    re.IGNORECASE,
)
_SECONDS = re.compile(r"\d:\d\d:\d\d")
_END_OF_A_SPAN = re.compile(r" ?(?:[-–—~/]|to|until|till|bis) ?\d", re.IGNORECASE)
_NOTHING_MORE = re.compile(r"\W*(?:(?:by|with|from) \D.*)?", re.IGNORECASE)
_INDENTED = (".yaml", ".yml", ".py", ".pyi")
_SAMPLE = 20  # lines that a table's delimiter is told by


def read(body: Body, rules: PageRules) -> Data:
    tidy = _tidier(body)
    lines = [tidy(line) for line in composed(body.text).splitlines() if line.strip()]
    text = "\n".join(lines)
    return Data(
        format="text",
        title=body.name,
        summary=lines[0] if lines else "",
        text=text,
        name=body.name,
        delimiter=_delimiter(body, lines[:_SAMPLE]),
    )


def changes(before: Data, after: Data, rules: PageRules) -> list[Change]:
    old, new = before.text.splitlines(), after.text.splitlines()
    found = []
    if restamped := _restamped(old, new):
        was, now = [old[at] for at in restamped], list(restamped.values())
        found.append(replace(_change(after.title, was, now), muted="timestamp"))
        old = [restamped.get(at, line) for at, line in enumerate(old)]
    if patterns := Patterns(rules.ignore_text):
        was, now = ([line for line in side if not patterns.strip(line)] for side in (old, new))
        if was != now:
            found.append(replace(_change(after.title, was, now), muted=IGNORED_TEXT))
        ignored = {*was, *now}
        old, new = ([line for line in side if line not in ignored] for side in (old, new))
    return found + _edits(after, old, new, rules.ignore_order)


def with_text(data: Data, text: str) -> Data:
    """Any document as these lines of plain text."""
    return replace(data, format="text", text=text, content=None, claimed=frozenset())


def _tidy(line: str) -> str:
    return " ".join(line.split())


def _tidy_cells(line: str) -> str:
    """A value that moves to an empty column has changed, so the tabs stay."""
    return "\t".join(map(_tidy, line.rstrip().split("\t")))


def _tidy_indented(line: str) -> str:
    return line.removesuffix(line.lstrip()) + _tidy(line)


def _delimiter(body: Body, lines: list[str]) -> str:
    """What parts the cells of a row, or "" if the file is no table."""
    if body.is_table:
        # Where one of these parts the cells, a comma is a decimal one.
        usual = (mark for mark in "\t;" if 2 * sum(mark in line for line in lines) > len(lines))
        return next(usual, ",")
    has_head = bool(lines) and re.search(r"[^\W\d],[^\W\d]", lines[0])
    return "," if has_head and all("," in line for line in lines) else ""


def _tidier(body: Body) -> Callable[[str], str]:
    """What drops from a line the spacing that means nothing in this kind of file."""
    if body.is_table:
        return _tidy_cells
    if re.search("yaml|python", body.declared) or body.name.lower().endswith(_INDENTED):
        return _tidy_indented
    return _tidy


def _restamped(old: list[str], new: list[str]) -> dict[int, str]:
    """The new text of each old line, by its index, that differs in nothing but its stamp."""
    before, after = _stamped(old), _stamped(new)
    return {
        was: new[now]
        for rest, places in before.items()
        if len(places) == len(after.get(rest, ()))
        for was, now in zip(places, after[rest], strict=True)
        if old[was] != new[now]
    }


def _stamped(lines: list[str]) -> dict[tuple[str, str], list[int]]:
    """The indexes of the lines with a stamp, by the text before and after it."""
    places: dict[tuple[str, str], list[int]] = {}
    for at, line in enumerate(lines):
        if (stamp := _STAMP.match(line)) and _is_of_the_file(stamp["moment"], line[stamp.end() :]):
            places.setdefault((stamp["label"], line[stamp.end() :]), []).append(at)
    return places


def _is_of_the_file(moment: str, rest: str) -> bool:
    """In "Updated: 1 May 09:00-17:00" and "Updated: 1 May 19:00 doors open", it is the news."""
    if _END_OF_A_SPAN.match(rest):
        return False
    return bool(_SECONDS.search(moment) or _NOTHING_MORE.fullmatch(rest))


def _edits(file: Data, old: list[str], new: list[str], ignore_order: bool) -> list[Change]:
    name = file.title
    edits = [(old[was], new[now]) for was, now in edited_lines(old, new)]
    gone = Counter(line for was, _ in edits for line in was)
    moved = gone & Counter(line for _, now in edits for line in now)
    left, right = moved.copy(), moved.copy()
    edits = [(_without(was, left), _without(now, right)) for was, now in edits]
    edits = [edit for edit in edits if any(edit)]
    if len(edits) > _MAX_SINGLE_EDITS:
        edits = [([x for was, _ in edits for x in was], [x for _, now in edits for x in now])]
    found = [with_amounts(_change(name, *edit), file.delimiter) for edit in edits]
    if moved:
        order = _change(name + ORDER, *(_around(side, moved) for side in (old, new)))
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


def _change(name: str, was: list[str], now: list[str]) -> Change:
    return value_change(
        name, "\n".join(was) or None, "\n".join(now) or None, confidence="positional"
    )
