"""Numbers, whatever their digits and separators."""

import re
from decimal import Decimal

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
    is_ambiguous = len(tail) == 3 and len(numeral) <= 7 and whole.isdecimal() and int(whole) > 0
    return " " if is_ambiguous and (mark == "," or point_groups) else mark


def find_number(text: str, decimal: str | None = None) -> tuple[int, int, Decimal] | None:
    """The start, end and value of the first number in a text."""
    for match in _NUMBER.finditer(text):
        if (value := value_of(match[2], decimal)) is not None:
            return match.start(), match.end(), -value if match[1] else value
    return None


def only_number(text: str) -> Decimal | None:
    """The value of a text that is one number and nothing else."""
    found = find_number(text) if _NUMBER.fullmatch(text.strip()) else None
    return found[2] if found else None
