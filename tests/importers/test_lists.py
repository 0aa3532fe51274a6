import csv
import io
import random
from datetime import timedelta

import pytest

from sitewatch.errors import UsageError

A, B = "https://acme.example/pricing", "https://beta.example/map/@1,2;3"
LIST = f"acme.example/pricing\n{B}\n"
ROWS = [["Name", "URL", "Tags"], ["Café, Inc.", A, "rival, eu"], ["Booking.com", B, ""]]


def table(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def urls(sites):
    return [site.url for site in sites]


@pytest.mark.parametrize("name", ["urls.txt", "urls.csv"])
@pytest.mark.parametrize(
    "content",
    [
        LIST,
        "\ufeff" + LIST.replace("\n", "\r\n"),
        LIST.replace("\n", "\r"),
        LIST.encode("utf-16"),
        f"```\n{LIST}```\n",
        f"Sites to watch\n\nURL\n\n  {A}  \n# a comment\n\n{B}",
        f'url\n"{A}"\n"{B}"\n',
        f"- <{A}>  # theirs\n2. HTTPS://BETA.example/map/@1,2;3\n{A}\n",
    ],
)
def test_a_list_gives_single_pages_however_it_was_saved(folder, name, content):
    sites = folder.bring(name, content)
    assert urls(sites) == [A, B]
    assert not any(site.crawl for site in sites)
    assert "left out" not in folder.said


def test_tags_may_follow_an_address(folder):
    assert folder.bring("urls.txt", f"{A} rival, eu\n")[0].tags == ("rival", "eu")


def test_a_bad_line_is_named_and_the_rest_imported(folder):
    content = f"{A}\nask Sam\nftp://x.example/\nhttps://x.example/annual report.pdf"
    assert urls(folder.bring("urls.txt", content)) == [A]
    assert [o.label for o in folder.imported.outcomes[1:]] == ["line 2", "line 3", "line 4"]
    assert "1 added, 3 left out." in folder.said


@pytest.mark.parametrize(
    "content",
    [
        table(),
        f"```csv\n{table()}```\n",
        table(delimiter=";"),
        table(delimiter="\t").encode("utf-16"),
        table(delimiter="|", quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
        "sep=;\n" + table(delimiter=";"),
        table([["Sites, by name", "", ""], [], [" NAME ", "url:", "TAGS"], ["", ""], *ROWS[1:]]),
        table([["Exported from https://intranet.example/"], *ROWS]),
        table([["", *row, ""] for row in ROWS]),
        table([row[::-1] for row in ROWS]),
        table([*ROWS[:2], ROWS[0], ROWS[2]]),
        table([["Title", "Adresse", "Category"], *ROWS[1:]]),
        table([ROWS[0], ["Café, Inc.", f'=HYPERLINK("{A}","see")', "rival; eu"], ROWS[2]]),
    ],
)
def test_a_spreadsheet_gives_the_same_sites_however_it_was_saved(folder, content):
    assert [(site.name, site.url, site.tags) for site in folder.bring("sites.csv", content)] == [
        ("Café, Inc.", A, ("rival", "eu")),
        ("Booking.com", B, ()),
    ]
    assert folder.imported.notes == ()
    assert "left out" not in folder.said


def test_without_headings_the_column_of_addresses_is_found(folder):
    assert urls(folder.bring("sites.csv", table(ROWS[1:]))) == [A, B]
    assert "column 1. Give it a heading" in folder.said


def test_columns_carry_rules_and_the_others_are_named(folder):
    rows = [
        ["url", "css", "ignore", "every", "browser", "enabled", "Owner"],
        [A, "#plans", "a[", "Weekly", "YES", "", "Sam"],
        [B, "", "", "", "", "no", ""],
    ]
    [site] = folder.bring("sites.csv", table(rows))
    assert (site.select, site.quick_every, site.render) == (("#plans",), timedelta(7), "always")
    for words in ("the column 'Owner'", "'a[' is not a CSS selector", "turned off"):
        assert words in folder.said


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", f"Old,New\n{A},{A}\n", "Columns 1 and 2 hold addresses"),
        ("a.txt", f"{A},Acme\n{A}2,Beta\n", "may part columns or belong to the address"),
        ("a.csv", f'url,name\n{A},"Acme\n{A}2,Beta\n', "quote in line 2"),
        ("a.csv", "url,name\n" + "x" * 200_000, "CSV is damaged"),
        ("a.csv", "name,tags\nAcme,rival\n", "No column holds web addresses"),
        ("a.txt", "", "No address was found"),
        ("a.html", f"<!doctype html>\n{A}\n", "No address was found"),
        ("a.png", b"\x89PNG\r\n\x1a\n\x00\x00\x00\r\x81", "not text"),
        ("missing.txt", None, "No such file"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_an_unclear_file_is_refused_with_the_cause(folder, name, content, words):
    with pytest.raises(UsageError, match=words):
        folder.bring(name, content)
    assert not folder.config_path.parent.exists()


@pytest.mark.parametrize("seed", range(40))
def test_any_table_that_a_spreadsheet_writes_reads_back(folder, seed):
    rng = random.Random(seed)
    rows = [
        [f"{n}{''.join(rng.choices(',;|é“ü#x' + chr(34), k=4))}", f"{A}{n}{rng.choice(',;|/')}x"]
        for n in range(rng.randrange(1, 6))
    ]
    text = table([["name", "url"], *rows], delimiter=rng.choice(",;\t|"))
    content = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    assert [[site.name, site.url] for site in folder.bring("sites.csv", content)] == rows


OPML = """<?xml version="1.0" encoding="UTF-8"?>
<opml version="2.0"><head><title>Feeds</title></head><body>
<outline text="Rivals">
  <outline text="Acme & Co" xmlUrl="https://acme.example/?feed=rss&copy=1"
           htmlUrl="https://acme.example/blog/" category="/eu"/>
</outline>
<outline text="Terms" type="link" url="https://beta.example/terms"/>
</body></opml>"""


def test_opml_feeds_are_pages_and_their_folders_tags(folder):
    assert [(site.name, site.url, site.tags) for site in folder.bring("feeds.xml", OPML)] == [
        ("Acme & Co", "https://acme.example/?feed=rss&copy=1", ("Rivals", "eu")),
        ("Terms", "https://beta.example/terms", ()),
    ]


def test_crawling_an_opml_feed_starts_at_its_site(folder):
    site = folder.bring("feeds.opml", OPML, crawl=True)[0]
    assert (site.url, site.crawl) == ("https://acme.example/blog/", True)
    assert site.feeds == ("https://acme.example/?feed=rss&copy=1",)


def test_cut_off_opml_is_refused(folder):
    with pytest.raises(UsageError, match="line 8"):
        folder.bring("feeds.opml", OPML[:-9])
