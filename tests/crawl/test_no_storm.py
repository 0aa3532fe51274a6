"""What a site gets wrong for one run, or a machine's clock does, makes no news and hides none."""

import pytest

from tests.server import Reply
from tests.sites import html, news, numbered, paths, publish, told, urlset


@pytest.fixture
def listed(server, user):
    """Pages that only a sitemap, which robots.txt names, leads to."""
    pages = publish(server, *numbered(6))
    server["/"] = html("Home")
    server["/robots.txt"] = Reply(f"Sitemap: {server.url('/map.xml')}", type="text/plain")
    server["/map.xml"] = urlset(server, dict.fromkeys(pages, "2026-01-01"))
    user.configure(server.url())
    user.check()
    return pages


@pytest.mark.parametrize("mode", ["discover", "full"])
def test_a_sitemap_that_is_empty_once(server, user, listed, mode):
    whole, server["/map.xml"] = server["/map.xml"], urlset(server, {})
    assert news(user.check(mode)) == {"failed": ["/map.xml"]}
    server["/map.xml"] = whole
    assert news(user.check()) == {}


def test_a_sitemap_that_stays_empty_is_believed(server, user, listed):
    server["/map.xml"] = urlset(server, {})
    user.check()
    assert paths(user.check()["missing_pages"]) == listed


def test_a_robots_txt_that_names_no_sitemap_once(server, user, listed):
    del server["/robots.txt"]
    assert told(user.check()) == [("removed", "/robots.txt")]


def test_pages_that_are_down_in_the_first_run_fail_and_are_never_new(server, user):
    pages = publish(server, *numbered(6))
    for path in pages:
        server[path] = Reply("Busy", status=503)
    user.configure(server.url())
    assert news(user.check()) == {"failed": pages}
    publish(server, *pages)
    report = user.check()
    assert (news(report), paths(report["baselined"])) == ({}, pages)


@pytest.mark.parametrize("mode", ["quick", "full"])
@pytest.mark.parametrize("header", ["ETag", "Last-Modified", "X-Robots-Tag"])
def test_a_304_that_contradicts_itself_is_not_believed(server, user, header, mode):
    def serve(text, **headers):
        sent = {"ETag": '"1"', "Last-Modified": "Mon, 02 Mar 2026 06:00:00 GMT"} | headers
        server["/"] = lambda request: Reply(
            html("Home", f"<p>{text}</p>"),
            status=304 if "if-none-match" in request.headers else 200,
            headers=sent,
            etag=False,
        )

    serve("Open.")
    user.configure(server.url(), crawl=False)
    user.check()
    serve("Closed.", **{header: "other"})
    assert "Closed." in [event["current_value"] for event in user.check(mode)["events"]]


def test_the_marks_of_compression_do_not_contradict_an_etag(server, user):
    server["/"] = Reply(html("Home"), etag='W/"1-gzip"')
    user.configure(server.url(), crawl=False)
    user.check()
    server["/"] = Reply(status=304, headers={"ETag": '"1"'})
    assert news(user.check()) == {}


def test_one_page_caught_lying_puts_the_others_in_doubt(server, user):
    def serve(path, text):
        server[path] = Reply(html(path, f"<p>{text} {path}.</p>"), etag='"stuck"')

    publish(server, "/a", "/b", "/z")
    serve("/z", "Open")
    user.configure(server.url(), exclude=["/a", "/b"], concurrency=1)
    user.check()
    user.wait(days=10)
    serve("/a", "Open"), serve("/b", "Open")
    user.configure(server.url(), concurrency=1)
    user.check()
    user.wait(days=5)  # /z alone is due for its audit
    serve("/a", "Shut"), serve("/z", "Closed")
    assert paths(user.check()["changed"]) == ["/a", "/z"]
    serve("/b", "Gone")
    assert told(user.check("quick")) == [("changed", "/b")]


def test_a_clock_that_ran_ahead(server, user):
    def check(price):
        server["/"] = html("Plans", f"<p>Team costs ${price}.</p>")
        return user.json("check", "--due")["events"]

    user.configure(server.url(), crawl=False)
    check(10)
    user.wait(days=400)
    check(11)
    user.wait(days=-399)
    [event] = check(12)
    assert event["previous_observed_at"] <= event["observed_at"]
    assert [event["current_amount"] for event in user.events()] == ["11", "12"]
    history = user.run("history", server.url()).out
    assert history.index("$10") < history.index("$12"), history
    assert user.json("diff", server.url())["changes"][0]["current_value"] == "Team costs $12."
    assert user.json("status")["sites"][0]["last_run"].startswith("2026-03")
