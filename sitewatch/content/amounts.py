"""Prices and numbers, as the world writes them."""

import re
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.content.values import Change


class Price(Struct, frozen=True):
    start: int
    end: int
    amount: Decimal
    currency: str | None


def find_prices(text: str, decimal: str | None = None) -> list[Price]:
    found = re.finditer(r"([$€£])(\d[\d,]*(?:\.\d+)?)", text)
    return [Price(*m.span(), Decimal(m[2].replace(",", "")), m[1]) for m in found]


def is_price(text: str) -> bool:
    return any(price.end - price.start > len(text) - 12 for price in find_prices(text))


def with_amounts(change: Change) -> Change:
    old, new = (find_prices(v or "") for v in (change.previous_value, change.current_value))
    if not (old and new) or old[0].amount == new[0].amount:
        return change
    return replace(
        change,
        layer="product",
        previous_amount=str(old[0].amount),
        current_amount=str(new[0].amount),
        currency=new[0].currency,
    )
