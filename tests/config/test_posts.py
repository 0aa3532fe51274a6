"""Which pages get a POST, what it sends, and how a proxy is written."""

import json
from pathlib import Path

import pytest

from sitewatch.config.load import parse_config
from sitewatch.config.proxies import Proxy, parse_proxy
from sitewatch.config.rules import named_urls, rules_for
from sitewatch.errors import ConfigError

URL = "https://acme.example/"
PAGE = "\n[[site.page]]\n"


def site(keys):
    return parse_config(f'[[site]]\nurl = "{URL}"\n{keys}', Path("sitewatch.toml")).sites[0]


def bodies(acme):
    posts = {url.removeprefix(URL): rules_for(acme, url).post for url in named_urls(acme)}
    return {path: post and post.body for path, post in posts.items()}


@pytest.mark.parametrize(
    ("keys", "kind", "sent"),
    [
        ('body = { k = "${K}", n = 1 }', "json", json.dumps({"k": 'a"&<', "n": 1})),
        ("""body = '{"k":"${K}"}'""", "json", '{"k":"a\\"&<"}'),
        ('body = "q=a b&k=${K}"', "form", "q=a b&k=a%22%26%3C"),
        ('body = "<k>${K}</k>"', "xml", "<k>a&quot;&amp;&lt;</k>"),
        ('body = "{ plans { name } }"', "graphql", "{ plans { name } }"),
        ('method = "post"', "form", ""),
        (
            'body = { k = "${K}" }\nheaders.content-type = "application/x-www-form-urlencoded"',
            "form",
            "k=a%22%26%3C",
        ),
    ],
)
def test_a_body_has_its_content_type_and_escapes_its_secrets(keys, kind, sent):
    post = rules_for(site(keys), URL).post
    assert kind in post.content_type and post.payload(lambda _: 'a"&<').decode() == sent


def test_only_named_addresses_get_a_post():
    acme = site(f'body = "a=1"\npages = ["/x", "/y"]{PAGE}match = "/y"\nmethod = "GET"')
    assert bodies(acme) == {"": "a=1", "x": "a=1", "y": None}
    acme = site(f'pages = "/api/x"{PAGE}match = "/api/*"\nbody = "a=1"')
    assert bodies(acme) == {"": None, "api/x": "a=1"}
    assert rules_for(acme, URL + "api/crawled").post is None


def test_each_body_is_a_page_under_the_rules_of_its_address():
    acme = site(
        f'pages = "/api"{PAGE}match = "/api"\nbody = "area=eu&token=hunter"\nignore = ".a"'
        f'{PAGE}match = "/api"\nname = "the US"\nbody = "area=us"'
        f'{PAGE}match = "/api"\nignore = ".b"'
        '\n[[site.region]]\nname = "Price"\npage = "/api"\njson = "price"'
    )
    home, europe, america = named_urls(acme)
    assert (home, europe[:-4], america) == (URL, URL + "api#/eu-", URL + "api#/the-US")
    rules = [rules_for(acme, url) for url in (europe, america)]
    assert [(r.ignore, len(r.regions)) for r in rules] == [((".a", ".b"), 1), ((".b",), 1)]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('method = "DELETE"', "not one of"),
        ('method = "GET"\nbody = "hunter2"', "A GET has none"),
        ('body = ["hunter2", "b"]', "several bodies"),
        ("""body = '{"a": hunter2}'""", "starts like JSON"),
        (f'{PAGE}match = "/api/*"\nbody = "hunter2"', "crawled links"),
        (f'{PAGE}match = "/a"\nbody = "k=1"' * 2, "Two tables"),
        ('proxy = "socks4://a:hunter2@b:1"', "no HTTP or SOCKS5"),
        ('proxy = "http://a:hunter2@b:99999"', "no HTTP or SOCKS5"),
    ],
)
def test_a_mistake_is_named_without_its_secret(keys, words):
    with pytest.raises(ConfigError) as raised:
        site(keys)
    assert words in str(raised.value) and "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("written", "proxy"),
    [
        ("proxy.example:3128", Proxy("http", "proxy.example", 3128)),
        ("SOCKS5://[::1]", Proxy("socks5", "::1", 1080)),
        ("http://ann:p%40ss@a:1/", Proxy("http", "a", 1, "ann", "p@ss")),
        ("socks5h://ann:${P}@a:1", Proxy("socks5h", "a", 1, "ann", "@/:%41#")),
    ],
)
def test_proxies(written, proxy):
    assert parse_proxy(written, lambda text: text.replace("${P}", "@/:%41#")) == proxy
    assert parse_proxy(proxy.url) == proxy
