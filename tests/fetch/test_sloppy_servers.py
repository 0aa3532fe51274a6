"""Answers and cookies that break the standard, and that browsers take all the same."""

import pytest

from sitewatch.fetch.cookies import MAX_COOKIES, Cookies
from tests.server import Reply

OK = b"HTTP/1.1 200 OK\r\n"
LENGTH = b"Content-Length: 5\r\n"
TYPE = b"Content-Type: text/plain\r\n"
CHUNKED = b"Transfer-Encoding: chunked\r\n"
BODY = TYPE + b"\r\nHello"
CHUNKS = TYPE + b"\r\n2\r\nHe\r\n3\r\nllo\r\n0\r\n\r\n"
SLOPPY = {
    "length twice": OK + LENGTH + LENGTH + BODY,
    "length as a list": OK + b"Content-Length: 5, 5\r\n" + BODY,
    "length that is no number": OK + b"Content-Length: -1\r\n" + BODY,
    "empty length": OK + b"Content-Length:\r\n" + BODY,
    "length and chunks": OK + b"Content-Length: 2\r\n" + CHUNKED + CHUNKS,
    "chunks and length": OK + CHUNKED + b"Content-Length: 2\r\n" + CHUNKS,
    "chunked twice": OK + CHUNKED + CHUNKED + CHUNKS,
    "identity and length": OK + b"Transfer-Encoding: identity\r\n" + LENGTH + BODY + b"!",
    "space before a colon": OK + b"X-Frame-Options : DENY\r\n" + LENGTH + BODY,
    "space after length": OK + b"Content-Length : 5\r\n" + BODY + b"!",
    "space after encoding": OK + b"Transfer-Encoding : chunked\r\n" + CHUNKS,
    "space in a name": OK + b"Cache Control: none\r\n" + LENGTH + BODY,
    "no colon": OK + b"Warning from PHP\r\n" + LENGTH + BODY,
    "no name": OK + b": nothing\r\n" + LENGTH + BODY,
    "indented first header": OK + b" X-A: b\r\n" + LENGTH + BODY,
    "folded": OK + b"X-A: b\r\n\tc\r\n" + LENGTH + BODY,
    "folded type": OK + LENGTH + b"Content-Type:\r\n text/plain\r\n\r\nHello",
    "bare LF": (OK + LENGTH + BODY).replace(b"\r", b""),
    "bare LF in chunks": (OK + CHUNKED + CHUNKS).replace(b"\r", b""),
    "bare CR": OK + b"X-A: b\rX-C: d\r\n" + LENGTH + BODY,
    "not ASCII": OK + b"X-Caf\xe9: \xff\x01\r\nX-B: \xe9\r\n" + LENGTH + BODY,
    "long header": OK + b"X-A: " + b"a" * 200_000 + b"\r\n" + LENGTH + BODY,
    "many headers": OK + b"X-A: b\r\n" * 1000 + LENGTH + BODY,
    "bytes after the body": OK + LENGTH + BODY + b"\n<!-- cached -->\n\n",
    "bytes after chunks": OK + CHUNKED + CHUNKS + b"0\r\n\r\n",
    "no reason": b"HTTP/1.1 200\r\n" + LENGTH + BODY,
    "odd status line": b"\r\nhttp/2  200OK\r\n" + LENGTH + BODY,
    "early hints": b"HTTP/1.1 103 Early Hints\r\n\r\n" + OK + LENGTH + LENGTH + BODY,
}


@pytest.mark.parametrize("name", SLOPPY)
def test_a_sloppy_answer_is_read_from_one_request(site, web, name):
    web["/"] = Reply(raw=SLOPPY[name])
    answer = site.fetch()
    assert (answer.body, answer.content_type) == (b"Hello", "text/plain")
    assert len(web.requests("/")) == 1


@pytest.mark.parametrize("lengths", [1, 2])
def test_bytes_after_a_long_body_are_left_out(site, web, lengths):
    body = b"0123456789" * 300_000
    web["/"] = Reply(raw=OK + b"Content-Length: 3000000\r\n" * lengths + b"\r\n" + body + b"junk\n")
    assert site.fetch().body == body


def test_a_body_after_head_is_left_out(site, web):
    web["/"] = Reply(raw=OK + LENGTH + BODY)
    assert site.send(method="HEAD").status == 200


@pytest.mark.parametrize(
    "raw",
    [
        OK + LENGTH + b"Content-Length: 3\r\n" + BODY,
        OK + b"Content-Length: 9\r\n" * 2 + BODY,
        OK + LENGTH + CHUNKED + CHUNKS[:-7],
        b"SSH-2.0-OpenSSH\r\n\r\n",
    ],
)
def test_an_answer_whose_end_is_in_doubt_is_a_failure(site, web, raw):
    web["/"] = Reply(raw=raw)
    assert site.fetch().cause == "network"


@pytest.mark.parametrize(
    ("types", "read"),
    [
        (["text/html", "text/html; charset=utf-8"], "text/html; charset=utf-8"),
        (["text/html; charset=koi8-r", "text/html"], "text/html; charset=koi8-r"),
        (["text/plain; charset=koi8-r", "text/html"], "text/html"),
        (["image/png", "text/html", "*/*", ""], "text/html"),
        (['text/plain, text/html; a="b,c/d"'], 'text/html; a="b,c/d"'),
    ],
)
def test_the_last_type_counts(site, web, types, read):
    web["/"] = Reply("Hello", headers={"Content-Type": types})
    answer = site.fetch(documents_only=True)
    assert (answer.content_type, answer.body) == (read, b"Hello")


def test_other_repeated_headers(site, web):
    web["/"] = Reply(headers={"Refresh": ["0; url=/a", "0; url=/a"]})
    web["/a"] = Reply(status=302, headers={"Location": ["/b", "/b"]})
    repeated = {"ETag": ['"1"', '"2"'], "Last-Modified": ["x", "x"], "X-Robots-Tag": ["a", "b"]}
    web["/b"] = Reply(headers=repeated)
    answer = site.fetch()
    assert (answer.url, answer.robots_header) == (web.url("/b"), "a, b")
    assert (answer.etag, answer.last_modified) == (None, "x")


def sent_back(site, web, lines, path="/"):
    web["/set"] = Reply(headers={"Set-Cookie": lines})
    site.fetch("/set")
    site.fetch(path)
    return web.log[-1].headers.get("cookie")


@pytest.mark.parametrize(
    "pair",
    [
        'a={"b": [1, 2], "c": "d e"}',
        'a="b c"',
        'a="b\\073c',
        "a=b,c d=e",
        "a=100%2F%",
        "a[b]=c",
        "a b=",
        "path=a",
        "$a=b",
        "nameless",
        "a=caf\xe9",
        "a=voil\xc3\xa0",
    ],
)
def test_a_cookie_goes_back_as_it_came(site, web, pair):
    attributes = "; Version=1; Domain=; Max-Age=soon; Expires=never; Partitioned; Path=/"
    assert sent_back(site, web, [pair + attributes]) == pair


def test_cookies_are_chosen_and_ordered_as_by_a_browser(run, web):
    site = run.site(web.url(), headers={"Cookie": "a=mine; own=1"})
    lines = [
        *("a=top; Path=/", "a=deep; Path=/shop", "first", "=second"),
        *("gone=1", "gone=; Max-Age=0", "old=1; Expires=Thu, 01 Jan 1970 00:00:00 GMT"),
        *("b=1; Path=/blog", "c=1; Domain=other.example", "d=1; Secure", "e=\x01"),
    ]
    assert sent_back(site, web, lines, "/shop/x") == "own=1; a=deep; a=top; second"


@pytest.mark.parametrize("status", [401, 403])
def test_advice_to_sign_in_names_a_read_only_account(site, web, status):
    web["/"] = Reply(status=status)
    assert "read-only account" in site.fetch().message


def test_a_new_cookie_with_each_answer_pushes_out_the_oldest_but_not_the_session():
    url, cookies = "http://acme.example/", Cookies()
    cookies.keep(url, [b"sid=1; HttpOnly"])
    for number in range(MAX_COOKIES + 1):
        cookies.keep(url, [b"seen%d=1" % number])
    kept = {"sid", *(f"seen{number}" for number in range(2, MAX_COOKIES + 1))}
    assert {name for name, _ in cookies.pairs()} == kept
