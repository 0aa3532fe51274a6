import random

import pytest

from sitewatch.errors import UsageError
from sitewatch.urls import complete_url, default_name


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("acme.example", "https://acme.example/"),
        (" \u200b<HTTP://Acme.Example:80/Docs>\n", "http://acme.example/Docs"),
        ("https:// acme.example /a b", "https://acme.example/a%20b"),
        ("https:/acme.example", "https://acme.example/"),
        ("http//acme.example?a[]=1", "http://acme.example/?a[]=1"),
        ("httpbin.example:8443/x", "https://httpbin.example:8443/x"),
        ("acme.example:80", "http://acme.example/"),
        ("acme.example/@team", "https://acme.example/@team"),
        ("localhost:8000", "http://localhost:8000/"),
        ("127.0.0.1:8000/a", "http://127.0.0.1:8000/a"),
        ("192.168.1.9", "http://192.168.1.9/"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("8.8.8.8", "https://8.8.8.8/"),
        ("http://intranet", "http://intranet/"),
        ("Bücher.example/é?q=%C3%A9", "https://xn--bcher-kva.example/%C3%A9?q=%C3%A9"),
        ("straße.example", "https://xn--strae-oqa.example/"),
    ],
)
def test_an_address_as_typed_is_completed(typed, url):
    assert complete_url(typed) == url


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("", "no host"),
        ("/docs", "no host"),
        ("acme", "not a web address"),
        ("1.5", "not a web address"),
        ("two words.example", "not a host name"),
        ("acme.example:99999", "port"),
        ("file:///etc/passwd", "Only http and https"),
        ("javascript:alert(1)", "Only http and https"),
        ("https://me:pw@acme.example/", "headers"),
        ("acme.example/?key=${KEY}", "headers"),
        ("acme.example/a\nacme.example/b", "line break"),
    ],
)
def test_what_cannot_be_an_address_is_refused(typed, words):
    with pytest.raises(UsageError, match=words):
        complete_url(typed)


def test_a_completed_address_is_ascii_and_stays_as_it_is():
    rng = random.Random(3)
    starts = ["", "http://", "https://a.example", "a.example/", "[::1]"]
    for _ in range(3000):
        typed = rng.choice(starts) + "".join(rng.choices("a.é/:?#[]% 1-\\", k=rng.randrange(8)))
        try:
            url = complete_url(typed)
        except UsageError:
            continue
        assert url.isascii() and " " not in url
        assert complete_url(url) == url


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://www.acme.example/", "acme.example"),
        ("http://acme.example/docs/terms-of-use/", "acme.example_docs_terms-of-use"),
        ("http://127.0.0.1:8000/", "127.0.0.1-8000"),
        ("https://acme.example/item?id=7", "acme.example_item-id-7-c390c226"),
    ],
)
def test_default_names_never_change_since_history_is_stored_under_them(url, name):
    assert default_name(url) == name


def test_different_pages_get_different_names():
    paths = ["a/b", "a_b", "a-b", "A/b", "a%20b", "a?b", "a?B", "x" * 99, "x" * 98, "é", "è"]
    assert len({default_name(f"https://acme.example/{path}") for path in paths}) == len(paths)
