"""Who gets an answer, and whose POST changes anything."""

import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from werkzeug.datastructures import Authorization

from sitewatch.web.app import create_app
from sitewatch.web.safety import WRONG_PASSWORDS_A_MINUTE, Access


def client_with(user, password="", **access):
    (user.folder / ".env").write_text(f"SITEWATCH_PASSWORD={password}\n", "utf-8")
    return create_app(user.config, Access(**access), lambda: user.now).test_client()


def status_at(origin, **headers):
    connection = HTTPConnection(urlsplit(origin).netloc)
    connection.request("GET", "/", headers=headers)
    with connection.getresponse() as response:
        return response.status


@pytest.mark.parametrize("host", ["localhost:8470", "LOCALHOST.", "127.0.0.1:9", "[::1]:8470"])
def test_it_answers_to_loopback_names_on_any_port(visitor, host):
    assert visitor.client.get("/", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    "host", ["other.test", "localhost.other.test", "127.0.0.1.other.test", "192.0.2.1", "[", ""]
)
def test_a_foreign_host_is_refused(visitor, host):
    for path in ("/", "/static/theme.css", "/nowhere"):
        response = visitor.client.get(path, environ_overrides={"HTTP_HOST": host})
        assert (response.status_code, "--allow-host" in response.text) == (403, True)


def test_on_every_address_it_answers_to_addresses_and_to_the_names_given(user):
    client = client_with(user, "sesame", all_interfaces=True, names=frozenset(["watch.test"]))
    hosts = ("192.0.2.1:8470", "watch.test", "other.test")
    assert [client.get("/", headers={"Host": h}).status_code for h in hosts] == [401, 401, 403]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Referer": "http://other.test/localhost"}, 403),
        ({"Sec-Fetch-Site": "same-origin"}, 303),
        ({"Origin": "http://localhost"}, 303),
    ],
)
def test_a_post_counts_only_from_the_page_itself(visitor, headers, status):
    assert visitor.client.post("/read", headers=headers).status_code == status


def test_a_form_on_another_local_site_changes_nothing(user, server, serve, tab):
    server["/"] = f"""<form method=post action={serve()}/sites>
        <input name=url value={server.url()}><button>Go</button></form>"""
    tab.goto(server.url())
    with tab.expect_response("**/sites") as answer:
        tab.click("button")
    assert answer.value.status == 403
    assert not user.config.exists()


@pytest.mark.parametrize("back", ["//other.test", "/\\other.test", "http://other.test", "/\t/x"])
def test_a_form_leads_back_only_to_the_page(visitor, back):
    assert visitor.client.post("/read", data={"back": back}).location == "/"


def test_the_password_guards_every_path(user):
    client = client_with(user, password="pässword")
    for path in ("/", "/feed.atom", "/static/theme.css", "/captures/abcdef/frame"):
        assert client.get(path).status_code == 401
    assert client.get("/", auth=("me", "password")).status_code == 401
    assert client.get("/", auth=("anyone", "pässword")).status_code == 200


@pytest.mark.parametrize(("names", "without"), [((), 200), (("watch.test",), 503)])
def test_the_password_counts_as_the_env_file_has_it_now(user, names, without):
    client, env = client_with(user, names=frozenset(names)), user.folder / ".env"
    assert client.get("/").status_code == without
    for password in ("first", "second"):
        env.write_text(f"SITEWATCH_PASSWORD={password}")
        assert client.get("/", auth=("", password)).status_code == 200
    assert client.get("/", auth=("", "first")).status_code == 401
    env.write_bytes(b"SITEWATCH_PASSWORD=\xe4")
    assert client.get("/").status_code == 503
    env.unlink()
    assert client.get("/", auth=("", "second")).status_code == without


def test_a_browser_needs_a_new_password_at_once(user, serve, chromium):
    origin = serve()
    with chromium.new_context(http_credentials={"username": "me", "password": "first"}) as reader:
        tab = reader.new_page()
        for password, status in (("first", 200), ("second", 401)):
            (user.folder / ".env").write_text(f"SITEWATCH_PASSWORD={password}")
            assert tab.goto(origin).status == status


def test_guessing_is_stopped(user):
    client = client_with(user, password="right")
    for _ in range(WRONG_PASSWORDS_A_MINUTE):
        assert client.get("/", auth=("", "wrong")).status_code == 401
    assert client.get("/", auth=("", "right")).status_code == 429


@pytest.mark.parametrize("options", [("--host", "0.0.0.0"), ("--allow-host", "watch.test")])
def test_beyond_loopback_it_does_not_start_without_a_password(user, options):
    assert "SITEWATCH_PASSWORD" in user.run("serve", *options, status=2).err


def test_the_password_comes_from_the_env_file_and_opens_the_review_url(user, serve):
    user.configure("https://acme.test/", tables={"review_url": "https://review.test"})
    (user.folder / ".env").write_text("SITEWATCH_PASSWORD=sesame\n")
    origin = serve("--allow-host", "Watch.test")
    signed = Authorization("basic", {"username": "me", "password": "sesame"}).to_header()
    assert status_at(origin) == 401
    hosts = ("watch.test", "review.test", "other.test")
    assert [status_at(origin, Host=h, Authorization=signed) for h in hosts] == [200, 200, 403]


def test_a_port_in_use_is_explained(user):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in user.run("serve", "--port", taken.getsockname()[1], status=1).err
