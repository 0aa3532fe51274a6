"""robots.txt by RFC 9309."""

import gzip

import pytest

from sitewatch.fetch.answers import Answer
from sitewatch.sitewide.robots import RobotsRules
from tests.server import Reply

RULES = "User-agent: *\nDisallow: /private\n"


@pytest.mark.parametrize(
    "body", [RULES, "\ufeff" + RULES, RULES.replace("\n", "\r\n"), b"#\xff\n" + RULES.encode()]
)
def test_a_forbidden_page_is_not_requested(site, web, body):
    web["/robots.txt"], web["/"] = body, "Home"
    failure, answer = site.fetch_all(["/private", "/"])
    assert (failure.cause, failure.forbidden, failure.sent) == ("robots", "robots", False)
    assert answer.body == b"Home"
    assert web.paths() == ["/robots.txt", "/"]


def test_a_redirect_target_is_judged_by_its_own_origin(site, web, serve):
    other = serve()
    other["/robots.txt"] = RULES
    web.redirect("/", other.url("/private"))
    assert site.fetch().forbidden
    assert other.paths() == ["/robots.txt"]


@pytest.mark.parametrize(
    ("user_agent", "allowed"),
    [
        ("sitewatch/1.0 (website change monitor)", "/sitewatch"),
        ("Mozilla/5.0 (compatible; AcmeBot/2.1)", "/acme"),
        ("Other/1.0 (like sitewatch)", "/all"),
    ],
)
def test_the_group_is_chosen_by_product_token(run, web, user_agent, allowed):
    groups = {"SiteWatch": "/sitewatch", "acmebot": "/acme", "*": "/all", "website": "/none"}
    web["/robots.txt"] = "".join(
        f"User-agent: {name}\nDisallow: /\nAllow: {path}\n" for name, path in groups.items()
    )
    run.site(web.url(), user_agent=user_agent).fetch_all(groups.values())
    assert web.paths() == ["/robots.txt", allowed]


@pytest.mark.parametrize(
    ("name", "is_ours"),
    [("sitewatch/1.0", True), ("SITEWATCH # us", True), ("Site", False), ("sitewatcher", False)],
)
@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_only_a_whole_token_names_a_group(site, web, name, is_ours, line_end):
    web["/robots.txt"] = f"User-agent: {name}{line_end}Disallow: /{line_end}"
    site.fetch()
    assert bool(web.requests("/")) is not is_ours


def test_sites_on_one_origin_share_one_reading(run, web):
    web["/robots.txt"] = RULES
    first, second = run.site(web.url("/a")), run.site(web.url("/b"))
    assert first.robots().body == second.robots("/any/page").body == RULES.encode()
    assert web.paths() == ["/robots.txt"]


@pytest.mark.parametrize("status", [400, 401, 403, 404, 410, 429])
def test_a_4xx_allows_everything(site, web, status):
    web["/robots.txt"], web["/private"] = Reply(RULES, status=status), "Open"
    robots = site.robots()
    assert (type(robots), robots.status, robots.body) == (Answer, status, b"")
    assert site.fetch("/private").body == b"Open"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=500), "robots"),
        (Reply(status=503), "robots"),
        (Reply(status=429, headers={"Retry-After": "3600"}), "rate_limited"),
        (Reply(RULES, cut_at=14), "network"),
        (Reply(hang=True), "timeout"),
    ],
)
def test_an_outage_allows_nothing(run, web, reply, cause):
    web["/robots.txt"] = reply
    site = run.site(web.url(), timeout=1 if cause == "timeout" else 30)
    failures = site.fetch_all(["/a", "/b"])
    assert {(f.cause, f.sent, f.forbidden, f.status) for f in failures} == {
        (cause, False, None, None)
    }
    assert site.robots().cause == cause
    assert web.paths() == ["/robots.txt"]


def test_a_host_that_is_down_gives_the_underlying_cause(site, web):
    web.close()
    failure = site.fetch()
    assert (failure.cause, failure.sent) == ("network", False)
    assert "connection refused" in failure.message


@pytest.mark.parametrize(("hops", "obeyed"), [(5, True), (6, False)])
def test_five_redirects_are_followed(site, web, hops, obeyed):
    web.redirect("/robots.txt", "/1")
    for n in range(1, hops):
        web.redirect(f"/{n}", f"/{n + 1}")
    web[f"/{hops}"] = RULES
    site.fetch("/private")
    assert bool(web.requests("/private")) is not obeyed


@pytest.mark.parametrize("packed", [False, True])
def test_whole_lines_of_the_first_500_kib_are_obeyed(site, web, packed):
    start = RULES.ljust(500 * 1024 - len("\nDisallow: /c"), "#") + "\nDisallow: /cut-in-two\n"
    body = (start + "Disallow: /late\n" * 100_000).encode()
    gzipped = Reply(gzip.compress(body, 1), headers={"Content-Encoding": "gzip"})
    web["/robots.txt"] = gzipped if packed else body
    site.fetch_all(["/private", "/contact", "/late"])
    assert sorted(web.paths()) == ["/contact", "/late", "/robots.txt"]


@pytest.mark.parametrize(("asked", "kept"), [("2.5", 2.5), ("86400", 60), ("soon", 0), ("-1", 0)])
def test_crawl_delay_is_capped(asked, kept):
    assert (
        RobotsRules(f"User-agent: *\nCrawl-delay: {asked}".encode(), "sitewatch").crawl_delay
        == kept
    )
