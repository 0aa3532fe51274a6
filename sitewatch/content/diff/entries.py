"""Which entries of a page's listings came, went or changed places.

This is settled before any text is compared, since the dates, authors and titles of two entries
are often more alike than two versions of one sentence.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import count

from msgspec import Struct

from sitewatch.content.diff.matching import gaps, in_order, unique_pairs
from sitewatch.content.diff.units import SHORT, Edit, Unit, sentences_of
from sitewatch.content.html.listings import Entry, entries_of
from sitewatch.content.html.outline import Heading, Outline, Passage

_MOST_APART = 20  # more entries than this, added or removed together, make one event
_MOST_PASSED = 10  # entries that a move's event shows beside those that moved
_ONCE_A_PAGE = 2  # times that the two pages have a text
_MOST_SEARCHED = 200_000  # characters


class _Item(Struct, eq=False):
    """An entry, with its units and its place."""

    entry: Entry
    at: int  # the position of its first unit
    units: list[Unit]
    title: Unit
    home: Heading | None  # of its listing

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(unit.key for unit in self.units)

    @property
    def address(self) -> str | None:
        return self.entry.address if self.entry.is_teaser else None

    @property
    def excerpt(self) -> str | None:
        """Its longest text beside the title, if that is long enough to be its own."""
        longest = max((u.key for u in self.units if u is not self.title), key=len, default="")
        return longest if len(longest) >= SHORT else None

    @property
    def label(self) -> str | None:
        """A row's first cell, if that is a name."""
        label = self.title.row_label
        return label if label and not any(map(str.isdigit, label)) else None


Pair = tuple[_Item, _Item]
Gap = tuple[list[_Item], list[_Item]]


class Listings:
    """Takes the entries that came or went out of two pages, and puts the rest in one order.

    `old` and `new` are then what is left to align.
    """

    def __init__(
        self, pages: list[tuple[Outline, range]], old: list[Unit], new: list[Unit]
    ) -> None:
        self.old, self.new = old, new
        was, now = ([unit.key for unit in side if not unit.passage.noise] for side in (old, new))
        entries = entries_of(pages) if was != now else [[], []]
        self._before, self._after = map(_items, entries, (old, new))
        self._partners: dict[_Item, _Item] = {}  # in both directions
        self._counts = Counter([*was, *now])
        self._match()
        rehomed = self._rehomed(*(outline for outline, _ in pages))
        for item in rehomed:
            del self._partners[item]
        self._strangers = self._find_strangers(rehomed)
        self._orders = self._new_orders()
        self._note_listings()
        slots = {
            slot: item
            for pairs in self._orders
            for slot, (item, _) in zip(sorted((a for a, _ in pairs), key=_at), pairs, strict=True)
        }
        taken = {item: None for gone, come in self._strangers for item in (*gone, *come)}
        self.old = _rearranged(old, self._before, {**slots, **taken})
        self.new = _rearranged(new, self._after, {**taken})

    def arrivals_and_departures(self, runs: Iterator[int]) -> Iterator[list[Edit]]:
        """A run of edits for each place where entries came or went."""
        for gone, come in self._strangers:
            run = next(runs)
            yield [
                *(Edit(unit, None, run) for unit in _as_strangers(gone)),
                *(Edit(None, unit, run) for unit in _as_strangers(come)),
            ]

    def moves(self, runs: Iterator[int]) -> Iterator[Edit]:
        """A run for each listing in a new order: the titles that moved, and some they passed."""
        for pairs in self._orders:
            was = sorted((old for old, _ in pairs), key=_at)
            shifted = [pair for pair, item in zip(pairs, was, strict=True) if pair[0] is not item]
            steady = {at for _, at in in_order([(new.at, old.at) for old, new in shifted])}
            run, passed = next(runs), count()
            for old, new in shifted:
                if old.at not in steady or next(passed) < _MOST_PASSED:
                    yield Edit(old.title, new.title, run, is_move=True)

    def _match(self) -> None:
        everything = self._before, self._after
        self._pair(everything, lambda item: item.keys)
        self._pair(everything, lambda item: (item.keys, _home(item)), in_turn=True)
        self._pair(everything, lambda item: item.title.key)
        self._pair(everything, lambda item: (item.title.key, _home(item)), in_turn=True)
        self._pair(everything, lambda item: item.address)
        # In one place, less will do: a new title may have brought a new address with it.
        for gap in list(self._gaps()):
            self._pair(gap, lambda item: item.keys, in_turn=True)
            self._pair(gap, lambda item: item.title.key)
            self._pair(gap, lambda item: item.label)
            self._pair_by_text(gap)

    def _pair_by_text(self, gap: Gap) -> None:
        """Two that have a long text in common, or most of their lines, which no other entry has."""
        old, new = ([(unit, item) for item in side for unit in item.units] for side in gap)
        shared: dict[Pair, list[str]] = {}
        for i, j in unique_pairs(*([unit.key for unit, _ in side] for side in (old, new))):
            if self._counts[key := old[i][0].key] <= _ONCE_A_PAGE:
                shared.setdefault((old[i][1], new[j][1]), []).append(key)
        for (was, now), keys in shared.items():
            is_most = 2 * len(keys) > max(len(was.units), len(now.units))
            is_taken = was in self._partners or now in self._partners
            if (is_most or sum(map(len, keys)) >= SHORT) and not is_taken:
                self._partners |= {was: now, now: was}

    def _pair(self, sides: Gap, key: Callable[[_Item], Hashable], in_turn: bool = False) -> None:
        """By a key that each side has once. `in_turn`, also the second of a key with the second."""
        old, new = sides
        keys = (_numbered(map(key, side)) if in_turn else list(map(key, side)) for side in sides)
        for i, j in unique_pairs(*keys):
            is_taken = old[i] in self._partners or new[j] in self._partners
            if not (is_taken or _are_namesakes(old[i], new[j])):
                self._partners |= {old[i]: new[j], new[j]: old[i]}

    def _pairs(self) -> list[Pair]:
        """In the new page's order."""
        return [(self._partners[item], item) for item in self._after if item in self._partners]

    def _gaps(self) -> Iterator[Gap]:
        """The entries without a partner, by the two steady ones that they stand between."""
        before, after, partners = self._before, self._after, self._partners
        where = {item: at for at, item in enumerate(after)}
        pairs = [(at, where[partners[item]]) for at, item in enumerate(before) if item in partners]
        for old, new in gaps(in_order(pairs), len(before), len(after)):
            gone = [before[at] for at in old if before[at] not in partners]
            come = [after[at] for at in new if after[at] not in partners]
            if gone or come:
                yield gone, come

    def _rehomed(self, before: Outline, after: Outline) -> set[_Item]:
        """An entry that goes from "Upcoming" to "Past" has left one list and joined another."""
        homes = [(a, b) for a, b in self._pairs() if _home(a) != _home(b)]
        if not homes:
            return set()
        was, now = (
            {each.text for each in outline.passages if each.is_heading}
            - {item.title.text for item in items}
            for outline, items in ((before, self._before), (after, self._after))
        )
        return {item for a, b in homes if _home(a) in now and _home(b) in was for item in (a, b)}

    def _find_strangers(self, rehomed: set[_Item]) -> list[Gap]:
        found = list(self._gaps())
        if not found:
            return []
        loose = {unit for gone, come in found for item in (*gone, *come) for unit in item.units}
        rests = [[u for u in side if u not in loose] for side in (self.old, self.new)]
        was, now = (Counter(u.key for u in side) for side in rests)
        lost, gained = _text(rests[0], was - now), _text(rests[1], now - was)
        old, new = (
            {s.key for u in side if u in loose for s in sentences_of(u) if len(s.key) >= SHORT}
            for side in (self.old, self.new)
        )
        homes = {item.home for item in self._partners}

        def is_stranger(item: _Item, rivals: list[_Item], rest: str, long: set[str]) -> bool:
            """`rest` is the other page's unexplained text, and `long` that of its odd entries."""
            keys = [each.key for unit in item.units for each in sentences_of(unit)]
            if item.address:
                kept = sum(len(key) for key in keys if key in rest)
                return item.title.key not in rest and 2 * kept < sum(map(len, keys))
            # With no address to go by, it may be the entry that stood there, reworded.
            is_known = any(key in rest or key in long for key in keys)
            return not (rivals or is_known) and item.home in homes

        strangers = (
            (
                [each for each in gone if each in rehomed or is_stranger(each, come, gained, new)],
                [each for each in come if each in rehomed or is_stranger(each, gone, lost, old)],
            )
            for gone, come in found
        )
        return [gap for gap in strangers if any(gap)]

    def _new_orders(self) -> list[list[Pair]]:
        """The pairs of each listing whose order differs. An entry of one unit needs no help."""
        listings: dict[tuple[Heading | None, ...], list[Pair]] = {}
        for old, new in self._pairs():
            if max(len(old.units), len(new.units)) > 1:
                listings.setdefault((old.home, new.home), []).append((old, new))
        return [pairs for pairs in listings.values() if pairs != sorted(pairs, key=_old_at)]

    def _note_listings(self) -> None:
        firsts: dict[Heading | None, Passage] = {}
        for old, new in self._pairs():
            listing = firsts.setdefault(new.home, new.entry.title)
            for unit in (*old.units, *new.units):
                unit.entry = listing, new.entry.title


def _items(entries: list[Entry], units: list[Unit]) -> list[_Item]:
    starts = [unit.passage.index for unit in units] if entries else []
    items: list[_Item] = []
    home: Heading | None = None
    done = 0
    for entry in entries:
        start, end = bisect_left(starts, entry.start), bisect_left(starts, entry.end)
        if start == end or starts[start] != entry.start:
            continue
        above = (
            unit.passage.heading for unit in reversed(units[done:start]) if unit.passage.is_heading
        )
        home, done = next(above, home), end
        title = units[bisect_left(starts, entry.title.index + 1) - 1]
        own = entry.title.heading if entry.title.is_heading else None
        items.append(_Item(entry, start, units[start:end], title, own.parent if own else home))
    return items


def _numbered(keys: Iterable[Hashable]) -> list[Hashable]:
    """Each key with its turn, and with how many turns it has."""
    listed = list(keys)
    totals, turns = Counter(listed), defaultdict[Hashable, Iterator[int]](count)
    return [(key, next(turns[key]), totals[key]) for key in listed]


def _at(item: _Item) -> int:
    return item.at


def _old_at(pair: Pair) -> int:
    return pair[0].at


def _home(item: _Item) -> str:
    return item.home.text if item.home else ""


def _are_namesakes(old: _Item, new: _Item) -> bool:
    """Two posts called "Weekly notes" lead to two pages, and say two things."""
    sides = (old.address, new.address), (old.excerpt, new.excerpt)
    return all(was and now and was != now for was, now in sides)


def _text(units: list[Unit], keys: Counter[str]) -> str:
    """In one string, since other markup may cut the same text elsewhere."""
    return "".join(unit.key for unit in units if unit.key in keys)[:_MOST_SEARCHED]


def _as_strangers(items: list[_Item]) -> Iterator[Unit]:
    for item in items:
        for unit in item.units:
            unit.stranger = (item if len(items) <= _MOST_APART else items[0]).entry.title
            yield from sentences_of(unit)


def _rearranged(
    units: list[Unit], items: list[_Item], substitutes: dict[_Item, _Item | None]
) -> list[Unit]:
    """With the units of another entry, or with none, in the place of some entries."""
    result: list[Unit] = []
    done = 0
    for item in items:
        if item in substitutes:
            other = substitutes[item]
            result += units[done : item.at] + (other.units if other else [])
            done = item.at + len(item.units)
    return result + units[done:]
