"""A capture becomes a version in three steps: parse, cut into sections, hash."""

from msgspec.structs import asdict, replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.config.model import PageRules
from sitewatch.content import formats, walls
from sitewatch.content.frames.placing import page_source
from sitewatch.content.html import elements, links
from sitewatch.content.html.builder import Marks, read_outline
from sitewatch.content.html.headings import assign_headings
from sitewatch.content.html.line_numbers import line_numbers
from sitewatch.content.html.nesting import check_nesting
from sitewatch.content.html.outline import Outline, is_within
from sitewatch.content.html.references import anchors_in_content
from sitewatch.content.html.selectors import ignored_by
from sitewatch.content.html.shadow import flatten_shadow_roots
from sitewatch.content.html.text import digest
from sitewatch.content.ignoring import mute_ignored
from sitewatch.content.metadata import read_metadata
from sitewatch.content.noise.zones import mute_zones
from sitewatch.content.patterns import Patterns, in_force
from sitewatch.content.regions.markup import read_regions
from sitewatch.content.sections import cut_sections, with_sections
from sitewatch.content.stock.marks import marks_digest
from sitewatch.content.summary import summary_of
from sitewatch.content.values import Capture, Document, Section, Unreadable, Version


def extract(capture: Capture, rules: PageRules, any_format: bool = False) -> Version:
    """All three steps at once. Raises Unreadable as `normalize` does."""
    document = normalize(capture, rules, any_format)
    return hash_sections(document, cut_sections(document))


def normalize(capture: Capture, rules: PageRules, any_format: bool = False) -> Document:
    """The parsed capture. Raises Unreadable for one with nothing to read.

    With `any_format`, a file without text is read as its size and hash.
    """
    if data := formats.read_data(capture, rules, any_format):
        kind = walls.classify_text(data.text) if data.format == "text" else None
        return Document(
            base_url=capture.url,
            data=data,
            readings=data.readings,
            not_found=data.not_found or kind == "not_found",
            wall=kind,
        )
    encoding, source = page_source(capture, rules.ignore)
    tree = parse_page(source)
    base = links.base_of(tree, capture.url)
    readings, claimed = read_regions(tree, rules)
    ignored = frozenset(ignored_by(tree, *rules.ignore))
    marks = Marks(
        ignored=ignored,
        claimed=claimed,
        listed_pictures=elements.listed_pictures(tree),
        cells=elements.cells_by_role(tree, source),
        struck=elements.struck_by_style(tree, source),
        left_out=line_numbers(tree) | elements.edit_links(tree, source),
    )
    outline = _outline(tree, _selected(tree, rules, ignored), marks, base)
    # Whether a page is a wall does not depend on which of its parts the user wants.
    whole = _outline(tree, None, Marks(), base) if rules.select or ignored else outline
    kind = walls.classify(whole, capture.asked_url or capture.url)
    not_found = kind == "not_found"
    if rules.select and not (outline.passages or not_found):
        if kind:
            raise Unreadable("blocked", walls.MESSAGES[kind])
        raise Unreadable(
            "region_empty",
            f"`select` ({', '.join(rules.select)}) matches no text on this page. Correct it, or"
            " limit it to some pages with a [[site.page]] table.",
        )
    expressions = in_force(rules.ignore_text, outline.texts)
    if expressions != rules.ignore_text:
        readings, _ = read_regions(tree, replace(rules, ignore_text=expressions))
    if patterns := Patterns(expressions):
        outline.ignore_text(patterns.strip)
    return Document(
        base_url=base,
        outline=outline,
        metadata=read_metadata(tree, capture, whole),
        readings=readings,
        links=links.references(whole.hrefs, encoding),
        action_links=links.actions(tree, base, encoding),
        feeds=links.feeds(tree, encoding),
        style_sheets=links.sheets_of(tree, base),
        not_found=not_found,
        whole=whole,
        wall=kind,
    )


def hash_sections(document: Document, sections: tuple[Section, ...]) -> Version:
    """The version whose content is `sections`, each with the hash of its text.

    They may differ from those of `cut_sections`: `judge` compares what is given here.
    """
    document = with_sections(document, sections)
    data, outline = document.data, document.outline
    text = data.text if data else "\n".join([section.text for section in sections])
    everything = _everything(outline) if outline else text
    summary = summary_of(outline, document.metadata.description) if outline else ""
    return Version(
        **asdict(document),
        title=data.title if data else document.metadata.title or _first_heading(outline),
        summary=data.summary if data else summary,
        sections=tuple(replace(each, hash=digest(each.text)) for each in sections),
        digest=digest(everything + repr((document.metadata, document.readings))),
        text_digest=digest(text),
        text=text,
    )


def parse_page(source: str) -> LexborHTMLParser:
    """The tree as a browser would show it. Raises Unreadable if it is nested too deeply."""
    check_nesting(source)
    tree = LexborHTMLParser(source)
    if "shadowrootmode" in source:
        flatten_shadow_roots(tree)
    if "data-cfemail" in source:
        elements.reveal_addresses(tree)
    return tree


def _selected(
    tree: LexborHTMLParser, rules: PageRules, ignored: frozenset[int]
) -> list[LexborNode] | None:
    """The outermost elements that `select` matches, in the page's order."""
    if not rules.select:
        return None
    nodes = {node.mem_id: node for node in tree.css(", ".join(rules.select))}
    taken = ignored.union(nodes)
    return [node for node in nodes.values() if not is_within(node.parent, taken)]


def _outline(
    tree: LexborHTMLParser, selected: list[LexborNode] | None, marks: Marks, base: str
) -> Outline:
    body = tree.body or tree.root
    assert body
    roots = [body] if selected is None else selected
    outline = read_outline(body, roots, marks, base)
    mute_zones(outline, frozenset(root.mem_id for root in roots))
    mute_ignored(outline, marks.ignored)
    assign_headings(outline)
    return outline


def _everything(outline: Outline) -> str:
    passages = outline.passages
    files = [passage.files for passage in passages if passage.files]
    # A value that moves to the next column leaves the text as it was.
    gaps = [box.start for box in outline.boxes if box.start == box.end]
    addresses = [anchor[:2] for anchor in anchors_in_content(outline)]
    unseen = repr((files, gaps, addresses)) + marks_digest(outline)
    return "\n".join([passage.text for passage in passages]) + unseen


def _first_heading(outline: Outline | None) -> str:
    return next((each.text for each in outline.passages if each.is_heading), "") if outline else ""
