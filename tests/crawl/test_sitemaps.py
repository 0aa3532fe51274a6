import gzip
import random
from xml.sax.saxutils import escape

import pytest

from sitewatch.crawl import sitemaps
from sitewatch.crawl.sitemaps import Listing, UnreadableListing, read_sitemap, sitemaps_in_robots

AT = "https://acme.example/maps/sitemap.xml"
A, B = "https://acme.example/a", "https://acme.example/café?x=1&copy=2"
MAY = "2026-05-01T00:00:00Z"
CLEAN = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
    f"<url><loc>{A}</loc><lastmod>2026-05-01</lastmod></url>\n"
    f"<url><loc>{escape(B)}</loc></url>\n"
    "</urlset>"
)
EXTENSIONS = (
    "<image:image><image:loc>https://acme.example/i.png</image:loc></image:image>"
    '<xhtml:link rel="alternate" hreflang="de" href="https://acme.example/de"/>'
)
PREFIXED = CLEAN.replace("<u", "<s:u").replace("<l", "<s:l").replace("</", "</s:")
SPELLINGS = {
    "clean": CLEAN,
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "UTF-16": CLEAN.replace("UTF-8", "UTF-16").encode("utf-16"),
    "declared Latin-1": CLEAN.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "wrongly declared UTF-16": CLEAN.replace("UTF-8", "UTF-16"),
    "leading blank lines": "\n\n  " + CLEAN,
    "a PHP warning": "<br />\n<b>Warning</b>: Undefined index in <b>/x.php</b><br />\n" + CLEAN,
    "a bare ampersand": CLEAN.replace("&amp;", "&"),
    "a numeric reference": CLEAN.replace("&amp;", "&#038;"),
    "CDATA": CLEAN.replace(escape(B), f"\n <![CDATA[{B}]]>\n"),
    "prefixes": PREFIXED,
    "prefixes and images": PREFIXED.replace("<s:url>", "<s:url>" + EXTENSIONS),
    "upper-case tags": CLEAN.replace("loc>", "LOC>").replace("url>", "URL>"),
    "padded": CLEAN.replace("<loc>", "<loc>\n\t ").replace("</l", " \n</l"),
    "relative": CLEAN.replace("https://acme.example/", "../"),
    "scheme-relative": CLEAN.replace("https://acme", "//acme"),
    "images and alternates": CLEAN.replace("<url>", "<url>" + EXTENSIONS),
    "a commented-out entry": CLEAN.replace("<url>", "<!-- <url><loc>/x</loc></url> --><url>"),
    "a trailing cache comment": CLEAN + "\n<!-- Cached <urlset> on Friday",
    "a trailing script": CLEAN + "<script>stats()</script>",
    "entries never closed": CLEAN.replace("</url>", ""),
    "empty entries": CLEAN.replace("<url>", "<url><loc/></url><url><loc> </loc></url><url>"),
    "two documents": CLEAN.replace("</url>\n<url>", "</url></urlset><urlset><url>"),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip twice": gzip.compress(gzip.compress(CLEAN.encode())),
    "gzip in two streams": gzip.compress(CLEAN[:99].encode()) + gzip.compress(CLEAN[99:].encode()),
    "gzip and a comment": gzip.compress(CLEAN.encode()) + b"<!-- cached -->",
}


def read(body):
    return read_sitemap(body.encode() if isinstance(body, str) else body, AT)


def refusal(body):
    with pytest.raises(UnreadableListing) as raised:
        read(body)
    return raised.value


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_sloppy_sitemap_reads_like_a_clean_one(spelling):
    assert read(SPELLINGS[spelling]) == Listing({A: MAY, B: None}, {})


def test_an_index_lists_sitemaps_and_no_pages():
    index = "<sitemap><loc>posts.xml.gz</loc><lastmod>2026-05-01</lastmod></sitemap>"
    assert read(f"<sitemapindex>{index}</sitemapindex>") == Listing(
        {}, {"https://acme.example/maps/posts.xml.gz": MAY}
    )


def test_plain_text_is_a_url_on_each_line():
    assert read(f"\ufeff# pages\r\n{A}\r\n\r\n  {B}  \r\n").pages == {A: None, B: None}


def test_a_feed_can_serve_as_a_sitemap():
    assert read(f"<rss><channel><item><link>{A}</link></item></channel></rss>").pages == {A: None}


@pytest.mark.parametrize("body", ["<urlset></urlset>", '<urlset xmlns="x"/>', "<sitemapindex />"])
def test_an_empty_urlset_is_a_whole_sitemap(body):
    assert read(body) == Listing({}, {})


@pytest.mark.parametrize(
    "date",
    [
        "2026-05-01T02:00:00+02:00",
        "2026-05-01T00:00Z",
        "2026-05-01 00:00:00",
        "2026-05-01T00:00:00.000Z",
        "Fri, 01 May 2026 00:00:00 GMT",
    ],
)
def test_one_instant_is_one_date_however_it_is_written(date):
    assert read(CLEAN.replace("2026-05-01", date)).pages[A] == MAY


def test_a_date_that_cannot_be_read_can_still_be_seen_to_move():
    assert read(CLEAN.replace("2026-05-01", " 01/05/2026 ")).pages[A] == "01/05/2026"


def test_a_url_listed_twice_keeps_its_later_date_in_either_order():
    entries = [f"<url><loc>{A}</loc><lastmod>2026-0{month}-01</lastmod></url>" for month in "45"]
    for order in (entries, entries[::-1]):
        assert read(f"<urlset>{''.join(order)}</urlset>").pages == {A: MAY}


@pytest.mark.parametrize("loc", ["file:///etc/passwd", "javascript:x()", "http://[", "ftp://a/"])
def test_only_web_addresses_are_listed(loc):
    assert list(read(CLEAN.replace(A, loc)).pages) == [B]


def test_entities_that_the_document_defines_are_not_expanded():
    body = '<!DOCTYPE x [<!ENTITY e "boom">]><urlset><url><loc>/&e;x</loc></url></urlset>'
    assert list(read(body).pages) == ["https://acme.example/&e;x"]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("", "empty"),
        ("\ufeff \n", "empty"),
        (CLEAN[:-4], "cut off"),
        (CLEAN + "<urlset><url>", "cut off"),
        (CLEAN.replace("</urlset>", "<!-- </urlset> -->"), "cut off"),
        (gzip.compress(CLEAN.encode())[:-5], "cut off"),
        (b"\x1f\x8b not really", "damaged"),
        (f"<!DOCTYPE html><html><body>\n{A}\n{B}\n</body></html>", "HTML page"),
        (f"Service unavailable\nSee\n{A}", "not a whole sitemap"),
        ("<Error><Code>AccessDenied</Code></Error>", "not a whole sitemap"),
        ('{"error": "forbidden"}', "not a JSON Feed"),
    ],
)
def test_what_is_not_a_whole_sitemap_is_refused(body, words):
    error = refusal(body)
    assert error.cause == "unreadable"
    assert words in error.message


def test_a_gzip_bomb_is_refused_at_the_limit(monkeypatch):
    monkeypatch.setattr(sitemaps, "MAX_LISTING_BYTES", 1_000_000)
    error = refusal(gzip.compress(b" " * 2_000_000))
    assert (error.cause, "1 MB" in error.message) == ("too_large", True)


def test_too_many_entries_are_refused(monkeypatch):
    monkeypatch.setattr(sitemaps, "MAX_LISTING_ENTRIES", 1)
    assert refusal(CLEAN).cause == "too_large"


def test_robots_txt_names_sitemaps():
    body = (
        "\ufeffSitemap: /one.xml\rUser-agent: *\r\nDisallow: /sitemap: x\n# Sitemap: /old.xml\n"
        " SITEMAP :https://cdn.example/two.xml # new\nsitemap: /one.xml\nSitemap:\nSitemap: ftp://x"
    )
    assert sitemaps_in_robots(body.encode(), "https://acme.example/robots.txt") == (
        "https://acme.example/one.xml",
        "https://cdn.example/two.xml",
    )


def random_sitemap(rng):
    urls = {
        f"https://acme.example/{n}{''.join(rng.choices('ab/é?=&<>%;-', k=rng.randrange(9)))}": None
        for n in range(rng.randrange(1, 12))
    }
    spellings = (escape, lambda url: f"<![CDATA[{url}]]>", lambda url: f"\n {escape(url)} ")
    between = ("", "\r\n", "<!-- <loc>/no</loc> -->", EXTENSIONS, "<priority>1</priority>")
    entries = "".join(
        f"<url>{rng.choice(between)}<loc>{rng.choice(spellings)(url)}</loc></url>" for url in urls
    )
    return list(urls), f'<?xml version="1.0"?>\n<urlset>{entries}</urlset>'.encode()


@pytest.mark.parametrize("seed", range(30))
def test_any_sitemap_reads_back_in_order_and_no_part_of_it_reads_at_all(seed):
    rng = random.Random(seed)
    urls, body = random_sitemap(rng)
    for whole in (body, gzip.compress(body)):
        assert list(read(whole).pages) == urls
        for cut in rng.sample(range(len(whole)), 40):
            assert refusal(whole[:cut]).cause == "unreadable"


def test_damage_is_refused_or_gives_only_web_addresses():
    rng = random.Random(1)
    for _ in range(500):
        body = bytearray(random_sitemap(rng)[1])
        for _ in range(4):
            body[rng.randrange(len(body))] = rng.randrange(256)
        try:
            pages = read(bytes(body)).pages
        except UnreadableListing:
            continue
        assert all(url.lower().startswith(("http://", "https://")) for url in pages)
