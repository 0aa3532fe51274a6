"""The echoes on a page that includes others whole: a print view, a blog's index, a source file."""

import re
from collections import defaultdict
from collections.abc import Hashable
from functools import cache, partial

from sitewatch.content.html.references import link_identity
from sitewatch.sitewide.acts.evidence import Evidence, Finding, Side
from sitewatch.sitewide.acts.words import is_sentence, replacements

COPY = "repeats a page that this one includes"

_SOURCE = re.compile(r"\.(?:md|rst|txt|adoc)$")
_OPENING = 40  # characters, by which a page's first paragraph is looked up
_MOST_ALIKE = 8  # pages with one edit; more are folded, and need not be read for that


def follow_copies(
    edits: list[Finding], pages: list[Finding], recent: list[Finding], evidence: Evidence
) -> None:
    """Mutes each edit that an included page has too, and the text of one that came or went."""
    _follow_edits(edits, recent, evidence)
    _follow_sources(pages, recent, evidence)
    by_opening: dict[tuple[Side, str], Finding] = {}
    for each in (*recent, *pages):
        if each.side and not each.muted:
            summary = "".join(each.texts).rpartition("\n")[2]
            by_opening[each.side, summary[:_OPENING]] = each
    for edit in edits if by_opening else ():
        if edit.is_open and edit.event.aspect == "text":
            _follow_pages(edit, by_opening, evidence)


def _follow_edits(edits: list[Finding], recent: list[Finding], evidence: Evidence) -> None:
    alike: dict[Hashable, list[Finding]] = defaultdict(list)
    for each in (*edits, *recent):
        if each.event.aspect not in (None, "metadata") and not each.muted:
            alike[replacements(*each.texts) if all(each.texts) else each.texts].append(each)
    includes = cache(partial(_includes, evidence=evidence))
    for group in (each for each in alike.values() if len(each) <= _MOST_ALIKE):
        for copy in (each for each in group if each.change and each.is_open):
            since = copy.event.previous_observed_at or ""
            others = [e for e in group if e.page != copy.page and e.event.observed_at >= since]
            # Only a source file cuts its text into other lines.
            if others and evidence.text(copy.page, "after").outline:
                others = [each for each in others if each.texts == copy.texts]
            if cause := next((each for each in others if includes(copy.page, each.page)), None):
                copy.follow(cause, COPY)


def _includes(whole: str, part: str, evidence: Evidence) -> bool:
    """Whether one page has the heading and sentences of another and more, or is its source."""
    outer, inner = (evidence.text(each, "after") for each in (whole, part))
    sentences = set(filter(is_sentence, inner.lines))
    if not (sentences and inner.outline):
        return False
    if outer.outline:
        return inner.headline in outer.lines and sentences < set(filter(is_sentence, outer.lines))
    return all(map(outer.quotes, sentences))


def _follow_sources(pages: list[Finding], recent: list[Finding], evidence: Evidence) -> None:
    """Mutes a file such as `post/index.md` that came, went or moved with its page."""
    sources = [each for each in pages if each.is_open and _SOURCE.search(each.event.source_url)]
    told = (each for each in (*recent, *pages) if sources and not each.event.aspect)
    by_address = {(each.event.kind, link_identity(each.event.source_url)): each for each in told}
    for source in sources:
        address = link_identity(_SOURCE.sub("", source.event.source_url))
        cause = by_address.get((source.event.kind, address))
        if cause and not cause.muted and _includes(source.page, cause.page, evidence):
            source.follow(cause, COPY)


def _follow_pages(
    edit: Finding, by_opening: dict[tuple[Side, str], Finding], evidence: Evidence
) -> None:
    """Every line must be one of a page that came or went on its side."""
    causes = []
    for side, value, _ in edit.sides():
        lines = (value or "").splitlines()
        found = filter(None, (by_opening.get((side, line[:_OPENING])) for line in lines))
        its = [each for each in found if each.page != edit.page]
        if set(lines).difference(*(evidence.text(each.page, side).lines for each in its)):
            return
        causes += its
    if causes:
        edit.follow(causes[0], COPY)
