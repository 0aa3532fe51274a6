"""A route's conditions on an event's values: `matches`, the amounts and `availability`."""

import re
from decimal import Decimal
from time import process_time

from sitewatch.config.model import Route
from sitewatch.events import KINDS, Event
from sitewatch.notify.page_texts import PageTexts

MAX_SECONDS = 2  # for `matches`, on all the events of one site's run

# The codes that a sign or a word can stand for. Any other is taken for a code itself.
_DOLLARS = "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP UYU COP DOP JMD TTD BBD BSD BZD XCD FJD NAD BND"
_CODES = {
    sign: set(codes.split())
    for signs, codes in {
        "$ ＄ dollar dollars": _DOLLARS,
        "us$ $us": "USD",
        "ca$ c$ $ca": "CAD",
        "au$ a$": "AUD",
        "€ euro euros": "EUR",
        "£ ￡": "GBP EGP",
        "¥ ￥ 円 元 yen rmb": "JPY CNY",
        "₹ rs ₨ rupees": "INR PKR LKR NPR",
        "kr krone kroner kronor": "SEK NOK DKK ISK",
        "fr sfr": "CHF",
        "r$ reais": "BRL",
        "zł": "PLN",
        "kč": "CZK",
        "₽ руб р": "RUB",
        "₩ ￦ 원": "KRW",
    }.items()
    for sign in signs.split()
}


class Conditions:
    """Make one for each list of events: its calls share the time that `matches` may take."""

    def __init__(self, route: Route, texts: PageTexts) -> None:
        self._route, self._texts = route, texts
        self._seconds_left: float = MAX_SECONDS
        self.too_slow: str | None = None  # the expression that ran out of time

    def admit(self, event: Event) -> bool:
        """Whether the event meets all of them, or says that they could not be tested."""
        route = self._route
        return _is_about_checking(event) or (
            (not route.availability or event.availability in route.availability)
            and _is_in_range(event, route)
            and (not route.currency or _may_be_in(event, route.currency))
            and (not route.direction or _direction(event) == route.direction)
            and (not route.matches or any(self._came_or_went(e, event) for e in route.matches))
        )

    def _came_or_went(self, expression: str, event: Event) -> bool:
        """Also true when out of time: a false alarm is better than a missed one."""
        if self.too_slow:
            return True
        try:
            was = self._is_in(expression, event.previous_value)
            is_now = self._is_in(expression, event.current_value)
            return was != is_now or self._is_in(expression, self._texts.of(event))
        except (TimeoutError, MemoryError):
            self.too_slow = expression
            return True

    def _is_in(self, expression: str, value: str | None) -> bool:
        import regex

        from sitewatch.content.html.text import composed

        if value is None:
            return False
        started, timeout = process_time(), max(self._seconds_left, 0)
        found = regex.search(composed(expression), value, regex.MULTILINE, timeout=timeout)
        self._seconds_left -= process_time() - started
        return found is not None


def slow_expression(route: Route, events: list[Event], texts: PageTexts) -> str | None:
    """A sentence, if the route's `matches` runs out of time on these events."""
    conditions = Conditions(route, texts)
    for event in events if route.matches else ():
        conditions.admit(event)
    return conditions.too_slow and (
        f"Route {route.name!r} got events untested: its expression {conditions.too_slow!r} took"
        f" over {MAX_SECONDS} seconds. Simplify it: a repeat inside a repeat, such as (a+)+, is"
        " the usual cause."
    )


def _is_about_checking(event: Event) -> bool:
    """A fault, a recovery or a missing start page. Without them, silence would mean "not yet"."""
    if event.kind == "page_missing":  # only the start page is high, unless a model raised it
        return event.priority == "high" and event.model_verdict != "raised"
    return KINDS[event.kind].group == "fault"


def _is_in_range(event: Event, route: Route) -> bool:
    if event.current_amount is None:
        return not (route.below or route.above)
    lower, upper = Decimal(route.above or "-Infinity"), Decimal(route.below or "Infinity")
    return lower < Decimal(event.current_amount) < upper


def _may_be_in(event: Event, code: str) -> bool:
    """Whether it has an amount that the page does not give in another currency."""
    if event.current_amount is None:
        return False
    written = event.currency or ""
    is_known = _sign(written) in _CODES or re.fullmatch("[A-Z]{3}", written)
    return not is_known or code.upper() in _codes(written)


def _direction(event: Event) -> str | None:
    """None unless the amount moved within one currency."""
    if event.previous_amount is None or event.current_amount is None:
        return None
    before, after = Decimal(event.previous_amount), Decimal(event.current_amount)
    if before == after or _changed_currency(event, before):
        return None
    return "up" if after > before else "down"


def _changed_currency(event: Event, before: Decimal) -> bool:
    """An event keeps only the new currency, so the old one is read from its old value."""
    from sitewatch.content.amounts import find_prices

    prices = find_prices(event.previous_value or "")
    earlier = [price.currency for price in prices if price.amount == before and price.currency]
    if not (earlier and event.currency):
        return False
    return all(_codes(each).isdisjoint(_codes(event.currency)) for each in earlier)


def _codes(currency: str) -> set[str]:
    sign = _sign(currency)
    return _CODES.get(sign, {sign.upper()})


def _sign(currency: str) -> str:
    return currency.lower().replace(" ", "").rstrip(".")
