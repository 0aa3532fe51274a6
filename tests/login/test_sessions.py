"""Signing in without a browser, through the command."""

import stat

import pytest

from tests.intranet import FORM, LOGIN, Intranet, redirect
from tests.login.leaks import assert_no_leak
from tests.server import Reply

WALLS = {
    "a redirect": redirect("/login?next=/"),
    "a 403": Reply("No.", status=403),
    "a form": Reply(FORM.format(notice="", token=1)),
    "the public part": None,
}


def told(report):
    return [(event["kind"], event["current_value"]) for event in report["events"]]


@pytest.mark.parametrize("wall", WALLS)
def test_a_session_lasts_between_runs_and_is_renewed_in_mid_crawl(user, server, wall):
    site = Intranet(server, WALLS[wall])
    site.watch(user)
    assert len(user.check()["baselined"]) == 6
    site.news = "The canteen opens at one."
    assert told(user.check("quick")) == [("changed", "The canteen opens at one.")]
    assert len(site.attempts) == 1

    site.ends_sessions_at = "/p1"
    site.texts["/p4"] = "Room 4 is closed."
    report = user.check()
    assert told(report) == [("changed", "Room 4 is closed.")]
    assert (report["failed"], len(site.attempts)) == ([], 2)
    assert not {"/logout", "/admin/", "/login?next=/"} & set(server.paths())


def test_the_session_is_in_one_private_file_and_the_password_in_none(user, server):
    site = Intranet(server, WALLS["a redirect"])
    site.watch(user, tables={"mirror": {"path": "mirror"}})
    runs = [user.run("check", "-v")]
    site.sessions.clear()
    runs += [user.run("check", "-v"), user.run("doctor", "acme", "-v"), user.run("backup", "copy")]
    assert user.events() == [] and len(site.attempts) == 2
    assert "login      ok" in runs[2].out
    [file] = (user.folder / ".sessions").glob("*.json")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert_no_leak(user, runs, site.issued)

    user.run("rename", "acme", "hq")
    assert [site.issued[-1] in f.read_text() for f in file.parent.glob("hq-*")] == [True]
    user.run("remove", "hq")
    assert not list(file.parent.glob("*.json"))


def test_a_refusal_is_one_fault_and_is_tried_again_only_for_a_reason(user, server):
    site = Intranet(server, WALLS["a redirect"])
    site.watch(user)
    site.password = "another"
    [fault] = user.check(status=1)["events"]
    assert (fault["kind"], fault["region"], fault["cause"]) == ("fault", "site", "blocked")
    assert "${SITE_PASSWORD} is not the password" in fault["current_value"]
    again = user.check(status=1)
    assert (again["events"], len(again["failed"]), len(site.attempts)) == ([], 1, 1)
    assert "refused" in user.run("doctor", "acme", status=1).out

    # As on another machine, which has only the store.
    next((user.folder / ".sessions").glob("*.json")).unlink()
    user.check(status=1)
    assert len(site.attempts) == 1
    user.run("resume", "acme")
    user.check(status=1)
    user.wait(days=1)
    user.check(status=1)
    assert len(site.attempts) == 3
    next((user.folder / ".sessions").glob("*.json")).unlink()
    user.env["SITE_PASSWORD"] = "another"
    assert [kind for kind, _ in told(user.check())] == ["recovered"]
    assert_no_leak(user, [], [])


def test_a_refusal_that_a_script_shows_is_not_tried_again_in_a_browser(user, server):
    site = Intranet(server, WALLS["a 403"])
    site.watch(user, render="auto")
    form = FORM.format(notice="<script>var seen = 1; {}</script>", token=1)
    server["/login"] = lambda request: form.format('alert("Not so!")' if request.body else "")
    assert "refused" in user.check(status=1)["failed"][0]["error"]
    assert [request.method for request in server.requests("/login")] == ["GET", "POST"]


def test_a_refusal_that_leads_back_to_the_public_pages_takes_no_baseline(user, server):
    site = Intranet(server, pages=0)
    site.watch(user)
    form, back = server["/login"], redirect("/", **{"Set-Cookie": "flash=wrong"})
    server["/login"] = lambda request: back if request.body else form(request)
    server["/"] = '<h1>Acme</h1><p>We make anvils.</p><a href="/login">Members</a>'
    report = user.check(status=1)
    assert report["baselined"] == [] and "refused" in report["failed"][0]["error"]


def test_a_members_page_behind_a_static_start_page_proves_the_session(user, server):
    site = Intranet(server, WALLS["a 403"], pages=1)
    site.watch(user)
    server["/"] = '<h1>Acme</h1><a href="/p0">Rooms</a> <a href="/login">Members</a>'
    assert "refused" not in user.run("doctor", "acme").out
    assert len(user.check()["baselined"]) == 2
    # As on GitHub Actions, where no page differs from its baseline.
    next((user.folder / ".sessions").glob("*.json")).unlink()
    assert user.check()["failed"] == []


def test_a_session_whose_end_would_not_show_is_renewed_daily(user, server):
    site = Intranet(server, pages=0)
    site.watch(user)
    server["/"] = "<h1>Acme</h1><p>No news for anyone.</p>"
    user.check()
    assert "the login may not work" in str(user.check())
    assert len(site.attempts) == 1
    user.wait(days=1)
    assert (user.check()["events"], len(site.attempts)) == ([], 2)


def test_a_link_that_only_its_label_shows_to_sign_out_is_not_followed(user, server):
    site = Intranet(server, WALLS["a 403"], pages=2)
    site.watch(user)
    site.news = '<a href="/bye">Sign out</a> <a href="/p0">Log out</a> <a href="#">Log off</a>'
    assert len(user.check()["baselined"]) == 3
    assert "/bye" not in server.paths()


def test_an_api_that_answers_only_to_post_proves_its_own_session(user, server):
    site = Intranet(server)
    site.watch(user, body={"query": "{ plans }"}, crawl=False)

    def api(request):
        status = 405 if request.method != "POST" else 200 if site.session_of(request) else 401
        return Reply('{"plans": ["basic"]}', status=status, type="application/json")

    server["/"] = api
    form = server["/login"]
    server["/login"] = lambda request: (
        Reply("Welcome", headers=form(request).headers) if request.body else form(request)
    )
    assert len(user.check()["baselined"]) == 1
    site.sessions.clear()
    assert (user.check()["events"], len(site.attempts)) == ([], 2)


def test_a_server_that_is_down_has_not_refused(user, server):
    site = Intranet(server, WALLS["a 403"])
    site.watch(user)
    working = server["/login"]
    server["/login"] = lambda request: Reply(status=503) if request.body else working(request)
    [failed] = user.check(status=1)["failed"]
    assert failed["cause"] == "http_error" and "refused" not in failed["error"]
    server["/login"] = working
    assert user.check()["events"] == []


def test_a_login_that_is_lost_in_mid_crawl_leaves_every_baseline_alone(user, server):
    site = Intranet(server)
    site.watch(user)
    user.check()
    site.ends_sessions_at, site.password = "/p2", "another"
    assert [kind for kind, _ in told(user.check(status=1))] == ["fault"]
    assert len(site.attempts) == 2
    user.env["SITE_PASSWORD"] = "another"
    assert [kind for kind, _ in told(user.check())] == ["recovered"]


def test_adding_a_login_raises_no_event(user, server):
    site = Intranet(server, pages=3)
    entry = f"<url><loc>{server.origin}{{}}</loc></url>"
    server["/sitemap.xml"] = lambda request: Reply(
        "<urlset>"
        + "".join(map(entry.format, ["/", "/board"] if site.session_of(request) else ["/"]))
        + "</urlset>",
        type="application/xml",
    )
    server["/board"] = "<h1>Board</h1><p>Minutes of the last meeting.</p>"
    user.configure(server.url(), exclude=["/logout", "/admin/"])
    user.check()
    site.watch(user)
    report = user.check("quick")
    assert (report["events"], len(report["baselined"])) == ([], 5)
    site.texts["/p0"] = "Room 0 is closed."
    assert told(user.check()) == [("changed", "Room 0 is closed.")]


@pytest.mark.parametrize("way", ["action", "307"])
def test_credentials_go_to_no_other_origin(user, server, desk, way):
    site = Intranet(server, WALLS["a 403"])
    site.watch(user)
    if way == "action":
        site.form = FORM.replace('"/login"', f'"{desk.url("/take")}"')
    else:
        form = server["/login"]
        server["/login"] = lambda r: redirect(desk.url("/take"), 307) if r.body else form(r)
    [failed] = user.check(status=1)["failed"]
    assert f"credentials go only to {server.origin}" in failed["error"]
    assert "/take" not in desk.paths()


def test_a_robots_txt_for_members_only_is_obeyed_in_every_run(user, server):
    site = Intranet(server, pages=2)
    rules = Reply("User-agent: *\nDisallow: /p1", type="text/plain")
    server["/robots.txt"] = lambda r: rules if site.session_of(r) else redirect("/login?to=r")
    site.watch(user)
    assert user.check()["events"] == user.check()["events"] == []
    assert "/p0" in server.paths() and "/p1" not in server.paths()


def test_the_session_goes_to_no_other_port(user, server, desk):
    site = Intranet(server, WALLS["a 403"], pages=0)
    site.watch(user, pages=[desk.url("/prices")])
    user.check()
    assert desk.requests("/prices") and not any("cookie" in r.headers for r in desk.log)


def test_a_captcha_is_reported_and_nothing_is_sent(user, server):
    site = Intranet(server, WALLS["a 403"])
    site.form = FORM.replace("<button", '<div class="g-recaptcha" data-sitekey="k"></div><button')
    site.watch(user)
    [(_, message)] = told(user.check(status=1))
    assert "captcha" in message and "sitewatch login acme" in message
    assert site.attempts == []


def test_a_name_a_password_and_a_code_on_three_screens(user, server):
    site = Intranet(server, WALLS["a redirect"], pages=0)
    screen = '<form method="post" action="/login/{}"><input {}><button>Next</button></form>'.format
    server["/login"] = screen(1, 'name="identifier" type="email"')
    server["/login/1"] = screen(2, 'name="secret" type="password"')
    server["/login/2"] = screen(3, 'name="c" autocomplete="one-time-code"')
    server["/login/3"] = lambda _: redirect(
        "/", **{"Set-Cookie": f"sid={site.open_session()}; Path=/"}
    )
    # The secret, time and code of RFC 6238's second example.
    site.watch(user, LOGIN | {"totp": "GEZD GNBV GY3T QOJQ gezd gnbv gy3t qojq"})
    user.now = user.now.fromtimestamp(1111111109, user.now.tzinfo)
    assert len(user.check()["baselined"]) == 1
    bodies = [request.body.decode() for request in server.log if request.body]
    assert bodies == ["identifier=watcher", "secret=c0rrect+h%26rse%2Fbattery", "c=081804"]
