"""Logins that need Chromium."""

import json
import subprocess
import threading
from pathlib import Path

from sitewatch.fetch.render.executable import find_browser
from tests.intranet import PASSWORD, Intranet, redirect
from tests.login.leaks import assert_no_leak
from tests.server import Reply

SCRIPT_FORM = """<title>Sign in</title><div id="app"></div><script>
app.innerHTML = `<input id="who" placeholder="E-mail"><input id="key" type="password">
  <button type="button" id="go">Sign in</button><p id="note"></p>`;
go.onclick = async () => {
  const body = JSON.stringify({user: who.value, key: key.value});
  const answer = await fetch("/api/session", {method: "POST", body});
  if (!answer.ok) return note.textContent = "No such account.";
  localStorage.token = (await answer.json()).token;
  location = "/";
};
</script>"""
APP = """<title>Portal</title><div id="app"></div><script>
const headers = {Authorization: "Bearer " + localStorage.token};
fetch("/api/news", {headers}).then(async answer => {
  if (!answer.ok) return location = "/login";
  app.innerHTML = `<h1>News</h1><p>${await answer.text()}</p><p>Key: ${localStorage.token}</p>`;
});
</script>"""


def portal(server):
    """A site whose session is a token in local storage, and no cookie."""
    site = Intranet(server, pages=0)

    def open_session(request):
        site.attempts.append(sent := json.loads(request.body))
        if sent != {"user": "watcher", "key": site.password}:
            return Reply("{}", status=401, type="application/json")
        return Reply(json.dumps({"token": site.open_session()}), type="application/json")

    server["/"], server["/login"], server["/api/session"] = APP, SCRIPT_FORM, open_session
    server["/api/news"] = lambda r: site.news if site.session_of(r) else Reply(status=401)
    return site


def test_a_script_only_login_lasts_is_renewed_and_leaks_nowhere(user, server):
    site = portal(server)
    site.watch(user, render="always", confirm=False, crawl=False)
    runs = [user.run("check", "-v")]
    site.news = "The canteen is closed."
    runs.append(user.run("check", "-v"))
    assert len(site.attempts) == 1
    site.sessions.clear()
    runs.append(user.run("check", "-v"))
    assert len(site.attempts) == 2
    assert [event["current_value"] for event in user.events()] == ["The canteen is closed."]
    assert_no_leak(user, runs, site.issued)


def test_doctor_shows_the_steps_of_a_refused_login_with_a_picture(user, server):
    site = portal(server)
    steps = [
        {"fill": "#who", "value": "watcher"},
        {"fill": "#key", "value": "${SITE_PASSWORD}"},
        {"click": "#go"},
    ]
    site.watch(user, {"url": "/login", "steps": steps})
    site.password = "another"
    done = user.run("doctor", "acme", "--json", status=1)
    found = json.loads(done.out)
    [stage] = found["stages"]
    assert (stage["name"], stage["result"]) == ("login", "failed")
    assert "refused" in stage["message"] and "No such account." in stage["message"]
    assert [step["result"] for step in found["login_steps"]] == ["ok"] * 3
    assert Path(found["picture"]).read_bytes().startswith(b"\x89PNG")
    assert_no_leak(user, [done, user.run("check", status=1)], [])
    assert site.attempts == [{"user": "watcher", "key": PASSWORD}]


def test_a_person_signs_in_and_the_session_is_kept_until_it_ends(user, server, tmp_path):
    site = Intranet(server, redirect("/sso"), pages=1)
    is_in = threading.Event()

    def single_sign_on(request):
        if request.headers["user-agent"] != "a person" or is_in.is_set():
            return "<h1>Choose your organisation</h1><a href='/login'>Sign in</a>"
        return redirect("/done", **{"Set-Cookie": f"sid={site.open_session()}; HttpOnly; Path=/"})

    server["/sso"], server["/done"] = single_sign_on, lambda _: is_in.set() or "Welcome"
    browser = tmp_path / "browser"  # there is no screen
    browser.write_text(f'#!/bin/sh\nexec "{find_browser(None)}" --headless --no-sandbox "$@"\n')
    browser.chmod(0o700)
    user.configure(server.url(), user_agent="a person", tables={"browser": str(browser)})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        ["sitewatch", "login", "acme"], cwd=user.folder, env=user.env, **pipes
    ) as command:
        assert "press Enter" in command.stdout.readline() and is_in.wait(60)
        assert "session is kept" in command.communicate("\n")[0]
    assert len(user.check()["baselined"]) == 2
    site.sessions.clear()
    [fault] = user.check(status=1)["events"]
    assert fault["current_value"] == "The session has ended. To sign in, run: sitewatch login acme"
