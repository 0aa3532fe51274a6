"""A redesign: most pages have other markup, and their text has only moved with the template."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sitewatch.content.html.outline import Outline
from sitewatch.content.stock.wording import says_stock
from sitewatch.content.values import Teaser
from sitewatch.events import Event
from sitewatch.sitewide.acts.evidence import (
    OTHER,
    Evidence,
    Finding,
    PageText,
    Side,
    in_phrases,
)
from sitewatch.sitewide.acts.repeats import FOR_SEARCH
from sitewatch.sitewide.acts.stamps import MINUTES, without_stamps
from sitewatch.sitewide.acts.targets import is_listing, listed_on, target_of
from sitewatch.sitewide.acts.words import SENTENCE, is_number, prices, words
from sitewatch.sitewide.events import MANY_PAGES

MOVED = "moved with the template"

_SAMPLE = 9  # pages whose markup is compared

_THEME_WRITES = ("JSON-LD", "Open Graph", "og:")  # in whole blocks
_DIGITS = re.compile(r"\d+")

_Words = tuple[str, ...]


class _Line(NamedTuple):
    """A line that came or went, without its figures. A site has many, so only hashes are kept."""

    whole: int
    rest: int | None  # the words that its sources lack, which read alike on pages of one template
    is_teaser: bool
    is_edited: bool  # a sentence of which the page's other version has the half or more


def find_redesign(edits: list[Finding], evidence: Evidence) -> Finding | None:
    """The `redesigned` event, if the run's edits show one."""
    pages = list({edit.page: edit.event for edit in edits}.values())
    if len(pages) < MANY_PAGES or 2 * len(pages) <= evidence.checked:
        return None
    sample = pages[:: max(len(pages) // _SAMPLE, 1)]
    rebuilt = [event for event in sample if _has_other_markup(event.doc_id or "", evidence)]
    if 2 * len(rebuilt) <= len(sample):
        return None
    shown = min(pages, key=lambda event: len(event.source_url))
    event = Event(
        site=shown.site,
        kind="redesigned",
        source_url=shown.source_url,
        region="site",
        current_value=f"The template was replaced on {len(pages):,} pages.",
        observed_at=shown.observed_at,
        previous_observed_at=shown.previous_observed_at,
        evidence_ref=shown.evidence_ref,
        previous_evidence_ref=shown.previous_evidence_ref,
    )
    return Finding(event, pages=tuple(dict.fromkeys(each.source_url for each in (shown, *pages))))


def _has_other_markup(doc_id: str, evidence: Evidence) -> bool:
    """Both its nesting and its names: a wrapper changes one, and a build's hashes the other."""
    old, new = evidence.text(doc_id, "before").outline, evidence.text(doc_id, "after").outline
    if not (old and new):
        return False
    return all(_differ(read(old), read(new)) for read in (_nesting, _names))


def _nesting(outline: Outline) -> set[str]:
    return {" ".join(box.tag for box in each.box.lineage()) for each in outline.passages}


def _names(outline: Outline) -> set[str]:
    """Those of its boxes as written, since two themes of one software share many single ones."""
    return {box.names for box in outline.boxes} - {" "}


def _differ(old: set[str], new: set[str]) -> bool:
    return 2 * len(old & new) <= max(len(old), len(new))


def follow_redesign(
    redesign: Finding, edits: list[Finding], pages: list[Finding], evidence: Evidence
) -> None:
    """Mutes each edit whose lines were there before, or are the template's, old or new."""
    lines = {
        edit: list(_lines(edit, evidence))
        for edit in edits
        if edit.is_open and _may_move(edit) and not _is_new_fact(edit, evidence)
    }
    on_pages: dict[int | None, set[str]] = defaultdict(set)
    for edit, its in lines.items():
        for line in (each for each in its if each.rest or not each.is_teaser):
            for seen_on in (on_pages[line.whole], on_pages[line.rest]):
                if len(seen_on) < MANY_PAGES:
                    seen_on.add(edit.page)

    def is_template(line: _Line) -> bool:
        pages = (on_pages[each] for each in (line.whole, line.rest))
        return not line.is_edited and any(len(each) >= MANY_PAGES for each in pages)

    for edit, its in lines.items():
        if all(is_template(line) for line in its if line.rest):
            edit.follow(redesign, MOVED)
    for finding in pages:
        if finding.side and finding.is_open and listed_on(finding.page, finding.side, evidence):
            finding.follow(redesign, MOVED)


def _may_move(edit: Finding) -> bool:
    """Not a price, nor what keeps a page in search, nor a description that is lost."""
    event = edit.event
    if event.kind == "changed" and event.currency and event.previous_amount != event.current_amount:
        return False
    is_lost = (event.kind, event.region) == ("removed", "description")
    return event.aspect != "metadata" or not (event.region in FOR_SEARCH or is_lost)


def _is_new_fact(edit: Finding, evidence: Evidence) -> bool:
    """Whether a line of the content stayed, with another state, figure, date or value."""
    event = edit.event
    old, new = edit.texts
    if event.aspect == "state" and old and new:
        return True
    if not (old and new) or "\n" in old + new or event.aspect != "text" or edit.is_peripheral:
        return False
    if not (edit.came and edit.went):
        return False
    if says_stock(old) and says_stock(new):
        return True
    if without_stamps(old) == without_stamps(new) != new:
        # A template may write the same day in another way, which keeps its figures. It works
        # out a reading time in its own way.
        was, now = ({each.lstrip("0") for each in _DIGITS.findall(text)} for text in (old, new))
        return not (was <= now or now <= was or MINUTES.search(new))
    label, colon, _ = old.partition(": ")
    stays = _shape(words(old)) == _shape(words(new)) or (colon and new.startswith(label + colon))
    return bool(stays) and not is_listing(edit.page, "after", evidence)


def _lines(edit: Finding, evidence: Evidence) -> Iterator[_Line]:
    """Each line of an edit, set against the page's other version and a page that it leads to."""
    if edit.event.region.startswith(_THEME_WRITES) and edit.event.kind != "changed":
        return
    for side, value, teasers in edit.sides():
        for teaser in teasers or (Teaser(value or ""),):
            if _is_pagination(teaser, side, evidence):
                continue
            sources = [evidence.text(edit.page, OTHER[side])]
            if target := target_of(teaser.links, edit.page, evidence):
                sources += [evidence.text(target, each) for each in OTHER]
            for line in teaser.text.splitlines():
                whole, rest = _shape(words(line)), _rest_of(line, sources)
                is_edited = not target and _is_mostly_on(line, sources[0])
                yield _Line(
                    hash((side, whole)),
                    hash((side, rest)) if rest else None,
                    bool(target),
                    is_edited,
                )


def _is_pagination(teaser: Teaser, side: Side, evidence: Evidence) -> bool:
    """Whether it is only a link to a listing. A theme has its own number of items to a page."""
    link = teaser.bare_link
    page = evidence.find(link.url) if link else None
    return bool(page and listed_on(page.doc_id, side, evidence))


def _rest_of(line: str, sources: list[PageText]) -> _Words:
    if prices(line).difference(*(source.prices for source in sources)):
        return tuple(words(line))
    said = words(without_stamps(line))
    if len(said) < SENTENCE:  # a template may put a label together anew
        known = [any(word in source.words for source in sources) for word in said]
    else:
        known = in_phrases(said, sources)
    rest = [word for word, is_known in zip(said, known, strict=True) if not is_known]
    # A figure alone has the same shape everywhere, so it keeps the words around it.
    return _shape(said if rest and all(map(is_number, rest)) else rest)


def _is_mostly_on(line: str, page: PageText) -> bool:
    said = words(line)
    return len(said) >= SENTENCE and 2 * sum(in_phrases(said, [page])) >= len(said)


def _shape(said: list[str]) -> _Words:
    return tuple(key for key, _ in groupby("#" if is_number(word) else word for word in said))
