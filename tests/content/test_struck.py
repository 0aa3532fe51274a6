import pytest

from sitewatch.content import as_markdown
from tests.content.pages import compared, edited, page, values, version_of


def changes(before, after):
    return compared(page(before), page(after)).changes


@pytest.mark.parametrize(
    "struck",
    [
        "<li><s>Early bird: $60</s></li>",
        "<li><del>Early <b>bird</b>: </del><del>$60</del></li>",
        "<li><strike>Early\n bird: $60</strike></li>",
        '<li><span style="text-decoration: line-through">Early bird: $60</span></li>',
        '<li style="color:red;text-decoration-line:line-through">Early bird: $60</li>',
        '<li class="text-sm line-through">Early bird: $60</li>',
        "<li><del><p>Early bird: $60</p></del></li>",
    ],
)
def test_an_offer_that_is_struck_out_has_no_price(struck):
    [change] = edited(
        "<ul>@@<li>Standard: $90</li></ul>", "<li>Early bird: $60</li>", struck
    ).changes
    assert values([change]) == [("Early bird: $60", "~~Early bird: $60~~")]
    assert (change.previous_amount, change.current_amount) == ("60", None)
    assert change.region == "Harbour › Early bird"


WOO = (
    '<p class="price"><del aria-hidden="true"><span><bdi><span>$</span>249.00</bdi></span></del> '
    '<span class="screen-reader-text">Original price was: $249.00.</span>'
    '<ins aria-hidden="true"><span><bdi><span>$</span>199.00</bdi></span></ins>'
    '<span class="screen-reader-text">Current price is: $199.00.</span></p>'
)


@pytest.mark.parametrize(
    "sale",
    [
        "<p><s>$249</s>$199</p>",
        "<p><b>$199</b><del>$249</del></p>",
        "<p><s>$299</s> $199</p>",
        "<p><s>$249</s></p><p>$199</p>",
        "<p>$199</p><p><s>$249</s></p>",
        WOO,
    ],
)
def test_the_amounts_of_a_sale_are_the_live_prices(sale):
    [start], [end] = changes("<p>$249</p>", sale), changes(sale, "<p>$249</p>")
    assert "~~$2" in start.current_value
    assert (float(start.previous_amount), float(start.current_amount)) == (249, 199)
    assert (float(end.previous_amount), float(end.current_amount)) == (199, 249)


def test_each_struck_sentence_reads_so():
    text = "Open daily. {}Dogs are welcome. So are cats. Bring a lead.{} Entry is free."
    found = changes(f"<p>{text.format('', '')}</p>", f"<p>{text.format('<s>', '</s>')}</p>")
    assert values(found) == [
        (
            "Dogs are welcome. So are cats. Bring a lead.",
            "~~Dogs are welcome.~~ ~~So are cats.~~ ~~Bring a lead.~~",
        )
    ]


def test_other_markup_for_the_same_stroke_is_no_change():
    assert not changes("<p><s>Dogs</s> and cats<s></s></p>", "<p><del>Dogs </del>and cats</p>")


def test_markdown_keeps_the_stroke():
    assert "\n~~$249~~ $199\n" in as_markdown(version_of(page("<p><s>$249</s>$199</p>")))
