"""Every request ends in an Answer or a Failure."""

import gzip
import logging
import socket
import threading
import zlib

import brotli
import pytest

from sitewatch.content.decompress import zstd
from sitewatch.fetch.answers import Answer
from sitewatch.sitewide.state import Validators
from tests.server import Reply, in_turn

TEXT = b"".join(b"<p>Paragraph %d of the page.</p>" % n for n in range(300))
CODINGS = {"gzip": gzip.compress, "deflate": zlib.compress, "zstd": zstd.compress}
CODINGS["br"] = lambda body: brotli.compress(body, quality=1)
DATE = "Tue, 06 Jan 2026 10:00:00 GMT"


def encoded(coding, body, **options):
    return Reply(body, headers={"Content-Encoding": coding}, **options)


def test_a_page_comes_back_with_what_its_headers_say(site, web):
    web["/"] = Reply("Hello", etag='W/"1"', modified=DATE, headers={"X-Robots-Tag": ["a", "b"]})
    answer = site.fetch()
    assert answer == Answer(
        url=web.url(),
        status=200,
        body=b"Hello",
        content_type="text/html; charset=utf-8",
        etag='W/"1"',
        last_modified=DATE,
        robots_header="a, b",
        elapsed_ms=answer.elapsed_ms,
    )
    assert web.requests("/")[0].headers["user-agent"].startswith("sitewatch/")


def test_requests_and_bytes_are_counted(site, web):
    web["/robots.txt"], web["/"] = "#", "Hello"
    site.fetch_all(["/", "/"])
    assert (site.client.requests, site.client.bytes) == (3, 11)


def test_each_request_is_logged(site, web, caplog):
    caplog.set_level(logging.INFO, "sitewatch.fetch")
    web["/"] = "Hello"
    site.fetch()
    assert f"GET {web.url()}: 200, 5 bytes" in caplog.text


@pytest.mark.parametrize(
    ("path", "sent"),
    [
        ("/a?b=1&a=%2F+x#top", "/a?b=1&a=%2F+x"),
        ("/café menu", "/caf%C3%A9%20menu"),
        ("/a//b", "/a//b"),
    ],
)
def test_a_url_is_sent_as_published(site, web, path, sent):
    assert site.fetch(path).url == web.url(path)
    assert web.paths()[-1] == sent


def test_an_ipv6_address_is_fetched(run, serve):
    web = serve(host="::1" if _has_ipv6() else "::ffff:127.0.0.1")
    web["/"] = "Six"
    assert run.site(web.url()).fetch().body == b"Six"


def _has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


@pytest.mark.parametrize("status", [203, 204, 404, 410])
def test_these_statuses_are_answers(site, web, status):
    web["/"] = Reply(status=status)
    answer = site.fetch()
    assert (type(answer), answer.status, answer.body) == (Answer, status, b"")


@pytest.mark.parametrize(
    ("status", "headers", "cause"),
    [
        (400, {}, "http_error"),
        (500, {}, "http_error"),
        (503, {}, "http_error"),
        (206, {}, "http_error"),
        (304, {}, "http_error"),
        (302, {}, "http_error"),
        (401, {}, "blocked"),
        (403, {}, "blocked"),
        (451, {}, "blocked"),
        (429, {}, "rate_limited"),
        (503, {"cf-mitigated": "challenge"}, "blocked"),
        (202, {"x-amzn-waf-action": "challenge"}, "blocked"),
    ],
)
def test_other_statuses_are_failures(site, web, status, headers, cause):
    web["/"] = Reply(status=status, headers=headers)
    failure = site.fetch()
    assert (failure.cause, failure.status, failure.sent) == (cause, status, True)
    assert str(status) in failure.message


@pytest.mark.parametrize("head", [False, True])
def test_validators_go_back_as_they_came(site, web, head):
    web["/"] = Reply("Hello", etag='W/"1"', modified=DATE)
    answer = site.send(
        method="HEAD" if head else "GET", meta={"validators": Validators(web.url(), 'W/"1"', DATE)}
    )
    assert (answer.status, answer.body) == (304, b"")
    assert web.log[-1].headers["if-modified-since"] == DATE
    assert web.log[-1].method == ("HEAD" if head else "GET")


def test_headers_in_no_known_encoding_stay_storable(site, web):
    web["/"] = Reply("Hello", etag='"caf\xe9"', type="text/html; name=caf\xe9")
    answer = site.fetch()
    assert answer.etag is None
    assert answer.content_type.encode().startswith(b"text/html")


def test_long_headers_are_read(site, web):
    web["/"] = Reply("Hello", headers={"Content-Security-Policy": "a" * 30_000})
    assert site.fetch().body == b"Hello"


def test_a_body_may_end_with_the_connection(site, web):
    web["/"] = Reply(raw=b"HTTP/1.0 200 OK\nContent-Type: text/plain\n\nHello")
    assert site.fetch().body == b"Hello"


@pytest.mark.parametrize(
    "reply",
    [
        Reply(TEXT, cut_at=100),
        Reply(TEXT, cut_at=0),
        Reply(TEXT, cut_at=100, chunked=True),
        Reply(raw=b""),
        Reply(raw=b"SSH-2.0-OpenSSH\r\n"),
        Reply(raw=b"HTTP/1.1 200 OK\r\nContent-Le"),
        Reply(raw=b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\nHello"),
    ],
)
def test_a_broken_answer_is_never_content(site, web, reply):
    web["/"] = reply
    assert site.fetch().cause == "network"


@pytest.mark.parametrize("headers", [{"X-Long": "a" * 270_000}, {"X-Many": ["a"] * 10_001}])
def test_headers_past_their_limit_are_refused(site, web, headers):
    web["/"] = Reply(headers=headers)
    assert site.fetch().cause == "too_large"


def test_the_body_of_an_error_or_a_redirect_need_not_be_whole(site, web):
    web["/old"] = Reply(TEXT, status=301, cut_at=9, headers={"Location": "/gone"})
    web["/gone"] = encoded("gzip", "Not gzip", status=410)
    web["/busy"] = Reply(TEXT, status=429, cut_at=9)
    assert (site.fetch("/old").status, site.fetch("/busy").cause) == (410, "rate_limited")


@pytest.mark.parametrize("coding", CODINGS)
def test_a_compressed_body_is_read_whole_or_not_at_all(site, web, coding):
    packed = CODINGS[coding](TEXT)
    web["/whole"], web["/cut"] = encoded(coding, packed), encoded(coding, packed[:-6])
    assert site.fetch("/whole").body == TEXT
    assert site.fetch("/cut").cause == "unreadable"


@pytest.mark.parametrize("coding", [*CODINGS, "identity"])
@pytest.mark.parametrize("chunked", [False, True])
def test_the_size_limit_is_exact_and_applies_after_decompression(run, web, coding, chunked):
    pack = CODINGS.get(coding, bytes)
    web["/fits"] = encoded(coding, pack(b"a" * 600_000), chunked=chunked)
    web["/over"] = encoded(coding, pack(b"a" * 600_001), chunked=chunked)
    site = run.site(web.url(), max_size=600_000)
    assert len(site.fetch("/fits").body) == 600_000
    assert site.fetch("/over").cause == "too_large"
    assert len(site.fetch("/over", download_maxsize=700_000).body) == 600_001


def test_a_body_declared_too_large_is_not_downloaded(site, web):
    web["/"] = Reply("a", headers={"Content-Length": str(10**12)})
    assert site.fetch().cause == "too_large"
    assert site.send(method="HEAD").status == 200


@pytest.mark.parametrize("reply", [Reply(hang=True), Reply(TEXT, drip=0.02)])
def test_hanging_and_dripping_time_out(run, web, reply):
    web["/"] = reply
    failure = run.site(web.url(), timeout=0.5).fetch()
    assert (failure.cause, failure.status) == ("timeout", None)
    assert "`timeout`" in failure.message


def test_a_cancelled_fetch_does_not_keep_the_run_open(run, web):
    arrived = threading.Event()
    web["/"] = lambda request: (arrived.set(), Reply(hang=True))[1]
    fetch = run.site(web.url(), timeout=3600).begin()
    assert arrived.wait(60) and fetch.cancel()
    run.close()


@pytest.mark.parametrize(
    "url",
    ["file:///etc/passwd", "ftp://127.0.0.1/", "data:,a", "http://", "http://a:b/", "http://["],
)
def test_only_http_and_https_are_fetched(site, url):
    failure = site.fetch(url)
    assert (failure.cause, failure.sent, site.client.requests) == ("http_error", False, 0)


@pytest.mark.parametrize(
    ("kind", "body", "dropped"),
    [
        ("image/png", b"\x89PNG", True),
        ("text/css", b"p {}", True),
        ("application/x-javascript; charset=utf-8", b"go()", True),
        ("application/zip", b"PK", True),
        ("application/octet-stream", b"MZ\0" + b"a" * 2_000_000, True),
        ("application/octet-stream", b"%PDF-1.7\0", False),
        ("application/octet-stream", b"Notes", False),
        ("application/json", b"{}", False),
    ],
    ids=lambda value: str(value)[:24],
)
def test_documents_only_drops_other_files(run, web, kind, body, dropped):
    web["/"] = Reply(body, type=kind)
    answer = run.site(web.url(), max_size=1_000_000).fetch(documents_only=True)
    assert (answer.not_a_document, answer.body) == (dropped, b"" if dropped else body)


@pytest.mark.parametrize("bad", [Reply(status=500), Reply(status=429), Reply(TEXT, cut_at=9)])
def test_a_passing_fault_is_retried(run, web, bad):
    web["/mends"], web["/stays"] = in_turn(bad, bad, "Fine"), bad
    site = run.site(web.url(), retries=2)
    assert site.fetch("/mends").body == b"Fine"
    assert site.fetch("/stays").cause
    assert len(web.requests("/stays")) == 3


@pytest.mark.parametrize(
    ("reply", "head"),
    [
        (Reply(status=403), False),
        (Reply(status=503, headers={"cf-mitigated": "challenge"}), False),
        (Reply(status=405), True),
        (Reply(status=500), True),
    ],
)
def test_a_block_and_a_refused_head_are_not_retried(run, web, reply, head):
    web["/"] = reply
    assert (
        run.site(web.url(), retries=2).send(method="HEAD" if head else "GET").status == reply.status
    )
    assert len(web.requests("/")) == 1
