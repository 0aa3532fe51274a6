"""An outage is one fault and moves no baseline. A purge or a redesign is news."""

from uuid import uuid4

import pytest

from sitewatch.sitewide.health import SAMPLE_SIZE
from tests.reports import causes, health, only, reasons
from tests.server import Reply
from tests.sites import html, news, numbered, paths, publish, told, urlset

PAGES = numbered(12)
NOTICE = "<title>A word from the team</title><p>We are moving our offices this weekend.</p>"
ROBOTS = Reply("User-agent: *\nDisallow: /tmp\n", type="text/plain")


@pytest.fixture
def watched(user, server):
    publish(server, *PAGES)
    server["/robots.txt"] = ROBOTS
    server["/sitemap.xml"] = urlset(server, dict.fromkeys(PAGES, "2026-01-01"))
    user.configure(server.url())
    user.check()


def everywhere(server, reply, paths=("/", *PAGES)):
    server.replies |= dict.fromkeys(paths, reply)


def sent_to(url, status):
    return Reply(status=status, headers={"Location": url})


def test_an_outage_of_any_kind_is_one_fault(user, new_server):
    parking = new_server()
    parking["/"] = NOTICE
    outages = {
        "errors": (Reply(status=500), "500"),
        "gone": (Reply(status=404), "gone"),
        "notice": (NOTICE, "moving our offices"),
        "framed": (html("A word from the team"), "A word from the team"),
        "stamped": (lambda request: f"{NOTICE}<p>Quote {uuid4()} to us.</p>", "moving our"),
        "detour": (sent_to("/notice", 302), "moving our offices"),
        "parked": (sent_to(parking.url(), 301), "moving our offices"),
    }
    servers = {name: new_server() for name in outages}
    for server in servers.values():
        publish(server, *PAGES)
        server["/notice"] = NOTICE
    user.write_config({"site": [{"name": n, "url": s.url()} for n, s in servers.items()]})
    user.check()

    for name, server in servers.items():
        everywhere(server, outages[name][0])
    report = user.check(status=1)
    assert sorted((e["site"], e["cause"]) for e in report["events"]) == sorted(
        (name, "degraded") for name in outages
    )
    assert all(outages[e["site"]][1] in e["current_value"] for e in report["events"])
    assert news(report).keys() == {"failed", "events"}
    assert {session["failed"] for session in report["scrape_sessions"]} == {len(PAGES) + 1}

    for server in servers.values():
        publish(server, *PAGES)
    assert news(user.check()) == {"events": [("recovered", "/")] * len(outages)}


def test_an_edit_that_a_degraded_run_saw_is_reported_after_it(user, server, watched):
    everywhere(server, Reply(status=500), PAGES[:7])
    server[PAGES[-1]] = html(PAGES[-1], "<p>Now with a guarantee.</p>")
    report = user.check("quick", status=1)
    assert told(report) == [("fault", "/")] and causes(report).keys() == set(PAGES[:7])
    assert user.query("SELECT count(*) FROM url_checks WHERE status = 500") == [(7,)]
    server[PAGES[0]] = html(PAGES[0])
    report = user.check("quick")
    assert (health(report), paths(report["changed"])) == ("ok", PAGES[-1:])


def test_three_degraded_runs_pause_a_site_until_its_sample_reads_normally(user, server, watched):
    everywhere(server, NOTICE, ["/", "/robots.txt", "/sitemap.xml", *PAGES])
    reports = [user.check("quick", status=1) for _ in range(3)]
    assert list(map(health, reports)) == ["degraded", "degraded", "paused"]
    assert list(map(told, reports)) == [[("fault", "/")], [], []]

    server.log.clear()
    assert health(user.check(status=1)) == "paused"
    assert len(set(server.paths()) - {"/robots.txt"}) == SAMPLE_SIZE

    publish(server, *PAGES)
    server["/robots.txt"], server[PAGES[3]] = ROBOTS, html(PAGES[3], "<p>Rewritten.</p>")
    report = user.check("quick")
    assert (health(report), paths(report["changed"])) == ("ok", [PAGES[3]])
    assert len(report["events"]) == 2 and only(report, "recovered")["cause"] == "degraded"


def test_pages_that_failed_before_an_outage_do_not_prolong_it(user, server, watched):
    everywhere(server, Reply(status=403), PAGES[:6])
    user.check("quick")
    everywhere(server, Reply(status=500), PAGES[6:])
    user.check("quick", status=1)
    server.replies |= {path: html(path) for path in PAGES[6:]}
    assert health(user.check("discover")) == "ok"


def test_discover_asks_a_sample_before_it_declares_or_clears_an_outage(user, server, watched):
    server["/sitemap.xml"] = urlset(server, dict.fromkeys(PAGES[1:], "2026-01-01"))
    server[PAGES[0]] = Reply(status=500)
    assert health(user.check("discover")) == "ok"

    server["/sitemap.xml"] = urlset(server, dict.fromkeys(PAGES[2:], "2026-01-01"))
    everywhere(server, Reply(status=404))
    assert told(user.check("discover", status=1)) == [("fault", "/")]

    server["/sitemap.xml"] = urlset(server, dict.fromkeys(PAGES[1:], "2026-01-01"))
    assert health(user.check("discover", status=1)) == "degraded"
    publish(server, *PAGES)
    assert told(user.check("discover")) == [("recovered", "/")]


def test_a_purge_is_news(user, server, watched):
    server["/"] = html("Home", "<p>We have fewer pages now.</p>", links=PAGES[:1])
    everywhere(server, Reply(status=404), PAGES[1:4])
    everywhere(server, sent_to("/", 301), PAGES[4:])
    report = user.check()
    assert (health(report), sorted(reasons(report))) == ("ok", PAGES[1:])


def test_a_redesign_is_news(user, server, watched):
    server.replies |= {path: html(f"All new {path}", links=PAGES) for path in ["/", *PAGES]}
    report = user.check()
    assert (health(report), paths(report["changed"])) == ("ok", ["/", *PAGES])


def test_pages_that_differ_only_in_a_reading_are_no_notice(user, server):
    def readings(level):
        for n, path in enumerate(PAGES):
            server[path] = html("Gauge", f"<p>Station 1000{n:02} reads {level}{n}.5mm.</p>")

    publish(server, *PAGES)
    readings(100)
    user.configure(server.url())
    user.check()
    readings(200)
    assert paths(user.check()["changed"]) == PAGES


def test_resume_with_accept_takes_the_new_state_as_real(user, server, watched):
    everywhere(server, NOTICE, ["/", *PAGES[:6]])
    everywhere(server, Reply(status=500), PAGES[6:])
    assert "resume acme --accept" in only(user.check(status=1), "fault")["current_value"]
    user.run("resume", "acme", "--accept")
    report = user.check()
    assert (health(report), paths(report["changed"])) == ("ok", ["/", *PAGES[:6]])
    (edit,) = (event for event in report["events"] if event["aspect"])
    assert "moving our offices" in edit["current_value"] and len(edit["pages"]) == 7
    assert health(user.check("quick")) == "ok"


def test_a_site_that_the_user_paused_gets_no_request(user, server, watched):
    user.run("pause", "acme")
    server.log.clear()
    server[PAGES[0]] = html(PAGES[0], "<p>Rewritten.</p>")
    assert health(user.check()) == "paused" and not server.log
    user.run("resume", "acme")
    assert paths(user.check()["changed"]) == PAGES[:1]


def test_a_select_that_fails_on_most_pages_is_one_fault(user, server):
    publish(server, *PAGES)
    user.configure(server.url(), select=["main"])
    user.check()
    everywhere(server, NOTICE)
    report = user.check(status=1)
    assert told(report) == [("fault", "/")] and set(causes(report).values()) == {"region_empty"}


def test_a_parser_that_fails_on_most_pages_is_an_outage(user, server):
    documents = [f"{path}.pdf" for path in PAGES]
    publish(server, *documents)
    user.configure(server.url())
    user.check()
    everywhere(server, Reply(b"%PDF-1.7\n1 0 obj <<", type="application/pdf"), documents)
    report = user.check(status=1)
    assert told(report) == [("fault", "/")] and set(causes(report).values()) == {"unreadable"}


def test_broken_links_do_not_make_a_small_site_large_enough_to_degrade(user, server):
    server["/"], server["/a"] = html("Home", links=["/a", "/b", *PAGES]), html("/a")
    server["/b"] = html("/b")
    user.configure(server.url())
    user.check()
    everywhere(server, Reply(status=500), ["/a", "/b"])
    assert health(user.check()) == "ok"
