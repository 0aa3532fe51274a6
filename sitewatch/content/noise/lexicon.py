"""How times, counts and terms are written, for the rules in shapes.py."""

import re

COUNT = r"\d[\d,. ]*(?:[kKM万]|mil)?\+?"
_SOME = r"(?:\d+\+?|an?|one|a few|une?|eine[mr]|una?|uma?|een)"
_UNIT = (
    r"(?:s|m|h|d|w|j|mo|y|secs?|mins?|hrs?|se[ck]ond\w*|sekund\w*|segundos?|minu\w+|hours?|heures?"
    r"|stunden?|std|horas?|or[ae]|uur|uren|godz\w*|timm\w+|days?|jours?|tag(?:en)?|d[ií]as?"
    r"|giorn[oi]"
    r"|dag(?:en|ar)?|dni|dzień|weeks?|semaines?|wochen?|semanas?|settiman[ae]|weken|months?|mois"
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
NOW = re.compile(
    r"(?:current|server) (?:time|date)|^\D*local time|time (?:is|now)|\bit(?: is|.s) now"
    r"|(?<!\bare )(?<!\bis )(?<!\bbe )(?:generated|rendered)|heure actuelle|hora actual|hora atual"
    r"|текущее время|aktuelle zeit|현재 시각"
    r"|last checked|refreshed|retrieved|printed|today is|today.s date|uhrzeit|généré|generiert"
    r"|\be\.g\.|\bexample:|現在時刻|当前时间",
    re.IGNORECASE,
)
BINDING = re.compile(
    r"effective|deadline|\bdue\b|until|expir|valid|\bends?\b|\bstarts?\b|\bopens?\b|\bcloses?\b"
    r"|scheduled|\bby\b|before|frist|gültig|\bbis\b|vigueur|limite|jusqu|vigencia|plazo|hasta|締切|截止"
    r"|vigore?\b|\bentro\b|scadenza|prazo|\baté\b|\bдо\b|마감",
    re.IGNORECASE,
)
# What visitors do of their own accord, and no plan sells.
REACTIONS = (
    r"(?:likes?|votes?|reviews?|ratings?|notes|évaluations|avis|bewertungen|opiniones|recensioni"
    r"|отзыв\w*|sold|watching|online"
    r"|(?:other )?(?:people|persons?|users|members|guests|customers|others|shoppers)"
    r"(?: are| have| is)?(?: currently)? (?:online|view|look|watch|bought|found|read|like)\w*)\b"
)
# What a page counts, and a plan may allow so many of.
TRAFFIC = (
    r"(?:(?:page ?)?views?|visit(?:or)?s?|hits|vues?|visites?|visiteurs|aufrufe|besucher|vistas"
    r"|visitas|visitantes|visualiz\w+|weergaven|wyświetle\w+|visninge?a?r|zobrazení|katselua"
    r"|megtekintés|görüntüle\w+|lượt xem|dilihat|просмотр\w*|перегляд\w*|προβολές|مشاهد\w+|צפיות"
    r"|reads|shares|comments?|followers?|subscribers|downloads|commentaires?|kommentare|comentarios"
    r"|回視聴|次观看|次浏览|人が閲覧|閲覧数?|(?:[浏瀏][览覽]|[阅閱][读讀]|[点點][击擊閱]|[访訪][问問客])\w{0,2}"
    r"|조회수?)(?![a-z])"
)
QUOTA = re.compile(
    r"\bper\b|/ ?[^\W\d]|up to|limit|includ|\bmax|\bmin|at least|a month|monthly|\bpro\b|\bpar\b"
    r"|\b(?:each|every|can|must|gets?|allow\w*)\b|每|最多|最大|上限|まで|최대"
    r"|jusqu|bis zu|hasta|\bfree\b|\bplan\b",
    re.IGNORECASE,
)
COUNTER_NAME = re.compile(
    r"(?:view|visit|visitor|hit|like|vote|review|comment|online)s?[-_]*(?:count|num|total)"
    r"|ratings?[-_]*(?:count|total)|(?:fa|bi|icon)-eye\b"
    r"|(?<!\S)(?:post|page|article)?[-_]*(?:views|visits|visitors|hits|likes)(?!\S)",
    re.IGNORECASE,
)
LOADING = (
    r"^\W*(?:loading|please wait|chargement|wird geladen|lädt|laden|cargando|carregando|caricamento"
    r"|ładowanie|laddar|yükleniyor|загрузка|読み込み中|加载中|로딩 ?중)"
    r"(?:\W*|(?: \w+){1,3} ?(?:…|\.\.\.))$"
    r"|^tweets by @?\w+$"
)
FINGERPRINT = re.compile(
    r"sha-?\d|md5|checksum|fingerprint|wallet|address|\bkey\b|\bcode\b|coupon|voucher", re.I
)
STOCK = (
    r"(?<![\d.,])[1-9][\d,]*\+? (?:(?:items?|units?|pieces?|pcs|stück|unidades|pezzi) )?"
    r"(?:left\b|in stock|(?:available|disponib\w+|verfügbar)\W*$|remaining in stock|en stock"
    r"|auf lager|op voorraad|в наличии)"
    r"|(?:stock|nur noch|plus que|quedan|restam|disponibili|na stanie|осталось"
    r"|残り|仅剩|库存|在庫|재고)"
    r"[:：]? ?\(?[1-9]\d*(?! ?(?:days|tage|jours|d[ií]as|дн|日|天|\d))"
)
EFFECTIVE = re.compile(
    r"(?:effective|last (?:updated|revised|modified)|(?<!licen.e, )version|gültig ab|vigueur"
    r"|vigencia).{0,25}\d",
    re.I,
)
_MONTH = r"(?:jan|f[eé][bv]|m[aä]r|a[pbv]r|ma[iy]|jui?[nl]|aug|sep|o[ck]t|nov|d[eéi][cz])"
YEARLESS_DAY = rf"\d\w{{0,2}}\.? {_MONTH}|\b{_MONTH}\w*\.? \d"
COUNTDOWN = (
    r"\b\d+ ?[dh]\W{0,3}(?:\d+ ?[hm]\W{0,3}){1,2}\d+ ?s\b"
    r"|(?<=\bin )\d\d:\d\d:\d\d\W*$|\d\d:\d\d:\d\d(?= (?:left|remaining))"
)
TIME_TAKEN = (
    r"(?:(?:generated|rendered|loaded|served|erstellt|generiert|générée?) [ie]n"
    r"|page (?:load|generation) time:?) [\d.,]+ ?(?:ms|s|se[ck]\w*)\b(?:\W+\d+ queries)?"
    r"|(?<=running time of the script: )\( ?\d+ minutes [\d.]+ seconds\)"
)
COPYRIGHT_YEAR = (
    r"(?:©|\(c\)|copyright)\D{0,40}?(?:(?:19|20)\d\d ?[-–—,/] ?(?:20)?\d\d|20(?:1[5-9]|[2-9]\d))"
    r"|20\d\d ?©"
)
TOKEN = (
    r"\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b(?=[a-f]*\d)(?=(?:\d*[a-f]){3})[\da-f]{16,}\b"
    r"|\b(?-i:(?=\w*\d\w*\d)(?=\w*[a-z][A-Z]\w*[a-z][A-Z])[A-Za-z\d]{20,})\b"
    r"|\b(?:(?:request|trace|session|correlation|ray|visitor|build)[ _-]?id|token|nonce|csrf"
    r"|session:) ?[:=#]? ?(?![a-z]*-?20\d\d\b)(?=[\w-]*\d)[\w-]{4,}"
    r"|\b(?:build|commit|rev(?:ision)?|deploy)\W{1,3}(?=\d*[a-f])[\da-f]{7,}\b"
)
ADDRESS = r"(?<=\bat )0x[\da-f]{9,16}\b|\b0x[\da-f]{9,16}(?=>)|\b0x0*(?:7f|5[56])[\da-f]{10}\b"
# The name that `mktemp` and its kin make up, and not the rest of the path.
TEMPORARY = r"(?:/tmp/|/var/folders/[\w/]+/T/|\\Temp\\)(?:R?tmp\.?\w{6,}|pytest-of-\w+/pytest-\d+)"
