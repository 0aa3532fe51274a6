"""Content that resembles a footer, a banner, a menu or a list of recommendations."""

import pytest

from tests.content.pages import INTRO, edited, page, plain_page

FOOT = "<footer>© Harbour Supply</footer>"


def each(template, names=("Ropes", "Paint", "@@", "Oars", "Sails")):
    return "".join(template.format(name=name, at=at) for at, name in enumerate(names))


LINKS = each('<li><a href="/m/{at}">{name} and Sons</a></li>')
SOCIAL = '<a href="//facebook.com/{at}">Facebook</a> <a href="//linkedin.com/{at}">LinkedIn</a>'
LEGAL = '<a href="/terms">Terms</a> <a href="/privacy">Privacy</a> <a href="/x">@@</a>'
SOLO = '<div><h3>Solo</h3><p>$5</p><a href="/buy">Start a trial</a></div>'


@pytest.mark.parametrize("frame", [page, plain_page])
@pytest.mark.parametrize(
    "markup",
    [
        each('<div class="ad"><a href="/{at}">{name} wanted</a></div>'),
        each('<div class="announcement"><p>{name}</p><button class="close">x</button></div>'),
        each(f'<div class="member"><b>{{name}}</b> {SOCIAL}</div>', ("Ropes", "Oars", "@@")),
        "<ul>" + each('<li><a href="/firms/{at}/about">{name}</a>') + "</ul>",
        f"<div>{LEGAL}</div>",
        f"<h2>Stores</h2><nav><ul>{LINKS}</ul></nav>",
        f"<section><h2>More articles</h2><ul>{LINKS * 12}</ul></section>",
        '<section><h2>Pay as you would like</h2><p><a href="/c">By card</a> or @@</p></section>',
        '<div id="copyright"><h2>Copyright</h2><p>Do not copy our @@.</p></div>',
        "<footer>Prices include @@.</footer>",
        '<footer>Effective 1 May for @@ · <a href="/old">Earlier terms</a></footer>',
        '<div class="promo-banner">@@ go on 1 May 2026 <a href="/n">More</a></div>',
        '<div class="job promoted"><p>Sponsored</p><h3>Maker of @@</h3></div>',
        '<div class="upsell"><a href="/a">@@ for $5 a month</a></div>',
        '<div class="cookies"><dl><dt>id<dd>Cookie for @@</dl><button>Accept</button></div>',
        f'<div><h3>Recommended for you</h3><p>@@ $9</p><a href="/buy">Start now</a></div>{SOLO}',
    ],
)
def test_entries_are_content(frame, markup):
    changes = edited(markup, "Anchors", "Fenders", lambda body: frame(body, below=FOOT)).changes
    assert "Fenders" in changes[0].current_value


@pytest.mark.parametrize("name", ["sidebar-wrap", "swiper"])
def test_links_that_are_much_of_a_short_page_are_content(name):
    assert edited(f'<ul class="{name}">{LINKS * 3}</ul>', "Anchors", "Fenders").changes


@pytest.mark.parametrize(
    ("above", "below", "old", "new"),
    [
        ("", f"<section><h2>All members</h2><ul>{LINKS * 3}</ul></section>", "Anchors", "Fenders"),
        ("", '<div class="sticky-footer"><p>@@</p><button>Buy</button></div>', "$29", "$34"),
        ('<div class="page-header"><p>Effective @@ 2026</p></div>', "", "1 May", "1 June"),
        ('<div class="banner"><h2>The finest @@ on the coast</h2></div>', "", "ropes", "sails"),
    ],
)
def test_content_goes_on_outside_main(above, below, old, new):
    source = f"{above}<main>{INTRO * 2}</main>{below}{FOOT}"
    assert new in edited(source, old, new, frame=str).changes[0].current_value


def test_a_plan_s_name_is_found_over_its_slogan():
    cards = each(
        "<div><p>Plan {at}</p><h3>All that a crew of {at} needs</h3><p>{name}</p></div>",
        ("$5", "@@"),
    )
    (change,) = edited(cards, "$8", "$9").changes
    assert "Plan 1" in change.region


@pytest.mark.parametrize(
    "price", ["<div>USD</div><div>{name}</div>", "<div>{name}</div><div>USD</div>"]
)
def test_a_currency_code_in_a_block_of_its_own_belongs_to_the_price(price):
    (change,) = edited(each(f"<div><p>Plan {{at}}</p>{price}</div>", ("5", "@@")), "8", "9").changes
    assert (change.region, change.current_amount, change.currency) == (
        "Harbour › Plan 1",
        "9",
        "USD",
    )


def test_the_last_entry_of_a_directory_is_no_footer():
    entries = each(f'<div><a href="/m/{{at}}">{{name}}</a> {SOCIAL}</div>', ("Ropes", "Oars", "@@"))
    assert edited(f"<h1>Members</h1>{INTRO}{entries}{FOOT}", "Anchors", "Fenders", str).changes


def test_a_long_list_of_cookies_does_not_outweigh_the_page():
    cookies = f'{INTRO * 40}<div class="footer"><button>Accept all</button></div>'
    source = f'<div class="cky-modal">{cookies}</div><main><h1>Members</h1><ul>{LINKS}</ul></main>'
    assert edited(source, "Anchors", "Fenders", frame=str).changes


def test_links_that_fill_main_are_content_although_its_heading_comes_after_them():
    source = f"<main><ul>{LINKS * 3}</ul><h1>Join us</h1><p>Write to Ann.</p></main>"
    assert edited(source, "Anchors", "Fenders", frame=str).changes


def test_a_directory_is_no_error_page_for_its_form_s_message():
    source = f"<ul>{LINKS * 4}</ul><p>Your vote was not sent. Please try again later.</p>"
    assert edited(source, "Anchors", "Fenders", frame=str).verdict == "changed"
