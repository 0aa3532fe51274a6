"""Redirects are recorded hop by hop, and each hop is a request with rules of its own."""

import pytest

from sitewatch.fetch.answers import Redirect
from sitewatch.sitewide.state import Validators
from tests.server import Reply


@pytest.mark.parametrize(
    ("status", "permanent"), [(301, True), (308, True), (302, False), (303, False), (307, False)]
)
def test_each_hop_is_recorded_and_a_head_stays_a_head(site, web, status, permanent):
    web.redirect("/a/old", "next", status)
    web.redirect("/a/next", web.url("/new#part"), 302)
    web["/new"] = "New"
    answer = site.send("/a/old", method="HEAD")
    assert (answer.url, answer.status) == (web.url("/new"), 200)
    assert answer.redirects == (
        Redirect(web.url("/a/next"), permanent),
        Redirect(answer.url, False),
    )
    assert web.log[-1].method == "HEAD"


@pytest.mark.parametrize(("encoding", "path"), [("utf-8", "/%C3%A9%20a"), ("latin-1", "/%E9%20a")])
def test_a_location_goes_back_byte_for_byte(site, web, encoding, path):
    web.redirect("/", "/é a".encode(encoding).decode("latin-1"))
    site.fetch()
    assert web.paths()[-1] == path


def test_stop_at_records_a_redirect_without_following_it(site, web):
    web.redirect("/", "/in")
    web.redirect("/in", "/out", 302)
    answer = site.fetch(stop_at=lambda url: url.endswith("/out"))
    assert (answer.stopped, answer.url, answer.status) == (True, web.url("/in"), 302)
    assert answer.redirects[-1].to == web.url("/out") and not web.requests("/out")


def test_validators_go_only_to_their_own_url(site, web):
    web.redirect("/old", "/new")
    web["/new"] = Reply("New", etag='"1"')
    assert site.fetch("/old", validators=Validators(web.url("/old"), '"1"')).status == 200
    assert site.fetch("/old", validators=Validators(web.url("/new"), '"1"')).status == 304
    assert ["if-none-match" in r.headers for r in web.log[1:]] == [True, False, False, True]


def test_a_304_from_a_hop_that_got_no_validators_is_a_fault(site, web):
    web.redirect("/old", "/new")
    web["/new"] = Reply(status=304)
    assert site.fetch("/old", validators=Validators(web.url("/old"), '"1"')).cause == "http_error"


def test_a_loop_is_a_fault_at_once(site, web):
    web.redirect("/a", "/b")
    web.redirect("/b", "/a")
    assert "loop" in site.fetch("/a").message
    assert web.paths() == ["/robots.txt", "/a", "/b"]


def test_twenty_redirects_are_the_most(site, web):
    for n in range(21):
        web.redirect(f"/{n}", f"/{n + 1}")
    web["/21"] = "End"
    assert len(site.fetch("/1").redirects) == 20
    assert "more than 20" in site.fetch("/0").message


@pytest.mark.parametrize("to", ["file:///etc/passwd", "mailto:a@b.example", "http://[", "//a:b"])
def test_a_redirect_to_no_web_address_is_a_fault(site, web, to):
    web.redirect("/", to)
    assert site.fetch().cause == "http_error"


def test_a_page_may_redirect_to_itself_to_set_a_cookie(run, web):
    web["/"] = lambda request: (
        "Welcome"
        if request.headers.get("cookie") == "seen=a/b=="
        else Reply(status=302, headers={"Location": "/", "Set-Cookie": "seen=a/b==; Path=/"})
    )
    first, second = run.site(web.url()), run.site(web.url())
    assert first.fetch(stop_at=lambda url: True).body == b"Welcome"
    assert first.fetch().redirects == ()
    assert len(second.fetch().redirects) == 1


@pytest.mark.parametrize(
    "reply",
    [
        '<meta http-equiv="refresh" content="0; url=/new">',
        "<META CONTENT=\"0;URL='new'\" HTTP-EQUIV=Refresh>",
        '<base href="/x/y"><meta http-equiv="refresh" content="0,../new">',
        Reply(headers={"Refresh": "0;url=/new"}),
        '<meta http-equiv="refresh" content="2;URL=/new"><p>One moment.</p>',
        '<meta http-equiv="refresh" content="10.0; /new">',
    ],
)
def test_a_short_refresh_is_a_permanent_redirect(site, web, reply):
    web["/"], web["/new"] = reply, "New"
    answer = site.fetch()
    assert (answer.body, answer.redirects) == (b"New", (Redirect(web.url("/new"), True),))


@pytest.mark.parametrize(
    "reply",
    [
        '<meta http-equiv="refresh" content="30; url=/new">',
        '<meta http-equiv="refresh" content="0">',
        '<meta http-equiv="refresh" content="5; url=/?t=1767225600">',
        '<meta http-equiv="refresh" content="3; url=/setup.exe">',
        '<meta http-equiv="refresh" content="0; url=/#top">',
        '<meta http-equiv="refresh" content="0; url=app://open">',
        '<noscript><img src=a><meta http-equiv="refresh" content="0; url=/new"></noscript>',
        '<!-- <meta http-equiv="refresh" content="0; url=/new"> -->',
        "<script>write('<meta http-equiv=refresh content=0;url=/new>')</script>",
        Reply('<meta http-equiv="refresh" content="0; url=/new">', type="text/plain"),
    ],
)
def test_no_other_refresh_is_followed(site, web, reply):
    web["/"] = reply
    assert site.fetch().redirects == ()
