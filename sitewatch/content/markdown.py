"""A version as text to read: its content as Markdown, and what was left out as noise."""

import re
from collections.abc import Iterator

from sitewatch.content.diff.units import Unit, blocks_of
from sitewatch.content.html.outline import Outline
from sitewatch.content.html.selectors import selector_of
from sitewatch.content.html.tables import table_of
from sitewatch.content.values import MutedPassage, Version

_MARKUP = re.compile(r"[\\`*|]|<(?=[A-Za-z/!?])|(?<!\w)_|_(?!\w)|\](?=[(\[:])|&(?=#?\w+;)")
_OPENER = re.compile(
    r"^(?=[#>]|[-+=](?:[-=~ ]|$)|~(?:[-= ]|~~|~?$))|(?<=^\d)(?=[.)] )|(?<=^\d\d)(?=[.)] )"
)


def as_markdown(version: Version) -> str:
    """The content, without noise. Text from the page stays text."""
    if version.outline is None:
        return version.text.rstrip("\n") + "\n"
    return "".join(_blocks(version.outline)).lstrip("\n") + "\n"


def muted_passages(version: Version) -> list[MutedPassage]:
    """The parts of the page whose edits are muted, whatever they are."""
    outline = version.outline
    if outline is None:
        return []
    zones = sorted(outline.zones.items(), key=lambda zone: zone[0].start)
    found = []
    for box, reason in zones:
        why = f"{reason} ({outline.evidence[box]})" if box in outline.evidence else reason
        found.append(MutedPassage(outline.text_of(box), why, selector_of(box.node)))
    return found


def _blocks(outline: Outline) -> Iterator[str]:
    earlier: Unit | None = None
    for block in blocks_of(outline):
        passage = block.passage
        if block.row and not all(each.noise for each in outline.within(block.row)):
            goes_on = earlier and earlier.row and table_of(earlier.row) is table_of(block.row)
            yield _row(block, outline, is_first=not goes_on)
        elif not passage.noise and (text := outline.kept_text(passage)):
            is_listed = earlier and earlier.passage.box.tag == passage.box.tag == "li"
            yield ("\n" if is_listed else "\n\n") + _passage(text, block) + _files(block)
        else:
            continue
        earlier = block


def _passage(text: str, block: Unit) -> str:
    box = block.passage.box
    if box.tag == "pre":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        return f"{fence}\n{text}\n{fence}"
    text = _OPENER.sub(r"\\", _escaped(text))
    is_item = box.tag == "li" or (
        box.parent and box.parent.tag == "li" and box.parent.start == box.start
    )
    return f"{'#' * box.level} {text}" if box.level else f"- {text}" if is_item else text


def _row(block: Unit, outline: Outline, is_first: bool) -> str:
    assert block.row
    cells = [
        " ".join(outline.kept_text(each) for each in outline.within(cell) if not each.noise)
        for cell in outline.children(block.row)
    ]
    line = f"| {' | '.join(map(_escaped, cells))}{_files(block)} |"
    return f"\n\n{line}\n|{' --- |' * len(cells)}" if is_first else f"\n{line}"


def _files(block: Unit) -> str:
    return "".join(f" ({_escaped(address)})" for _, address in block.files)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
