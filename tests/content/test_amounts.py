import random
from decimal import Decimal

import pytest

from sitewatch.content.amounts import find_prices, is_price, read_numbers, read_prices, with_amounts
from sitewatch.content.values import Change


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("$249", "249", "$"),
        ("Only $1,234.56.", "1234.56", "$"),
        ("US$ 5", "5", "US$"),
        ("$20 CAD", "20", "CAD"),
        ("$.99", "0.99", "$"),
        ("$0.002 per request", "0.002", "$"),
        ("$1.125 per million tokens", "1.125", "$"),
        ("$19.990", "19990", "$"),
        ("1.234,56 €", "1234.56", "€"),
        ("1.234 €", "1234", "€"),
        ("1 234,56\u00a0€", "1234.56", "€"),
        ("1\u202f234 EUR", "1234", "EUR"),
        ("49€99", "49.99", "€"),
        ("iPhone 15 € 799,00", "799.00", "€"),
        ("CHF 1'234.50", "1234.50", "CHF"),
        ("Fr. 20.–", "20", "Fr."),
        ("₹1,23,456", "123456", "₹"),
        ("Rs. 12,34,567.50", "1234567.50", "Rs."),
        ("249,-", "249", None),
        ("1 299:-", "1299", None),
        ("249,- Kč", "249", "Kč"),
        ("kr 1 299,-", "1299", "kr"),
        ("199 kr/mån", "199", "kr"),
        ("49,99 zł", "49.99", "zł"),
        ("R$ 1.299,90", "1299.90", "R$"),
        ("Rp150.000", "150000", "Rp"),
        ("1 500 руб.", "1500", "руб."),
        ("月額１，９８０円です", "1980", "円"),
        ("价格￥99起", "99", "￥"),
        ("每月30元起", "30", "元"),
        ("1.5万円", "15000", "円"),
        ("1万2000円", "12000", "円"),
        ("9,900원", "9900", "원"),
        ("١٬٢٣٤٫٥٠ ر.س", "1234.50", "ر.س"),
        ("\u200f99.90\u00a0\u200f₪", "99.90", "₪"),
        ("KWD 1.250", "1.250", "KWD"),
        ("PHP 1,499", "1499", "PHP"),
        ("-$5.00", "-5.00", "$"),
        ("−5 €", "-5", "€"),
        ("Team - $5", "5", "$"),
        ("$1.5M raised", "1500000", "$"),
        ("$49 100 seats", "49", "$"),
        ("5 $10", "10", "$"),
        ("In 2024 249 €", "249", "€"),
        ("Team$49/mo", "49", "$"),
    ],
)
def test_a_price_is_read_as_the_world_writes_it(text, amount, currency):
    assert [(str(p.amount), p.currency) for p in find_prices(text)] == [(amount, currency)]


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        *((text, "64.50") for text in ("64, 50 €", "64 ,50 €", "64 , 50 €", "64. 50 EUR")),
        *((text, "64.50") for text in ("€ 64, 50", "$64. 50/mo", "64,\u00a050\u00a0€", "64, 50")),
        *((text, "64.50") for text in ("Ab 64, 50 € im Monat", "Team: 64, 50 zł", "Team 64 ,50 €")),
        *((text, "1234.50") for text in ("1.234, 50 €", "1 234, 50 €", "$1,234. 50 per seat")),
        ("Team 64, 00 €", "64.00"),
        ("64, - €", "64"),
        ("79, 50 € 64, 50 €", "79.50 64.50"),
        ("64, 50 – 79, 50 €", "64.50 79.50"),
        ("64, 50 and 30 €", "30"),
        ("10, 20, 50 €", "50"),
        ("10, 20–30 €", "20 30"),
        ("64, 500 €", "500"),
        ("€10, 20, 50", "10"),
        ("$10, $20", "10 20"),
        ("$64, 50 seats", "64"),
        ("It costs $64. 50% goes to us.", "64"),
        *((text, "50") for text in ("Size 42, 50 €", "On May 12, 50 € is due", "1. 50 €")),
        *((text, "50") for text in ("2026-05-12, 50 €", "12.05.2026, 50 €", "at 12:30, 50 €")),
    ],
)
def test_a_space_before_the_cents_is_told_from_one_between_two_numbers(text, amounts):
    assert " ".join(str(price.amount) for price in read_prices(text)) == amounts


@pytest.mark.parametrize("text", ["$10–20", "$10-$20", "10-20 €", "10 € - 20 €", "10,00 € 20,00 €"])
def test_a_range_has_two_ends(text):
    assert [price.amount for price in find_prices(text)] == [10, 20]


@pytest.mark.parametrize(
    "text",
    [
        *("249", "Version 3.11.2", "PHP 8.2", "TRY 30 days", "R 4.3.1", "12 krill", "5 Europe"),
        *("10 Ftp servers", "$HOME", "2026-01-05", "ARM64", "1,2,-3", "USDA 2020", "Free"),
    ],
)
def test_a_plain_number_or_a_version_is_no_price(text):
    assert find_prices(text) == []


def test_the_decimal_key_settles_what_is_ambiguous():
    assert read_prices("1,799 €")[0].amount == 1799
    assert read_prices("1,799 €", ",")[0].amount == Decimal("1.799")
    assert read_prices("1.799 €", ".")[0].amount == Decimal("1.799")
    assert read_numbers("1.234", ",")[0].amount == 1234
    assert read_numbers("12.5", ",")[0].amount == Decimal("12.5")


@pytest.mark.parametrize(
    ("text", "number"),
    [("1,204 stars", "1204"), ("−3,5 °C", "-3.5"), ("99.95%", "99.95"), ("12.4k", "12400")],
)
def test_numbers(text, number):
    assert str(read_numbers(text)[0].amount) == number


def test_what_counts_as_a_price_and_little_else():
    assert all(map(is_price, ["$49/mo", "ab 9,99 € pro Monat", "Free", "無料"]))
    assert not any(map(is_price, ["Free shipping", "49", "Orders over $50 ship within two days."]))


@pytest.mark.parametrize(
    ("previous", "current", "expected"),
    [
        ("$249", "$299", ("249", "299", "$", "product")),
        ("$9 a month, $90 a year", "$9 a month, $99 a year", ("90", "99", "$", "product")),
        ("Free", "5 €", ("0", "5", "€", "product")),
        ("$249", "Contact us", ("249", None, "$", "product")),
        ("25", "20", ("25", "20", None, "message")),
        ("$5 today", "$5 tomorrow", (None, None, None, "message")),
        ("3.11.1", "3.11.2", (None, None, None, "message")),
    ],
)
def test_a_change_carries_the_amounts_that_moved(previous, current, expected):
    values = {"previous_value": previous, "current_value": current}
    place = {"region": "Team", "place": "Team", "layer": "message", "confidence": "anchored"}
    change = with_amounts(Change(kind="changed", **values, **place))
    assert (
        change.previous_amount,
        change.current_amount,
        change.currency,
        change.layer,
    ) == expected


def test_any_amount_survives_any_spelling():
    rng = random.Random(1)
    for _ in range(2000):
        amount = Decimal(rng.randrange(10 ** rng.randint(1, 10))).scaleb(-2)
        group, point = rng.choice([",.", ".,", " ,", "'.", "\u202f,", ("", "."), ("", ",")])
        numeral = f"{amount:,}".translate({ord(","): group, ord("."): point})
        price = rng.choice(["€{}", "{} €", "CHF {}", "{} zł", "{}円", "${}"]).format(numeral)
        text = f"Now at {price}, while it lasts"
        (found,) = find_prices(text)
        assert (found.amount, text[found.start : found.end]) == (amount, price)


def test_no_text_breaks_the_reader():
    rng = random.Random(2)
    for _ in range(5000):
        text = "".join(rng.choices("0019٣５.,,٫' -–$€k万R:", k=rng.randint(1, 12)))
        for price in read_prices(text, rng.choice([None, ".", ","])):
            assert 0 <= price.start < price.end <= len(text) and price.amount.is_finite()
