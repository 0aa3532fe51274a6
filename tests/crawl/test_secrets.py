"""Configured headers reach their origin, and nothing else."""

from tests.server import Reply
from tests.sites import html, publish

TOKEN = "example-token-0123456789"


def everything_kept(user):
    files = b"".join(f.read_bytes() for f in (user.folder / "data").rglob("*") if f.is_file())
    captures = [user.run("evidence", event["evidence_ref"]).bytes for event in user.events()]
    return files + b"".join(captures)


def test_a_token_is_sent_home_and_is_neither_passed_on_nor_stored_nor_logged(
    user, server, new_server
):
    other = new_server()
    publish(other)
    publish(server, "/out", "/account")
    server.redirect("/out", other.url(), 302)
    (user.folder / ".env").write_text(f"TOKEN={TOKEN}\n")
    user.configure(server.url(), headers={"Authorization": "Bearer ${TOKEN}"}, pages=["/out"])
    user.check()
    server["/account"] = html("/account", f"<p>Your key is {TOKEN}.</p>")
    done = user.run("check", "-v", "--json")

    assert {request.headers["authorization"] for request in server.log} == {f"Bearer {TOKEN}"}
    assert other.log and not any("authorization" in request.headers for request in other.log)
    assert "Your key is ${TOKEN}." in done.out and server.url("/account") in done.err
    assert TOKEN not in done.out + done.err and TOKEN.encode() not in everything_kept(user)


def test_a_missing_secret_stops_the_run_before_any_request(user, server):
    user.configure(server.url(), headers={"X-Api-Key": "${NOT_SET}"})
    assert "NOT_SET" in user.run("check", status=2).err and not server.log


def test_a_secret_in_a_redirect_or_a_header_is_not_stored_and_the_page_is_watched(user, server):
    publish(server, "/account")
    server.redirect("/account", "/signed-in?key=ab%2fcd123")
    user.configure(server.url(), headers={"Cookie": "${COOKIE}"}, pages=["/account"])
    user.env["COOKIE"] = "theme=dark; sid=ab/cd123"
    echoes = {"ETag": '"ab/cd123"', "X-Robots-Tag": "ab/cd123"}
    for price in (10, 12):
        page = html("/account", f"<p>The plan of ab&#x2F;cd123 costs ${price}.</p>")
        server["/signed-in"] = Reply(page, headers=echoes)
        done = user.run("check", "-v", "--json")

    assert "The plan of ${COOKIE.sid} costs $12." in done.out
    assert [event["source_url"] for event in user.events()] == [
        server.url("/signed-in?key=${COOKIE.sid}")
    ]
    assert not any("COOKIE" in p for p in server.paths())
    assert "cd123" not in done.out + done.err and b"cd123" not in everything_kept(user)
