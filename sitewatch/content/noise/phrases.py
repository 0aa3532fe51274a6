"""Wording that backs up other evidence. No passage is muted for its words alone."""

import re


def _any(*expressions: str) -> re.Pattern[str]:
    return re.compile("|".join(expressions), re.IGNORECASE)


NOTICE = _any(
    r"(?:©|\(c\)|copyright).{0,60}?(?:19|20)\d\d|^©|\d ?©"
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
AVAILABILITY = _any(
    r"\bstock\b|sold out|\b(?:un)?availab|pre-?order|back-?order|discontinued"
    r"|verfügbar|lieferbar|auf lager"
    r"|ausverkauft|disponib|épuisé|agotado|esaurito|esgotado|voorraad|uitverkocht|dostępn|наличии"
    r"|在庫|売り切れ|有货|缺货|售罄|품절|재고|متوفر|במלאי"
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
