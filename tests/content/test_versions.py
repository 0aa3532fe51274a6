import subprocess
import sys

import pytest

from sitewatch.content import Unreadable, line_changes, muted_passages
from tests.content.pages import edited, page, version_of


def test_a_version_has_its_title_first_paragraph_links_and_feeds():
    head = '<base href="/docs/"><link rel="alternate" type="application/atom+xml" href="feed">'
    links = '<a href="a#x">A</a><a href="a#y">A</a><a href="#top">Top</a><iframe src="b"></iframe>'
    version = version_of(head + page(links, "<nav><a href=/>Home</a></nav>"))
    assert version.title == "Harbour" and version.summary.startswith("Harbour Supply has")
    assert (version.links, version.feeds) == (("/", "a", "b"), ("feed",))
    assert version.base_url == "https://example.org/docs/"


def test_noise_moves_the_digest_and_not_the_text_digest():
    one, two = (version_of(page("", below=f"<footer>{name}</footer>")) for name in ("Ann", "Bo"))
    assert one.text_digest == two.text_digest and one.digest != two.digest
    assert [(each.text, each.reason, each.selector) for each in muted_passages(one)] == [
        ("Ann", "footer (marked as such, outside the content, in no item)", "footer")
    ]


def test_text_in_deep_nesting_and_after_the_body_is_kept():
    assert edited("<div>" * 3000 + "@@", "Ann", "Bo").verdict == "changed"
    assert edited(page("") + "</html><p>Ask @@.</p>", "Ann", "Bo", frame=str).verdict == "changed"


@pytest.mark.parametrize(
    "markup",
    [
        "<div>" * 200_000,
        "<span>" * 10_500,
        "<svg>" + "<path>" * 30_000,
        "<br>" * 500_001,
        "<p " + " ".join(f"a{n}" for n in range(50_000)) + ">",
        "<p>" + "".join(f"<b x={n}>" for n in range(3000)) + "<p>a" * 3000,
    ],
    ids=["blocks", "spans", "paths", "tags", "attributes", "formatting"],
)
def test_markup_past_a_limit_is_refused(markup):
    with pytest.raises(Unreadable, match="more than sitewatch reads") as refusal:
        version_of(page(markup))
    assert refusal.value.cause == "too_large"


def test_many_tags_that_close_themselves_are_not_deep():
    assert version_of(page("<svg>" + "<g/>" * 11_000 + "</svg>" + "<p>a<br>" * 11_000)).sections


def test_lines_are_compared_in_order_and_without_blank_ones():
    assert line_changes("robots.txt", "a\r\n\r\nb \n", "a\nb") is None
    change = line_changes("robots.txt", "a\nb\nc", "a\nx\nc")
    assert (change.previous_value, change.current_value) == ("b", "x")
    moved = line_changes("robots.txt", "one\nrule\ntwo", "one\ntwo\nrule")
    assert moved.previous_value != moved.current_value


def test_importing_the_values_loads_no_parser():
    code = "import sys, sitewatch.content; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"selectolax", "rapidfuzz", "regex", "parsel"} & set(loaded.stdout.split())
