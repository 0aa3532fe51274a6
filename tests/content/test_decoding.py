"""From bytes to text: encodings, accents, types, and feeds that are not quite XML."""

import json
import random
from unicodedata import normalize

import pytest

from sitewatch import compare
from sitewatch.config.model import PageRules, Region
from sitewatch.content import Capture, NotADocument
from sitewatch.content.formats import read_data
from sitewatch.content.sniffing import decode
from sitewatch.crawl.sitemaps import read_feed, sitemaps_in_robots
from sitewatch.history.diff import between_files
from tests.content.test_formats import JSON, TEXT, XML, cause, changes, read

HTML, RSS = "text/html", "application/rss+xml"


@pytest.mark.parametrize(
    ("kind", "text"),
    [(HTML, "<h1>Tea</h1><p>Цвет: @.</p>"), (TEXT, "@"), (JSON, '{"a": "@"}'), (XML, "<a>@</a>")],
)
def test_bytes_that_do_not_decode_still_differ(kind, text):
    old, new = (text.replace("@", word).encode("cp1251") for word in ("белый", "синий"))
    assert compare(old, new, content_type=f"{kind}; charset=utf-8").verdict == "changed"


def test_a_stray_byte_spoils_nothing_around_it():
    body = "Café ".encode() + b"\xa3249"
    assert decode(Capture("https://a.org/", body, "text/html; charset=utf-8")) == "Café ‹xA3›249"


@pytest.mark.parametrize(
    ("host", "encoding", "text"),
    [
        *((host, "cp1252", "Tea is £5") for host in ("a.com", "a.eu", "a.co.uk", "127.0.0.1:81")),
        ("a.pl", "cp1250", "Łódź, usługi"),
        ("a.com", "cp1251", "Доставка по всей стране"),
        ("a.com", "cp932", "配送は無料です。"),
        ("a.com", "utf-16", "Tea is £5"),
        ("a.com", "utf-8-sig", "Tea is £5"),
    ],
)
def test_an_undeclared_encoding(host, encoding, text):
    assert decode(Capture(f"https://{host}/", text.encode(encoding), HTML)) == text


@pytest.mark.parametrize(
    ("label", "body", "text"),
    [("euc-jp", b"\xad\xa1\xa4\xa2", "①あ"), ("gb2312", "㐀€".encode("gb18030"), "㐀€")],
)
def test_a_label_covers_what_it_does_in_a_browser(label, body, text):
    assert decode(Capture("https://a.org/", body, f"text/html; charset={label}")) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_robots_txt_with_a_byte_order_mark(encoding):
    text = "\ufeff" * encoding.endswith("be") + "Sitemap: /map.xml\r\n"
    assert sitemaps_in_robots(text.encode(encoding), "https://a.org/") == ("https://a.org/map.xml",)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (HTML, '<title>@</title><meta name=description content="@"><p>@ <a href=a.pdf>@</a>'),
        (HTML, '<script type="application/ld+json">{"name": "@"}</script><p>Tea is served.'),
        (TEXT, "@"),
        (JSON, '{"@": ["@"]}'),
        (XML, '<a b="@">@<c/>@</a>'),
    ],
)
def test_composed_and_decomposed_accents_are_one_text(kind, text):
    decomposed = normalize("NFD", "Café")
    escaped = {JSON: json.dumps(decomposed)[1:-1], XML: "Cafe&#769;"}.get(kind, decomposed)
    for spelling in (decomposed, escaped):
        old, new = (text.replace("@", word).encode() for word in ("Café", spelling))
        found = compare(old, new, content_type=kind)
        assert (found.verdict, found.muted) == ("unchanged", ())


def test_a_region_finds_a_decomposed_name():
    regions = (Region(name="R", xpath="//a[@n='é']"),)
    assert read('<a n="e\u0301">e\u0301</a>', XML, regions=regions).readings[0].value == "é"


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("export", "application/vnd.ms-excel"),
        ("export", "application/csv"),
        ("export", "application/x-csv"),
        ("export", "text/x-csv"),
        ("export", "text/comma-separated-values"),
        ("a.csv", "application/octet-stream"),
        ("a.CSV", "application/text"),
    ],
)
def test_a_csv_is_a_page_under_any_of_its_types(name, kind):
    capture = Capture(f"https://a.org/{name}", b"plan,price\r\nTeam,10\r\n\x1a", kind)
    assert read_data(capture, PageRules()).format == "text"


def test_a_binary_workbook_is_not():
    with pytest.raises(NotADocument):
        read(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(16), "application/vnd.ms-excel")


def feed(title="Pool opens"):
    items = f"<item><title>{title}</title></item><item><title>Last</title></item>"
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{items}</channel></rss>'


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Caf&eacute;&nbsp;shut", "Café shut"),
        ("R&D ?a=1&copy=2 &odd;", "R&D ?a=1&copy=2 &odd;"),
        ("1 < 2 ]]>", "1 < 2 ]]>"),
        ("One<br>two</p>", "One<br>two</p>"),
        ("Bell\x07 &#55357;", "Bell &#55357;"),
        ("<![CDATA[&nbsp;<b>]]> &", "&nbsp;<b> &"),
    ],
)
def test_a_feed_that_is_not_quite_xml_loses_no_text(written, shown):
    path = "/rss/channel/item/title"
    assert read(feed(written), RSS).text == f"/rss/@version: 2.0\n{path}: {shown}\n{path}: Last"


def test_what_surrounds_a_feed_is_passed_over():
    assert changes(feed(), f"<br /><b>Warning</b>: x<br />{feed()}cached in 2s", RSS) == []
    assert "Second" in read(feed() + feed("Second"), RSS).text
    assert "A&B" in read(feed("<media:title a='1' a='2'>A&B</media:title>"), RSS).text
    assert "Film" in read(feed("<![CDATA[Film]]>"), HTML).text


def test_a_feed_that_is_cut_off_is_a_fault_and_so_is_other_broken_xml():
    assert cause(feed()[:-20], RSS) == "unreadable"
    assert cause("<config><feed>a</feed><b>R&D</b></config>", XML) == "unreadable"


def test_no_damage_in_one_item_hides_the_next():
    rng = random.Random(1)
    bits = ["<", ">", "&", "<b>", "</b>", "</item>", "<a x=1>", "<x:y>", "</x:y>", "&#0;", "é", '"']
    for _ in range(300):
        assert "Last" in read(feed("".join(rng.choices(bits, k=5))), RSS).text


@pytest.mark.parametrize(
    "link",
    [
        '<link uri="urn:x:1">https://a.org/1</link>',
        '<link uri="">\n<![CDATA[https://a.org/1]]></link>',
        '<link uri="urn:x:1" href="https://a.org/1"/>',
        '<link uri="https://a.org/1"/>',
    ],
)
def test_an_item_whose_link_has_a_uri_is_listed(link):
    body = f"<rss><channel><item>{link}</item></channel></rss>".encode()
    assert list(read_feed(body, "https://a.org/feed").pages) == ["https://a.org/1"]


def test_a_diff_of_files_names_the_later_one(tmp_path):
    old, new = tmp_path / "old.txt", tmp_path / "fees #2?.txt"
    old.write_text("Tea costs 5.")
    new.write_text("Tea costs 6.")
    assert [edit.region for edit in between_files(old, new).changes] == ["fees #2?.txt"]
