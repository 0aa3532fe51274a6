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
]
SLIPS = [*"7x<>\"'=/ -!", "<!--", "-->", "</script>", "<script>", "stock", "ld+json", *PARTS]


def with_parts(head="", body=""):
    return f"<html><head><title>Harbour</title>{head}</head><body>{INTRO}{body}</body></html>"


def capture(source, kind=HTML):
    return Capture("https://example.org/shop/", source.encode(), kind)


def is_spared(before, after, kind=HTML, **rules):
    return reads_the_same(before.encode(), capture(after, kind), PageRules(**rules))


def all_that_a_check_takes(source):
    try:
        read = extract(capture(source), PageRules())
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
