"""XML, compared by value. Entities are never expanded or fetched."""

import re
from functools import partial
from typing import Any

from sitewatch.config.model import PageRules, Region
from sitewatch.content.formats.feed_repair import repaired_feed
from sitewatch.content.formats.tree import MAX_DEPTH, TreeDiff
from sitewatch.content.html.text import composed
from sitewatch.content.patterns import Patterns
from sitewatch.content.sniffing import Body
from sitewatch.content.values import Change, Data, Reading, Slot


def read(body: Body, rules: PageRules) -> Data:
    root = _parse(body)
    found = [_matches(root, region) for region in rules.regions]
    tree = _Tree(
        {
            _source_of(each) if isinstance(each, str) else (each, region.attr)
            for region, all_ in zip(rules.regions, found, strict=True)
            for each in all_
        }
    )
    try:
        content = tree.children([root], "", 1)
    except RecursionError:
        raise body.too_deep("XML", MAX_DEPTH) from None
    entities = _entities(root)
    if entities:
        content["!ENTITY"] = entities
    text = "\n".join([*tree.lines, *(f"!ENTITY/{n}: {value}" for n, value in entities.items())])
    return Data(
        format="xml",
        title=_tidy(root.findtext("title") or root.findtext("channel/title")) or body.name,
        summary=tree.lines[0] if tree.lines else "",
        text=text,
        name=body.name,
        content=content,
        readings=tuple(
            _reading(r, each, rules) for r, each in zip(rules.regions, found, strict=True)
        ),
        claimed=frozenset(tree.claimed),
    )


def changes(before: Data, after: Data, rules: PageRules) -> list[Change]:
    diff = TreeDiff(rules.ignore_order, before.claimed | after.claimed, separator="/")
    return list(diff.changes(before.content, after.content))


def _parse(body: Body) -> Any:
    from lxml import etree

    try:
        root = _root_of(re.sub(r"^\s*<\?xml[^>]*>", "", body.text))
        if "&#" in body.text or composed(body.text) != body.text:
            _compose(root)
    except (etree.XMLSyntaxError, ValueError) as error:
        if "depth" in str(error):
            raise body.too_deep("XML", MAX_DEPTH) from None
        raise body.broken("XML", str(error).removesuffix(" (<string>, line 1)")) from None
    # So that `//price` finds an element of the default namespace.
    for element in root.iter("{*}*"):
        if element.prefix is None and element.tag.startswith("{"):
            element.tag = _local(element.tag)
    return root


def _root_of(text: str) -> Any:
    from lxml import etree

    parser = partial(
        etree.XMLParser,
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        return etree.fromstring(text, parser())
    except etree.XMLSyntaxError as error:
        feed = None if "depth" in str(error) else repaired_feed(text)
        if feed is None:
            raise
    # Only an undeclared prefix is left to recover from. After a fatal error, lxml drops text.
    lenient = parser(recover=True)
    root = etree.fromstring(feed, lenient)
    if fatal := lenient.error_log.filter_from_fatals():
        raise ValueError(fatal[0].message)
    return root


def _entities(root: Any) -> dict[str, str]:
    """What the document declares, as written. A value may stand there and nowhere else."""
    dtd = root.getroottree().docinfo.internalDTD
    declared = () if dtd is None else dtd.iterentities()
    return dict(sorted((each.name, _tidy(each.content or each.system_url)) for each in declared))


def _compose(root: Any) -> None:
    for element in root.iter("{*}*"):
        if element.text:
            element.text = composed(element.text)
        if element.tail:
            element.tail = composed(element.tail)
        for name, value in element.items():
            if composed(value) != value:
                element.set(name, composed(value))


class _Tree:
    """An element becomes its text, or an object of `@attributes`, `#text` and lists of children."""

    def __init__(self, matched: set[tuple[Any, str | None]]) -> None:
        self._matched = matched
        self.claimed: set[Slot] = set()
        self.lines: list[str] = []

    def children(self, elements: list[Any], path: str, depth: int) -> dict[str, Any]:
        if elements and depth > MAX_DEPTH:
            raise RecursionError
        named: dict[str, Any] = {}
        for element in elements:
            name = _local(element.tag)
            siblings = named.setdefault(name, [])
            if (element, None) in self._matched:
                self.claimed.add((id(siblings), len(siblings)))
            siblings.append(self._value(element, f"{path}/{name}", depth))
        return named

    def _value(self, element: Any, path: str, depth: int) -> Any:
        if not len(element) and not element.keys():
            text = _tidy(element.text)
            self.lines.append(f"{path}: {text}" if text else path)
            return text
        elements = [each for each in element if isinstance(each.tag, str)]
        has_text = not elements or any(map(_tidy, [element.text, *(e.tail for e in elements)]))
        text = _tidy("".join(element.itertext())) if has_text else ""
        value = {f"@{_local(name)}": each for name, each in sorted(element.attrib.items())}
        if has_text:
            value.update(_inner_attributes(element))
        self.lines += [f"{path}/{name}: {each}" for name, each in value.items()]
        self.claimed.update(
            (id(value), name) for name in value if (element, name[1:]) in self._matched
        )
        if has_text:
            self.lines.append(f"{path}: {text}" if text else path)
            if not value:
                return text
            value["#text"] = text
        else:
            value.update(self.children(elements, path, depth + 1))
        return value


def _inner_attributes(element: Any) -> dict[str, str]:
    """Those of the markup within a text, such as a link's `a/@href`."""
    found: dict[str, list[str]] = {}
    for inner in element.iterdescendants("{*}*"):
        for name, value in sorted(inner.items()):
            found.setdefault(f"{_local(inner.tag)}/@{_local(name)}", []).append(value)
    return {name: " ".join(values) for name, values in found.items()}


def _matches(root: Any, region: Region) -> list[Any]:
    from parsel.csstranslator import GenericTranslator

    from sitewatch.content.regions.xpath import evaluate

    try:
        expression = GenericTranslator().css_to_xpath(region.css) if region.css else region.xpath
    except (SyntaxError, RuntimeError):  # a selector that only HTML knows
        return []
    prefixes = {prefix: uri for prefix, uri in root.nsmap.items() if prefix}
    return evaluate(root, expression, prefixes) if expression else []


def _source_of(text: Any) -> tuple[Any, str | None]:
    """The element and attribute that an XPath's text came from. A computed one has neither."""
    return (text.getparent(), text.attrname) if hasattr(text, "getparent") else (None, None)


def _reading(region: Region, matches: list[Any], rules: PageRules) -> Reading:
    from sitewatch.content.regions.reading import reading_of

    if region.kind == "list" and len(matches) == 1 and not isinstance(matches[0], str):
        matches = matches if region.attr else list(matches[0]) or matches
    texts = (_text_of(each, region.attr) for each in matches)
    return reading_of(region, Patterns(rules.ignore_text), texts)


def _text_of(match: Any, attribute: str | None) -> str:
    if isinstance(match, str):
        return match
    return str(match.get(attribute, "")) if attribute else " ".join(match.itertext())


def _local(name: str) -> str:
    return name.rpartition("}")[2].rpartition(":")[2]


def _tidy(text: str | None) -> str:
    return " ".join((text or "").split())
