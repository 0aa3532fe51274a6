"""Makes one change of a product's stock, however many of a page's changes show it."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from sitewatch.content.amounts import is_price
from sitewatch.content.stock.wording import StockLabel, availability_of, stock_label
from sitewatch.content.values import Change
from sitewatch.vocabulary import Availability

SAME_STOCK = "repeats the page's change of stock"

_REGION, _WORDS, _MARKUP, _DATA = range(4)

_FIELD = re.compile(r"[ .:]availability$")
_FLAG = re.compile(r"(?:^|[./@])(?:is_?)?(?:(in_?stock|available)|sold_?out|out_?of_?stock)$", re.I)
_SEVERAL = re.compile(r"itemListElement|^JSON-LD \w+\[")  # products, in one page's JSON-LD
_MOST_LINES = 8  # a longer value is a rewritten text, whatever it says of stock


def availability_after(previous: str | None, current: str | None) -> Availability | None:
    """The state that an edit of a text leads to, or None if it is no change of stock."""
    old, new = (previous or "").splitlines(), (current or "").splitlines()
    if max(len(old), len(new)) > _MOST_LINES:
        return None
    was, now = _best_label(old), _best_label(new)
    if not (was and now) and all(
        both := (_best_label(old, in_sentence=True), _best_label(new, in_sentence=True))
    ):
        was, now = both
    if was and now:
        return now.availability if now.availability != was.availability else None
    if now and not now.is_button and _is_only_stock(new, old):
        return now.availability
    is_lifted = was and not was.is_button and was.availability != "in_stock"
    if is_lifted and _is_only_stock(old, new) and all(_was_there(line, old) for line in new):
        return "in_stock"
    return None


def _best_label(lines: list[str], in_sentence: bool = False) -> StockLabel | None:
    """What the lines say outright, or else by a button."""
    labels = filter(None, (stock_label(line, in_sentence=in_sentence) for line in lines))
    return min(labels, key=lambda stock: stock.is_button, default=None)


def _is_only_stock(lines: list[str], others: list[str]) -> bool:
    """Whether they came or went as a label, and not with the item that they describe."""
    known = set(re.findall(r"\w+", " ".join(others)))
    labels = [stock_label(line) for line in lines]
    if others and any(each and known.issuperset(each.rest.split()) for each in labels):
        return True
    return all(each and not each.rest for each in labels)


def _was_there(line: str, old: list[str]) -> bool:
    return is_price(line) or any(line in each for each in old)


def one_per_product(changes: Sequence[Change]) -> list[Change]:
    """The changes, with `availability` on those of stock, and those of one product as one."""
    found, ranks = list(map(_with_availability, changes)), list(map(_rank, changes))
    groups: dict[tuple[str, Availability], list[int]] = {}
    shown = [each for each in found if each.availability and not (each.muted or _is_data(each))]
    for at, change in enumerate(found):
        if change.availability and not change.muted:
            groups.setdefault((_product(change, shown), change.availability), []).append(at)
    marked = {(each.region, each.texts): (each.product, each.availability) for each in shown}
    for at, change in enumerate(found if groups else ()):
        if change.muted or change.named or change.aspect != "text":
            continue
        labelled = marked.get((change.region, change.texts))
        product, state = labelled or (change.product, _by_button(change))
        if state and (product, state) in groups:
            found[at] = replace(change, aspect="state", availability=state, layer="product")
            groups[product, state].append(at)
    joined: set[int] = set()
    for group in groups.values():
        best = min(ranks[at] for at in group)
        told = [at for at in group if ranks[at] == best]
        for at in set(group).difference(told):
            if not (ranks[at] == _WORDS and _says_more(found[at])):
                found[at] = replace(found[at], muted=SAME_STOCK)
        plain = [at for at in told[1:] if not (found[at].named or found[at].currency)]
        found[told[0]] = _joined([found[at] for at in (told[0], *plain)])
        joined.update(plain)
    return [change for at, change in enumerate(found) if at not in joined]


def _with_availability(change: Change) -> Change:
    if change.muted or change.availability or change.aspect in ("link", "picture"):
        return change
    was, now = change.previous_value, change.current_value
    state: Availability | None = None
    if _FIELD.search(change.region) and availability_of(now):
        state = (
            availability_of(now) if was and availability_of(was) != availability_of(now) else None
        )
    elif (flag := _FLAG.search(change.region)) and {was, now} == {"true", "false"}:
        state = "in_stock" if (now == "true") == bool(flag[1]) else "out_of_stock"
    elif change.aspect != "metadata":
        state = availability_after(was, now)
    if state is None:
        return change
    layer = change.layer if change.named else "product"
    return replace(change, aspect="state", availability=state, layer=layer)


def _by_button(change: Change) -> Availability | None:
    """What a button that came or went suggests. It counts only beside better evidence."""
    was, now = (_best_label(value.splitlines()[:_MOST_LINES]) for value in change.texts)
    if bool(was) == bool(now) or change.currency:
        return None
    if now:
        return now.availability
    return "out_of_stock" if was and was.availability == "in_stock" else "in_stock"


def _is_data(change: Change) -> bool:
    return bool(_FIELD.search(change.region)) and not change.named


def _product(change: Change, shown: list[Change]) -> str:
    """A list in JSON-LD has its own names for the products that the page shows."""
    if _FLAG.search(change.region) or change.region.startswith(("$", "/")):
        return change.region  # a field of a data file
    if change.product or not _is_data(change):
        return change.product
    same = [each for each in shown if each.availability == change.availability]
    if not _SEVERAL.search(change.region):
        # It is of the page's own product, whose variants may be cards. Others lead to their pages.
        own = (each for each in same if not (each.product and _is_linked(each)))
        return min((each.product for each in own), default="")
    alike = [each.product for each in same]
    words = " ".join(re.findall(r"\w+", change.region))
    named = (each for each in alike if each and each in words)
    return next(named, alike[0] if alike else change.region.partition(".offers")[0])


def _is_linked(change: Change) -> bool:
    return bool(change.previous_teasers or change.current_teasers)


def _rank(change: Change) -> int:
    """A region says it best, then the page's words, then its markup, then its data."""
    if change.named:
        return _REGION
    return _DATA if _is_data(change) else _MARKUP if change.aspect == "state" else _WORDS


def _says_more(change: Change) -> bool:
    """Whether its values have other lines beside those of stock."""
    lines = "\n".join(change.texts).strip().splitlines()
    return bool(change.currency) or not all(map(stock_label, lines))


def _joined(changes: list[Change]) -> Change:
    """The first, with the lines of all. Those of data say which variant they are of."""
    first = changes[0]
    variants = [each for each in changes if each.region.startswith("JSON-LD")]
    if _is_data(first):
        changes = variants or [first]
    if len(changes) == 1:
        return changes[0]

    def lines(side: str) -> str | None:
        values = ((each.region, getattr(each, side)) for each in changes)
        named = (f"{at}: {value}" if variants else value for at, value in values if value)
        return "\n".join(dict.fromkeys(named)).replace("JSON-LD ", "") or None

    was, now = lines("previous_value"), lines("current_value")
    kind = "changed" if was and now else first.kind
    return replace(changes[0], kind=kind, previous_value=was, current_value=now)
