"""Which edits of a page say no more than its regions already do.

The page is compared as if it had no regions. An edit is then left out only on proof: it stands
where a region does, and the region's own edit shows every word that it takes away or brings.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from sitewatch.config.model import PageRules, Region
from sitewatch.content.addresses import file_identity
from sitewatch.content.amounts import amounts_of
from sitewatch.content.diff.lines import edited_lines
from sitewatch.content.diff.units import Edit, Unit
from sitewatch.content.html.places import Places
from sitewatch.content.patterns import Patterns, in_force
from sitewatch.content.regions.judging import differing
from sitewatch.content.values import ORDER, Change, Reading

# Cut wherever markup can set text apart or run it together: "TeamSolo", "5seats", "$4999".
_WORD = re.compile(
    r"[A-ZÀ-ÞА-Я]?[a-zß-ÿа-я]+|[A-ZÀ-ÞА-Я]+(?![a-zß-ÿа-я])|\d{1,30}?(?=\d\d(?!\d))|\d{1,30}|\S"
)
# Between a region's items, its cells, or an amount and its cents, and around struck-out text.
_SEPARATORS = frozenset(".,|·•~")
_ADDRESS = re.compile(r" \((?:https?|ftp)://\S*\)")

WordCounts = Counter[str]


class Difference(NamedTuple):
    lost: WordCounts
    gained: WordCounts

    def __bool__(self) -> bool:
        return bool(self.lost or self.gained)

    def __sub__(self, other: "Difference") -> "Difference":
        return Difference(self.lost - other.lost, self.gained - other.gained)


class _Account:
    """What one region's edit shows. Each of its words answers for one word of the page."""

    def __init__(self, region: Region, old: Reading, new: Reading, ignore_order: bool) -> None:
        self.region, self.is_in_text = region, old.is_in_text and new.is_in_text
        self.kept = _words("\n".join(old.items)) & _words("\n".join(new.items))
        # The fault `region_empty`, and then its end, say that all of the text went or is back.
        is_fault = new.is_empty or (old.is_empty and bool(old.items))
        is_silent = old.is_empty or (ignore_order and sorted(old.items) == sorted(new.items))
        sides = old.items, new.items
        if not is_fault:
            sides = ((), ()) if is_silent else differing(region, *sides)
        gone, come = ("\n".join(side) for side in sides)
        self.shown = _whole(gone, come)
        self.changed = (_whole if is_fault or region.kind == "list" else _changed)(gone, come)
        shows_more = (old.shown, new.shown) != (old.items, new.items)
        if region.kind == "price" and shows_more and not is_fault:
            # A sale leaves the last price on the page, struck through.
            both = self.shown.lost + self.shown.gained
            lost, gained = _changed("\n".join(old.shown), "\n".join(new.shown))
            self.changed = Difference(lost & both, gained & both)
            self.shown = Difference(both, both.copy())

    def spend(self, words: Difference) -> None:
        for held in (self.shown, self.changed):
            held.lost.subtract(words.lost)
            held.gained.subtract(words.gained)


class Repeats:
    """For one pair of versions. What a region has answered for once, it does not again."""

    def __init__(
        self, before: Sequence[Reading], after: Sequence[Reading], rules: PageRules
    ) -> None:
        old, new = ({each.name: each for each in side} for side in (before, after))
        self._accounts = {
            region.name: _Account(region, old[region.name], new[region.name], rules.ignore_order)
            for region in rules.regions
            if region.name in old and region.name in new
        }
        self._ignore_text = rules.ignore_text

    def among_edits(self, edits: list[Edit], before: Places, after: Places) -> set[Edit]:
        """The edits of a page's text that its regions answer for."""
        if not self._accounts:
            return set()
        owners = {edit: self._owners(edit, before, after) for edit in edits}
        found = self._new_orders([edit for edit in edits if edit.is_move], owners)
        located = [edit for edit in edits if owners[edit] and not edit.is_move]
        patterns = Patterns(in_force(self._ignore_text, before.outline.texts, after.outline.texts))
        texts = {edit: self._texts(edit, patterns) for edit in located}
        listed: set[tuple[str, str]] = set()  # a list names an item once, however often it is there
        by_place: dict[tuple[_Account, str], list[Edit]] = defaultdict(list)
        for edit in located:
            lists = [each for each in owners[edit] if each.region.kind == "list"]
            if (lists and texts[edit] in listed) or _are_shown(owners[edit], *texts[edit]):
                found.add(edit)
                listed.update([texts[edit]] if lists else [])
            elif lists:
                place = (after if edit.new else before).of(edit.unit.passage)
                by_place[lists[0], place.region].append(edit)
        for (account, _), group in by_place.items():
            if _is_shuffle(account, [texts[edit] for edit in group]):
                found.update(group)
        return found

    def among_values(self, changes: list[Change], outside: list[Change]) -> set[Change]:
        """Those of a data file's changes that its regions answer for. `outside` are not theirs."""
        accounts, others = list(self._accounts.values()), set(outside)
        has_edit = any(each.shown or each.region.kind == "list" for each in accounts)
        return {
            change
            for change in changes
            if change not in others
            and (
                has_edit
                if change.region.endswith(ORDER)
                else _are_shown(
                    accounts, _leaves(change.previous_value), _leaves(change.current_value)
                )
            )
        }

    def without_echoes(
        self, text: list[Change], metadata: list[Change], named: list[Change]
    ) -> list[Change]:
        """Without what a region that reads a title, an attribute or JSON-LD has said."""
        unplaced = [each for each in self._accounts.values() if not each.is_in_text]
        edits = {change.region: change for change in named if None not in amounts_of(change)}
        for account in unplaced:
            if edit := edits.get(account.region.name):
                # Of two prices that made the same move, nothing tells which one is the region's.
                twins = [c for c in text if c.currency and amounts_of(c) == amounts_of(edit)]
                if len(twins) == 1 and _are_shown([account], *twins[0].texts):
                    text = [change for change in text if change is not twins[0]]
        rest = (
            c for c in metadata if c.muted or not _spend(unplaced, _whole(*c.texts), is_whole=True)
        )
        return [*text, *rest]

    def _owners(self, edit: Edit, before: Places, after: Places) -> list[_Account]:
        names = dict.fromkeys([*_regions_at(edit.old, before), *_regions_at(edit.new, after)])
        return [self._accounts[name] for name in names if name in self._accounts]

    def _new_orders(self, moves: list[Edit], owners: dict[Edit, list[_Account]]) -> set[Edit]:
        """Blocks that changed places within one region, which shows that or is a list."""
        runs: dict[int, list[Edit]] = defaultdict(list)
        for edit in moves:
            runs[edit.run].append(edit)
        found: set[Edit] = set()
        for run in runs.values():
            for account in set.intersection(*(set(owners[edit]) for edit in run)):
                is_inside = all(_holds(account.kept, _words(edit.unit.text)) for edit in run)
                if is_inside and (account.region.kind == "list" or account.shown):
                    found.update(run)
        return found

    def _texts(self, edit: Edit, patterns: Patterns) -> tuple[str, str]:
        """The two sides without ignored text, and with the downloads that the other side lacks."""

        def text(unit: Unit | None, other: Unit | None) -> str:
            if unit is None:
                return ""
            known = {file_identity(address) for _, address in other.files} if other else set()
            files = (address for _, address in unit.files if file_identity(address) not in known)
            return " ".join([patterns.strip(unit.text), *files])

        return text(edit.old, edit.new), text(edit.new, edit.old)


def with_addresses(named: list[Change], changes: list[Change]) -> list[Change]:
    """Both lists as one. Where a change only adds addresses to a region's, that one takes them."""
    fuller = {
        tuple(_ADDRESS.sub("", value) for value in change.texts): change
        for change in changes
        if not change.muted and _ADDRESS.search(" ".join(change.texts))
    }
    merged, taken = [], set()
    for edit in named:
        if not edit.muted and (change := fuller.pop(edit.texts, None)):
            taken.add(id(change))
            was, now = change.previous_value, change.current_value
            merged.append(replace(edit, previous_value=was, current_value=now))
        else:
            merged.append(edit)
    return merged + [change for change in changes if id(change) not in taken]


def _are_shown(accounts: list[_Account], old: str, new: str) -> bool:
    """Whether the regions show both texts whole, or make the same edit. It spends their words."""
    changed = _changed(old, new)
    if not changed:
        return False
    return _spend(accounts, _whole(old, new), is_whole=True) or _spend(accounts, changed)


def _spend(accounts: list[_Account], words: Difference, is_whole: bool = False) -> bool:
    """Spends the words if the accounts have them all."""
    owed = Difference(*map(_without_separators, words)) or words
    shares = []
    for account in accounts:
        held = account.shown if is_whole else account.changed
        share = Difference(owed.lost & held.lost, owed.gained & held.gained)
        shares.append((account, share))
        owed -= share
    if owed or not words:
        return False
    for account, share in shares:
        account.spend(share)
    return True


def _is_shuffle(account: _Account, texts: list[tuple[str, str]]) -> bool:
    """Whether the edits of one place move a list's items about, beside what the list shows."""
    lost, gained = _changed(*("\n".join(side) for side in zip(*texts, strict=True)))
    moved, net = lost & gained, Difference(lost - gained, gained - lost)
    return bool(moved) and _holds(account.kept, moved) and (not net or _spend([account], net))


def _holds(held: WordCounts, words: WordCounts) -> bool:
    return all(held[word] for word in _without_separators(words))


def _regions_at(unit: Unit | None, places: Places) -> Iterator[str]:
    for passage in unit.passages(places.outline) if unit else ():
        yield from passage.regions


def _words(text: str) -> WordCounts:
    return Counter(_WORD.findall(text))


def _without_separators(words: WordCounts) -> WordCounts:
    return Counter({word: count for word, count in words.items() if word not in _SEPARATORS})


def _whole(old: str, new: str) -> Difference:
    return Difference(_words(old), _words(new))


def _changed(old: str, new: str) -> Difference:
    before, after = _WORD.findall(old), _WORD.findall(new)
    edits = edited_lines(before, after)
    return Difference(
        Counter(word for was, _ in edits for word in before[was]),
        Counter(word for _, now in edits for word in after[now]),
    )


def _leaves(value: str | None) -> str:
    """The values in lines of JSON, without their keys."""

    def texts(node: Any) -> Iterator[str]:
        if isinstance(node, dict | list):
            for each in node.values() if isinstance(node, dict) else node:
                yield from texts(each)
        elif node is not None:
            yield node if isinstance(node, str) else json.dumps(node)

    def parsed(line: str) -> Any:
        try:
            return json.loads(line, parse_float=str, parse_int=str)
        except (ValueError, RecursionError):
            return line

    return "\n".join(texts([parsed(line) for line in (value or "").split("\n")]))
