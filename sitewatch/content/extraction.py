"""A capture becomes a version, which is compared by line."""

from hashlib import sha256

from selectolax.lexbor import LexborHTMLParser

from sitewatch.config.model import PageRules
from sitewatch.content.values import (
    Capture,
    Change,
    Document,
    Judgement,
    Memory,
    Metadata,
    Section,
    Sighting,
    Unreadable,
    Version,
)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]


def wall_in(capture: Capture) -> bool:
    return b"Checking your browser" in capture.body


def normalize(capture: Capture, rules: PageRules, any_format: bool = False) -> Document:
    if wall_in(capture):
        raise Unreadable("blocked", "The page is a bot wall. Ask the site to allow sitewatch.")
    tree = LexborHTMLParser(capture.body)
    links = dict.fromkeys((a.attrs.get("href") or "").partition("#")[0] for a in tree.css("a"))
    title = "".join(node.text() for node in tree.css("title"))
    tree.strip_tags(["head", "script", "style", "nav", "footer"])
    lines = tuple(filter(None, tree.text(separator="\n", strip=True).split("\n")))
    if not lines:
        raise Unreadable("needs_js", "The page is empty without JavaScript. Render it.")
    return Document(lines, Metadata(title), capture.url, tuple(filter(None, links)))


def cut_sections(document: Document) -> tuple[Section, ...]:
    text = "\n".join(document.lines)
    return (Section("#0", _digest(text), text),)


def hash_sections(document: Document, sections: tuple[Section, ...]) -> Version:
    return Version(
        title=document.metadata.title,
        summary=document.lines[0],
        sections=sections,
        digest=sections[0].hash,
        text_digest=sections[0].hash,
        text=sections[0].text,
        metadata=document.metadata,
        base_url=document.base_url,
        links=document.links,
    )


def extract(capture: Capture, rules: PageRules, any_format: bool = False) -> Version:
    document = normalize(capture, rules, any_format)
    return hash_sections(document, cut_sections(document))


def fingerprint(rules: PageRules) -> str:
    return _digest(repr((0, rules)))


def as_markdown(version: Version) -> str:
    return version.text + "\n"


def line_changes(region: str, before: str, after: str) -> Change | None:
    old, new = before.splitlines(), after.splitlines()
    gone = "\n".join(line for line in old if line not in new) or None
    come = "\n".join(line for line in new if line not in old) or None
    if not (gone or come):
        return None
    return Change(
        kind="changed" if gone and come else "added" if come else "removed",
        region=region,
        place=region,
        previous_value=gone,
        current_value=come,
        layer="site",
        confidence="anchored",
    )


def judge(
    before: Version,
    after: Version,
    rules: PageRules,
    *,
    seen: Sighting,
    memory: Memory = Memory(),
    again: Version | None = None,
) -> Judgement:
    change = line_changes(after.title, before.text, after.text)
    return Judgement((change,) if change else (), memory, bool(change and not again))
