# ruff: noqa: E501
import pytest

from tests.content.pages import Watch, compared, edited, page, values, version_of

LINK = '<p>Read <a href="@@">the guide</a> first.</p>'
PICTURE = '<p>Buses leave as follows.</p><img src="@@" alt="Timetable">'
HOME = "https://example.org"


@pytest.mark.parametrize(
    ("markup", "old", "new"),
    [
        (LINK, "/guide", "/manual"),
        (LINK, "/guide", "https://learn.example.org/guide"),
        (
            LINK,
            "https://tube.example/watch?v=dQw4w9WgXcQ",
            "https://tube.example/watch?v=9bZkp7q19f0",
        ),
        (LINK, "mailto:ada@example.org", "mailto:bo@example.org"),
        (LINK, "/#/guide", "/#/manual"),
        (LINK, "/1.2.3/app.zip", "/1.2.4/app.zip"),
        (PICTURE, "/winter.png", "/summer.png"),
        (PICTURE, "/times.png", "/2026/times.png"),
        (PICTURE, "/winter/times.png", "/summer/times.png"),
        (PICTURE, "/2025/11/times.png", "/2026/03/times.png"),
        (PICTURE, "/times-20251101.png", "/times-20260301.png"),
        (PICTURE, "/times-Dec2026A.png", "/times-Jan2027B.png"),
        (PICTURE, "/times-winter.png", "/times-summer.png"),
        ('<p>Map</p><a href="@@.png"><img src="@@-300x200.png"></a>', "/winter", "/summer"),
        (PICTURE, "/3fa9c1d2e4b5.png", "/9b1e44aa07c3.png"),
        (PICTURE, "/_next/image?url=%2Fa.png&w=640", "/_next/image?url=%2Fb.png&w=640"),
        (PICTURE, "/picture.php?id=7", "/picture.php?id=8"),
        (PICTURE.replace("src", 'src="/blank.gif" data-src'), "/winter.png", "/summer.png"),
        ('<p>Map</p><a href="@@"><img src="@@"></a>', "/winter.png", "/summer.png"),
    ],
)
def test_another_target_is_one_change_with_both_addresses(markup, old, new):
    [change] = edited(markup, old, new).changes
    assert change.aspect == ("link" if markup == LINK else "picture")
    assert old in change.previous_value and new in change.current_value
    assert len({version_of(page(markup.replace("@@", each))).digest for each in (old, new)}) == 2


@pytest.mark.parametrize(
    ("markup", "old", "new"),
    [
        (LINK, "/guide", "http://www.example.org/guide/index.html#top"),
        (LINK, "/guide?utm_source=a&_wpnonce=1", "/guide?utm_source=b&_wpnonce=2"),
        (LINK, "#one", "#two"),
        (LINK, "/list.pdf?v=1", "https://cdn.example.net/list.pdf?v=2"),
        (LINK, "/list.3fa9c1d2.pdf", "/list.9b1e44aa.pdf"),
        (PICTURE, "/a/times.png?v=1", "https://cdn.example.net/site/a/times.png?sig=9f&w=3"),
        (PICTURE, "/times-300x200.jpg", "/times-1024x683.jpg.webp"),
        (PICTURE, "/files/times_600x.jpg", "/files/times_1200x@2x.jpg"),
        (PICTURE, "/img/times.png", "/img/buses/times.png"),
        (PICTURE, "/times.3fa9c1d2.png", "/times.9b1e44aa.png"),
        (PICTURE, "/times-BxK3a9Zq.png", "/times-C7dW0pLm.png"),
        (PICTURE, "/times-DiwrgTda.png", "/times-CHdo91hT.png"),
        (PICTURE, "/build/ab12cd3/times.png", "/build/9f8e7d6/times.png"),
        (PICTURE, "/times.1700000001.png", "/times.1700000999.png"),
        (PICTURE, "/800/times-800.png", "/1200/times-1200.png"),
        (PICTURE, "/300px-Map.png", "/600px-Map.png"),
        (PICTURE, "/times_hu3fa9c1d2_9_640x0_resize.png", "/times_hu_9b1e44aa07.webp"),
        (PICTURE, "/static/version1700000001/a.png", "/static/version1700000999/a.png"),
        (PICTURE, "/upload/w_300,c_fill/a.png", "/upload/w_600/a.png"),
        (PICTURE, "/thumb/a/Map.png/220px-Map.png", "/a/Map.png"),
        (PICTURE, "/12-home_default/mug.jpg", "/12-large_default/mug.jpg"),
        (PICTURE, "/a.png", "/_next/image?url=%2Fa.png&w=640"),
        ('<p>Hello.</p><img width="1" src="@@">', "/a.gif", "/b.gif"),
        ('<div class="ad-slot"><a href="@@"><img src="@@.png"></a></div><p>Hello.</p>', "/a", "/b"),
    ],
)
def test_another_address_of_the_same_thing_is_no_change(markup, old, new):
    assert edited(markup, old, new).changes == ()


def test_bytes_cannot_settle_a_new_hash_of_another_size():
    assert edited(PICTURE, "/a.3fa9c1d2.png", "/a.9b1e44aa.png").muted
    assert not edited(PICTURE, "/a.3fa9c1d2.png?w=300", "/a.9b1e44aa.png?w=600").muted


def test_the_template_and_ignored_parts_are_not_content():
    def framed(name):
        header = f'<header><a href="/{name}"><img src="/{name}.png"></a></header>'
        menu = f'<nav><a href="/{name}">Shop</a><a href="/x">Blog</a><a href="/y">Help</a></nav>'
        return page(f'<p>Hello.</p><div class="x"><img src="/{name}.jpg"></div>', menu + header)

    assert compared(framed("a"), framed("b"), ignore=(".x",)).changes == ()


@pytest.mark.parametrize(
    "card",
    [
        '<article><img src="/{0}.png"><h2>On {0}</h2><a href="/{0}">Read more</a></article>',
        '<div><img src="/{0}.png"><p>All that there is to say on {0}</p><a href="/{0}">More</a></div>',
        '<img src="/{0}.png"><h2>On {0}</h2><p>About {0}</p><p><a href="/{0}">Read more</a></p>',
    ],
)
def test_those_of_an_item_that_came_or_went_are_part_of_its_edit(card):
    before, after = (
        "".join(map(card.format, each.split()))
        for each in ("ropes sails oars", "keels ropes sails")
    )
    assert {change.aspect for change in edited("@@", before, after).changes} == {"text"}


def test_a_link_beside_an_edit_is_told_too():
    markup = '<p>We ship on {}. Read <a href="/{}">the guide</a> first.</p>'
    found = edited("@@", markup.format("Monday", "a"), markup.format("Friday", "b")).changes
    assert [change.aspect for change in found] == ["text", "link"]


def test_a_gallery_in_another_order_is_no_change_and_two_links_that_swap_are():
    def changes(markup):
        return edited("@@", markup.format("a", "b"), markup.format("b", "a")).changes

    assert changes('<p>Photos</p><img src="/{}.png"><img src="/{}.png">') == ()
    assert len(changes('<p><a href="/{}">Buy</a> or <a href="/{}">rent</a> it.</p>')) == 2


def test_links_that_made_one_move_are_one_change():
    markup = '<p>See <a href="/@@/a">this</a> and <a href="/@@/b">that</a>.</p>'
    assert values(edited(markup, "v1", "v2").changes) == [
        tuple(f"this ({HOME}/{each}/a)\nthat ({HOME}/{each}/b)" for each in ("v1", "v2"))
    ]


def test_a_picture_that_differs_between_two_fetches_is_muted():
    one, two, three = (PICTURE.replace("@@", f"/{name}.png") for name in ("a", "b", "c"))
    assert Watch(one).check(two, three) == []


def test_a_link_beside_a_rotating_picture_is_told_as_a_link():
    def body(picture, link):
        return PICTURE.replace("@@", f"/{picture}.png") + LINK.replace("@@", link)

    [change] = Watch(body("a", "/old")).check(body("b", "/new"), body("c", "/new"))
    assert (change.aspect, change.current_value) == ("link", f"the guide ({HOME}/new)")


OG = '<meta property="og:{}" content="@@">'


@pytest.mark.parametrize(
    ("markup", "old", "new", "regions"),
    [
        ('<html lang="@@">', "en", "de", ["lang"]),
        ('<html lang="@@">', "en-US", "en_us", []),
        (OG.format("title"), "Ropes", "Sails", ["og:title"]),
        (OG.format("description"), "Ropes", "Sails", ["og:description"]),
        (OG.format("image"), "/a.png", "/b.png", ["og:image"]),
        (OG.format("image"), "/a.png?v=1", "//cdn.example.net/a.png?v=2", []),
        ("@@", "", OG.format("title") + OG.format("image"), ["Open Graph"]),
        ("<title>@@ | Shop</title>" + OG.format("title") + OG.format("image").replace("@@", "/og?title=@@"), "Ropes", "Sails", ["title"]),
        ("<@@>Our prices</@@>", "h1", "div", ["h1"]),
        ("<@@>Our prices</@@>", "h2", "h1", ["h1"]),
        ("@@", "<h1>Our prices</h1>", "", ["Our prices"]),
    ],
)  # fmt: skip
def test_what_a_page_tells_search_engines(markup, old, new, regions):
    found = edited(markup + "<p>Ropes are sold by the metre.</p>" * 9, old, new, frame=str).changes
    assert [change.region for change in found] == regions


def test_a_link_that_comes_or_goes_on_the_same_words_is_a_change():
    plain, linked = "the guide", '<a href="/guide">the guide</a>'
    told = ("the guide", f"the guide ({HOME}/guide)")
    [added] = edited("<p>Read @@ first.</p>", plain, linked).changes
    assert (added.aspect, values([added])) == ("link", [told])
    assert values(edited("<p>Read @@ first.</p>", linked, plain).changes) == [told[::-1]]


def test_a_cards_link_that_moves_to_other_words_is_no_change_of_link():
    before = page('<div><h2><a href="/leeks">Leeks</a></h2><p>After the flood.</p></div>')
    after = page('<div><h2>Leeks</h2><p>After the flood.</p><a href="/leeks">Read more</a></div>')
    for sides in ((before, after), (after, before)):
        assert [change.aspect for change in compared(*sides).changes] == ["text"]


def test_a_label_has_no_text_of_a_script_or_a_style_sheet():
    icon = "<svg><style>@import none;</style></svg><script>track()</script>"
    (change,) = edited(
        f'<p>Read <a href="@@">the terms{icon}</a> first.</p>', "/old", "/new"
    ).changes
    assert change.current_value == "the terms (https://example.org/new)"
