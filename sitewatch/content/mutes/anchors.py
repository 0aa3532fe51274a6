"""Selectors for muting. None rests on position alone.

A rule that stops matching costs an alert, while one that slips onto another element costs news.
So an element is known by its name or by the text around it.
Each function takes twins: one element as each capture has it. Only what they share counts.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, pairwise, takewhile
from typing import Literal

from selectolax.lexbor import LexborNode

from sitewatch.content.html.elements import LEVELS, UNSEEN
from sitewatch.content.html.outline import lineage
from sitewatch.content.html.selectors import named_step

Twins = Sequence[LexborNode]

_MOST_LEVELS = 12
_FARTHEST_ANCHOR = 8  # siblings
_LONGEST_SECTION = 30  # siblings
_MOST_SIBLINGS = 500  # a search among later siblings takes the cube of their number
# Without `$`, so that a page's `${NAME}` never becomes a reference to a secret.
_QUOTABLE = re.compile(r'\w[^"\\$\x00-\x1f]{0,38}\w\b')


def by_name(twins: Twins) -> Iterator[str]:
    """Selectors from the element's own id or classes, the narrowest first."""
    name = _shared(twins, named_step)
    if name.startswith("#"):
        yield name
    elif "." in name:
        yield from (f"{scope} {name}" for scope in _scopes(twins))
        yield name


def by_context(twins: Twins, is_edited: Callable[[LexborNode], bool]) -> Iterator[str]:
    """Selectors that lead to the element from a name or a text near it, the nearest first."""
    parts, below = {node.mem_id for node in twins}, ""
    for level in islice(zip(*map(lineage, twins), strict=False), _MOST_LEVELS):
        sole, fence = _shared(level, _sole_step), _between_anchors(level, is_edited)
        if below:
            label = _shared(level, lambda node: _by_text(node, parts))
            yield from (start + below for start in (*by_name(level), label) if start)
        if fence and any(sign in fence for sign in '.#"'):
            yield from (f"{scope} {fence}{below}" for scope in _scopes(level))
            yield fence + below
        if not (sole or fence) or level[0].tag == "body":
            return
        below = f" > {sole or fence}{below}"


def by_title(node: LexborNode) -> str | None:
    """A selector that knows the element by the heading of its card, or by its row's first cell.

    It is for a region, which must go on matching when neighbours arrive.
    """
    below = ""
    for inner, outer in islice(pairwise(lineage(node)), _MOST_LEVELS):
        column = f":nth-child({len(list(_siblings(inner, 'prev'))) + 1})"
        below = f" > {named_step(inner)}{column if outer.tag == 'tr' else ''}{below}"
        title = outer.css_first("td, th" if outer.tag == "tr" else "h1, h2, h3, h4, h5, h6")
        if title and (words := _by_text(title, {node.mem_id})):
            css = f"{named_step(outer)}:has({words}){below}"
            return css if _finds_only(css, node) else None
    return None


def by_heading(node: LexborNode, labels: Sequence[str]) -> str | None:
    """A selector that knows the element by the heading before it, in running text without cards.

    Among its like under that heading, it is the one with one of `labels`, such as a currency's
    sign. Failing that, places are counted from the heading, so that other sections may change.
    """
    steps: list[str] = []
    for block in islice(lineage(node), _MOST_LEVELS):
        steps.insert(0, named_step(block))
        before = list(islice(_siblings(block, "prev"), _LONGEST_SECTION))
        between = list(takewhile(lambda each: each.tag not in LEVELS, before))
        if len(between) < len(before):
            break
    else:
        return None
    heading = before[len(between)]
    title = _by_text(heading, set())
    if not title or block.parent is None:
        return None
    start = f"{named_step(block.parent)} > {title}"
    candidates = [" + ".join([start, *map(_tag, between[::-1]), " > ".join(steps)])]
    if next(islice(block.parent.iter(), _MOST_SIBLINGS, None), None) is None:
        later = f"{title} ~ {heading.tag} ~ *"
        section = " > ".join([f"{start} ~ {steps[0]}:not({later})", *steps[1:]])
        tests = [f':lexbor-contains("{label}")' for label in labels]
        candidates[:0] = [section + test for test in (*tests, "")]
    return next((css for css in candidates if _finds_only(css, node)), None)


def _finds_only(css: str, node: LexborNode) -> bool:
    return [each.mem_id for each in node.parser.css(css)] == [node.mem_id]


def _shared(twins: Twins, describe: Callable[[LexborNode], str]) -> str:
    first, *others = map(describe, twins)
    return first if all(other == first for other in others) else ""


def _tag(node: LexborNode) -> str:
    return node.tag if node.tag and re.fullmatch(r"[a-z][a-z\d-]*", node.tag) else "*"


def _name(node: LexborNode) -> str:
    step = named_step(node)
    return step if "#" in step or "." in step else ""


def _scopes(twins: Twins) -> list[str]:
    """The name of the nearest ancestor that has one."""
    above = islice(zip(*map(lineage, twins), strict=False), 1, None)
    inside = takewhile(lambda level: level[0].tag != "body", above)
    return list(islice(filter(None, (_shared(level, _name) for level in inside)), 1))


def _siblings(node: LexborNode, way: Literal["prev", "next"]) -> Iterator[LexborNode]:
    other = getattr(node, way)
    while other is not None:
        if other.is_element_node:
            yield other
        other = getattr(other, way)


def _sole_step(node: LexborNode) -> str:
    """The step that names the element, or "" if it names a sibling too."""
    step = named_step(node)
    if step.startswith("#"):
        return step
    tag, *classes = step.split(".")
    for other in (*_siblings(node, "prev"), *_siblings(node, "next")):
        has_classes = set(classes) <= set((other.attrs.get("class") or "").split())
        if tag in ("*", other.tag) and has_classes:
            return ""
    return step


def _by_text(node: LexborNode, skipped: set[int]) -> str:
    """A step that knows the element by its first words outside `skipped`. Empty if it has none."""
    waiting = [(node, "")]
    while waiting:
        each, path = waiting.pop()
        if not each.is_element_node:
            if words := each.is_text_node and _QUOTABLE.search(each.text_content or ""):
                test = f':lexbor-contains("{words[0]}")'
                return _tag(node) + (f":has({path.strip()}{test})" if path else test)
        elif each.mem_id not in skipped and each.tag not in UNSEEN:
            inner = "" if each is node else f"{path} > {_tag(each)}"
            waiting += [(child, inner) for child in each.iter(include_text=True)][::-1]
    return ""


def _by_own_text(node: LexborNode) -> str:
    """As `_by_text`, but empty if it fits a sibling too, as a date may in a list."""
    step = _by_text(node, set())
    siblings = chain(_siblings(node, "prev"), _siblings(node, "next"))
    found = {each.mem_id for each in node.parent.css(step)} if step and node.parent else set()
    return "" if any(each.mem_id in found for each in siblings) else step


def _between_anchors(twins: Twins, is_edited: Callable[[LexborNode], bool]) -> str:
    """A step that names every sibling from one anchor to the next, so that a new one breaks it."""
    before, after = (_to_anchor(twins, way, is_edited) for way in ("prev", "next"))
    if before is None or after is None:
        return ""
    step = _shared(twins, named_step) or _tag(twins[0])
    step += "" if before else ":first-child"
    step += f":has(+ {' + '.join(after)})" if after else ":last-child"
    return " + ".join([*before[::-1], step])


def _to_anchor(
    twins: Twins, way: Literal["prev", "next"], is_edited: Callable[[LexborNode], bool]
) -> list[str] | None:
    """A step for each sibling up to the first with a lasting text or name, or else to the last."""
    rows = [list(islice(_siblings(node, way), _FARTHEST_ANCHOR + 1)) for node in twins]
    steps: list[str] = []
    for level in islice(zip(*rows, strict=False), _FARTHEST_ANCHOR):
        text = "" if is_edited(level[0]) else _shared(level, _by_own_text)
        name = _shared(level, _name)
        if text or name.startswith("#"):
            return [*steps, name if name.startswith("#") else text]
        steps.append(_shared(level, _tag) or "*")
    if any(len(row) != len(steps) for row in rows):
        return None
    if steps:
        steps[-1] += ":first-child" if way == "prev" else ":last-child"
    return steps
