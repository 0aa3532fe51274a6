"""URL identity, over seeded random URLs."""

import random

import pytest

from sitewatch.urls import identify

SEGMENTS = ["docs", "A", "v1.2", "a-b_c", "~me", "café", "日本", "a b", "x%2Fy", "50%25", "p:q"]
VALUES = ["1", "a b", "é", "x%26y", "", "A"]


def parts(dice):
    host = dice.choice(["acme.example", "docs.acme.example", "bücher.example"])
    path = "/" + "/".join(dice.choices(SEGMENTS, k=dice.randrange(4)))
    pairs = [f"{name}={dice.choice(VALUES)}" for name in dice.sample("abcd", dice.randrange(3))]
    return host, path, pairs


def spelled(host, path, pairs, scheme="https"):
    return f"{scheme}://{host}{path}" + ("?" + "&".join(pairs) if pairs else "")


def respelled(dice, host, path, pairs):
    scheme, port = dice.choice([("http", ":80"), ("HTTPS", ":443")])
    host = dice.choice([host, host.upper(), "www." + host]) + dice.choice(["", port])
    path = dice.choice([path, "/." + path, "/x/.." + path, path.replace("o", "%6f")])
    pairs = pairs + dice.sample(["utm_source=x", "gclid=1", "PHPSESSID=f00"], dice.randrange(3))
    dice.shuffle(pairs)
    return spelled(host, path, pairs, scheme) + dice.choice(["", "#", "#top"])


def test_every_spelling_of_a_page_has_one_key():
    dice = random.Random(1)
    for _ in range(2000):
        url = parts(dice)
        other = respelled(dice, *url)
        assert identify(other).key == identify(spelled(*url)).key, other


def test_the_url_to_fetch_names_the_same_page():
    dice = random.Random(2)
    for _ in range(2000):
        address = identify(respelled(dice, *parts(dice)))
        assert identify(address.url) == address


def test_another_case_slash_port_or_value_is_another_page():
    dice = random.Random(3)
    for _ in range(500):
        host, path, pairs = parts(dice)
        path += "/page"
        variants = [
            (host, path, pairs),
            (host, path + "/", pairs),
            (host, path.replace("page", "Page"), pairs),
            (host + ":8080", path, pairs),
            (host, path, [*pairs, "id=1"]),
            (host, path, [*pairs, "id=2"]),
        ]
        assert len({identify(spelled(*url)).key for url in variants}) == len(variants)


def test_no_text_makes_it_raise():
    dice = random.Random(4)
    for _ in range(3000):
        url = "http://" + "".join(dice.choices("a.:/[]@%?#&=\\ \té9-;", k=dice.randrange(14)))
        address = identify(url)
        assert address is None or address.path.startswith("/"), url


@pytest.mark.parametrize("url", ["file:///etc/passwd", "ftp://a.example/", "http://a:99999/", "/a"])
def test_only_web_addresses_are_pages(url):
    assert identify(url) is None
