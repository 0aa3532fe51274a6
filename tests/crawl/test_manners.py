"""robots.txt and Retry-After, from one run to the next."""

from itertools import count

from tests.reports import causes, health, only, values
from tests.server import Reply
from tests.sites import html, news, numbered, paths, publish, told, urlset

PAGES = numbered(8)
COME_BACK_IN_AN_HOUR = Reply(status=429, headers={"Retry-After": "3600"})


def robots(*lines):
    return Reply("\n".join(["User-agent: *", *lines]), type="text/plain")


def test_a_forbidden_link_is_neither_fetched_nor_listed(user, server):
    publish(server, "/open", "/private", "/detour")
    server.redirect("/detour", "/private/too")
    server["/robots.txt"] = robots("Disallow: /private")
    user.configure(server.url())
    report = user.check()
    assert paths(report["baselined"]) == ["/", "/open"]
    assert news(report) == {} and report["broken_links"] == []
    assert not any(path.startswith("/private") for path in server.paths())


def test_pages_that_come_to_be_forbidden_are_one_fault_and_no_outage(user, server):
    publish(server, *PAGES)
    server["/robots.txt"] = robots("Disallow: /tmp")
    user.configure(server.url())
    user.check()
    server["/robots.txt"] = robots("Disallow: /0")
    report = user.check()
    assert (health(report), causes(report)) == ("ok", dict.fromkeys(PAGES, "robots"))
    assert told(report) == [("changed", "/robots.txt"), ("fault", "/")]
    assert values(only(report, "changed")) == ("Disallow: /tmp", "Disallow: /0")
    assert news(user.check()) == {"failed": PAGES}
    server["/robots.txt"] = robots("Disallow: /tmp")
    assert told(user.check("quick")) == [("changed", "/robots.txt"), ("recovered", "/")]


def test_an_outage_of_robots_txt_allows_nothing_and_is_no_edit(user, server):
    publish(server, *PAGES)
    server["/robots.txt"] = robots("Disallow: /tmp")
    user.configure(server.url())
    user.check()
    server["/robots.txt"] = Reply(status=503)
    server.log.clear()
    assert only(user.check("discover", status=1), "fault")["cause"] == "robots"
    assert server.paths() == ["/robots.txt"]
    server["/robots.txt"] = robots("Disallow: /tmp")
    assert told(user.check("discover")) == [("recovered", "/")]


def test_a_robots_txt_that_is_withheld_is_no_edit_and_keeps_its_sitemaps(user, server):
    publish(server)
    server["/unlinked"], server["/map.xml"] = html("Unlinked"), urlset(server, {"/unlinked": ""})
    server["/robots.txt"] = robots(f"Sitemap: {server.url('/map.xml')}")
    user.configure(server.url())
    user.check()
    server["/robots.txt"] = Reply(status=403)
    report = user.check()
    assert news(report) == {} and paths(report["unchanged"]) == ["/", "/unlinked"]


def test_a_comment_in_robots_txt_is_muted(user, server):
    publish(server)
    builds = count()
    server["/robots.txt"] = lambda request: robots(f"# Build {next(builds)}", "Disallow: /tmp")
    user.configure(server.url())
    user.check()
    assert news(user.check("discover")) == {}
    assert list(map(values, user.events("--muted"))) == [("# Build 0", "# Build 1")]


def test_a_degraded_run_still_reports_an_edit_to_robots_txt(user, server):
    publish(server, *PAGES)
    server["/robots.txt"] = robots("Disallow: /tmp")
    user.configure(server.url())
    user.check()
    server.replies = {"/robots.txt": robots("Disallow: /old")}
    assert told(user.check(status=1)) == [("changed", "/robots.txt"), ("fault", "/")]


def test_a_long_retry_after_ends_the_run_and_binds_later_ones(user, server):
    publish(server, *PAGES)
    user.configure(server.url(), concurrency=1, retries=2)
    user.check()
    server[PAGES[6]] = COME_BACK_IN_AN_HOUR
    report = user.check()
    assert server.paths()[-1] == PAGES[6] and report["missing_pages"] == []
    assert {causes(report)[path] for path in PAGES[6:]} == {"rate_limited"}

    server.log.clear()
    server[PAGES[6]] = html(PAGES[6], "<p>Rewritten.</p>")
    user.wait(minutes=58)
    assert "2026-03-02 08:01 UTC" in user.run("check", status=1).out and not server.log
    report = user.check()
    assert (health(report), paths(report["changed"])) == ("ok", [PAGES[6]])


def test_pages_that_were_turned_away_come_first_in_the_next_run(user, server):
    publish(server, *PAGES)
    user.configure(server.url(), concurrency=1)
    user.check()
    server.replies |= dict.fromkeys(
        PAGES, lambda request: html(request.path) if len(server.log) < 9 else COME_BACK_IN_AN_HOUR
    )
    refused = []
    for _ in range(2):
        server.log.clear()
        refused.append(paths(user.check("quick")["failed"]))
        user.wait(hours=1)
    assert refused == [PAGES[6:], PAGES[4:6]]
