"""Wording that nominates a figure, or backs up other evidence for a zone."""

import re
from functools import partial

_any = partial(re.compile, flags=re.IGNORECASE)

# For shapes.py and veto.py
COUNT = r"\d[\d,. ]*(?:[kKM万]|mil)?\+?"
NOW = _any(
    r"(?:current|server) (?:time|date)|^\D*local time|time (?:is|now)|\bit(?: is|.s) now"
    r"|(?<!\bare )(?<!\bis )(?<!\bbe )(?:generated|rendered)|heure actuelle|hora actual|hora atual"
    r"|текущее время|aktuelle zeit|현재 시각"
    r"|last checked|refreshed|retrieved|printed|today is|today.s date|uhrzeit|généré|generiert"
    r"|\be\.g\.|\bexample:|現在時刻|当前时间"
)
BINDING = _any(
    r"effective|deadline|\bdue\b|until|expir|valid|\bends?\b|\bstarts?\b|\bopens?\b|\bcloses?\b"
    r"|scheduled|\bby\b|before|frist|gültig|\bbis\b|vigueur|limite|jusqu|vigencia|plazo|hasta|締切|截止"
    r"|vigore?\b|\bentro\b|scadenza|prazo|\baté\b|\bдо\b|마감"
)
# What visitors do of their own accord, and no plan sells.
REACTIONS = (
    r"(?:likes?|votes?|reviews?|ratings?|notes|évaluations|avis|bewertungen|opiniones|recensioni"
    r"|(?:kunden)?rezensionen|customer reviews?|отзыв\w*|sold|watching|online"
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
QUOTA = _any(
    r"\bper\b|/ ?[^\W\d]|up to|limit|includ|\bmax|\bmin|at least|a month|monthly|\bpro\b|\bpar\b"
    r"|\b(?:each|every|can|must|gets?|allow\w*)\b|每|最多|最大|上限|まで|최대"
    r"|jusqu|bis zu|hasta|\bfree\b|\bplan\b"
)
COUNTER_NAME = _any(
    r"(?:view|visit|visitor|hit|like|vote|review|comment|online)s?[-_]*(?:count|num|total)"
    r"|ratings?[-_]*(?:count|total)|(?:fa|bi|icon)-eye\b"
    r"|(?<!\S)(?:post|page|article)?[-_]*(?:views|visits|visitors|hits|likes)(?!\S)"
)
LOADING_WORDS = (  # for walls/ and script_signs.py too
    r"loading|please wait|chargement|wird geladen|lädt|laden|cargando|carregando|caricamento|laddar"
    r"|ładowanie|yükleniyor|загрузка|読み込み中|加载中|正在加载|載入中|로딩 ?중|جار\S* التحميل"
)
LOADING = rf"^\W*(?:{LOADING_WORDS})(?:\W*|(?:,? \w+){{1,4}} ?(?:…|\.\.\.))$|^tweets by @?\w+$"
FINGERPRINT = _any(r"sha-?\d|md5|checksum|fingerprint|wallet|address|\b(key|code)\b|coupon|voucher")
STOCK = (
    r"(?<![\d.,])[1-9][\d,]*\+? (?:(?:items?|units?|pieces?|pcs|stück|unidades|pezzi) )?"
    r"(?:left\b|in stock|(?:available|disponib\w+|verfügbar|vorrätig)\W*$|remaining in stock"
    r"|en stock|auf lager|op voorraad|в наличии)"
    r"|(?:stock|nur noch|plus que|quedan|restam|disponibili|na stanie|осталось"
    r"|残り|仅剩|库存|在庫|재고)"
    r"[:：]? ?\(?[1-9]\d*(?! ?(?:days|tage|jours|d[ií]as|дн|日|天|\d))"
)
EFFECTIVE = _any(
    r"(?:effective|last (?:updated|revised|modified)|(?<!licen.e, )version|gültig ab|vigueur"
    r"|vigencia).{0,25}\d"
)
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

# For zone_rules.py
NOTICE = _any(
    r"(?:©|\(c\)|copyright).{0,60}?(?:19|20)\d\d|^©|(?:\d|copyright) ?©"
    r"|rights reserved|droits réservés|Rechte vorbehalten"
)
CONSENT = _any(
    r"cookie|consent|traceurs|einwillig|datenschutz|privacy|ciastecz|çerez|eväste|kakor|süti"
    r"|куки|クッキー|쿠키|ملفات تعريف|עוגיות"
)
ACCEPT = _any(
    r"\b(?:accept|agree|allow|got it|ok\b|reject|decline|refus|akzept|zustimm|ablehn|acept|rechaz"
    r"|accett|aceit|akkoord|akcept|zgadzam|godkänn|hyväksy|kabul|souhlas|принять|соглас)"
    r"|同意|接受|동의|قبول|موافق"
)
RECOMMENDED = _any(
    r"you(?:.ll| may| might| could| will| also) (?:\w+ ){0,2}(?:like|love|enjoy|interested)"
    r"|\balso (?:bought|viewed|liked|read)|recently viewed"
    r"|recommended for you|more like this|bought together|read next"
    r"|^(?:related|similar|recommended|suggested) (?:products|items|videos|content|jobs|listings)"
    r"|^(?:related|similar|recommended|popular|trending|more) (?:articles|posts|stories|reads)"
    r"|^most (?:read|viewed)"
    r"|(?:aimerez|aimer) aussi|(?:articles|produits) (?:similaires|associés|liés)|lire aussi"
    r"|(?:vus|consultés) récemment"
    r"|récemment (?:vus|consultés)|könnten? .*(?:gefallen|interessieren)|ähnliche \w+|kauften auch"
    r"|zuletzt angesehen|(?:puede|podría|pueda) (?:interesar|gustar)|\w+ relacionad[oa]s"
    r"|potrebbe\w* (?:anche )?(?:interessar|piacer)|\w+ correlati|gerelateerde|podobne \w+"
    r"|похожие|рекомендуем|関連(?:記事|商品)|あなたへのおすすめ|最近(?:見た|チェック|浏览)|猜你喜欢|相关(?:推荐|文章)"
    r"|vist[oi]s? (?:recientemente|recentemente|di recente)|(?:onlangs|recent) bekeken"
    r"|ostatnio oglądane|вы (?:недавно )?смотрели|최근 본|こちらもおすすめ"
    r"|추천 상품|관련 기사|قد يعجبك|ذات صلة"
)
ADVERT = _any(
    r"\W*(?:advertisement|sponsored|ad|anzeige|werbung|publicité|publicidad|реклама|広告)\W*"
)
FOOTER_LINK = _any(
    r"privacy|terms|legal|imprint|impressum|datenschutz|confidentialite|privacidad|cookie|contact"
    r"|kontakt|about|careers|/(?:www\.)?(?:twitter|x|facebook|linkedin|instagram|youtube)\.com"
)
SHARING = _any(r"shar(?:e|ing)|intent/|^mailto:\?|facebook\.com|linkedin\.com|twitter\.com")
