import pytest

from tests.server import Reply
from tests.sites import html, news, paths, publish

EDITED = html("/a", "<p>Refunds take ten days.</p>")


@pytest.fixture
def site(server, user):
    publish(server, "/a", "/b")
    user.configure(server.url(), confirm=False)
    return server


def methods(server, path):
    return [request.method for request in server.requests(path)]


def test_only_what_differs_is_read_and_no_link_is_followed(site, user):
    user.check()
    publish(site, "/a", "/b", "/new")
    site["/a"] = EDITED
    site.log.clear()
    report = user.check("quick")
    assert (paths(report["changed"]), report["new_pages"]) == (["/a"], [])
    assert (methods(site, "/a"), methods(site, "/b")) == (["HEAD", "GET"], ["HEAD"])
    assert paths(user.check()["new_pages"]) == ["/new"]


def test_a_page_without_validators_is_read_at_once(site, user):
    site["/a"] = Reply(site["/a"], etag=False)
    user.check()
    site.log.clear()
    assert news(user.check("quick")) == {}
    assert methods(site, "/a") == ["GET"]


@pytest.mark.parametrize("status", [403, 404, 405, 501])
def test_a_refused_head_is_no_verdict(site, user, status):
    user.check()
    page = site["/a"]
    site["/a"] = lambda request: Reply(status=status) if request.method == "HEAD" else page
    assert news(user.check("quick")) == {}


def test_a_new_date_on_the_same_content_is_no_change(site, user):
    page = site["/a"]
    site["/a"] = Reply(page, etag=False, modified="Mon, 02 Mar 2026 06:00:00 GMT")
    user.check()
    site["/a"] = Reply(page, etag=False, modified="Tue, 03 Mar 2026 06:00:00 GMT")
    assert news(user.check("quick")) == {}
    site.log.clear()
    user.check("quick")
    assert [request.status for request in site.requests("/a")] == [304]


@pytest.mark.parametrize(("redeployed", "heads"), [(16, 8), (3, 17)])
def test_heads_stop_once_most_of_eight_differ(server, user, redeployed, heads):
    pages = [f"/{number:02}" for number in range(16)]
    publish(server, *pages)
    user.configure(server.url(), concurrency=1)
    user.check()
    for path in pages[:redeployed]:
        server[path] = Reply(server[path], etag='"rebuilt"')
    server.log.clear()
    assert news(user.check("quick")) == {}
    assert sum(request.method == "HEAD" for request in server.log) == heads
