"""A site's own proxy. Names come from a fake resolver, and 127.0.0.2 plays a public address."""

import select
import socket
import socketserver
import threading
from base64 import b64encode

import pytest

from sitewatch.middlewares import guard
from tests.server import Reply

PUBLIC, PRIVATE = "127.0.0.2", "127.0.0.1"
PASSWORD = "p@ss/word:%41"
NAMES = {"acme.test": [PUBLIC], "intranet.test": [PRIVATE], "both.test": [PUBLIC, PRIVATE]}


class Socks(socketserver.StreamRequestHandler):
    """SOCKS5 with a login. Whatever host it is asked for, it connects to the public address."""

    rbufsize = 0

    def counted(self):
        return self.rfile.read(self.rfile.read(1)[0])

    def handle(self):
        read, write = self.rfile.read, self.wfile.write
        read(1), self.counted(), write(b"\5\2"), read(1)
        if (self.counted(), self.counted()) != (b"ann", PASSWORD.encode()):
            write(b"\1\1")
            return
        write(b"\1\0")
        is_name = read(4)[3] == 3
        self.server.asked.append(self.counted().decode() if is_name else socket.inet_ntoa(read(4)))
        with socket.create_connection((PUBLIC, int.from_bytes(read(2)))) as target:
            write(b"\5\0\0\1" + bytes(6))
            ends = {target: self.request, self.request: target}
            while data := (end := select.select(ends, [], [])[0][0]).recv(65536):
                ends[end].sendall(data)


@pytest.fixture
def socks():
    with socketserver.ThreadingTCPServer((PRIVATE, 0), Socks) as proxy:
        proxy.daemon_threads, proxy.asked = True, []
        proxy.address = f"ann:${{PW}}@{PRIVATE}:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        yield proxy
        proxy.shutdown()


@pytest.fixture
def run(new_run, monkeypatch):
    monkeypatch.setenv("PW", PASSWORD)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(guard, "is_private", lambda ip: ip != PUBLIC)
    return new_run(lookup=lambda host: NAMES.get(host, []))


@pytest.mark.parametrize(
    ("scheme", "host", "asked", "tls"),
    [
        ("socks5", "acme.test", PUBLIC, False),
        ("socks5", "unknown.test", "unknown.test", False),
        ("socks5h", "acme.test", "acme.test", True),
    ],
)
def test_socks_carries_a_site_and_the_guard_holds(run, serve, socks, scheme, host, asked, tls):
    web = serve(host=PUBLIC, tls=tls)
    web["/"] = "Proxied"
    url = web.url().replace(PUBLIC, host)
    site = run.site(url, proxy=f"{scheme}://{socks.address}", verify_tls=False)
    assert site.fetch().body == b"Proxied"
    for inside in (PRIVATE, "intranet.test"):
        assert site.fetch(f"http://{inside}:{web.port}/").cause == "blocked"
    assert set(socks.asked) == {asked}


def test_a_rendered_page_loads_its_data_through_the_proxy(run, serve, socks):
    web = serve(host=PUBLIC)
    web["/"] = "<p id=p></p><script>fetch('/d').then(r => r.text()).then(t => p.append(t))</script>"
    web["/d"] = "Proxied"
    site = run.site(f"http://unknown.test:{web.port}/", proxy=f"socks5h://{socks.address}")
    assert b">Proxied<" in site.fetch(render=True).body


def test_a_proxy_that_fails_is_not_passed_by(run, serve, socks):
    web = serve(host=PUBLIC)
    wrong = socks.address.replace("${PW}", "hunter2")
    failure = run.site(web.url(), proxy=f"socks5://{wrong}").fetch()
    assert "refused its login" in failure.message and "hunter2" not in failure.message
    assert web.log == []


def test_an_http_proxy_gets_its_login_and_no_private_address(run, web):
    web["http://acme.test/"] = lambda request: Reply(request.headers["proxy-authorization"])
    site = run.site("http://acme.test/", proxy=f"ann:${{PW}}@{PRIVATE}:{web.port}")
    assert site.fetch().body == b"Basic ${proxy}"
    assert (
        b64encode(f"ann:{PASSWORD}".encode()).decode() in web.log[-1].headers["proxy-authorization"]
    )
    assert {site.fetch(f"http://{host}.test/").cause for host in ("intranet", "both")} == {
        "blocked"
    }
    assert all("acme.test" in path for path in web.paths())
