"""An API that answers only to POST."""

import json

from tests.reports import causes, only, values
from tests.server import Reply, in_turn
from tests.sites import html

KEY = "key-4711-0815"


def test_each_body_has_its_own_history_and_no_secret_is_kept(user, server):
    prices = {"eu": "10", "us": "12", "uk": "99"}

    def api(request):
        if request.method != "POST":
            return Reply(status=405)
        asked = json.loads(request.body)
        answer = {"price": prices[asked["area"]], "key": asked["key"]}
        return Reply(json.dumps(answer), type="application/json")

    def configure(**areas):
        bodies = {name: {"area": area, "key": "${KEY}"} for name, area in areas.items()}
        tables = [{"match": "/api", "name": name, "body": body} for name, body in bodies.items()]
        user.configure(server.url("/api"), crawl=False, retries=1, render="auto", page=tables)

    server["/api"], user.env["KEY"] = in_turn(Reply(status=503), api), KEY
    configure(europe="eu", america="us")
    assert len(user.check()["baselined"]) == 2
    prices["us"] = "10"  # as the start page reads
    event = only(user.check("quick"), "changed")
    assert event["source_url"] == server.url("/api#/america") and values(event) == ("12", "10")
    assert b"${KEY}" in user.run("evidence", event["evidence_ref"]).bytes
    configure(america="us", europe="uk")
    assert user.check()["events"] == []
    assert "to a POST" in user.run("doctor", server.url("/api")).out
    asked = server.requests("/api")
    assert {(r.method, r.headers["content-type"]) for r in asked} == {("POST", "application/json")}
    assert not any("if-none-match" in request.headers for request in asked)
    files = [file for file in (user.folder / "data").rglob("*") if file.is_file()]
    assert not any(KEY.encode() in file.read_bytes() for file in files)


def test_a_body_goes_to_no_link_and_to_no_other_origin(user, server, new_server):
    other = new_server()
    server["/"], server["/linked"] = html("Found", links=["/linked"]), html("Linked")
    server["/shown"] = html("Shown")
    server.redirect("/moved", other.url("/api"), 307)
    server.redirect("/see", "/shown", 303)
    user.configure(server.url(), body="q=1", pages=["/moved", "/see"])
    assert list(causes(user.check()).values()) == ["blocked"]
    posted = {request.path for request in server.log if request.method == "POST" or request.body}
    assert posted == {"/", "/moved", "/see"} and server.requests("/linked") and not other.log
