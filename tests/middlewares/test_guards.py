"""Where requests, headers and secrets may go.

No test leaves loopback. Names come from a fake resolver, and 127.0.0.2 plays a public address.
"""

import logging
import socket
from base64 import b64encode

import pytest

from sitewatch.errors import ConfigError
from sitewatch.middlewares import guard
from sitewatch.urls import parse_url
from tests.server import Reply, reserve

PUBLIC, PRIVATE = "127.0.0.2", "127.0.0.1"


@pytest.fixture
def names(monkeypatch):
    monkeypatch.setattr(guard, "is_private", lambda ip: ip != PUBLIC)
    return {"acme.test": [PUBLIC], "intranet.test": [PRIVATE], "2130706433": [PRIVATE]}


@pytest.fixture
def public(serve):
    # One test listens on the same port of the private address.
    with reserve() as private:
        server = serve(host=PUBLIC, port=private.getsockname()[1])
        server.origin = f"http://acme.test:{server.port}"
        yield server


@pytest.fixture
def visit(new_run, names):
    """A site in a new run, which sees the environment as it is then."""
    return lambda url, **keys: new_run(lookup=lambda host: names.get(host, [])).site(url, **keys)


@pytest.mark.parametrize(
    "ip",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1"),
        *("100.64.0.1", "224.0.0.1", "::1", "::", "fe80::1", "fd00::1", "fec0::1", "ff02::1"),
        *("::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::"),
    ],
)
def test_these_addresses_are_private(ip):
    assert guard.is_private(ip)


@pytest.mark.parametrize("ip", ["1.2.3.4", "2a00::1", "::ffff:1.2.3.4", "64:ff9b::102:304"])
def test_these_addresses_are_public(ip):
    assert not guard.is_private(ip)


@pytest.mark.parametrize("host", [PRIVATE, "intranet.test", "2130706433"])
def test_a_public_site_leads_to_no_private_address(visit, public, web, host):
    inside = f"http://{host}:{web.port}/"
    public.redirect("/out", inside, 302)
    site = visit(public.url())
    for failure in (site.fetch(inside), site.fetch("/out"), site.robots(inside)):
        assert (failure.cause, failure.sent) == ("blocked", False)
        assert "private address" in failure.message
    assert web.log == []


def test_nor_does_its_robots_txt_or_its_script(visit, public, web):
    public["/"] = f"<script>fetch('{web.url()}').catch(() => location = '{web.url()}')</script>"
    assert visit(public.url()).fetch(render=True).cause == "blocked"
    public.redirect("/robots.txt", web.url())
    assert visit(public.url()).fetch().cause == "blocked"
    assert web.log == []


def test_a_name_cannot_turn_private_during_a_run(visit, names, public, serve, monkeypatch):
    monkeypatch.setattr("sitewatch.middlewares.guard._REMEMBERED_SECONDS", 0)
    inside = serve(port=public.port)
    public["/"] = Reply("Public", headers={"Connection": "close"})
    site = visit(public.url())
    assert site.fetch().body == b"Public"
    names["acme.test"] = [PRIVATE, PUBLIC]
    assert site.fetch().body == b"Public"
    names["acme.test"] = [PRIVATE]
    assert site.fetch().cause == "blocked"
    assert inside.log == []


def test_a_private_site_and_a_named_url_may_be_private(visit, public, web):
    web.redirect("/named", "/there")
    web["/there"] = "Inside"
    assert visit(f"http://intranet.test:{web.port}/").fetch("/named").body == b"Inside"
    site = visit(public.url(), pages=(web.url("/named"),))
    assert site.fetch(web.url("/named")).body == b"Inside"
    assert site.fetch(web.url("/other")).cause == "blocked"


def test_an_unknown_name_is_a_network_fault_and_is_not_looked_up_for_every_page(new_run):
    asked = []
    site = new_run(lookup=lambda host: asked.append(host) or []).site("http://nowhere.test/")
    for failure in (site.fetch(f"/{n}") for n in range(50)):
        assert failure.cause == "network" and "nowhere.test was not found" in failure.message
    assert len(asked) <= 5


def test_a_name_server_that_hangs_is_a_timeout(new_run, web):
    run = new_run(lookup=lambda host: web.closed.wait() and [])
    site = run.site("http://slow.test/", timeout=0.2)
    assert {site.fetch(f"/{n}").cause for n in range(500)} == {"timeout"}


def test_certificates_are_verified_site_by_site(run, serve):
    web = serve(tls=True)
    web["/"] = "Secure"
    assert run.site(web.url(), verify_tls=False).fetch().body == b"Secure"
    failure = run.site(web.url()).fetch()
    assert failure.cause == "tls" and "verify_tls" in failure.message


def test_a_port_that_speaks_no_tls_is_a_tls_fault(run):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        fetch = run.site(f"https://127.0.0.1:{listener.getsockname()[1]}/").begin()
        with listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            assert fetch.result(timeout=10).cause == "tls"


def test_headers_and_credentials_stay_with_their_origin(run, web, serve):
    other = serve()
    web.redirect("/", other.url())
    other.redirect("/", web.url("/back"))
    basic = "Basic " + b64encode(b"ann:p@ss").decode()
    site = run.site(web.url(), headers={"X-Api-Key": "1", "Authorization": basic})
    assert site.fetch(web.url()).url == web.url("/back")
    assert {(r.headers["x-api-key"], r.headers["authorization"]) for r in web.log} == {("1", basic)}
    assert not any({"x-api-key", "authorization"} & r.headers.keys() for r in other.log)


@pytest.mark.parametrize(
    ("home", "url", "sent"),
    [
        ("http://acme.test/", "https://www.acme.test/", True),
        ("https://www.acme.test/", "https://ACME.test:443/", True),
        ("http://acme.test:8080/", "https://acme.test:8443/", True),
        ("https://acme.test/", "http://acme.test/", False),
        ("https://acme.test/", "https://acme.test:8443/", False),
        ("https://acme.test/", "https://shop.acme.test/", False),
        ("http://acme.test/", "https://acme.test@other.test/", False),
    ],
)
def test_headers_follow_a_moved_site_only_to_its_own_spellings(run, home, url, sent):
    client = run.site(home, headers={"Key": "1"}).client
    client.follow_start(url)
    assert ("key" in client.own_headers(parse_url(url))) is sent


def test_a_configured_cookie_joins_the_sites_own(run, web):
    web["/"] = Reply(headers={"Set-Cookie": "theirs=2"})
    site = run.site(web.url(), headers={"Cookie": "ours=1"})
    site.fetch()
    site.fetch()
    assert [r.headers["cookie"] for r in web.requests("/")] == ["ours=1", "ours=1; theirs=2"]


def test_secrets_are_in_no_log_answer_or_message(run, web, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG, "sitewatch")
    monkeypatch.setenv("ACME_KEY", "key-1234")
    web["/robots.txt"] = "User-agent: *\nDisallow: /private"
    web.redirect("/a", "/private?id=key-1234")
    web.redirect("/b", "/fails?id=key-1234")
    web["/fails"], web["/c"] = Reply(status=500), "Fine"
    site = run.site(web.url().replace("//", "//ann:pass-5678@"), headers={"Key": "${ACME_KEY}"})
    shown = repr(site.fetch_all(["/a", "/b", "/c", "ftp://ann:pass-5678@a/"])) + caplog.text
    assert web.log[0].headers["key"] == "key-1234"
    assert "${ACME_KEY}" in shown and "key-1234" not in shown and "pass-5678" not in shown


def test_a_header_cannot_hold_a_line_break(run, web):
    with pytest.raises(ConfigError, match="line break"):
        run.site(web.url(), headers={"Key": "1\r\nOther: 2"})


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "ALL_PROXY"])
def test_a_proxy_carries_requests_to_names_that_only_it_knows(visit, web, monkeypatch, variable):
    monkeypatch.setenv(variable, f"ann:secret@127.0.0.1:{web.port}")
    web["http://nowhere.test/"] = "Proxied"
    assert visit("http://nowhere.test/").fetch().body == b"Proxied"
    assert web.log[-1].headers["proxy-authorization"] == "Basic YW5uOnNlY3JldA=="


def test_a_proxy_is_no_way_to_a_private_address(visit, web, monkeypatch):
    monkeypatch.setenv("http_proxy", web.url())
    assert visit("http://acme.test/").fetch("http://intranet.test/").cause == "blocked"
    assert web.log == []


def test_https_is_tunnelled_and_a_refusal_names_no_password(visit, web, monkeypatch):
    monkeypatch.setenv("https_proxy", f"http://ann:secret@127.0.0.1:{web.port}")
    web.fallback = Reply(status=407)
    failure = visit("https://acme.test/", headers={"Key": "1"}).fetch()
    assert (web.log[0].method, web.log[0].path) == ("CONNECT", "acme.test:443")
    assert "key" not in web.log[0].headers
    assert failure.cause == "network" and "407" in failure.message
    assert "secret" not in failure.message


@pytest.mark.parametrize("exempt", ["*", "other.test, 127.0.0.2", "127.0.0.0/8"])
def test_no_proxy_exempts_hosts_and_networks(visit, web, public, monkeypatch, exempt):
    monkeypatch.setenv("http_proxy", web.url())
    monkeypatch.setenv("no_proxy", exempt)
    public["/"] = "Direct"
    assert visit(f"http://{PUBLIC}:{public.port}/").fetch().body == b"Direct"


def test_a_socks_proxy_is_refused_rather_than_passed_by(visit, public, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks5://127.0.0.1:1080")
    assert "ALL_PROXY" in visit(public.url()).fetch().message
    assert public.log == []
