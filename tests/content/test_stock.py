# ruff: noqa: E501
import pytest

from sitewatch.config.model import Region
from tests.content.pages import Watch, edited, page, values, version_of

LD = '<script type="application/ld+json">{"@type":"Product","offers":{"availability":"https://schema.org/%s"}}</script>'
MICRODATA = '<link itemprop="availability" href="https://schema.org/%s">'
OG = '<meta property="product:availability" content="%s">'
RADIO = '<fieldset><input type="radio" id="s"><label for="s">S</label><input type="radio" id="m" %s><label for="m">M</label></fieldset>'
# Each is a template, with what it holds when sold out and when in stock.
SIGNS = {
    "button": ("<button %s>Add to basket</button>", "disabled", ""),
    "button in any language": ('<button name="add" %s>Dodaj</button>', "disabled", ""),
    "input": ('<input type="submit" value="In den Warenkorb" %s>', "disabled", ""),
    "link": ('<a class="btn %s" href="#">Ajouter au panier</a>', "disabled", ""),
    "option": ("<select><option>S</option><option %s>M</option></select>", "disabled", ""),
    "radio": (RADIO, 'class="disabled"', ""),
    "swatch": ('<p><span class="swatch">41</span> <span class="swatch %s">42</span></p>', "disabled", ""),
    "class": ('<ul><li>S</li><li class="size %s">M</li></ul>', "sold-out", ""),
    "class of the whole": ('<div class="product %s"><p>Wool</p><p>Blue</p></div>', "outofstock", "instock"),
    "button with a name": ("<button %s>Add the jacket to cart</button>", "disabled", ""),
    "button of a cart's form": ('<form action="/cart/add"><button type="submit" %s>Mine!</button></form>', "disabled", ""),
    "button with an icon": ('<p>Wool</p><button aria-label="Buy for $40" %s></button>', "disabled", ""),
    "swatch with a name": ('<div class="swatches"><button title="Blue" %s></button></div>', "disabled", ""),
    "data": ('<ul><li>XS</li><li data-stock="%s">XL</li></ul>', "out-of-stock", "in-stock"),
    "invisible badge": ('<p>Silk <b style="%s">Esaurito</b></p>', "", "visibility: hidden"),
    "empty badge": ("<p>Wool %s</p>", '<span class="badge--soldout"></span>', ""),
    "hidden": ("%s", "<p hidden>In stock</p><p>Sold out</p>", "<p>In stock</p><p hidden>Sold out</p>"),
    "hidden badge": ('<p>Wool <b style="%s">Agotado</b></p>', "", "display: none"),
    "JSON-LD": (LD, "OutOfStock", "InStock"),
    "microdata": (MICRODATA, "SoldOut", "InStock"),
    "Open Graph": (OG, "oos", "instock"),
    "words": ("<p>%s</p>", "Out of stock", "5 in stock"),
    "a badge": ("%s", "<p>Sold out</p>", ""),
    "the button's words": ("<button>%s</button>", "Sold out", "Add to cart"),
    "a size's words": ("<select><option>S</option><option>M%s</option></select>", " - Unavailable", ""),
    "a sentence": ("<p>%s</p>", "This product is currently out of stock and unavailable.", "In stock"),
    "German": ("<p>%s</p>", "Derzeit nicht verfügbar", "Sofort lieferbar, Lieferzeit 1 bis 3 Tage ab Werk"),
    "French": ("<p>%s</p>", "Rupture de stock", "Disponible"),
    "Russian": ("<p>%s</p>", "Нет в наличии", "В наличии"),
    "a class in any language": ('<p class="stock %s</p>', 'out-of-stock">Nėra', 'in-stock">Turime'),
    "a count": ("<p>%s in stock</p>", "0", "4"),
    "Japanese": ("<p>%s</p>", "在庫なし", "在庫あり"),
}  # fmt: skip


def states(before, after, **rules):
    changes = edited("<p>$40</p>@@", before, after, **rules).changes
    return [(change.aspect, change.availability) for change in changes]


@pytest.mark.parametrize(("markup", "out", "back"), SIGNS.values(), ids=SIGNS)
def test_each_sign_of_stock_is_a_state(markup, out, back):
    out, back = markup % out, markup % back
    assert states(out, back) == [("state", "in_stock")]
    assert states(back, out) == [("state", "out_of_stock")]
    assert (
        version_of(page(f"<p>$40</p>{out}")).digest != version_of(page(f"<p>$40</p>{back}")).digest
    )


def test_all_signs_together_are_one_change():
    out, back = (
        "".join(
            f"<p>Detail {name}.</p><div>{sign[0] % sign[side]}</div>"
            for name, sign in SIGNS.items()
        )
        for side in (1, 2)
    )
    assert states(out, back) == [("state", "in_stock")]
    assert states(back, out) == [("state", "out_of_stock")]


def test_a_region_tells_it_in_place_of_the_rest():
    out, back = (
        f'<p id="stock">{words}</p>{LD % value}<button {state}>Buy</button>'
        for words, value, state in (
            ("Sold out", "SoldOut", "disabled"),
            ("Pre-order", "PreOrder", "disabled"),
        )
    )
    regions = (Region(name="Stock", css="#stock"),)
    assert states(out, back, regions=regions) == [("state", "preorder")]


CARDS = {
    "WooCommerce": (
        '<li class="product post-{n} {0}"><a href="/p/{n}"><h2>{name}</h2><span>$4{n}</span></a>'
        '<a href="/p/{n}" class="button">{1}</a></li>',
        ("outofstock", "Read more"),
        ("instock", "Add to cart"),
    ),
    "Shopify": (
        '<li class="grid__item"><div class="card"><h3><a href="/p/{n}">{name}</a></h3>'
        '<div class="price {0}"><div><span>Regular price</span> $4{n}</div><div>Unit price</div></div>'
        '<div class="card__badge">{1}</div></div></li>',
        ("price--sold-out", "<span>Sold out</span>"),
        ("", ""),
    ),
    "Magento": (
        '<li class="item"><strong><a href="/p/{n}">{name}</a></strong><div>$4{n}</div>{0}</li>',
        ('<div class="stock unavailable"><span>Out of stock</span></div>',),
        ('<form><button class="action tocart"><span>Add to Cart</span></button></form>',),
    ),
    "PrestaShop": (
        '<article><h2><a href="/p/{n}">{name}</a></h2><div>4{n},00 €</div><ul>{0}</ul></article>',
        ('<li class="product-flag out_of_stock">Rupture de stock</li>',),
        ("",),
    ),
    "buttons": (
        "<div><b>{name}</b><p>$4{n}</p><button {0}>Buy</button></div>",
        ("disabled",),
        ("",),
    ),
    "rows": ("<tr><td>{name}<td>$4{n}<td>{0}</tr>", ("Sold out",), ("In stock",)),
    "lines": ("<li>{name}: {0}</li>", ("sold out",), ("in stock",)),
}


@pytest.mark.parametrize("shop", CARDS)
def test_each_product_of_a_listing_is_its_own(shop):
    card, out, back = CARDS[shop]
    names = ["Kettle", "Toaster", "Blender", "Mixer"]

    def listing(*stock):
        cards = (card.format(*stock[n], n=n, name=name) for n, name in enumerate(names))
        return "<{0}>{1}</{0}>".format("table" if shop == "rows" else "ul", "".join(cards))

    changes = edited("@@", listing(out, out, back, out), listing(back, back, out, out)).changes
    assert [(each.product, each.availability) for each in changes] == [
        ("Kettle", "in_stock"),
        ("Toaster", "in_stock"),
        ("Blender", "out_of_stock"),
    ]
    assert all(each.product in f"{each.region} {each.current_value}" for each in changes)


def test_sizes_that_come_back_together_are_named_together():
    sizes = (
        "<p>$40</p><select><option @@>S</option><option>M</option><option @@>L</option></select>"
    )
    assert values(edited(sizes, "disabled", "").changes) == [
        ("S (out of stock)\nL (out of stock)", "S (in stock)\nL (in stock)")
    ]


@pytest.mark.parametrize(
    ("markup", "old", "new"),
    [
        ("<div @@><p>In stock</p></div>", "hidden", ""),
        ('<div role="tabpanel" @@>Sold out</div>', "hidden", ""),
        ('<ul class="menu" @@><li>Pre-orders</li></ul>', "hidden", ""),
        ("<button @@>Next</button>", "disabled", ""),
        ('<button role="tab" @@>Reviews</button>', "disabled", ""),
        ('<select><option value="" @@>Choose a size</option></select>', "disabled", ""),
        (
            '<nav><a href="/">Home</a><a href="/a">Shop</a><a href="/b" class="@@">Hats</a></nav>',
            "sold-out",
            "",
        ),
    ],
)
def test_what_only_opens_or_is_no_product_is_no_change(markup, old, new):
    assert states(markup.replace("@@", old), markup.replace("@@", new)) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<p>Available in three colours</p>", "<p>Available in four colours</p>"),
        ("", "<p>Last year, our summer camp sold out in two days.</p>"),
        ("<ul><li>Kettle: sold out</li></ul>", ""),
        ("<p>In stock</p>", "<p>Low stock</p>"),
        ("<button>Add to cart</button>", "<button>Add to bag</button>"),
    ],
)
def test_other_edits_that_mention_stock_are_text(old, new):
    assert states(old, new) == [("text", None)]


def test_an_ignored_button_is_no_change():
    assert states("<button disabled>Buy</button>", "<button>Buy</button>", ignore=("button",)) == []


def test_a_restock_that_the_second_fetch_lacks_waits():
    out, back = "<p>$40</p><button disabled>Buy</button>", "<p>$40</p><button>Buy</button>"
    watch = Watch(out)
    assert watch.check(back, out) == []
    assert [change.availability for change in watch.check(back)] == ["in_stock"]


@pytest.mark.parametrize("name", ["option", "class", "hidden badge", "microdata", "radio"])
def test_a_sign_changes_the_digest_also_of_a_page_without_a_price(name):
    """A check compares two versions only if their digests differ."""
    markup, *values = SIGNS[name]
    assert len({version_of(page(markup % each)).digest for each in values}) == 2


@pytest.mark.parametrize(
    ("markup", "flag"),
    [
        ('<div class="size-guide"><button role="tab" %s>cm</button></div>', "disabled"),
        ('<div class="variant-slider"><button %s>‹</button></div>', "disabled"),
        ("<select><option selected %s>Choose</option><option>Oslo</option></select>", "disabled"),
        (
            '<button aria-controls="x" aria-expanded>Oslo</button><p id="x" %s>Sold out</p>',
            "hidden",
        ),
    ],
)
def test_tabs_arrows_prompts_and_panels_say_nothing_of_stock(markup, flag):
    assert states(markup % flag, markup % "") == []
