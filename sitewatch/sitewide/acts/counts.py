"""The figures that move as pages come and go: a tag's count, a listing's total and its pager."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import cache, partial

from sitewatch.content.values import Teaser
from sitewatch.sitewide.acts.evidence import OTHER, Evidence, Finding, Side
from sitewatch.sitewide.acts.links import PAGER_LABEL
from sitewatch.sitewide.acts.slides import SLIDE, TEASER, Item
from sitewatch.sitewide.acts.targets import is_listing
from sitewatch.sitewide.acts.words import prices, words

COUNT = "counts the pages of a listing"

_PAGE_NUMBER = re.compile(r"(?:/|/?[?&])paged?[/=]?\d+/?$|/$")

_Targets = Callable[[str, Side], set[str | None]]  # the pages that one page's teasers lead to


class Counts:
    """`causes` has the pages that came or went, and `reached` the listings that they changed."""

    def __init__(
        self,
        causes: Mapping[tuple[str, Side], Finding],
        reached: Mapping[str, Finding],
        evidence: Evidence,
    ) -> None:
        self._causes, self._reached, self._evidence = causes, reached, evidence
        self._sides = Counter(side for _, side in causes)
        self._is_listing = cache(partial(is_listing, side="after", evidence=evidence))

    def explain(self, items: list[Item]) -> None:
        """Gives a cause to the links to listings, such as tags, that differ in a count alone."""
        by_target: dict[str, dict[Side, Item]] = defaultdict(dict)
        for item in items if self._causes else ():
            # A tag's own page shows its count too.
            page = self._evidence.find(link.url) if (link := item.teaser.bare_link) else None
            if target := item.target or (page and page.doc_id):
                by_target[target][item.side] = item
        for target, ends in by_target.items():
            texts = [ends[side].teaser.text if side in ends else None for side in OTHER]
            is_label = all(_has_label(item.teaser) for item in ends.values())
            is_reached = is_label and target in self._reached
            if self._only_counts(*texts) and (is_reached or self._is_listing(target)):
                cause = self._reached.get(target) or next(iter(self._causes.values()))
                for item in ends.values():
                    item.cause, item.reason = cause, COUNT

    def follow_totals(self, edits: list[Finding], targets: _Targets) -> None:
        """Mutes a listing's own total, which stands over the teasers that came or went."""
        places: dict[str, set[str]] = defaultdict(set)
        for edit in edits:
            if edit.muted in (TEASER, SLIDE) and edit.page in self._reached:
                places[edit.page].add(edit.event.region)
        for edit in edits:
            is_over_teasers = any(each.startswith(edit.event.region) for each in places[edit.page])
            if edit.is_open and is_over_teasers and self._is_total(edit, targets):
                edit.follow(self._reached[edit.page], COUNT)

    def _is_total(self, edit: Finding, targets: _Targets) -> bool:
        """On a page with more to say than a listing, the count must be that of its teasers."""
        if not self._only_counts(*edit.texts):
            return False
        return self._is_listing(edit.page) or edit.came == {str(len(targets(edit.page, "after")))}

    def follow_pager(self, edit: Finding, items: list[Item]) -> None:
        if edit.is_open and edit.page in self._reached and self._is_longer_pager(edit, items):
            edit.follow(self._reached[edit.page], COUNT)

    def _is_longer_pager(self, edit: Finding, items: list[Item]) -> bool:
        """Whether it only gained a link to a further page of its listing, which no run has read."""
        event = edit.event
        own = _PAGE_NUMBER.sub("", event.source_url)
        further = [
            link
            for item in items
            for link in item.teaser.links
            if item.side == "after" and _PAGE_NUMBER.sub("", link.url) == own
        ]
        if all(self._evidence.find(link.url) for link in further) or prices(event.current_value):
            return False
        labels = {word for link in further for word in words(link.name)}
        return all(map(PAGER_LABEL.fullmatch, (edit.came - labels) | edit.went))

    def _only_counts(self, before: str | None, after: str | None) -> bool:
        """Whether two texts differ only in whole numbers, by as many pages as came or went."""
        old, new = words(before), words(after)
        if not old or len(old) != len(new) or prices(before) or prices(after):
            return False
        came, went = self._sides["after"], self._sides["before"]
        return all(
            was.isdecimal() and now.isdecimal() and -went <= float(now) - float(was) <= came
            for was, now in zip(old, new, strict=True)
            if was != now
        )


def _has_label(teaser: Teaser) -> bool:
    return any(link.name in teaser.text for link in teaser.links) or bool(teaser.bare_link)
