"""Pages in a real Chromium. Most tests share one, since starting it is the dear part."""

import json

import pytest

from sitewatch.fetch.answers import Redirect
from tests.crawler import Run
from tests.server import Reply

PROSE = "<p>" + "Enough words to make this a page with content. " * 3 + "</p>"


def app(script, body=""):
    return f"<!doctype html><body>{body}<div id=root></div><script>{script}</script>"


def loading(url, body="", options="{}"):
    show = "then(text => root.innerHTML = `<b>${text}</b>`)"
    return app(f"fetch({json.dumps(url)}, {options}).then(r => r.text()).{show}", body)


def script(source):
    return Reply(source, type="text/javascript")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    shared = Run(tmp_path_factory.mktemp("rendering"))
    yield shared
    shared.close()


def test_the_answer_is_the_settled_dom_in_utf_8_without_validators(site, web):
    shell = "<meta charset=latin-1><p>Café</p>" + loading("/data")
    web["/"] = Reply(shell.encode("latin-1"), type="text/html", etag='"1"')
    web["/data"] = Reply("€10", pause=0.6)
    answer = site.fetch(render=True)
    assert "<p>Café</p>" in answer.body.decode() and "<b>€10</b>" in answer.body.decode()
    assert (answer.rendered, answer.etag, answer.status) == (True, None, 200)
    assert answer.content_type == "text/html; charset=utf-8"
    assert web.paths() == ["/robots.txt", "/", "/data"]
    assert {request.headers["user-agent"][:10] for request in web.log} == {"sitewatch/"}


def test_content_that_a_timer_shows_is_waited_for(site, web):
    web["/"] = app("setTimeout(() => root.innerHTML = '<b>' + 6 * 7 + '</b>', 800)")
    assert b"<b>42</b>" in site.fetch(render=True).body


def test_a_page_that_never_rests_is_taken_as_it_is(run, web):
    web["/"] = app("setInterval(() => root.textContent = 'Tick ' + Date.now(), 20)")
    assert b">Tick 1" in run.site(web.url(), timeout=9).fetch(render=True).body


def test_shadow_roots_and_the_fragment_are_rendered(site, web):
    attach = "root.attachShadow({mode: 'open'}).innerHTML = `<h1>${location.hash}</h1><slot>`"
    web["/"] = app(f"root.textContent = 'Light'; {attach}")
    assert b"<h1>#/plans</h1><slot>Light</slot>" in site.fetch("/#/plans", render=True).body


def test_wait_for_outlasts_a_quiet_page_and_ignores_an_open_request(run, web):
    late = "const t = setInterval(() => { root.innerHTML = '<i>' + 6 * 7; clearInterval(t) }, 900)"
    web["/"], web["/poll"] = app(f"fetch('/poll'); {late}"), Reply(hang=True)
    assert b"<i>42" in run.site(web.url(), timeout=20).fetch(render=True, wait_for="#root i").body


@pytest.mark.parametrize(
    ("page", "wait_for", "advice"),
    [
        (app(""), "#never", "#never"),
        (loading("/hangs"), None, "`timeout`"),
        (app("while (true);"), None, "`timeout`"),
    ],
    ids=["no match", "data hangs", "script spins"],
)
def test_the_timeout_holds(run, web, page, wait_for, advice):
    web["/"], web["/hangs"] = page, Reply(hang=True)
    failure = run.site(web.url(), timeout=4 if wait_for else 1).fetch(
        render=True, wait_for=wait_for
    )
    assert failure.cause == "timeout" and advice in failure.message


def test_a_selector_that_the_browser_cannot_read_is_named(site, web):
    web["/"] = app("")
    assert "Mend `wait_for`" in site.fetch(render=True, wait_for="p:nonsense").message


@pytest.mark.parametrize(
    "page", [app("root.textContent = 'é'.repeat(6000)"), loading("/data")], ids=["dom", "data"]
)
def test_the_size_limit_holds(run, web, page):
    web["/"], web["/data"] = page, "a" * 10_001
    assert run.site(web.url(), max_size=10_000).fetch(render=True).cause == "too_large"


def test_a_page_whose_own_data_is_down_is_a_fault(site, web):
    web["/"], web["/data"] = loading("/data", PROSE), Reply("Oops", status=500)
    failure = site.fetch(render=True)
    assert failure.cause == "http_error" and web.url("/data") in failure.message


def test_a_page_does_without_a_third_party_or_a_login(run, web, serve):
    tracker = serve()
    tracker["/t.js"], web["/me"] = Reply(hang=True), Reply("Anonymous", status=401)
    web["/"] = f"<script src={tracker.url('/t.js')}></script>" + loading("/me", PROSE)
    assert b"<b>Anonymous</b>" in run.site(web.url(), timeout=9).fetch(render=True).body


def test_robots_txt_holds_for_what_a_page_loads_and_where_it_leads(site, web):
    web["/robots.txt"] = "User-agent: *\nDisallow: /private"
    web["/full"], web["/blank"] = app("fetch('/via')", PROSE), loading("/private")
    web["/leaves"] = app("location = '/private'")
    web.redirect("/via", "/private")
    full, blank, leaves = site.fetch_all(["/full", "/blank", "/leaves"], render=True)
    assert full.rendered
    assert (blank.cause, blank.forbidden) == ("robots", None)
    assert (leaves.cause, leaves.forbidden) == ("robots", "robots")
    assert not web.requests("/private")


def test_configured_headers_stay_with_their_origin(run, web, serve):
    other = serve()
    web["/"] = f"<script src=/out></script><script src={other.url('/b.js')}></script>{PROSE}"
    web.redirect("/out", other.url("/a.js"), 302)
    other.fallback = script("")
    run.site(web.url(), headers={"Authorization": "Bearer 1"}).fetch(render=True)
    assert {request.headers["authorization"] for request in web.log} == {"Bearer 1"}
    assert {"/a.js", "/b.js"} <= set(other.paths())
    assert not any("authorization" in request.headers for request in other.log)


def test_a_page_reads_another_origin_only_with_its_consent(site, web, serve):
    api = serve()
    api["/open"] = Reply("Open", headers={"Access-Control-Allow-Origin": "*"})
    api["/closed"] = "Closed"
    web["/a"], web["/b"] = loading(api.url("/open")), loading(api.url("/closed"))
    allowed, refused = site.fetch_all(["/a", "/b"], render=True)
    assert b"<b>Open" in allowed.body and b"<b>Closed" not in refused.body


def test_nothing_but_scripts_styles_and_data_leaves_the_browser(site, web):
    extras = (
        "<img src=/i><iframe src=/ad></iframe><video src=/v></video><link rel=prefetch href=/p>"
    )
    calls = """navigator.sendBeacon('/b'); new EventSource('/e'); open('/w');
        new WebSocket(`ws://${location.host}/s`); navigator.serviceWorker.register('/sw.js')"""
    web["/"] = "<meta http-equiv=refresh content='1;url=/?t=1'>" + app(
        f"setTimeout(() => 0, 1200); {calls}", PROSE + extras
    )
    assert site.fetch(render=True).redirects == ()
    assert web.paths() == ["/robots.txt", "/"]


def test_cookies_and_posted_data_pass_both_ways(site, web):
    web["/first"] = Reply(headers={"Set-Cookie": ["token=7", "session=8; HttpOnly"]})
    options = "(document.cookie = 'mine=9', {method: 'POST', body: document.cookie})"
    web["/"], web["/data"] = loading("/data", options=options), "Fine"
    site.fetch("/first")
    site.fetch(render=True)
    (posted,) = web.requests("/data")
    assert (posted.method, posted.body) == ("POST", b"token=7; mine=9")
    assert sorted(posted.headers["cookie"].split("; ")) == ["mine=9", "session=8", "token=7"]


def test_a_script_that_sends_the_visitor_on_is_a_temporary_redirect(site, web):
    web["/"] = app("location.replace('/old')")
    web.redirect("/old", "/docs/")
    web["/docs/"], web["/docs/data"] = loading("data"), "Arrived"
    answer = site.fetch(render=True)
    assert answer.url == web.url("/docs/") and b"<b>Arrived</b>" in answer.body
    assert answer.redirects == (Redirect(web.url("/old"), False), Redirect(answer.url, True))
    assert site.fetch(render=True, stop_at=lambda url: url.endswith("/old")).stopped


def test_a_page_that_reloads_for_ever_is_a_fault(site, web):
    web["/"] = app("location.reload()")
    assert site.fetch(render=True).cause == "http_error"


def test_a_page_that_looks_the_same_after_each_reload_has_not_settled(site, web):
    reload = "if (++sessionStorage.n < 6) location.reload(); else root.id = 'last'"
    web["/"] = app(f"sessionStorage.n ??= 0; setInterval(() => {{ {reload} }}, 100)")
    assert b'<div id="last">' in site.fetch(render=True).body


def test_wait_for_holds_for_the_page_that_a_script_leads_to(run, web):
    web["/"] = app("setTimeout(() => location.href = '/next', 600)", "<p id=price>Old</p>")
    web["/next"] = Reply("<h1>Next</h1><script src=/slow.js></script><p id=price>New", pause=2)
    web["/slow.js"] = Reply("", type="text/javascript", pause=1)
    assert b'id="price"' in run.site(web.url()).fetch(render=True, wait_for="#price").body


def test_a_page_that_sets_off_and_stays_is_read(site, web):
    web["/"] = app("dispatchEvent(new Event('beforeunload'))", PROSE)
    assert b"Enough words" in site.fetch(render=True).body


def test_scripts_are_fetched_once_a_run_and_waiting_for_a_turn_costs_no_time(run, web):
    web["/a"] = web["/b"] = "<div id=root></div><script src=/app.js></script>"
    web["/app.js"] = script("fetch('/busy').then(r => r.text()).then(t => root.append(t))")
    busy = iter([Reply(status=429, headers={"Retry-After": "10"})])
    web["/busy"] = lambda request: next(busy, "Ready")
    site = run.site(web.url(), timeout=9, retries=1)
    assert all(b">Ready<" in site.fetch(path, render=True).body for path in ("/a", "/b"))
    assert len(web.requests("/app.js")) == 1


def test_preloads_reach_the_scripts_that_use_them(site, web):
    head = "<link rel=preload href=/data as=fetch crossorigin><link rel=modulepreload href=/m.js>"
    web["/"] = loading("/data", head + "<script type=module src=/m.js></script>")
    web["/data"], web["/m.js"] = "Early", script("document.title = 6 * 7")
    body = site.fetch(render=True).body
    assert b"<b>Early</b>" in body and b"<title>42" in body


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_redirected_script_and_its_data_know_their_final_address(site, web, serve, elsewhere):
    cdn, shared = serve() if elsewhere else web, {"Access-Control-Allow-Origin": "*"}
    web["/a"] = web["/b"] = "<div id=root></div><script type=module src=/app.js></script>"
    web.redirect("/app.js", cdn.url("/v2/app.js"), 302)
    web.redirect("/data", cdn.url("/v2/data"), 302)
    source = """import {n} from './n.js'; const r = await fetch('/data', {headers: {'X-A': '1'}});
        root.append([import.meta.url, n, r.url, r.redirected, await r.text()].join(' '))"""
    for path, text in {"app.js": source, "n.js": "export const n = 7", "data": "Hi"}.items():
        cdn[f"/v2/{path}"] = Reply(text, type="text/javascript", headers=shared)
    expected = f"{cdn.url('/v2/app.js')} 7 {cdn.url('/v2/data')} true Hi"
    for path in ("/a", "/b"):
        assert expected in site.fetch(path, render=True).body.decode()
    assert len(cdn.requests("/v2/app.js")) == 1


def test_headers_that_a_script_sets_are_sent_and_it_reads_those_that_come_back(run, web):
    chosen = {"accept-language": "de", "authorization": "Bearer mine", "x-shop": "7"}
    web["/"] = app(f"""fetch('/empty', {{headers: {{authorization: 'Bearer null'}}}});
        fetch('/data', {{headers: {json.dumps(chosen)}}})
        .then(r => root.append(r.headers.get('link')))""")
    web["/empty"] = web["/data"] = Reply("", headers={"Link": "</2>; rel=next"})
    configured = {"Authorization": "Bearer 1", "Accept": "text/html", "X-Key": "k"}
    assert b"rel=next" in run.site(web.url(), headers=configured).fetch(render=True).body
    (data,), (empty,) = web.requests("/data"), web.requests("/empty")
    assert {name: data.headers[name] for name in chosen} == chosen
    assert (data.headers["accept"], data.headers["x-key"]) == ("text/html", "k")
    assert empty.headers["authorization"] == "Bearer 1"


def test_scripts_only_read(run, web):
    calls = """const send = (url, method, body) =>
            fetch(url, {method, body}).then(r => r.text(), () => 0);
        for (const method of ['DELETE', 'PUT', 'PATCH']) send('/item', method);
        send('/graphql', 'POST', 'mutation { seen }'); send('/via'); send('/item/7/delete', 'POST');
        fetch('/seen', {method: 'POST', keepalive: true}).catch(() => 0);
        (async () => root.append(await send('/graphql', 'POST', '{ plans }')))()"""
    web["/"], web["/graphql"] = app(calls, PROSE), "Plans"
    web.redirect("/via", "/logout", 302)
    assert b">Plans<" in run.site(web.url(), headers={"Cookie": "a=1"}).fetch(render=True).body
    assert sorted(web.paths()) == ["/", "/graphql", "/robots.txt", "/via"]
    assert web.requests("/graphql")[0].body == b"{ plans }"


@pytest.mark.parametrize("leave", ["location = '/logout'", "document.forms[0].submit()"])
def test_a_script_neither_signs_out_nor_posts_a_form(run, web, leave):
    web["/"] = app(leave, "<form method=post action=/orders></form>") + PROSE
    failure = run.site(web.url(), headers={"Cookie": "a=1"}).fetch(render=True)
    assert web.paths() == ["/robots.txt", "/"]
    assert (failure.cause, failure.forbidden) == ("blocked", None)


def test_a_post_with_credentials_waits_until_the_user_vouches_for_it(run, web):
    web["/"] = app("fetch('/data', {method: 'POST'}).then(r => r.text()).then(t => root.append(t))")
    web["/data"], keys = "Team", {"headers": {"Cookie": "a=1"}}
    failure = run.site(web.url(), include=("/*",), **keys).fetch(render=True)
    assert "`include`" in failure.message and not web.requests("/data")
    assert b">Team<" in run.site(web.url(), include=("/*", "/data"), **keys).fetch(render=True).body


FEED = """<!doctype html><body style="margin:0"><div id=box style="%s"><h1>News</h1>
<div style="height:2000px"></div><div id=end></div></div><script>let next = 0;
  new IntersectionObserver(async ([seen]) => {
    const post = seen.isIntersecting && await (await fetch("/posts?" + next++)).text();
    if (post) end.insertAdjacentHTML("beforebegin", post);
  }, {rootMargin: "9px", scrollMargin: "9px"}).observe(end);
  box.appendChild(document.createElement("p")).attachShadow({mode: "closed"}).append("Sha" + "ded");
  box.appendChild(document.createElement("iframe")).contentDocument.body.append("Writ" + "ten");
</script>"""


@pytest.mark.parametrize(("posts", "style"), [(2, "height:100vh; overflow:auto"), (99, "")])
def test_a_page_is_scrolled_until_it_stops_growing_or_to_the_limit(
    site, web, monkeypatch, posts, style
):
    def post(request):
        is_there = int(request.path.partition("?")[2]) < posts
        return Reply("<p style='height:900px'>A post</p>" * is_there)

    monkeypatch.setattr("sitewatch.fetch.render.scrolling.MAX_ROUNDS", 3)
    web["/"], web["/posts"] = FEED % style, post
    answer = site.fetch(render=True)
    assert (answer.body.count(b"A post"), answer.endless) == (min(posts, 3), posts > 3)
    assert b"Shaded" in answer.body and b"Written" in answer.body
