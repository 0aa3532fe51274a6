"""With a broker, a run finds and says what it does on one machine."""

import json
import random
import threading
from pathlib import Path

from redis import Redis

from tests.project import use_settings
from tests.server import Reply
from tests.sites import html, numbered, paths, publish, told, urlset
from tests.user import User

PARTICULAR_TO_A_RUN = ("id", "run_id", "seconds")
TIMES = ("since", "until", "observed_at", "previous_observed_at", "scraped_date")
SHELL = """<html><body><div id="app"></div><script>
document.getElementById("app").innerHTML = "<h1>Plans</h1><p>Drawn by a script.</p>"
</script></body></html>"""


def comparable(value):
    """Times count by the minute, and sites commit in any order."""
    if isinstance(value, list):
        return sorted(map(comparable, value), key=lambda entry: json.dumps(entry))
    if not isinstance(value, dict):
        return value
    return {
        key: entry[:16] if entry and key in TIMES else comparable(entry)
        for key, entry in value.items()
        if key not in PARTICULAR_TO_A_RUN
    }


def week(shop, docs):
    """Edits the sites, and yields each day's mode and exit status."""
    publish(shop, "/pricing", "/old")
    shop["/pricing"] = html("Pricing", "<iframe src=/plans></iframe>")
    shop["/plans"] = "<p>Team costs $249.</p>"
    dates = dict.fromkeys(publish(docs, *numbered(6)), "2026-01-01")
    docs["/sitemap.xml"] = lambda request: urlset(docs, dates)
    yield "full", 0
    shop["/plans"] = "<p>Team costs $299.</p>"
    yield "quick", 0
    dates["/launch"], docs["/launch"] = "2026-03-04", html("Launch")
    docs["/robots.txt"] = Reply("User-agent: *\nDisallow: /drafts", type="text/plain")
    yield "discover", 0
    working, docs.replies = docs.replies, dict.fromkeys(["/", *dates], Reply(status=500))
    yield "quick", 1
    docs.replies = working
    del docs["/03"]
    shop["/new"] = shop.replies.pop("/old")
    shop["/"] = html("Home", links=["/pricing", "/new", "/typo"])
    yield "full", 0


def test_a_week_gives_the_same_reports_and_events(cluster, new_server, user, tmp_path):
    cluster.worker(), cluster.worker()
    shop, docs, alone = new_server(), new_server(), User(tmp_path)
    sites = [{"name": "shop", "url": shop.url()}, {"name": "docs", "url": docs.url()}]
    alone.write_config({"site": sites})
    user.write_config({"site": sites, "broker": cluster.url})
    for mode, status in week(shop, docs):
        assert comparable(user.check(mode, status=status)) == comparable(
            alone.check(mode, status=status)
        )
        user.wait(days=1), alone.wait(days=1)
    assert comparable(user.events()) == comparable(alone.events())
    kinds = {event["kind"] for event in user.events()}
    assert kinds >= {"changed", "page_new", "page_moved", "page_missing", "fault", "recovered"}


def test_a_worker_finds_a_collapse_and_takes_it_once_accepted(cluster, server, user):
    cluster.worker()
    publish(server, "/a")
    user.configure(server.url(), fail_after=1, tables={"broker": cluster.url})
    user.check()
    server["/a"] = "<title>Suljettu</title><p>Palvelu on lopetettu.</p>"
    assert told(user.check()) == [("fault", "/a")]
    user.run("accept", server.url("/a"))
    assert paths(user.check()["changed"]) == ["/a"]


def test_a_site_larger_than_many_pieces_arrives_whole(cluster, server, user):
    cluster.worker()
    for seed, path in enumerate(publish(server, *numbered(12))):
        padding = random.Random(seed).randbytes(1_000_000).hex()
        server[path] = html(path, f"<!-- {padding} -->")
    user.configure(server.url(), tables={"broker": cluster.url})
    assert len(user.check()["baselined"]) == 13
    server["/07"] = html("/07", "<p>An edit.</p>")
    assert told(user.check()) == [("added", "/07")]


def test_sites_on_one_host_take_turns(cluster, server, user):
    cluster.worker(), cluster.worker()
    for name in "abc":
        server[f"/{name}/"] = Reply(html(name, links=["1", "2"]), pause=0.05)
        server[f"/{name}/1"] = server[f"/{name}/2"] = Reply(html("Page"), pause=0.05)
    sites = [{"url": server.url(f"/{name}/")} for name in "abc"]
    user.write_config({"site": sites, "broker": cluster.url})
    user.check()
    order = "".join(path[1] for path in server.paths() if path[2] == "/")
    assert order == "aaabbbccc"


def test_a_secret_is_resolved_on_the_worker_and_never_crosses_the_broker(cluster, server, user):
    cluster.worker(TOKEN="hunter2-token")
    publish(server)
    headers = {"X-Key": "${TOKEN}"}
    user.configure(server.url(), headers=headers, tables={"broker": cluster.url})
    user.env["TOKEN"] = "the-coordinator's"
    redis, crossed = Redis.from_url(cluster.url), []
    with redis.connection_pool.get_connection()._sock as watcher:
        watcher.sendall(b"MONITOR\r\n")
        user.check()
        redis.echo("the end")
        while b"the end" not in b"".join(crossed):
            crossed.append(watcher.recv(65536))
    assert server.requests("/")[0].headers["x-key"] == "hunter2-token"
    assert b"sitewatch.run_site" in b"".join(crossed)
    assert b"hunter2" not in b"".join(crossed)


def test_a_worker_fills_in_the_secrets_of_steps_bodies_and_its_proxy(cluster, server, user):
    cluster.worker(ZIP="worker-zip", KEY="worker-key", PROXY=f"ann:pw@127.0.0.1:{server.port}")
    url = "http://127.0.0.2:9/"  # only the proxy answers for it
    server[url] = html("Ask", "<form method=post action=/quote><input name=zip></form>")
    server[url + "quote"], server[url + "api"] = html("Quote"), html("Prices")
    steps = [{"fill": ["input", "${ZIP}"]}, {"press": "Enter"}]
    tables = [{"match": "/", "steps": steps}, {"match": "/api", "body": "key=${KEY}"}]
    user.configure(url, proxy="${PROXY}", page=tables, tables={"broker": cluster.url})
    assert paths(user.check()["baselined"]) == ["/", "/api"]
    assert {request.body for request in server.log} == {b"", b"zip=worker-zip", b"key=worker-key"}


def test_a_secret_that_the_worker_lacks_costs_that_site_alone(cluster, new_server, user):
    cluster.worker()
    locked, other = new_server(), new_server()
    publish(other)
    sites = [{"url": locked.url(), "headers": {"X-Key": "${ABSENT}"}}, {"url": other.url()}]
    user.write_config({"site": sites})
    done = user.run("check", "--broker", cluster.url, "--json", status=2)
    assert "${ABSENT} has no value" in done.err
    assert [page["url"] for page in json.loads(done.out)["baselined"]] == [other.url()]


def test_a_shell_goes_on_to_a_worker_with_a_browser(cluster, server, user):
    cluster.worker(SITEWATCH_BROWSER="none")

    def shell(request):
        if len(server.requests("/")) == 1:
            cluster.worker()
        return SHELL

    server["/"] = shell
    user.configure(server.url(), render="auto", tables={"broker": cluster.url})
    assert paths(user.check()["baselined"]) == ["/"]


def test_status_shows_the_workers_and_the_backlog(cluster, new_server, user):
    cluster.worker("--sites", "1")
    arrived, release = threading.Event(), threading.Event()
    first, second = new_server(), new_server()
    first["/"] = lambda request: (arrived.set(), release.wait(60), html("First"))[-1]
    publish(second)
    sites = [{"name": "first", "url": first.url()}, {"url": second.url()}]
    user.write_config({"site": sites, "broker": cluster.url})
    run = user.start("check")
    assert arrived.wait(60)
    shown = user.run("status").out
    release.set()
    assert "1 worker, 1 site waiting" in shown
    assert run.wait().status == 0


def test_workers_use_their_scrapy_settings_and_the_coordinator_exports(cluster, server, user):
    cluster.worker(SCRAPY_SETTINGS_MODULE="tests.cluster.settings", PYTHONPATH=str(Path.cwd()))
    publish(server)
    user.configure(server.url(), tables={"broker": cluster.url})
    use_settings(user, "FEEDS = {'events.json': {'format': 'json', 'overwrite': True}}")
    user.check()
    server["/"] = html("Home", "<p>We are hiring.</p>")
    events = user.check()["events"]
    assert events and json.loads((user.folder / "events.json").read_text()) == events
    assert {request.headers["user-agent"] for request in server.log} == {"worker/1.0"}
