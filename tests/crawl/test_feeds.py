import gzip
import json
import random
from xml.sax.saxutils import escape, quoteattr

import pytest

from sitewatch.crawl import sitemaps
from sitewatch.crawl.sitemaps import UnreadableListing, read_feed

AT = "https://acme.example/blog/feed"
A, B = "https://acme.example/blog/a", "https://acme.example/blog/café?x=1&copy=2"
MAY = "2026-05-01T00:00:00Z"


def rss(urls, extra=""):
    items = "".join(
        f"<item><title>T</title>{extra}<link>{escape(url)}</link>"
        "<pubDate>Fri, 01 May 2026 02:00:00 +0200</pubDate></item>"
        for url in urls
    )
    return f'<rss version="2.0"><channel><link>https://acme.example/</link>{items}</channel></rss>'


def rdf(urls):
    items = "".join(f"<item><link>{escape(u)}</link><dc:date>{MAY}</dc:date></item>" for u in urls)
    return (
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        f'xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/">{items}'
        "</rdf:RDF>"
    )


def atom(urls):
    entries = "".join(
        f'<entry><id>tag:acme,2026:1</id><link rel="enclosure" href="/a.mp3"/>'
        f'<link href={quoteattr(url)}/><link rel="replies" href="/comments"/>'
        f"<published>2020-01-01T00:00:00Z</published><updated>{MAY}</updated></entry>"
        for url in urls
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom"><link href="/"/>{entries}</feed>'


def json_feed(urls):
    items = [{"id": 1, "url": u, "date_published": "2020", "date_modified": MAY} for u in urls]
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items})


FORMATS = [rss, rdf, atom, json_feed]


def read(body):
    return read_feed(body.encode() if isinstance(body, str) else body, AT).pages


def refusal(body):
    with pytest.raises(UnreadableListing) as raised:
        read(body)
    return raised.value


@pytest.mark.parametrize("write", FORMATS)
def test_a_feed_lists_its_items_pages_with_their_latest_dates(write):
    assert read(write([A, B])) == {A: MAY, B: MAY}
    assert read(write(["a"])) == {A: MAY}
    assert read(write([])) == {}


@pytest.mark.parametrize(
    "body",
    [
        "\ufeff\r\n" + rss([A, B]),
        rss([A, B]).encode("utf-16"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>' + rss([A, B])).encode("latin-1"),
        gzip.compress(rss([A, B]).encode()),
        "<b>Notice</b>: in feed.php\n" + rss([A, B]) + "<!-- cached -->",
        rss([A, B]).replace("&amp;", "&"),
        rss([A, B], "<description>a<br>b &nbsp; &#xD83D;&#56832; \x0b</description>"),
        rss([A, B], "<description><![CDATA[<html></rss><link>/no</link>]]></description>"),
        rss([A, B]).replace(escape(B), f"\n<![CDATA[{B}]]> "),
        rss([A, B], '<guid isPermaLink="false">https://acme.example/?p=1</guid>'),
        rss([A, B], "<guid>https://acme.example/?p=1</guid>"),
        rss([A, B]).replace("<item>", "<!-- <item><link>/no</link></item> --><item>"),
    ],
)
def test_a_sloppy_feed_reads_like_a_clean_one(body):
    assert read(body) == {A: MAY, B: MAY}


def test_an_id_stands_for_a_missing_link_only_if_it_is_an_address():
    guids = f"<guid>{A}</guid>", "<guid>1234</guid>", '<guid isPermaLink="false">http://x/</guid>'
    items = "".join(f"<item>{guid}</item>" for guid in guids)
    assert read(f"<rss><channel>{items}</channel></rss>") == {A: None}
    assert read(json.dumps({"items": [{"id": A}, {"id": "7", "url": None}, 3]})) == {A: None}


def test_atom_links_follow_xml_base():
    assert read(atom(["a"]).replace("<feed", '<feed xml:base="/news/"')) == {
        "https://acme.example/news/a": MAY
    }


def test_a_body_is_never_taken_for_a_file_name(tmp_path):
    file = tmp_path / "feed.xml"
    file.write_text(rss([A]))
    for body in (str(file), file.as_uri()):
        assert "not a whole" in refusal(body).message


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("", "empty"),
        ("<!doctype html><html><rdf:RDF></rdf:RDF></html>", "HTML page"),
        ("<urlset></urlset>", "`sitemaps`"),
        ('{"message": "Not found"}', "no list of items"),
        ('{"items":' + "[" * 100_000, "damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_not_a_feed_is_refused(body, words):
    assert words in refusal(body).message


def test_a_feed_with_too_many_tags_is_refused(monkeypatch):
    monkeypatch.setattr(sitemaps, "MAX_FEED_TAGS", 10)
    assert refusal(rss([A, B])).cause == "too_large"


@pytest.mark.parametrize("write", FORMATS)
@pytest.mark.parametrize("seed", range(10))
def test_any_feed_reads_back_in_order_and_no_part_of_it_reads_at_all(write, seed):
    rng = random.Random(seed)
    urls = [f"{A}{n}?{''.join(rng.choices('ab/é=&%-', k=6))}" for n in range(rng.randrange(1, 9))]
    body = write(urls).encode()
    assert list(read(body)) == urls
    for cut in rng.sample(range(len(body)), 40):
        assert refusal(body[:cut]).cause == "unreadable"


@pytest.mark.parametrize("write", FORMATS)
def test_damage_is_refused_or_gives_only_web_addresses(write):
    rng = random.Random(1)
    for _ in range(150):
        body = bytearray(write([A, B]).encode())
        for _ in range(3):
            body[rng.randrange(len(body))] = rng.choice(b"<>/&#;\"' !?[]x\x00\xff")
        try:
            pages = read(bytes(body))
        except UnreadableListing:
            continue
        assert all(url.lower().startswith(("http://", "https://")) for url in pages)
