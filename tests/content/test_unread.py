"""A body that differs only where nothing is read is not parsed. The verdict must be the same."""

import random
import re
from pathlib import Path

import pytest

from sitewatch.config.model import PageRules, Region
from sitewatch.content import Capture, Unreadable, extract, reads_the_same
from sitewatch.content.script_signs import script_signs
from tests.content.pages import INTRO

HTML = "text/html; charset=utf-8"
PAIRS = sorted(Path(__file__).with_name("pairs").rglob("*.after.html"))
PARTS = [
    "<!-- served in 0.12 s -->",
    "<!-->",
    '<meta name="csrf-token" content="a1b2c3d4e5">',
    '<meta name="description" content="Ropes from 1950">',
    '<meta itemprop="availability" name="token" content="InStock">',
    '<script nonce="a1b2c3d4e5">var request = "77aa01"; if (a<b) go("<p>7</p>")</script>',
    '<script src="/app.js?v=17" data-beacon="ray-12345678"></script>',
    '<script type="application/ld+json">{"@type": "Offer", "price": "12"}</script>',
    '<form><input type="hidden" name="t" value="a1b2c3d4e5"><input type=submit value=Go9></form>',
    '<input type="submit" type="hidden" value="Order 12345678">',
    '<a href="/next?page=2" title="<!--" data-token="a1b2">Costs $12 --> today</a>',
    "<a href='/b' title='<script>'>Costs $13</a>",
    "<textarea><!-- 14 left --></textarea>",
    "<xmp><script>15</script></xmp>",
    "<svg><script/></svg><p>Only 16 left</p><script>1</script>",
    '<style>p::after { content: "<!--" }</style>',
    '<iframe srcdoc="<p>Costs $17 <!-- or so --></p>"></iframe>',
    '<div id="stock"></div>',
    "<p>Less is < 18, and more > 19.</p>",
    "<pre>a<!-- 20 -->b</pre>",
    "<table><tr><td>SSO<td><i data-token=a1><!-- 21 --><script>tick(22)</script></i></table>",
    "<h1>Ropes<script>count(23)</script></h1>",
    '<button class="sold-out">Add to cart<script>track(24)</script></button>',
    '<input type="hidden" name="variant" value="25252525" disabled>',
    "<b>26</b> <meta name=token content=27> <link><b>28</b>",
    "<svg><title>29</title><path d='M 30'/></svg>",
]
SLIPS = [*"7x<>\"'=/ -!", "<!--", "-->", "</script>", "<script>", "stock", "ld+json", *PARTS]
SLIPS += ["check", "<div>", "</body>", "</head>", "<svg>", "</svg>", "<plaintext>", "\v", "\0"]


def with_parts(head="", body=""):
    return f"<html><head><title>Harbour</title>{head}</head><body>{INTRO}{body}</body></html>"


def capture(source, kind=HTML):
    return Capture("https://example.org/shop/", source.encode(errors="surrogateescape"), kind)


def is_spared(before, after, kind=HTML, **rules):
    return reads_the_same(capture(before).body, capture(after, kind), PageRules(**rules))


def all_that_a_check_takes(source, kind=HTML, **rules):
    try:
        read = extract(capture(source, kind), PageRules(**rules))
    except Unreadable as problem:
        return problem.cause
    referred = read.links, read.action_links, read.feeds, read.style_sheets
    return read.digest, referred, read.wall, read.not_found, len(script_signs(read))


def slipped(source, chance):
    """With something put in, taken out or replaced, mostly within or beside a tag."""
    at = chance.choice([each.start() for each in re.finditer(r"[<>\d=]", source)])
    at += chance.choice((0, 0, 1, 1, 2, 5))
    return source[:at] + chance.choice(("", *SLIPS)) + source[at + chance.choice((0, 0, 1, 3)) :]


def test_a_body_that_is_spared_its_parse_would_have_given_the_same_version():
    chance, spared = random.Random(22), 0
    pages = [each.read_text() for each in PAIRS]
    for _ in range(4000):
        head, body = ("\n".join(chance.sample(PARTS, chance.randrange(n))) for n in (3, 5))
        own = chance.choice(pages).replace("<p>", f"{body}<p>", 1)
        before = chance.choice((own, with_parts(head, body), with_parts(head, body)))
        after = slipped(before, chance)
        if before != after and is_spared(before, after):
            spared += 1
            assert all_that_a_check_takes(before) == all_that_a_check_takes(after), (before, after)
    assert spared > 200


@pytest.mark.parametrize(
    "part",
    [
        "<!-- Cached on @@ -->",
        '<meta name="csrf-token" content="@@">',
        '<script>var config = {"requestId": "@@"}</script>',
        '<script type="application/json">{"build": "@@"}</script>',
        '<script src="/assets/app-@@.js" integrity="sha384-@@"></script>',
        '<style nonce="@@">p { color: red }</style>',
        '<input type="hidden" name="__VIEWSTATE" value="@@">',
        '<div data-csrf="@@">Basket</div>',
    ],
)
def test_tokens_need_no_parse(part):
    before, after = (part.replace("@@", each) for each in ("9f8e7d6c5b", "0a1b2c3d4e5f6"))
    assert is_spared(with_parts(before, before * 3), with_parts(after, after * 3))
    assert not is_spared(with_parts(body=f"{before}$5"), with_parts(body=f"{after}$6"))


WAITING = "<html><body>Wait here.<script>@@</script></body></html>"
ICON = "<table><tr><td>Backups<td><span class=icon{}</span></table>"
# Pages with "@@" for a difference that is, or once was, read though it looks like a token.
DOUBTFUL = {
    "a script in a heading": (
        with_parts(body="<h1><script>@@</script></h1>"),
        "call(1)",
        "call(2)",
    ),
    "a script in a download's label": (
        with_parts(body='<a href="/a.pdf">Terms<script>@@</script></a>'),
        "call(1)",
        "call(2)",
    ),
    "a script in an empty cell": (
        with_parts(body=ICON.format("><script>@@</script>")),
        "call(1)",
        "call(2)",
    ),
    "a comment in an icon": (with_parts(body=ICON.format("><!-- @@ -->")), "yes", "close"),
    "a token on an icon": (with_parts(body=ICON.format(" data-token=@@>")), "a1-x", "a1-y"),
    "a script in a sold-out label": (
        with_parts(body="<p class=sold-out>Gone<script>@@</script>"),
        "call(1)",
        "call(2)",
    ),
    "a script among logos": (
        with_parts(body="<p><img alt=A><img alt=B><img alt=C><script>@@</script></p>"),
        "",
        "call()",
    ),
    "a hidden size": (
        with_parts(body="<input type=hidden name=size value=@@ disabled>"),
        "11111111",
        "22222222",
    ),
    "stock in a hidden field": (
        with_parts(body="<input type=hidden data-stock=@@>"),
        "v2:instock",
        "v2:soldout",
    ),
    "a masked address": (
        with_parts(body="<script data-cfemail=@@></script>"),
        "00614062",
        "00614063",
    ),
    "a button whose type has quotes": (
        with_parts(body="<input type=\"'hidden'\" class=sold-out value=@@>"),
        "11111111",
        "22222222",
    ),
    "a role's name in a comment": (
        with_parts(body="<p role=row><b role=cell>a</b><b role=cell>b</b></p><!-- @@ -->"),
        "1",
        "columnheader",
    ),
    "a tag's name in a comment": (
        with_parts(body="<META name=robots content=noindex><!-- @@ -->"),
        "1",
        "<meta",
    ),
    "a reload of the same words": (
        WAITING,
        "document;cookie;location.reload()",
        "document.cookie;location.reload()",
    ),
    "a vendor in a script's path": (
        WAITING.replace(">@@", " src=/@@>"),
        "app.js",
        "captcha-delivery.com/c.js",
    ),
    "a vendor in a token": (
        WAITING.replace("<script>@@", "<meta name=token content=@@><script>"),
        "1",
        "sgcaptcha",
    ),
    "plain text to the end": (with_parts(body="<plaintext></plaintext><!-- @@ -->"), "1", "2"),
    "a script that writes one": (
        with_parts(body="<script><!--<script></script><!-- </script>@@ -->"),
        "1",
        "2",
    ),
    "a script in a drawing in a drawing": (
        with_parts(body="<svg><svg></svg><script><p>Only @@</p></script>"),
        "1",
        "2",
    ),
    "a name that opens with =": (with_parts(body='<p ="><textarea>"><!-- @@ -->'), "1", "2"),
    "a space after the body": (f"<body>{INTRO}<b>1</b></body>@@<b>2</b>", "", " "),
    "a space in a head that has ended": (with_parts("<b>1</b>@@<link><b>2</b>"), "", " "),
}


@pytest.mark.parametrize(("page", "was", "now"), DOUBTFUL.values(), ids=DOUBTFUL)
def test_what_only_looks_like_a_token_is_parsed_or_else_not_read(page, was, now):
    before, after = page.replace("@@", was), page.replace("@@", now)
    is_same = all_that_a_check_takes(before) == all_that_a_check_takes(after)
    assert is_same or not (is_spared(before, after) or is_spared(after, before))


def test_a_script_that_select_names_is_read():
    before, after = (with_parts(body=f"<script id=state>price = {n}</script>") for n in (1, 2))
    assert is_spared(before, after)
    assert not is_spared(before, after, select=("#state",))


def test_a_comment_that_decides_the_encoding_is_read():
    before, after = (with_parts(f"<!-- {each} -->", "Café") for each in ("e", "\udce9" * 40))
    assert all_that_a_check_takes(before, "text/html") != all_that_a_check_takes(after, "text/html")
    assert not is_spared(before, after, "text/html")


def test_a_token_may_come_or_go_outside_the_body():
    plain = with_parts()
    marked = with_parts('\n<meta name="csrf-token" content="1">') + "\n<!-- cached -->"
    assert is_spared(plain, marked) and is_spared(marked, plain)


def test_a_script_that_comes_to_name_an_empty_element_is_read():
    before, after = (
        with_parts(body=f'<span id="stock"></span>In<script>fill("{name}")</script>')
        for name in ("other", "stock")
    )
    assert not is_spared(before, after)


@pytest.mark.parametrize(
    "rules",
    [
        {"regions": (Region(name="Build", xpath="//comment()"),)},
        {"ignore": ('div[data-csrf="1"]',)},
        {"ignore": ('div:has([integrity="1"])',)},
        {"select": ("p:lexbor-contains(1)",)},
    ],
)
def test_rules_that_may_look_anywhere_get_their_parse(rules):
    before, after = (with_parts(body=f"<!-- {n} -->") for n in (1, 2))
    assert is_spared(before, after, ignore=(".advert", "[role=banner]"))
    assert not is_spared(before, after, **rules)


def test_markup_within_another_format_is_read():
    before, after = (f'{{"html": "<!-- {n} -->"}}' for n in (1, 2))
    assert not is_spared(before, after)
    assert not is_spared("<!-- 1 -->", "<!-- 2 -->", "text/plain")
