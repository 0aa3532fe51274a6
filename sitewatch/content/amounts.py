"""Numbers and prices, as the world writes them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import dropwhile

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.content.html.struck import live, struck_out
from sitewatch.content.html.text import SIGNS
from sitewatch.content.values import Change

_POINTS = ".,．，٫٬"
_GAPS = " \u00a0\u2009\u202f'’"
_PLAIN = str.maketrans("．，٫٬", ".,.,", _GAPS)
_SCALES = {
    **dict.fromkeys(("k", "K"), 10**3),
    **dict.fromkeys(("万", "萬", "만"), 10**4),
    **dict.fromkeys(("M", "million", "Mio."), 10**6),
    **dict.fromkeys(("億", "亿", "억"), 10**8),
    **dict.fromkeys(("B", "bn", "billion", "Mrd."), 10**9),
}
_SCALE = (
    r"(?:[kKMB]|bn| ?[mb]illion| ?Mio\.| ?Mrd\.)(?![A-Za-z])| ?[万萬만億亿억](?:\d{1,4}(?!\d))?"
)
_SCALED = re.compile(r"(.*\d) ?([kKMB]|bn|[mb]illion|Mio\.|Mrd\.|[万萬만億亿억])(\d*)")

MINUS = "[-−－]"
START = rf"(?<![\dA-Za-z_])(?<!\d[{_POINTS}:/])"
UNSPACED = rf"(?>(?:\d{{1,30}}|\.\d{{1,30}})(?:[{_POINTS}]\d{{1,30}}){{0,9}})(?!\d)"
DIGITS = rf"(?>\d{{1,3}}(?:[{_GAPS}]\d{{3}}(?!\d)){{1,9}}(?:[{_POINTS}]\d{{1,30}})?|{UNSPACED})"
NUMERAL = rf"{DIGITS}(?>{_SCALE})?"

_NUMBER = re.compile(rf"(?:(?<!\w)({MINUS}))?(?<!\d)(?<!\d[{_POINTS}])({NUMERAL})")
_GROUPED = re.compile(r"\d{1,3}(?:[.,]\d{2,4})*[.,]\d{3,4}")

_CODES = (
    "USD|EUR|GBP|JPY|CNY|RMB|CHF|AUD|NZD|HKD|SGD|TWD|KRW|INR|IDR|MYR|THB|VND|PKR|BDT|LKR|NPR|SEK"
    "|NOK|DKK|ISK|PLN|CZK|HUF|BGN|RSD|UAH|RUB|BYN|KZT|ILS|AED|SAR|QAR|KWD|BHD|OMR|JOD|EGP|TND|DZD"
    "|ZAR|NGN|KES|GHS|TZS|UGX|XOF|XAF|BRL|MXN|ARS|CLP|UYU|RON|BTC|CAD"
)
_EITHER = (
    rf"(?:US|CA|AU|NZ|HK|NT|MX|SG|CN|JP|[ACRS])[$¥]|[{SIGNS}]|{_CODES}|[kK]r\.?|S?Fr\.|Rs\.?|KSh"
    r"|د\.إ|ر\.س|ج\.م|د\.ك|ر\.ق"
)
_BEFORE = rf"{_EITHER}|Rp\.?|RM|S/\.?"
# Also words or product names ("PHP 8.2", "TRY 30 days"), so the number must look like money.
_DOUBTFUL = "PHP|TRY|COP|PEN|MAD|GEL|R"
_AFTER = (
    rf"\$ ?(?:US|CA)\b|{_EITHER}|PHP|TRY|COP|PEN|MAD|GEL|zł|Kč|Ft|lei|TL|F ?CFA|лв\.?|грн\.?"
    r"|руб(?:л[ьяей]+|\.)?|р\.|đ|¢|[Ee]uros?|eur|[Dd]ollars?|reais|pesos|yen|rupees|kron[eo]r"
    r"|ريال|درهم|دينار|جنيه|تومان|ש[\"״]ח"
)
_AFTER_UNSPACED = "円|元|원|บาท"
_GAP = r"[\s\u200e\u200f\u061c]{0,2}"
_NO_CENTS = r"(?:[.,:]|, (?=[-–—]{1,2} ?(?:€|$)))[-–—]{1,2}(?![\w-])"
_WORD_END = r"(?:(?<![^\W\d_])|(?![^\W\d_]))"
_UNIT = rf"(?:(?:{_AFTER}){_WORD_END}|{_AFTER_UNSPACED})"
_TO = r"(?:[-–—]| [–—] | ?[~〜～] ?)"
_MONEY = r"(?=\d{1,3}(?:[ ,.]\d{3})+\b|\d+[.,]\d\d\b(?!\.\d))"

# A space beside the decimal separator, as in "64, 50 €". Prose has one between two numbers too.
_SPACE = r"[ \u00a0\u2009\u202f]"
_SPLIT = "(?:{})(?!\\d)".format(
    "|".join(
        rf"(?:\d{{1,3}}(?:(?:{group}|['’]|{_SPACE})\d{{3}}){{1,9}}|\d{{1,9}})"
        rf"(?:{_SPACE}{point}{_SPACE}?|{point}{_SPACE})\d\d"
        for group, point in ((r"\.", ","), (",", r"\."))
    )
)
# No sentence has a space before its comma, and no amount begins with a nought.
_SURELY_SPLIT = rf"(?=\d[\d.,'’]{{0,30}}(?:{_SPACE}[.,]|[.,]{_SPACE}0)){_SPLIT}"
_LEAD_INS = (
    *("from", "to", "for", "at", "only", "now", "was", "price", "ab", "bis", "für", "nur", "jetzt"),
    *("statt", "preis", "à", "dès", "prix", "desde", "por", "da", "vanaf", "od", "cena", "от"),
)
# After another word or number, the first half may be a size, a day or part of a list. "1. 50 €"
# is a first prize.
_OPENING = r"(?:^|(?<=[\n(])|(?<=[\n:|=·–—€-] )|(?<=\d[–—])|(?i:{}))(?!\d\. )".format(
    "|".join(rf"(?<=\b{word} )" for word in _LEAD_INS)
)
# In "$64, 50 seats" and "$10, 20, 50", the second half goes on to something else.
_CLOSING = r"(?! ?(?!per\b|pro\b)[\w%–—-]|[.,:/] ?\d)"

_DIGIT = re.compile(r"\d")
_FREE = re.compile(
    r"\W*(?:free|gratis|gr[aá]tis|gratuit[eoa]?|kostenlos|kostenfrei|ilmainen|zdarma|ingyenes"
    r"|bezpłatn\w+|za darmo|ücretsiz|бесплатн\w+|безкоштовн\w+|δωρεάν|無料|免费|免費|무료|ฟรี"
    r"|miễn phí|مجان\w*|חינם|मुफ़्त)(?: forever| of charge)?\W*",
    re.IGNORECASE,
)
_THOUSANDTHS = frozenset(("KWD", "BHD", "OMR", "JOD", "TND", "BTC", "₿", "د.ك", "£", "GBP"))
_LONGEST_PRICE = 80  # characters; more is a sentence
_MOST_WORDS_BESIDE = 4  # as in "per user per month"
_DOLLARS = frozenset(("$", "US$", "USD"))


def value_of(
    numeral: str, decimal: str | None = None, point_groups: bool = False
) -> Decimal | None:
    """None for a version, a date or an address. `point_groups` reads 1.234 as 1234."""
    if scaled := _SCALED.fullmatch(numeral):
        value = value_of(scaled[1], decimal)
        if value is None:
            return None
        return Decimal(format((value * _SCALES[scaled[2]] + int(scaled[3] or 0)).normalize(), "f"))
    plain = numeral.translate(_PLAIN)
    if "٫" in numeral:
        decimal = "."
    whole, _, fraction = plain.partition(decimal or _separator(numeral, plain, point_groups))
    if not (f"0{fraction}".isdecimal() and (f"0{whole}".isdecimal() or _GROUPED.fullmatch(whole))):
        # It cannot have been written with the separator given.
        return value_of(numeral, None, point_groups) if decimal and "٫" not in numeral else None
    return Decimal(f"0{whole.replace(',', '').replace('.', '')}.{fraction}")


def _separator(numeral: str, plain: str, point_groups: bool) -> str:
    """The decimal separator, or a character that the number does not have."""
    at = max(plain.rfind("."), plain.rfind(","))
    mark, whole, tail = plain[at], plain[:at], plain[at + 1 :]
    if at < 0 or mark in whole:
        return " "
    is_one_group = len(tail) == len("000") and len(numeral) <= len("999,999")
    is_ambiguous = is_one_group and whole.isdecimal() and int(whole) > 0
    return " " if is_ambiguous and (mark == "," or point_groups) else mark


def _find_number(text: str, decimal: str | None = None) -> tuple[int, int, Decimal] | None:
    """The start, end and value of the first number in a text."""
    for match in _NUMBER.finditer(text):
        if (value := value_of(match[2], decimal)) is not None:
            return match.start(), match.end(), -value if match[1] else value
    return None


def only_number(text: str) -> Decimal | None:
    """The value of a text that is one number and nothing else."""
    found = _find_number(text) if _NUMBER.fullmatch(text.strip()) else None
    return found[2] if found else None


class Price(Struct, frozen=True):
    start: int
    end: int
    amount: Decimal
    currency: str | None  # as written


@cache
def _price_pattern() -> re.Pattern[str]:
    leading = (
        rf"(?:(?<![A-Za-z])|(?=[{SIGNS}]))(?P<before>{_BEFORE}|(?:{_DOUBTFUL})(?= ?{_MONEY}))"
        rf"{_GAP}(?P<inner>{MINUS})?"
        rf"(?P<first>{_SURELY_SPLIT}|{_SPLIT}{_CLOSING}|{NUMERAL})(?:{_NO_CENTS})?"
        rf"(?:{_TO}(?P<upper>{NUMERAL})(?! ?%))?(?: ?(?P<code>{_CODES})\b(?! ?\d))?"
    )
    # In "iPhone 15 € 799,00" the sign belongs to the number after it.
    not_the_next = rf"(?!\d| (?>\d[\d.]*[.,](?:\d\d|-))(?!\d|{_GAP}{_UNIT}))"
    split = rf"(?:{_SURELY_SPLIT}|(?={_SPLIT}){_OPENING}{_SPLIT})"
    trailing = (
        rf"{START}(?=[\d.])(?:(?P<lower>{split}(?={_TO}{_SPLIT})|{NUMERAL}){_TO})?"
        rf"(?P<last>{split}|{NUMERAL})"
        rf"(?:€(?P<cents>\d\d)(?![\d.,]?\d)"
        rf"|(?:{_NO_CENTS})?{_GAP}(?P<after>(?>{_UNIT})){not_the_next}|{_NO_CENTS})"
    )
    return re.compile(rf"(?:(?<![\w{SIGNS}])(?P<minus>{MINUS}))?(?:{leading}|{trailing})")


def find_prices(text: str, decimal: str | None = None) -> list[Price]:
    """Each amount that has a currency. A range gives both its ends."""
    if not _DIGIT.search(text):
        return []
    matches = _price_pattern().finditer(text)
    return [price for match in matches for price in _prices_of(match, decimal)]


def _prices_of(match: re.Match[str], decimal: str | None) -> Iterator[Price]:
    currency = match["code"] or match["before"] or match["after"] or (match["cents"] and "€")
    groups = [group for group in ("first", "upper", "lower", "last") if match[group]]
    for group in groups:
        numeral = match[group]
        start = match.start() if group == groups[0] else match.start(group)
        end = match.end() if group == groups[-1] else match.end(group)
        # "$49 100 seats": those who put these signs first do not group digits with spaces.
        if match["before"] in ("$", "£") and re.fullmatch(r"\d+ (?!000)\d{3}", numeral):
            numeral, end = numeral[:-4], match.end(group) - 4
        amount = _amount(numeral, currency, decimal)
        if amount is None:
            continue
        if match["cents"]:
            amount += Decimal(f"0.{match['cents']}")
        if group == groups[0] and (match["minus"] or match["inner"]):
            amount = -amount
        yield Price(start, end, amount, currency)


def _amount(numeral: str, currency: str | None, decimal: str | None) -> Decimal | None:
    # "$1.125" is a price per unit, and "$19.990" is in pesos.
    is_exact = currency in _DOLLARS and len(numeral) == len("1.125") and not numeral.endswith("0")
    return value_of(numeral, decimal, point_groups=not (is_exact or currency in _THOUSANDTHS))


def read_prices(text: str, decimal: str | None = None) -> list[Price]:
    """The prices of a text that is known to hold one, so that "Free" and "249" count too."""
    if prices := find_prices(text, decimal):
        return prices
    if _FREE.fullmatch(text):
        return [Price(0, len(text), Decimal(0), None)]
    if re.fullmatch(_SPLIT, text) and (amount := value_of(text, decimal)) is not None:
        return [Price(0, len(text), amount, None)]
    return read_numbers(text, decimal)


def read_numbers(text: str, decimal: str | None = None) -> list[Price]:
    """The first number, if there is one, as a price without a currency."""
    found = _find_number(text, decimal)
    return [Price(*found, None)] if found else []


def is_price(text: str) -> bool:
    """Whether a text is a price and little else, such as "from $49 a month" or "Free"."""
    if len(text) > _LONGEST_PRICE:
        return False
    prices = find_prices(text)
    if not prices:
        return bool(_FREE.fullmatch(text))
    return len(re.findall(r"\w+", without_prices(text, prices))) <= _MOST_WORDS_BESIDE


def without_prices(text: str, prices: list[Price]) -> str:
    for price in reversed(prices):
        text = text[: price.start] + text[price.end :]
    return text


def _live_prices(text: str) -> list[Price]:
    """The prices that are not struck out, nor only repeat such a one for a screen reader."""
    prices = find_prices(live(text))
    former = {price.amount for each in struck_out(text) for price in find_prices(each)}
    return [price for price in prices if price.amount not in former] or prices


def with_amounts(change: Change, delimiter: str = "") -> Change:
    """The change with its amounts, and in the product layer if a price moved.

    With a `delimiter`, its values are rows of a table, and no amount runs over two cells.
    """
    previous, current = change.texts
    if delimiter:
        previous, current = _cells_apart(previous, delimiter), _cells_apart(current, delimiter)
    old, new = _live_prices(previous), _live_prices(current)
    previous, current = live(previous), live(current)
    if not (old or new):
        return _with(change, only_number(previous), only_number(current))
    old, new = old or _bare_price(previous), new or _bare_price(current)
    pair = first_difference(old, new)
    if pair is None:
        return change
    was, now = pair
    currency = (now and now.currency) or (was and was.currency) or None
    change = replace(change, layer="product", currency=currency)
    return _with(change, was.amount if was else None, now.amount if now else None)


def first_difference(
    old: list[Price], new: list[Price]
) -> tuple[Price | None, Price | None] | None:
    """The first price that moved, came or went."""
    old_values, new_values = ([(p.amount, p.currency) for p in side] for side in (old, new))
    if len(old) == len(new):
        same = dropwhile(lambda at: old_values[at] == new_values[at], range(len(old)))
        return next(((old[at], new[at]) for at in same), None)
    kept = set(old_values) & set(new_values)
    gone, come = ([p for p in side if (p.amount, p.currency) not in kept] for side in (old, new))
    if not (gone or come):
        return None
    # A lone price that gains a neighbour ("$249" to "$249 $199") is the one that it replaces.
    was, now = (
        moved[0] if moved else side[0] if len(side) == 1 else None
        for moved, side in ((gone, old), (come, new))
    )
    return was, now


def _cells_apart(rows: str, delimiter: str) -> str:
    quoted_or_delimiter = f'"([^"\n]*)"|{re.escape(delimiter)}'
    return re.sub(quoted_or_delimiter, lambda found: " | " if found[1] is None else found[1], rows)


def _bare_price(text: str) -> list[Price]:
    return read_prices(text) if _FREE.fullmatch(text) or only_number(text) is not None else []


def _with(change: Change, previous: Decimal | None, current: Decimal | None) -> Change:
    if previous is None and current is None:
        return change
    return replace(change, previous_amount=as_text(previous), current_amount=as_text(current))


def amounts_of(change: Change) -> tuple[Decimal | None, ...]:
    amounts = (change.previous_amount, change.current_amount)
    return tuple(None if amount is None else Decimal(amount) for amount in amounts)


def as_text(amount: Decimal | None) -> str | None:
    return None if amount is None else format(amount, "f")
