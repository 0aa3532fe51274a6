"""How times, counts and terms are written, for the rules in shapes.py."""

import re

COUNT = r"\d[\d,. ]*(?:[kKM万]|mil)?\+?"
_SOME = r"(?:\d+|an?|one|a few|une?|eine[mr]|una?|uma?|een)"
_UNIT = (
    r"(?:s|m|h|d|w|j|mo|y|secs?|mins?|hrs?|se[ck]ond\w*|sekund\w*|segundos?|minu\w+|hours?|heures?"
    r"|stunden?|std|horas?|or[ae]|uur|uren|godz\w*|timm\w+|days?|jours?|tag(?:en)?|d[ií]as?"
    r"|giorn[oi]"
    r"|dag(?:en|ar)?|dni|dzień|weeks?|semaines?|wochen?|semanas?|settiman[ae]|weken|months?|mois"
    r"|monat(?:en)?|mes(?:es|[ei])?|maand(?:en)?|years?|ans?|jahr(?:en)?|a[ñn]os?|ann[oi]|jaar"
    r"|saat|dakika|gün|секунд\w*|минут\w*|час\w*|дн\w+|день|недел\w+|месяц\w*)"
)
_SPAN = rf"(?:(?:about|over|almost|less than) )?(?:{_SOME} ?{_UNIT}\b\.?,? ?){{1,3}}"
AGO = (
    rf"\b{_SPAN}(?:ago|fa|geleden|temu|sedan|siden|önce|назад|atrás)\b"
    rf"|\b(?:il y a|vor|hace|há|před|acum) {_SPAN}|\b(?:just now|moments ago|à l.instant"
    r"|gerade eben)"
    r"|\b(?:yesterday|gestern|ayer|ieri|ontem|gisteren|wczoraj|вчера)\b|昨[日天]"
    r"|\d+ ?(?:秒|分钟?|分鐘|時間|小时|小時|日|天|週間|周|[かヶ个]月|초|분|시간|일|주|개월) ?[前전]"
    r"|(?:منذ|قبل) (?:\d+ )?(?:ثا|ثو|دق|ساع|يوم|أيام)\w*|לפני (?:\d+ )?(?:דק|שע|ימ|יום)\w*"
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
NOW = re.compile(
    r"(?:current|local|server) (?:time|date)|time (?:is|now)|\bit(?: is|.s) now|generated|rendered"
    r"|last checked|refreshed|retrieved|printed|today is|today.s date|uhrzeit|généré|generiert"
    r"|現在時刻|当前时间",
    re.IGNORECASE,
)
BINDING = re.compile(
    r"effective|deadline|\bdue\b|until|expir|valid|\bends?\b|\bstarts?\b|\bopens?\b|\bcloses?\b"
    r"|scheduled|\bby\b|before|frist|gültig|\bbis\b|vigueur|limite|jusqu|vigencia|plazo|hasta|締切|截止",
    re.IGNORECASE,
)
AUDIENCE = (
    r"(?:(?:page ?)?views?|visit(?:or)?s?|hits|reads|likes?|shares|comments?|followers?|votes?"
    r"|reviews?|ratings?|évaluations|downloads|sold|watching|online|vues?|visites?|visiteurs|avis|commentaires?"
    r"|aufrufe|besucher|bewertungen|kommentare|vistas|visitas|visualiz\w+|opiniones|comentarios"
    r"|recensioni|weergaven|wyświetle\w+|просмотр\w*|отзыв\w*|مشاهد\w+|צפיות"
    r"|(?:other )?(?:people|persons?|users|members|guests|customers|others|shoppers)"
    r"(?: are| have| is)?(?: currently)? (?:online|view|look|watch|bought|found|read|like)\w*)\b"
)
QUOTA = re.compile(
    r"\bper\b|/ ?[^\W\d]|up to|limit|includ|\bmax|\bmin|at least|a month|monthly|\bpro\b|\bpar\b"
    r"|jusqu|bis zu|hasta|\bfree\b|\bplan\b|(?<![\d.,])\d{1,3}(?:[,. ]?000|[kM])\b(?![.,]\d)",
    re.IGNORECASE,
)
COUNTER_NAME = re.compile(
    r"(?:view|visit|visitor|hit|like|vote|rating|review|comment|online)s?[-_]*(?:count|num|total)"
    r"|(?<!\S)(?:post|page|article)?[-_]*(?:views|visits|visitors|hits|likes)(?!\S)",
    re.IGNORECASE,
)
FINGERPRINT = re.compile(r"sha-?\d|md5|checksum|fingerprint|wallet|address|\bkey\b|\bcode\b", re.I)


TERMS = re.compile(
    rf"(?:{BINDING.pattern}).*\d|version \d|\d{{4}}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d\d"
    r"|\d\w{0,2}\.? (?:jan|feb|mar|apr|ma[iy]|ju[nl]|aug|sep|o[ck]t|nov|de[cz])"
    r"|\b(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)\w*\.? \d",
    re.IGNORECASE,
)
