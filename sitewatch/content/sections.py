"""A document's sections, and the document as it is once a pipeline has changed them.

Comparing goes by a document's structure: its tables and cards, or its fields. So sections that
were left out or rewritten are written back into a copy of that structure.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from msgspec.structs import replace

from sitewatch.content import formats
from sitewatch.content.diff.matching import origins
from sitewatch.content.html.outline import CELLS, Box, Heading, Outline, Passage
from sitewatch.content.html.text import plain
from sitewatch.content.values import Document, Section

# What stands in the place of each passage that does not stay as it is.
Replacements = dict[Passage, list[Passage]]


def cut_sections(document: Document) -> tuple[Section, ...]:
    """A page's content by heading, without noise, or the one section of any other document.

    Their `hash` is empty until `hash_sections` fills it.
    """
    if document.outline:
        texts = [(each.path, each.text) for each in document.outline.sections]
    else:
        texts = [(document.data.name, document.data.text)] if document.data else []
    ordinals: Counter[str] = Counter()
    sections = []
    for path, text in texts:
        ordinals[path] += 1
        sections.append(Section(f"{path}#{ordinals[path]}", "", text, path))
    return tuple(sections)


def with_sections(document: Document, sections: Sequence[Section]) -> Document:
    """The document with `sections` for its content: itself, if they are its own."""
    own = cut_sections(document)
    if [(each.id, each.text) for each in own] == [(each.id, each.text) for each in sections]:
        return document
    if document.data:
        text = "\n".join(each.text for each in sections)
        return replace(document, data=formats.with_text(document.data, text))
    assert document.outline
    return replace(document, outline=_outline_with(document.outline, own, sections))


def _outline_with(outline: Outline, own: Sequence[Section], given: Sequence[Section]) -> Outline:
    cuts = {section.id: cut for section, cut in zip(own, outline.sections, strict=True)}
    replacements: Replacements = {}
    added: list[str] = []
    for section in given:
        cut = cuts.pop(section.id, None)
        if cut is None:
            added += filter(None, map(plain, section.text.split("\n")))
        elif section.text != cut.text:
            replacements |= _rewritten(outline, cut.passages, section.text)
    replacements |= {passage: [] for cut in cuts.values() for passage in cut.passages}
    return _rebuilt(outline, replacements, added)


def _rewritten(outline: Outline, passages: list[Passage], text: str) -> Replacements:
    """Each line of `text` takes the place of the line that it came from, or follows the last."""
    old = [(each, line) for each in passages for line in outline.kept_text(each).split("\n")]
    new = text.split("\n")
    own_lines: dict[Passage, list[str]] = {passage: [] for passage in passages}
    further: dict[Passage | None, list[str]] = {}
    last = None
    for line, origin in zip(new, origins([line for _, line in old], new), strict=True):
        if origin is not None:
            last = old[origin][0]
            own_lines[last].append(line)
        elif last and last.box.tag == "pre":
            own_lines[last].append(line)
        elif plain(line):
            further.setdefault(last, []).append(plain(line))
    replacements: Replacements = {}
    for passage, lines in own_lines.items():
        above = further.get(None, []) if passage is passages[0] else []
        replacements[passage] = [
            *(_beside(passage, line) for line in above),
            *_reworded(outline, passage, lines),
            *(_beside(passage, line) for line in further.get(passage, ())),
        ]
    return replacements


def _reworded(outline: Outline, passage: Passage, lines: list[str]) -> list[Passage]:
    text = "\n".join(lines)
    if lines and text == outline.kept_text(passage):
        return [passage]
    if not plain(text):
        return []
    text = text.strip("\n") if len(lines) > 1 else plain(text)
    return [replace(passage, text=text, seamed=text, linked=min(passage.linked, len(text)))]


def _beside(passage: Passage, text: str) -> Passage:
    """A new passage in the same element as another, which is no heading even if that is."""
    box = next((box for box in passage.box.lineage() if not box.level), passage.box)
    return Passage(-1, text, box, text, heading=passage.heading)


def _rebuilt(outline: Outline, replacements: Replacements, added: list[str]) -> Outline:
    """A copy with those passages replaced, and with the lines of `added` at its end."""
    groups = [replacements.get(passage, [passage]) for passage in outline.passages]
    starts = [0, *accumulate(map(len, groups))]  # the new index for each old one
    boxes = _moved_boxes(outline, starts, [new for group in groups for new in group])
    headings: dict[Heading | None, Heading | None] = {None: None}
    passages: list[Passage] = []
    for old, group in zip(outline.passages, groups, strict=True):
        if old.heading and old.is_heading:
            # What stood under a heading that has gone stands under the one above it.
            above = headings[old.heading] = headings[old.heading.parent]
            for at, new in enumerate(group, len(passages)):
                if new.index == old.index:
                    end = starts[old.heading.end]
                    headings[old.heading] = Heading(at, new.text, old.heading.level, end, above)
        for new in group:
            box, heading = boxes[new.box], headings[new.heading]
            passages.append(replace(new, index=len(passages), box=box, heading=heading))
    root = boxes[outline.boxes[0]]
    passages += [Passage(at, text, root, text) for at, text in enumerate(added, len(passages))]
    root.end = len(passages)
    kept = [box for box in boxes.values() if box is root or _is_shown(box)]
    copy = Outline(passages, kept, outline.hrefs)
    copy.ignored = outline.ignored
    copy.anchors = [
        (
            starts[index],
            address,
            next(boxes[b] for b in (*box.lineage(), outline.boxes[0]) if b in boxes),
            node,
        )
        for index, address, box, node in outline.anchors
        if groups and groups[min(index, box.end - 1)]
    ]
    copy.main = boxes.get(outline.main) if outline.main else None
    copy.zones = {boxes[box]: why for box, why in outline.zones.items() if boxes[box].count}
    copy.evidence = {boxes[box]: why for box, why in outline.evidence.items()}
    copy.kept = {
        passages[starts[old.index] + groups[old.index].index(old)]: text
        for old, text in outline.kept.items()
        if old in groups[old.index]
    }
    return copy


def _moved_boxes(outline: Outline, starts: list[int], passages: list[Passage]) -> dict[Box, Box]:
    """A copy of each box, with the new indexes of its passages."""
    copies: dict[Box, Box] = {}

    def copy(box: Box | None) -> Box | None:
        return copies.get(box) if box else None

    for box in outline.boxes:
        start, end = starts[box.start], starts[box.end]
        if box.level:  # a line that came beside a heading is no part of it
            own = [at for at in range(start, end) if passages[at].box.level]
            start, end = (own[0], own[-1] + 1) if own else (start, start)
        copies[box] = replace(
            box, parent=copy(box.parent), cell=copy(box.cell), start=start, end=end
        )
    return copies


def _is_shown(box: Box) -> bool:
    """An empty cell keeps its column, as long as its row has text."""
    return bool(box.count or (box.tag in CELLS and box.parent and box.parent.count))
