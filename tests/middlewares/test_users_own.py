"""A user's middlewares, among ours."""

import pytest
from scrapy_playwright.page import PageMethod

from tests.project import use_part
from tests.reports import causes
from tests.server import Reply
from tests.sites import html, news, paths, publish


def on_request(user, code, order=350):
    use_part(
        user, "DOWNLOADER_MIDDLEWARES", order, f"def process_request(self, request):\n  {code}"
    )


def test_the_handler_obeys_the_request(site, web):
    web["/form"] = "Thanks"
    asked = {"method": "POST", "body": b"a=1", "headers": {"X-Team": "docs"}, "cookies": {"n": "1"}}
    assert site.send("/form", **asked).body == b"Thanks"
    got = web.log[-1]
    assert (got.method, got.body, got.headers["x-team"]) == ("POST", b"a=1", "docs")
    assert got.headers["cookie"] == "n=1"
    web["/slow"] = Reply(hang=True)
    assert site.fetch("/slow", download_timeout=0.1).cause == "timeout"


def test_a_requests_proxy_carries_its_robots_txt_too_and_alone_sees_its_login(site, web, serve):
    proxy = serve()
    proxy[web.url()] = "Proxied"
    login = {"Proxy-Authorization": "Basic eDp5"}
    assert site.send(meta={"proxy": proxy.origin}, headers=login).body == b"Proxied"
    assert not web.log and proxy.log[-1].headers["proxy-authorization"] == "Basic eDp5"
    site.send(headers=login)
    assert "proxy-authorization" not in web.log[-1].headers


def test_page_methods_are_applied_before_the_page_is_read(site, web):
    web["/"] = html("Plans", "<button onclick='this.outerHTML = 40 + 2'>Show</button>")
    methods = [PageMethod("click", "button"), PageMethod("title")]
    answer = site.fetch(playwright=True, playwright_page_methods=methods)
    assert b"</p>42" in answer.body and methods[1].result == "Plans"
    broken = site.fetch(playwright=True, playwright_page_methods=[PageMethod("clack")])
    assert broken.cause == "needs_js" and "clack" in broken.message


def test_an_ignored_link_is_passed_over_and_an_ignored_page_is_a_fault(server, user):
    publish(server, "/known")
    user.configure(server.url())
    user.check()
    publish(server, "/known", "/later")
    on_request(user, "if request.url.endswith(('known', 'later')): raise IgnoreRequest('mine')")
    report = user.check()
    assert news(report) == {"failed": ["/known"]} and "(mine)" in report["failed"][0]["error"]
    assert "ignored" in report["scrape_sessions"][0]["notes"][0]


@pytest.mark.parametrize("order", [350, 800])
def test_a_rewritten_request_keeps_its_page_and_leaves_its_credentials(
    server, new_server, user, order
):
    publish(server, "/a")
    copy = new_server()
    copy["/a"] = html("From the copy")
    user.configure(server.url(), headers={"X-Api-Key": "1"})
    code = f"if request.url == {server.url('/a')!r}: return request.replace(url={copy.url('/a')!r})"
    on_request(user, code, order)
    assert {p["url"]: p["title"] for p in user.check()["baselined"]}[
        server.url("/a")
    ] == "From the copy"
    assert not any("x-api-key" in request.headers for request in copy.log)


def test_the_guard_vets_what_a_middleware_made(server, user):
    publish(server, "/a", "/posts/7/delete")
    user.configure(server.url())
    on_request(user, "request.headers['Cookie'] = 'admin=1'")
    assert paths(user.check()["baselined"]) == ["/", "/a"]
    assert "/posts/7/delete" not in server.paths()


@pytest.mark.parametrize(
    ("table", "methods"),
    [
        (
            "DOWNLOADER_MIDDLEWARES",
            """
            def process_request(self, request):
                if request.url.endswith('/a'):
                    return scrapy.Request(request.url + '?bare')
            """,
        ),
        (
            "SPIDER_MIDDLEWARES",
            """
            async def process_start(self, start):
                async for output in start:
                    if not getattr(output, 'url', '').endswith('/a'):
                        yield output
            """,
        ),
        (
            "SPIDER_MIDDLEWARES",
            """
            async def process_spider_output(self, response, result):
                async for output in result:
                    if not response.url.endswith('/a'):
                        yield output
            """,
        ),
    ],
)
def test_a_page_that_a_middleware_loses_is_a_fault_and_the_run_goes_on(
    server, user, table, methods
):
    publish(server, "/a", "/b")
    user.configure(server.url())
    use_part(user, table, 500, methods)
    report = user.check()
    assert (causes(report), paths(report["baselined"])) == ({"/a": "unreadable"}, ["/", "/b"])


def test_a_middleware_that_signs_in_with_cookies_is_not_led_to_sign_out(server, user):
    server["/"] = html("Home", "<a href='/logout'>Leave</a>")
    user.configure(server.url())
    on_request(user, "request.cookies = {'session': 'mine'}")
    user.check()
    assert server.requests("/")[0].headers["cookie"] == "session=mine"
    assert "/logout" not in server.paths()


@pytest.mark.parametrize("meta", [{}, {"dont_merge_cookies": True}])
def test_a_requests_cookies_keep_to_their_domain_path_and_scheme(site, web, meta):
    web["/"] = "Home"
    limits = [
        {"domain": "other.example"},
        {"path": "/a"},
        {"secure": True},
        {"domain": "127.0.0.1"},
    ]
    cookies = [{"name": f"c{n}", "value": n, **limit} for n, limit in enumerate(limits)]
    site.send(cookies=cookies, meta=meta)
    assert web.log[-1].headers["cookie"] == "c3=3"


def test_each_cookiejar_is_a_session_of_its_own(site, web):
    web["/"] = lambda request: request.headers.get("cookie", "none")
    for name in "ab":
        web[f"/{name}"] = Reply(headers={"Set-Cookie": f"user={name}"})
        site.send(f"/{name}", meta={"cookiejar": name})
    seen = [site.send(meta={"cookiejar": name}).body for name in ("a", "b", None)]
    assert seen == [b"user=a", b"user=b", b"none"]
