"""What cannot be read is a fault: listed at once, told once, and never a baseline."""

import gzip

from tests.reports import causes, only, values
from tests.server import Reply, in_turn
from tests.sites import html, news, numbered, path_of, paths, publish, told

WALL = (
    "<title>Just a moment...</title><h1>Checking your browser before accessing the site.</h1>"
    "<p>Enable JavaScript and cookies to continue.</p>"
)
SHELL = "<title>App</title><div id=root></div><script src=/app.js></script>"


def offer(title, price):
    return html(title, f"<h2>Delivery</h2><p>Delivery is {price}.</p>")


def outages(whole):
    """By path: a reply that is not the page, and its cause."""
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"
    packed, gzipped = gzip.compress(whole.encode()), {"Content-Encoding": "gzip"}
    return {
        "/500": (Reply(whole, status=500), "http_error"),
        "/304": (Reply(status=304), "http_error"),
        "/206": (Reply(whole[:200], status=206), "http_error"),
        "/loop": (Reply(status=302, headers={"Location": "/loop"}), "http_error"),
        "/hangs": (Reply(hang=True), "timeout"),
        "/drips": (Reply(whole, drip=0.2), "timeout"),
        "/cut": (Reply(whole, cut_at=300), "network"),
        "/cut-chunks": (Reply(whole, cut_at=300, chunked=True), "network"),
        "/cut-unseen": (Reply(raw=head + whole[:300].encode()), "network"),
        "/not-http": (Reply(raw=b"SSH-2.0-OpenSSH\r\n\r\n"), "network"),
        "/cut-gzip": (Reply(packed[:-20], headers=gzipped), "unreadable"),
        "/image": (Reply(b"\x89PNG\r\n\x1a\n\0", type="image/png"), "unreadable"),
        "/429": (Reply(status=429), "rate_limited"),
        "/403": (Reply(whole, status=403), "blocked"),
        "/wall": (Reply(WALL), "blocked"),
        "/503-wall": (Reply(WALL, status=503), "blocked"),
        "/503": (Reply("<h1>Service Unavailable</h1>", status=503), "http_error"),
        "/shell": (Reply(SHELL), "needs_js"),
        "/blank": (Reply(""), "empty"),
        "/huge": (Reply(whole * 1000), "too_large"),
    }


def test_each_outage_is_told_once_and_an_edit_behind_it_is_not_lost(user, server):
    broken = outages(offer("Offer", "free"))
    publish(server, *broken, *numbered(len(broken)))
    for path in broken:
        server[path] = Reply(offer("Offer", "free"), etag=False)
    user.configure(server.url(), max_size="100KB")
    user.check()

    user.configure(server.url(), timeout=4, max_size="100KB")
    for path, (reply, _) in broken.items():
        server[path] = reply
    first, second = user.check(), user.check("quick")
    assert causes(first) == causes(second) == {path: broken[path][1] for path in broken}
    assert news(first).keys() == {"failed"}
    assert all(page["error"].endswith((".", "--accept", page["url"])) for page in first["failed"])
    assert told(second) == sorted(("fault", path) for path in broken)
    assert {path_of(e["source_url"]): e["cause"] for e in second["events"]} == causes(second)

    for path in broken:
        server[path] = offer("Offer", f"extra at {path}")
    user.configure(server.url(), max_size="100KB")
    report = user.check()
    assert told(report) == sorted((k, path) for path in broken for k in ("changed", "recovered"))
    edits = [event for event in report["events"] if event["kind"] == "changed"]
    assert {(e["previous_value"], e["previous_observed_at"]) for e in edits} == {
        ("Delivery is free.", "2026-03-02T07:00:00.000Z")
    }


def test_only_failures_in_a_row_count_and_a_fault_is_told_once(user, server):
    publish(server, "/flaky", "/down")
    user.configure(server.url(), fail_after=3)
    user.check()
    error = Reply(status=500)
    server["/down"] = error
    server["/flaky"] = in_turn(error, error, html("/flaky"), error)
    events = [told(user.check()) for _ in range(4)]
    assert events == [[], [], [("fault", "/down")], []]
    statuses = user.query("SELECT status FROM url_checks WHERE url LIKE '%/flaky' ORDER BY rowid")
    assert statuses == [(200,), (500,), (500,), (304,), (500,)]


def test_a_fault_on_the_second_fetch_postpones_the_edit(user, server):
    publish(server, "/a", "/b", "/c", *numbered(3))
    for path in ("/a", "/b", "/c"):
        server[path] = offer(path, "free")
    user.configure(server.url())
    user.check()
    seconds = {"/a": Reply(status=500), "/b": WALL, "/c": offer("/c", "free")[:300]}
    for path, second in seconds.items():
        server[path] = in_turn(offer(path, f"extra at {path}"), second, offer(path, f"at {path}"))
    assert news(user.check()) == {"failed": ["/a", "/b", "/c"]}
    assert news(user.check())["changed"] == ["/a", "/b", "/c"]


def test_a_notice_that_shows_for_one_fetch_is_no_edit_and_hides_none(user, server):
    server["/"] = offer("Home", "free")
    user.configure(server.url())
    user.check()
    server["/"] = in_turn(html("We are moving our offices"), offer("Home", "free"))
    assert news(user.check()) == {}
    server["/"] = offer("Home", "extra")
    report = user.check()
    assert list(map(values, report["events"])) == [("Delivery is free.", "Delivery is extra.")]


def test_a_page_that_drops_its_closing_tags_for_good_can_be_accepted(user, server):
    publish(server, "/a")
    user.configure(server.url())
    user.check()
    server["/a"] = offer("/a", "free").removesuffix("</body></html>")
    user.run("resume", "acme", "--accept")
    assert causes(user.check()) == {"/a": "network"}
    assert paths(user.check()["changed"]) == ["/a"]


def test_a_site_that_was_never_read_has_faults_and_then_its_baseline(user, new_server):
    secure = new_server(tls=True)
    publish(secure, "/a")
    user.configure(secure.url(), fail_after=1)
    report = user.check(status=1)
    assert causes(report) == {"/": "tls"} and "verify_tls" in only(report, "fault")["current_value"]
    user.configure(secure.url(), verify_tls=False)
    report = user.check("quick")
    assert paths(report["baselined"]) == ["/", "/a"] and told(report) == [("recovered", "/")]


def test_a_site_that_is_down_costs_no_other(user, server, new_server):
    down = new_server()
    down.close()
    server["/"] = offer("Home", "free")
    user.write_config({"site": [{"url": down.url()}, {"name": "up", "url": server.url()}]})
    user.check(status=1)
    server["/"] = offer("Home", "extra")
    report = user.check(status=1)
    assert causes(report) == {"/": "network"}
    assert values(only(report, "changed")) == ("Delivery is free.", "Delivery is extra.")


def test_an_empty_region_is_told_at_once_and_the_rest_is_still_compared(user, server):
    def page(price, delivery):
        return html("Home", f"<p id=price>{price}</p><h2>Terms</h2><p>Delivery is {delivery}.</p>")

    server["/"] = page("$10", "free")
    user.configure(server.url(), region=[{"name": "Price", "css": "#price", "kind": "price"}])
    user.check()
    server["/"] = page(" ", "extra")
    report = user.check()
    assert told(report) == [("changed", "/"), ("fault", "/")]
    assert (only(report, "fault")["region"], causes(report)) == ("Price", {"/": "region_empty"})
    assert news(user.check("quick")) == {"failed": ["/"]}
    server["/"] = page("$12", "extra")
    report = user.check()
    assert told(report) == [("changed", "/"), ("recovered", "/")]
    assert values(only(report, "changed")) == ("$10", "$12")


def test_a_select_that_matches_nothing_is_a_fault_on_the_first_run(user, server):
    publish(server)
    user.configure(server.url(), select=["#nothing"])
    assert only(user.check(), "fault")["cause"] == "region_empty"
