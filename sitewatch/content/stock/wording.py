"""Stock as shops say it, in their text and in their data."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from sitewatch.content.html.struck import live
from sitewatch.vocabulary import Availability

_LABEL_WORDS = 7  # "Sold out" is a state, and a sentence that mentions it is a message
_LONGEST_LINE = 160  # characters

# In this order, since "not in stock" holds "in stock". Each is about stock wherever it stands.
_PHRASES: dict[Availability, str] = {
    "out_of_stock": r"out[ _-]?of[ _-]?stock|sold[ _-]?out|(?:not|no longer|\b0) in stock|no stock"
    r"|back in stock (?:soon|on|in)|when (?:\w+ ){0,3}in stock|^discontinued|fully booked"
    r"|ausverkauft|vergriffen|ausgebucht|nicht (?:mehr )?(?:auf lager|vorrätig|lieferbar)"
    r"|épuisée?s?|rupture de stock|en rupture|hors stock|(?:pas|plus) en stock"
    r"|agotad[oa]s?|sin (?:stock|existencias)|fuera de stock|no hay existencias|esaurit[oaie]"
    r"|esgotad[oa]s?|(?:fora de|sem) (?:estoque|stock)|uitverkocht|niet (?:meer )?op voorraad"
    r"|slutsåld|slut i lager|(?:ej|inte) i lager|ikke på lager|udsolgt|utsolgt|loppuunmyyty"
    r"|ei varastossa|wyprzedan[eya]|brak (?:w magazynie|na stanie|towaru)|vyprodáno|není skladem"
    r"|elfogyott|nincs (?:raktáron|készleten)|stoc epuizat|tükendi|stokta yok|εξαντλήθηκε"
    r"|нет в наличии|распродано?|немає в наявності|hết hàng|stok habis|สินค้าหมด"
    r"|在庫(?:なし|切れ|が?ありません)|売り?切れ|品切れ|完売|[缺无無][货貨]|售[罄完]"
    r"|품절|재고 ?없음|غير متوفر|نفد\w* (?:من )?(?:الكمية|المخزون)|אזל\w* (?:מה|ה)מלאי|לא במלאי",
    "preorder": r"pre[ _-]?orders?|back[ _-]?order(?:ed)?|pre-?sale$|vorbestell\w+|pré-?commande\w*"
    r"|pre-?venta|preordin\w+|pré-?venda|förbeställ\w*|przedsprzedaż\w*|předobjedn\w+|ön sipariş"
    r"|предзаказ\w*|под заказ|予約(?:受付中?|販売|注文)|[预預][售购購]|예약 ?(?:판매|주문)",
    "in_stock": r"in[ _-]?stock|low (?:on )?stock|limited (?:stock|availability)|only \d+ left"
    r"|auf lager|vorrätig|lagernd|lieferbar|en stock|hay existencias|in magazzino"
    r"|em (?:estoque|stock)"
    r"|op voorraad|i lager|på lager|varastossa|w magazynie|na stanie|skladem|raktáron|készleten"
    r"|în stoc|stokta|в наличии|в наявності|còn hàng|มีสินค้า|在庫(?:あり|有り?)|[有现現][货貨]"
    r"|재고 ?있음|متوفر|במלאי",
}
# These are said of features and downloads too, so they count only as a whole label.
_LABELS: dict[Availability, str] = {
    "out_of_stock": r"unavailable|(?:not|no longer) available|nicht (?:mehr )?verfügbar"
    r"|indispon[ií](?:ble|vel)|non? disponibi?le|niet (?:beschikbaar|leverbaar)|niedostępn[yae]",
    "in_stock": r"available|verfügbar|dispon[ií](?:bi?les?|vel)|beschikbaar|leverbaar|dostępn[yae]",
}
_FILLERS = (
    r"(?:(?:this|the|item|product|is|now|currently|temporarily|sorry|again|back|online|derzeit"
    r"|zurzeit|momentan|leider|sofort|wieder|artikel|actuellement|produit|producto|produkt|ce|est"
    r"|actualmente|temporalmente|tijdelijk|availability|status|stock|\d+)\b\W*)*"
)
# What a shop offers in place of saying so.
_BUTTONS: dict[Availability, str] = {
    "out_of_stock": r"(?:notify|e-?mail|alert) me(?: when .*)?|join (?:the )?wait(?:ing )?list"
    r"|benachrichtig\w+(?: mich)?|(?:me )?préven\w+(?:-moi)?|avísame|avvisami|avise-me",
    "in_stock": r"add to (?:\w+ )?(?:cart|basket|bag|trolley)|buy(?: it)?(?: now| tickets?)?"
    r"|(?:order|book) now|purchase|reserve(?: now)?|(?:get|book) tickets?"
    r"|in den (?:warenkorb|einkaufswagen)(?: legen)?|zum warenkorb hinzufügen"
    r"|(?:jetzt )?(?:kaufen|bestellen|buchen)|osta|προσθήκη στο καλάθι|thêm vào giỏ(?: hàng)?"
    r"|commander|réserver"
    r"|ajouter au panier|acheter|(?:añadir|agregar) a(?:l| la) (?:carrito|cesta|bolsa)"
    r"|comprar(?: ahora| agora)?|aggiungi al carrello|acquista(?: ora)?|adicionar ao carrinho"
    r"|(?:toevoegen aan|in) winkel(?:wagen|mand)\w*|lägg (?:till )?i (?:varu|kund)\w+|køb|kjøp|köp"
    r"|l[æe]gg? i (?:handle)?kurv\w*|lisää ostoskoriin|(?:dodaj )?do koszyka|(?:přidat )?do košíku"
    r"|kosárba|adaugă în coș|sepete ekle|(?:добавить )?в корзину|купить|купити"
    r"|カートに(?:入れる|追加)\w*|加入[购購]物[车車]|立即[购購][买買]|장바구니(?: ?담기)?|구매하기"
    r"|أضف إلى السلة|הוספה לסל",
}
# The values of schema.org's ItemAvailability, and of Open Graph.
_VALUES: dict[str, Availability] = {
    **dict.fromkeys(("instock", "limitedavailability", "onlineonly", "instoreonly"), "in_stock"),
    **dict.fromkeys(("outofstock", "oos", "soldout", "discontinued", "reserved"), "out_of_stock"),
    **dict.fromkeys(("preorder", "presale", "backorder", "madetoorder", "pending"), "preorder"),
    "availablefororder": "preorder",
}
# As in "Add the jacket to cart", "Buy for $40" and "Add to cart (1)".
_PARTICULARS = re.compile(r"(?<=^add ).*(?=\bto \w+\W*$)|(?: for)? [^\w\s]*\d.*", re.IGNORECASE)
# Scripts without spaces have no edge of a word.
_START, _END = r"(?<![a-zß-ÿа-я])", r"(?![a-zß-ÿа-я])"


class StockLabel(NamedTuple):
    """What one line says of stock."""

    availability: Availability
    rest: str  # its other words, such as a product's name or a size
    is_button: bool = False  # it only offers to buy, or to be told


@cache
def _patterns() -> list[tuple[Availability, re.Pattern[str], bool]]:
    kinds = (
        (_PHRASES, rf"(?:^\W*{_FILLERS})?{_START}(?:{{}}){_END}\W*{_FILLERS}", False),
        (_LABELS, rf"(?:^|[:(|–—]| - )\W*{_FILLERS}(?:{{}}){_END}\W*{_FILLERS}$", False),
        (_BUTTONS, r"^\W*(?:{})\W*$", True),
    )
    return [
        (state, re.compile(frame.replace("{}", words), re.IGNORECASE), is_button)
        for table, frame, is_button in kinds
        for state, words in table.items()
    ]


@lru_cache(maxsize=4096)
def stock_label(line: str, *, in_sentence: bool = False) -> StockLabel | None:
    """What a label, or a line that opens with one, says. `in_sentence`, any line that has one."""
    line = live(line).strip() if len(line) <= _LONGEST_LINE else ""
    for state, pattern, is_button in _patterns():
        if found := pattern.search(line):
            if found.start() and len(line.split()) >= _LABEL_WORDS and not in_sentence:
                return None
            rest = re.findall(r"\w+", f"{line[: found.start()]} {line[found.end() :]}")
            return StockLabel(state, " ".join(rest), is_button)
    return None


def says_stock(text: str | None) -> bool:
    """Whether the text is a statement of stock, such as "Sold out"."""
    stock = stock_label(text or "")
    return stock is not None and not stock.is_button


def is_buy_button(label: str) -> bool:
    """Also for one that names its product or its price."""
    stock = stock_label(_PARTICULARS.sub("", label))
    return stock is not None and not stock.rest and stock.availability != "out_of_stock"


def availability_of(value: str | None) -> Availability | None:
    """For a value of JSON-LD, microdata or Open Graph."""
    return _VALUES.get(re.sub(r".*[/:]|[\W_]", "", value or "").lower())
