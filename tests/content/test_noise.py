import pytest

from tests.content.pages import INTRO, compared, edited, page, plain_page, values

LINKS = '<a href="/a">Ropes</a> <a href="/b">Paint</a> <a href="/c">@@</a>'
TILES = "".join(f'<div><a href="/{n}">{n}</a><p>$5</p></div>' for n in ("Cleat", "Oar", "@@"))
LEGAL = '<a href="/privacy">Privacy</a> <a href="/terms">Terms</a> <a href="/x">@@</a>'


@pytest.mark.parametrize("frame", [page, plain_page])
@pytest.mark.parametrize(
    ("where", "markup", "reason"),
    [
        ("above", f"<nav>{LINKS}</nav>", "navigation"),
        ("above", f'<div class="x1">{LINKS}</div>', "navigation"),
        ("above", f"<header><p>Harbour</p>{LINKS}</header>", "site header"),
        ("above", '<div class="promo-bar">@@ from $5 this week</div>', "promotional banner"),
        ("above", '<div><a href="/new">See our @@</a></div>', "promotional banner"),
        ("below", "<footer>Harbour Supply, sellers of @@</footer>", "footer"),
        ("below", f'<div class="x2"><p>Harbour</p>{LEGAL}</div>', "footer"),
        ("below", "<div><p>© Harbour Supply. @@</p></div>", "footer"),
        ("below", f"<aside>{LINKS}</aside>", "sidebar of links"),
        ("below", '<div id="consent">Cookies for @@ <button>OK</button></div>', "cookie banner"),
        (
            "below",
            "<div><p>Wir nutzen Cookies, auch für @@.</p><button>Akzeptieren</button></div>",
            "cookie banner",
        ),
        ("below", '<div role="dialog"><p>Ask about @@</p></div>', "pop-up"),
        ("body", f"<section><h2>You may also like</h2>{TILES}</section>", "recommendations"),
        ("body", f"<h2>Zuletzt angesehen</h2><div>{TILES}</div>", "recommendations"),
        ("body", f'<div class="related-products">{TILES}</div>', "recommendations"),
        ("body", f'<div class="carousel"><h2>Recently viewed</h2>{TILES}</div>', "recommendations"),
        ("body", f'<ul class="pagination"><li>{LINKS}</ul>', "navigation"),
        ("body", "<noscript>Turn on scripts to see @@</noscript>", "shown only without JavaScript"),
    ],
)
def test_the_frame_and_its_widgets_are_muted(frame, where, markup, reason):
    sides = ({"body": "", where: markup.replace("@@", word)} for word in ("Anchors", "Fenders"))
    result = compared(*(frame(**side) for side in sides))
    assert result.verdict == "unchanged"
    (muted,) = result.muted
    assert "Fenders" in muted.current_value
    assert muted.muted in (reason, "navigation" if where != "body" else reason)


@pytest.mark.parametrize(
    ("text", "old", "new", "reason"),
    [
        ("Posted @@ ago by Ann", "59 minutes", "an hour", "relative time"),
        ("Posted @@", "just now", "2 minutes ago", "relative time"),
        ("Posted @@", "23 hours ago", "yesterday", "relative time"),
        ("Aktualisiert vor @@", "3 Stunden", "2 Tagen", "relative time"),
        ("@@前に更新", "3時間", "5分", "relative time"),
        ("منذ @@ ساعات", "3", "4", "relative time"),
        ("Page generated @@ UTC", "2026-03-01 10:00:07", "2026-03-02 11:30:41", "clock"),
        ("Generated at @@", "2026-03-01T10:00:00Z", "2026-03-02T11:00:00Z", "clock"),
        ("Posted @@", "Sun Mar 1 10:00:07 2026", "Mon Mar 2 11:30:41 2026", "clock"),
        ("Local time: @@", "9:41 AM", "3:05 PM", "clock"),
        ("Sale ends in @@", "2d 4h 10m 5s", "1d 3h 9m 55s", "clock"),
        ("© @@ Harbour Supply", "2019–2025", "2019–2026", "copyright year"),
        ("@@ views", "998", "1,204", "counter"),
        ("@@ views", "1.2K", "1.3K", "counter"),
        ("@@ people are viewing this", "12", "31", "counter"),
        ("Visitors: @@", "48211", "48390", "counter"),
        ("You are visitor number @@", "48211", "48390", "counter"),
        ('<span class="like-count">@@</span>', "17", "18", "counter"),
        ("Only @@ left in stock", "7", "3", "stock counter"),
        ("In stock (@@ available)", "17", "13", "stock counter"),
        ("Request ID: @@", "8f3a-11c2", "77b0-9e41", "token"),
        ("Build @@", "3fa9c01", "b77e0d2", "token"),
        ("Ref @@", "9f86d081884c7d659a2f", "60303ae22b998861bce3", "token"),
    ],
)
def test_a_difference_in_the_shape_of_noise_is_muted(text, old, new, reason):
    result = edited(f"<p>{text}</p>", old, new)
    assert (result.verdict, [change.muted for change in result.muted]) == ("unchanged", [reason])


@pytest.mark.parametrize("frame", [page, plain_page])
@pytest.mark.parametrize(
    ("markup", "old", "new"),
    [
        ("<p>Last updated: @@</p>", "1 May 2026", "9 June 2026"),
        ("<p>Effective @@ UTC</p>", "2026-05-01 00:00:00", "2026-06-01 00:00:00"),
        ("<p>Maintenance window: @@ UTC</p>", "2026-05-01 02:00:00", "2026-05-08 02:00:00"),
        ("<p>Apply now, closing @@</p>", "1 May 2026", "9 May 2026"),
        ("<p>Current version released @@</p>", "1 May 2026", "9 May 2026"),
        ("<p>Open 9:00 to @@</p>", "17:00", "18:00"),
        ("<p>Course record: @@</p>", "2:01:09", "2:00:35"),
        ("<p>Version @@</p>", "4.1.0", "4.2.0"),
        ("<p>Refunds within @@ days</p>", "30", "14"),
        ("<p>We refund any order that was placed less than @@ days ago, in full.</p>", "30", "14"),
        ("<p>@@</p>", "Only 2 left in stock", "Out of stock"),
        ("<p>@@ in stock</p>", "2", "0"),
        ("<p>Trial: @@ days left</p>", "14", "7"),
        ("<li>@@ page views</li>", "10,000", "5,000"),
        ("<li>Up to @@ visitors</li>", "750", "250"),
        ("<div><h3>Solo</h3><p>$5</p><ul><li>@@ downloads</ul></div>", "25", "15"),
        ('<div class="views-field">@@</div>', "120", "140"),
        ("<table><tr><th>Plan<th>Views<tr><td>Solo<td>@@</table>", "125", "175"),
        ("<p>SHA-256: @@</p>", "9f86d081884c7d659a2f", "60303ae22b998861bce3"),
        ("<p>Pay to DE@@</p>", "89370400440532013000", "02120300000000202051"),
        ("<p>3 hours ago: the ferry is @@</p>", "running", "cancelled"),
        ('<div class="cookie-policy"><h2>Cookies</h2><p>They last @@ days.</p></div>', "30", "90"),
        ('<div class="menu"><h2>Lunch</h2><p>@@ soup</p></div>', "Leek", "Pea"),
        ('<div class="banner"><p>The yard is @@ on Monday.</p></div>', "open", "shut"),
        ('<div class="promo"><h3>Solo</h3><p>@@</p></div>', "$5", "$6"),
        ('<div class="recommendations"><p>Take @@ tablets a day.</p></div>', "two", "three"),
        ('<div class="related"><p>Clause 4 @@ applies.</p></div>', "also", "never"),
        ('<div class="slider"><div><h3>Solo</h3><p>@@</p></div></div>', "$5", "$6"),
        ('<div class="card"><p>Solo</p><div class="card-footer">@@</div></div>', "Ask", "Sold"),
        ("<article><p>Notes</p><footer>Valid until @@</footer></article>", "May", "June"),
        (
            '<aside class="sidebar"><p>@@</p><a href="/buy">Add to the basket</a></aside>',
            "$5",
            "$6",
        ),
        ("<aside><p>Note: @@ the valve first.</p></aside>", "open", "shut"),
        ('<div class="share-price">@@</div>', "41.20", "39.80"),
        ("<div hidden><p>Yearly: @@</p></div>", "$50", "$60"),
        (f"<h2>Members</h2><ul><li>{LINKS}</ul>", "Anchors", "Fenders"),
        ('<nav><a href="#a">Care</a> <a href="#b">@@</a></nav>', "Anchors", "Fenders"),
        ("<p>Build @@</p>", "20260101", "20260202"),
        ('<div id="consent"><h2>Consent</h2><p>Consent lasts @@ years.</p></div>', "two", "six"),
        ('<div class="carousel"><p>Effective @@ 2026</p></div>', "1 May", "1 June"),
        ('<div class="recommended"><h3>Recommended</h3><p>Crew</p><p>@@</p></div>', "$5", "$6"),
        ("<h2>Recommended</h2><ul><li><a href=/a>Crew</a> @@ a month</ul>", "$5", "$6"),
        ("<button>@@</button>", "Add to basket", "Sold out"),
    ],
)
def test_content_is_never_muted_by_a_guess(frame, markup, old, new):
    (change,) = edited(markup, old, new, frame).changes
    assert new in change.current_value


@pytest.mark.parametrize(
    "source",
    [
        f'<body class="has-sidebar nav-open"><h1>Terms</h1>{INTRO}<p>@@</p>',
        f'<div class="cookie-consent"><h1>Cookies</h1>{INTRO}<p>@@</p><button>OK</button></div>',
        f"<div>{LINKS * 3} <a href=/x>@@ Ltd</a></div><h2>About us</h2><p>A club.</p>".replace(
            "@@", "Oars", 3
        ),
        f"<header><h2>The finest @@ on the coast</h2></header><main><h1>Shop</h1>{INTRO}</main>",
        f'<div class="modal"><p>Terms</p>{INTRO}<p>@@</p></div>',
        f"<h1>Contents</h1><nav>{LINKS}</nav>",
        f"<div><h1>Members</h1>{INTRO}</div><div>{LINKS}</div><footer>© Harbour</footer>",
        f"<header><h1>Harbour</h1><p>The best @@ afloat</p></header><main>{INTRO}</main>",
        f"<main><h1>Harbour</h1>{INTRO}</main><section><h2>Care</h2><p>Rinse @@.</p></section>",
        f'<div class="hero-banner"><h2>@@ for all</h2><a href="/a">Shop</a></div>{INTRO}',
        f'<header><nav><a href="/">Home</a></nav><h1>Harbour</h1>{INTRO}<p>@@</p>',
    ],
)
def test_a_page_s_content_is_watched_whatever_it_is_wrapped_in(source):
    (change,) = edited(source, "Anchors", "Fenders", frame=str).changes
    assert "Fenders" in change.current_value


def test_an_edit_beside_noise_stands_alone():
    before, after = (
        page(f"<p>{views} views</p><p>Delivery takes {days} days.</p>")
        for views, days in ((417, "two"), (533, "five"))
    )
    result = compared(before, after)
    assert values(result.changes) == [("Delivery takes two days.", "Delivery takes five days.")]
    assert values(result.muted) == [("417 views", "533 views")]


def test_an_item_that_leaves_the_list_is_reported_although_the_menu_now_has_it():
    before = page("<ul><li>Cleats<li>Brass shackles</ul>", "<nav><a href=/>Home</a></nav>")
    after = page(
        "<ul><li>Cleats</ul>", "<nav><a href=/>Home</a><a href=/s>Brass shackles</a></nav>"
    )
    assert values(compared(before, after).changes) == [("Brass shackles", None)]


def test_an_address_that_cloudflare_hides_is_the_same_address():
    hidden = '<a href="/cdn-cgi/l/email-protection" data-cfemail="016041632f686e">[protected]</a>'
    assert edited("<p>Write to @@ today.</p>", "a@b.io", hidden).verdict == "unchanged"


CONTENT = f"<div><h1>Harbour</h1>{INTRO}</div>"
SHORT_LINES = "<p>We sell rope, paint and oars to the yards of this coast.</p>" * 3
NOTICE = "Copyright 2026 Harbour, under the Rope License, Version 2.<br>@@ is our trademark."


@pytest.mark.parametrize("wrapper", ["main", "div"])
@pytest.mark.parametrize("content", [CONTENT, f"<div><h1>About</h1>{SHORT_LINES}</div>"])
def test_a_footer_is_known_when_one_box_wraps_the_whole_page(wrapper, content):
    footers = NOTICE.replace("@@", "Oar"), f"{NOTICE.replace('@@', 'Cleat')}<p>{LEGAL}</p>"
    result = compared(*(f"<{wrapper}>{content}<div><p>{each}</div>" for each in footers))
    assert result.verdict == "unchanged"
    assert {change.muted for change in result.muted} == {"footer"}


@pytest.mark.parametrize(
    "markup",
    [
        f"<h1>Licence</h1>{INTRO}<p>{NOTICE}</p>",
        f"{CONTENT}<div><h2>Licence</h2><p>{NOTICE}</p></div>",
        f"{CONTENT}<div><p>Copyright in each @@ stays with its maker.</p></div>",
        f"{CONTENT}<div><p>© 2026 Harbour. A print of @@ costs $40.</p></div>",
        f"{CONTENT}<div><p>© 2026 Harbour. Terms for @@, effective 1 May 2026.</p></div>",
        f"{CONTENT}<div><p>{NOTICE}</p></div></main><footer>© Harbour</footer>",
    ],
)
def test_the_contents_own_last_words_on_copyright_are_no_footer(markup):
    assert edited(markup, "Oar", "Cleat", "<main>{}".format).verdict == "changed"


def test_a_muted_change_says_which_features_muted_it():
    (muted,) = edited(f"<div>{LINKS}</div>", "Oars", "Sails", lambda menu: page("", menu)).muted
    assert muted.muted_evidence == "above the content, short labels, a list of links"
