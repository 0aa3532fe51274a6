"""`status` tells an operator what needs attention, from the store alone."""

import sys

from tests.server import Reply
from tests.sites import html, numbered, publish, sentences


def status(user):
    [site] = user.json("status")["sites"]
    return site


def test_before_the_first_run_it_names_the_next_step_and_creates_nothing(user):
    assert "sitewatch add URL" in user.run("status", status=2).err
    user.write_config({})
    assert "sitewatch add URL" in user.run("status").out
    user.configure("https://acme.example/")
    out = user.run("status").out
    assert "not checked yet" in out and "sitewatch check" in out
    assert status(user)["last_run"] is None
    assert not (user.folder / "data").exists()


def test_a_healthy_site_needs_no_attention_until_its_checks_are_overdue(user, server):
    publish(server, "/a", "/b")
    user.configure(server.url())
    user.check()
    server.log.clear()
    site = status(user)
    assert (site["health"], site["docs_count"], site["needs_attention"]) == ("ok", 3, False)
    assert site["last_success"] == "2026-03-02T07:00:00.000Z"
    assert site["error_rate"] == {"recent": 0, "usual": None, "is_high": False}
    user.wait(hours=30)
    assert status(user)["overdue"] == []
    user.wait(days=7)
    assert status(user)["overdue"] == [
        {"mode": "full", "due_at": "2026-03-09T07:00:00.000Z"},
        {"mode": "quick", "due_at": "2026-03-03T07:00:00.000Z"},
    ]
    out = user.run("status").out
    assert "Last success: 8 days ago" in out and "check --due" in out
    user.run("pause", "acme")
    site = status(user)
    assert (site["health"], site["paused_by_user"], site["overdue"]) == ("paused", True, [])
    assert server.log == []


def test_errors_and_timeouts_stand_against_their_usual_level(user, server):
    publish(server, *numbered(9))
    user.configure(server.url())
    user.check()
    user.configure(server.url(), timeout=4)
    server["/00"] = server["/01"] = Reply(status=500)
    server["/02"] = Reply(hang=True)
    user.check("quick")
    user.check("quick", server.url("/03"))  # one page says too little to hide the rest
    site = status(user)
    assert site["error_rate"] == {"recent": round(3 / 11, 4), "usual": 0, "is_high": True}
    assert site["timeout_rate"] == {"recent": round(1 / 11, 4), "usual": 0, "is_high": True}
    assert [(f["cause"], f["count"]) for f in site["failing"]] == [
        ("http_error", 2),
        ("timeout", 1),
    ]
    assert "Errors are high: 27.3% of checks, usually 0%" in user.run("status").out


def test_an_outage_keeps_the_last_success_and_gives_the_way_out(user, server):
    publish(server, *numbered(5))
    user.configure(server.url())
    user.check()
    for path in ["/", *numbered(5)]:
        server[path] = Reply(status=500)
    user.check("quick", status=1)
    site = status(user)
    assert (site["health"], site["last_success"]) == ("degraded", "2026-03-02T07:00:00.000Z")
    assert site["last_run"] > site["last_success"]
    assert "sitewatch resume acme --accept" in user.run("status").out


def test_a_retry_after_is_shown_while_it_lasts(user, server):
    server["/"] = Reply(status=429, headers={"Retry-After": "3600"})
    user.configure(server.url(), crawl=False)
    user.check(status=1)
    assert status(user)["retry_after"] == "2026-03-02T08:00:00.000Z"
    assert "could not be checked" in user.run("status").out
    user.wait(hours=1)
    assert status(user)["retry_after"] is None


def test_pages_that_swing_are_rewritten_never_rest_or_lose_a_region(user, server):
    def sections(count, step=1):
        return "".join(f"<h2>Part {n}</h2><p>{sentences(n)[::step]}</p>" for n in range(count))

    publish(server, "/swing", "/rewrite", "/restless", "/price", "/edit")
    server["/swing"] = html("Swing", sections(9))
    server["/rewrite"] = html("Rewrite", sections(4))
    long = sentences("long", 20).replace(".", ",").lower()
    server["/edit"] = html("Edit", f"<p>We ship on Monday, {long} and more.</p>")
    server["/price"] = html("Price", "<p id=price>$9</p>")
    user.configure(server.url(), region=[{"name": "Price", "page": "/price", "css": "#price"}])
    user.check()
    server["/swing"] = html("Swing", sections(2))
    server["/rewrite"] = html("Rewrite", sections(4, step=-1))
    server["/edit"] = html("Edit", f"<p>We ship on Friday, {long} and more.</p>")
    server["/price"] = html("Price", "<p>$9</p>")
    for word in ("apples", "pears", "plums", "figs"):
        server["/restless"] = html("/restless", f"<p>Our cook likes {word}.</p>")
        user.check("quick")
    site = status(user)
    assert [
        (s["url"], s["previous_sections"] - s["current_sections"]) for s in site["section_swings"]
    ] == [(server.url("/swing"), 7)]
    assert [page["url"] for page in site["large_text_changes"]] == [server.url("/rewrite")]
    assert site["unstable_pages"] == [{"url": server.url("/restless"), "changes": 4, "checks": 5}]
    assert [(r["region"], r["url"]) for r in site["dead_regions"]] == [
        ("Price", server.url("/price"))
    ]
    assert f"sitewatch doctor {server.url('/restless')}" in user.run("status").out
    user.wait(days=8)
    site = status(user)
    assert site["section_swings"] == site["large_text_changes"] == []


def test_messages_that_are_owed_are_shown_without_their_address(user, server):
    server["/"] = html("Home")
    server["/hook/s3cret"] = Reply(status=500)
    route = {"name": "desk", "webhook": server.url("/hook/s3cret")}
    user.configure(server.url(), tables={"route": [route]})
    user.check()
    server["/"] = html("Home", "<p>We are closed.</p>")
    user.check(status=1)
    [owed] = user.json("status")["outbox"]
    assert (owed["route"], owed["owed"], owed["parked"], owed["events"]) == ("desk", 1, 0, 1)
    out = user.run("status").out
    assert "1 message owed" in out and "s3cret" not in out


def test_of_many_sites_the_healthy_get_one_line_and_one_can_be_named(user):
    user.write_config(
        {"site": [{"name": f"s{n}", "url": f"https://s{n}.example/"} for n in range(30)]}
    )
    user.run("pause", "s3")
    lines = user.run("status").out.splitlines()
    assert lines[29] == "s3 (https://s3.example/): paused"
    assert [site["site"] for site in user.json("status", "s7")["sites"]] == ["s7"]
    assert "no site named 'nope'" in user.run("status", "nope", status=2).err


def test_it_loads_neither_scrapy_nor_a_parser(user):
    user.configure("https://acme.example/")
    user.run("pause", "acme")
    done = user.program(sys.executable, "-X", "importtime", "-m", "sitewatch", "status")
    loaded = {line.split("|")[-1].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "paused" in done.stdout and "sqlite3" in loaded
    assert not loaded & {"scrapy", "twisted", "sqlite_utils", "selectolax", "rapidfuzz", "parsel"}
