"""`doctor` reads a page as a run would, says where that goes wrong, and stores nothing."""

from itertools import count

import pytest

from tests.server import Reply, in_turn
from tests.sites import html, publish

SHELL = '<div id="root"></div><script>root.innerHTML = `{}`</script>'
WALL = "<title>Just a moment...</title><h1>Checking your browser before accessing the site</h1>"


def stages(found):
    return [(stage["name"], stage["result"]) for stage in found["stages"]]


def test_an_unwatched_url_needs_no_configuration_and_leaves_nothing(user, server):
    server["/"] = html("Home", "<h2>Hours</h2><p>Open on Monday.</p>", footer="Acme Ltd")
    found = user.json("doctor", f"127.0.0.1:{server.port}")
    assert stages(found) == [(name, "ok") for name in ("fetch", "parse", "normalise", "hash")]
    assert (found["site"], found["watched"]) == (None, False)
    assert "Open on Monday." in found["sections"][-1]["text"]
    assert "Acme Ltd" in [passage["text"] for passage in found["muted"]]
    assert server.paths() == ["/robots.txt", "/", "/"]
    assert list(user.folder.iterdir()) == []


@pytest.mark.parametrize(
    ("reply", "stage", "cause", "words"),
    [
        (Reply(status=500), "fetch", "http_error", "500"),
        (Reply(status=404), "fetch", None, "404"),
        (Reply(status=302, headers={"Location": "/"}), "fetch", None, "home page"),
        (WALL, "parse", "blocked", ""),
        (SHELL.format(""), "parse", "needs_js", "render"),
        ("<title>Page not found</title><h1>Page not found</h1>", "parse", None, "not found"),
        (html("No main text"), "normalise", "region_empty", "select"),
        (in_turn(html("A", "<p id=text>B</p>"), Reply(status=500)), "hash", "http_error", "second"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 15 else "",
)
def test_it_stops_at_the_first_stage_that_is_wrong(user, server, reply, stage, cause, words):
    publish(server)
    server["/page"] = reply
    rules = [{"match": "/page", "select": ["#text"]}] if stage in ("normalise", "hash") else []
    user.configure(server.url(), page=rules)
    *passed, last = user.json("doctor", server.url("/page"), status=1)["stages"]
    assert all(each["result"] == "ok" for each in passed)
    assert (last["name"], last["result"], last["cause"]) == (stage, "failed", cause)
    assert words in last["message"]


def test_robots_txt_is_obeyed(user, server):
    server["/robots.txt"] = Reply("User-agent: *\nDisallow: /", type="text/plain")
    assert "(robots)" in user.run("doctor", server.url("/page"), status=1).out
    assert server.paths() == ["/robots.txt"]


def test_headers_go_to_the_site_and_not_to_an_unwatched_origin(user, server, new_server):
    other = new_server()
    server["/"] = other["/"] = html("Home")
    user.env["TOKEN"] = "s3cret"
    defaults = {"headers": {"X-Key": "${TOKEN}"}, "user_agent": "ours", "delay": 0}
    user.write_config({"defaults": defaults, "site": [{"name": "acme", "url": server.url()}]})
    assert "s3cret" not in user.run("doctor", "acme").out
    user.run("doctor", other.url())
    assert server.requests("/")[0].headers["x-key"] == "s3cret"
    assert {(r.headers.get("x-key"), r.headers["user-agent"]) for r in other.log} == {
        (None, "ours")
    }


def test_an_unwatched_url_gets_the_defaults_in_any_letter_case(user, server):
    server["/"] = html("Home")
    user.config.write_text('[Defaults]\nuser_agent = "ours"\ndelay = 0\n')
    user.run("doctor", server.url())
    assert {request.headers["user-agent"] for request in server.log} == {"ours"}


def test_a_watched_page_is_read_whole_and_its_edit_is_left_for_the_next_check(user, server):
    server["/"] = html("Home", "<p id=price>$1,249.00</p><p id=note>Billed yearly</p>")
    regions = [
        {"name": "Price", "css": "#price", "kind": "price"},
        {"name": "Note", "css": "#note"},
    ]
    user.configure(server.url(), region=regions)
    user.check()
    store = user.folder / "data" / "sitewatch.db"
    stored = store.read_bytes()
    assert user.json("doctor", server.url())["sections"]
    server["/"] = html("Home", "<p id=price>$1,299.00</p><p>Billed yearly</p>")
    found = user.json("doctor", server.url(), status=1)
    assert stages(found)[-1] == ("normalise", "failed") and found["sections"]
    assert [(r["name"], r["value"], r["currency"]) for r in found["regions"]] == [
        ("Price", "$1,299.00", "$"),
        ("Note", None, None),
    ]
    assert store.read_bytes() == stored
    assert "$1,299.00" in [event["current_value"] for event in user.check()["events"]]


def test_it_says_why_a_page_of_the_site_is_not_watched(user, server):
    publish(server, "/private")
    user.configure(server.url(), exclude=["/private"])
    out = user.run("doctor", server.url("/private")).out
    assert "not watched; read with the rules of acme" in out and "`exclude`" in out


def test_a_shell_is_rendered(user, server):
    server["/"] = SHELL.format("<h1>Plans</h1><p>The Team plan costs $249 a month.</p>")
    user.configure(server.url(), render="auto")
    found = user.json("doctor", server.url())
    assert "rendered" in found["stages"][0]["message"]
    assert "$249" in found["sections"][-1]["text"]


def test_the_rule_for_a_rotating_passage_quiets_it(user, server):
    tips, turns = ["figs", "pears", "plums"], count()
    server["/"] = lambda _: html("Home", f"<p>Our cook now likes {tips[next(turns) % 3]}.</p>")
    user.configure(server.url())
    found = user.json("doctor", server.url())
    [passage] = found["unstable"]
    assert stages(found)[-1] == ("hash", "warning") and "pears" in passage["evidence"]
    assert passage["mutes"] == "figs"
    user.config.write_text(user.config.read_text() + passage["rule"])
    found = user.json("doctor", server.url())
    assert (stages(found)[-1], found["unstable"]) == (("hash", "ok"), [])


def test_a_passage_that_changes_on_every_check_gets_a_rule_until_it_has_one(user, server):
    user.configure(server.url(), crawl=False)
    for tip in ("figs", "pears", "plums", "limes", "dates"):
        server["/"] = html("Home", f"<p id=tip>Our cook now likes {tip}.</p>")
        user.check()
    out = user.run("doctor", server.url()).out
    assert "changed on 4 of the last 5 checks" in out
    user.config.write_text(user.config.read_text() + out[out.index("[[site.page]]") :])
    assert len(user.json("replay")[0]["silenced"]) == 4
    assert user.json("doctor", server.url())["unstable"] == []
