"""Dates and times in text."""

import re
from datetime import UTC, date, datetime, timedelta

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
DATE = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    rf"|\d\d?[ -]{_MONTH}(?:[ -]\d{{4}})?|{_MONTH} \d\d?(?:,? \d{{4}})?)"
)
_ZONE = r"(?: ?[ap]m\b)?(?:z\b| ?\(?(?:utc|(?-i:[A-Z]{1,3}T))\b\)?)?"
_OFFSET = r"(?: ?(?:\+(?:0\d|1[0-4])|-(?:0\d|1[0-2])):?(?:00|30|45)(?!:?\d))?"
TO_THE_SECOND = rf"(?:\d\d?:\d\d:\d\d(?:\.\d+)?|\d\d-\d\d-\d\d){_ZONE}{_OFFSET}"
# Straight after minutes, "-12:00" ends a span of hours, and is no offset.
_TO_THE_MINUTE = rf"\d\d?:\d\d(?:(?= ?-\d\d:|-)|{_ZONE}{_OFFSET})"
# A date with a time of day. `date` and `ctime` put the year last.
MOMENT = rf"{DATE}(?:[T_-]|,? (?:at )?)(?>{TO_THE_SECOND}|{_TO_THE_MINUTE})(?: 20\d\d\b)?"
EPOCH = r"1\d{9,18}(?:\.\d+)?"

# As pages write them for people, in any language.
_SOME = r"(?:\d+\+?|an?|one|a few|une?|eine[mr]|una?|uma?|een)"
_UNIT = (
    r"(?:s|m|h|d|w|j|mo|y|secs?|mins?|hrs?|se[ck]ond\w*|sekund\w*|segundos?|minu\w+|hours?|heures?"
    r"|stunden?|std|horas?|or[ae]|uur|uren|godz\w*|timm\w+|days?|jours?|tag(?:en)?|d[ií]as?"
    r"|giorn[oi]|dag(?:en|ar)?|dni|dzień|weeks?|semaines?|wochen?|semanas?|settiman[ae]|weken"
    r"|months?|mois"
    r"|monat(?:en)?|mes(?:es|[ei])?|maand(?:en)?|years?|ans?|jahr(?:en)?|a[ñn]os?|ann[oi]|jaar"
    r"|saat|dakika|gün|секунд\w*|минут\w*|час\w*|дн\w+|день|недел\w+|месяц\w*"
    r"|хвилин\w*|годин\w*|tim(?:e|er)|hodin\w+|dn(?:y|em)|tunti\w*|päivä\w*|zile|oră|hafta|ay"
    r"|menit|jam|hari|minggu|bulan|phút|giờ|ngày|tuần|tháng|λεπτ\w+|ώρ\w+|η?μέρ\w+)"
)
_SPAN = rf"(?:(?:about|over|almost|less than) )?(?:{_SOME} ?{_UNIT}\b\.?,? ?){{1,3}}"
AGO = (
    rf"\b{_SPAN}(?:ago|fa|geleden|temu|sedan|siden|sitten|önce|назад|тому|atrás|(?:yang )?lalu"
    r"|trước)\b|\b\d+ (?:perce|órája|napja|hete)\b|\d+ (?:मिनट|घंटे|दिन) पहले"
    r"|\d+ ?(?:นาที|ชั่วโมง|วัน)ที่แล้ว"
    r"|(?:(?<=posted )|(?<=updated )|(?<=added ))(?:today|last (?:week|month|year))\b"
    rf"|(?<=posted: ){_SPAN}$"
    rf"|\b(?:il y a|vor|hace|há|před|acum|πριν(?: από)?) {_SPAN}"
    r"|\b(?:just now|moments ago|à l.instant|gerade eben)"
    r"|\b(?:yesterday|gestern|ayer|ieri|ontem|gisteren|wczoraj|вчера)\b|昨[日天]"
    r"|\d+ ?(?:秒|分钟?|分鐘|時間|小时|小時|日|天|週間|周|[かヶ个]月|초|분|시간|일|주|개월) ?[前전]"
    r"(?![まかの以]| ?까지| ?부터)"  # "until 3 days before" is a deadline
    r"|(?:منذ|قبل) (?:\d+ )?(?:ثا|ثو|دق|ساع|يوم|أيام)\w*\b(?! من)"
    r"|לפני (?:\d+ )?(?:דק|שע|ימ|יום)\w*"
)
DAY = (
    r"(?:\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{2,4}"
    r"|(?:[^\W\d]+,? )?(?:\d\d?\w{0,2}\.? [^\W\d]+\.?|[^\W\d]+\.? \d\d?\w{0,2}),? \d{4})"
)
TIME = r"(?: ?[ap]\.?m\b\.?)?(?: ?(?:Z|UTC|GMT))?(?: ?[+-]\d\d:?\d\d)?"
ON_DAY = rf"(?:{DAY}(?:T|,? (?:\w{{1,2}} |- )?))?"
MINUTE = rf"(?<![\d:])\d\d?:\d\d(?::\d\d(?:\.\d+)?)?{TIME}"
SECOND = rf"(?<![\d:])\d\d?:\d\d:\d\d(?:\.\d+)?{TIME}"
CTIME = r"\w{3} \w{3} \d\d? \d\d:\d\d:\d\d(?: [A-Z]{3,4})? \d{4}"
YEARLESS_DAY = rf"\d\w{{0,2}}\.? {_MONTH}|\b{_MONTH} \d"

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[+-]\d\d:?\d\d)?")
# As DATE, and with a month in any language if the year follows.
_ANY_DATE = re.compile(
    rf"\d\d?\w{{0,2}}\.? [^\W\d]+\.?,? \d{{4}}|[^\W\d]+\.? \d\d?\w{{0,2}},? \d{{4}}"
    rf"|\d{{4}}年\d\d?月\d\d?|{DATE}",
    re.IGNORECASE,
)
_ZONES = timedelta(days=1)  # a page's own zone is less than this from UTC
_DATED = re.compile(rf"(?:[^\W\d]+, )?(?:{_ANY_DATE.pattern})", re.IGNORECASE)  # with its weekday
_DATELINE = 200  # characters
# How the units of AGO begin, from seconds to years.
_AGE = re.compile(
    r"(\d+|\b[^\W\d]+ )\+? ?(?:(s\b|se[ckg]|секунд|秒|초)|(m\b|min|минут|分|분)"
    r"|(h\b|h[or]|heure|st[ud]|or[ae]|uu?r|godz|час|時間|小[时時]|시간)"
    r"|(d\b|d[aíinz][yagie]|jour|tag|giorn|дн|день|日|天|일)"
    r"|(w\b|wee?k|woch|sem|settim|недел|週|周|주)|(mo|mes|maand|месяц|[かヶ个]月|개월)"
    r"|(y\b|year|an|año|ja[ha]r))",
    re.IGNORECASE,
)


def is_more_recent(text: str, other: str) -> bool:
    """Whether the text's "3 hours ago" is less than the other's, which no waiting brings about."""
    one, two = _age(text), _age(other)
    return bool(one and two and one < two)


def _age(text: str) -> tuple[int, int] | None:
    """The rank of the unit in its first relative time, and how many of them."""
    ago = re.search(AGO, text, re.IGNORECASE)
    found = [*_AGE.finditer(ago[0])] if ago else []
    age = next((each for each in found if each[1].isdigit()), found[-1] if found else None)
    return age and (age.lastindex or 0, int(age[1]) if age[1].isdigit() else 1)


def follows_the_calendar(old: str, new: str, start: datetime, end: datetime) -> bool:
    """Whether they differ only in a date, which was that of `start` and is that of `end`."""
    if old == new or len(new) > _DATELINE or _DATED.sub("\0", old) != _DATED.sub("\0", new):
        return False
    return not (names_another_day(old, start, start) or names_another_day(new, end, end))


def names_another_day(text: str, start: datetime, end: datetime) -> bool:
    """Whether the text has dates, and none of them can be a day from `start` to `end`."""
    days = [(start + timedelta(n) - _ZONES).date() for n in range((end - start).days + 4)]
    days = [day for day in days if day <= (end + _ZONES).date()]
    if re.fullmatch(EPOCH, text):
        return datetime.fromtimestamp(int(text[:10]), UTC).date() not in days
    dates = _ANY_DATE.findall(_TIME_OF_DAY.sub(" ", text))
    return bool(dates) and not any(_may_be(each, day) for each in dates for day in days)


def _may_be(written: str, day: date) -> bool:
    """Whatever the order of its parts, since 1/2/26 is read in several ways."""
    numbers = {int(number) for number in re.findall(r"\d+", written)}
    month = re.search(rf"\b{_MONTH}", written, re.IGNORECASE)
    if month and _MONTHS.index(month[0][:3].lower()) + 1 != day.month:
        return False
    has_month = day.month in numbers or bool(re.search(r"[^\W\d]{3}", written))
    parts = {day.day, day.month, day.year, day.year % 100}
    return has_month and day.day in numbers and numbers <= parts
