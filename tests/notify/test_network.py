"""Proxy and certificate settings, for pages and for all that is sent."""

import ssl
from contextlib import closing

import pytest

from sitewatch import Monitor
from sitewatch.notify import service, transport
from sitewatch.notify.message import Text
from sitewatch.notify.targets import Endpoint
from tests.desks import MailServer, change, record
from tests.server import Reply, certificate
from tests.sites import html


@pytest.fixture
def user(user):
    """With no setting in the shell, and the test servers' authority in ca.pem."""
    marks = ("_PROXY", "SSL_CERT", "CA_BUNDLE")
    user.env = {k: v for k, v in user.env.items() if not any(m in k.upper() for m in marks)}
    (user.folder / "ca.pem").write_bytes(certificate()[1])
    return user


def send_everything_to(user, origin):
    route = {"name": "all", "webhook": f"{origin}/hook", "to": [f"json{origin[4:]}/chat"]}
    user.configure(f"{origin}/", crawl=False, heartbeat=f"{origin}/ping", tables={"route": [route]})


def test_certificates_count_from_the_env_file(user, new_server):
    server = new_server(tls=True)
    server.fallback = Reply(html("Home"))
    send_everything_to(user, f"https://localhost:{server.port}")
    assert user.run("test-route", status=1).err.count("certificate could not be verified") == 2
    (user.folder / ".env").write_text("SSL_CERT_FILE=ca.pem\n")
    user.run("test-route")
    user.run("doctor", "acme")
    record(user, change())
    user.run("outbox", "--resend")
    user.check()
    assert [server.paths().count(path) for path in ("/hook", "/chat", "/ping")] == [2, 2, 1]


@pytest.mark.parametrize("name", ["HTTP_PROXY", "http_proxy", "ALL_PROXY"])
def test_a_proxy_counts_from_the_env_file(user, server, new_server, name):
    proxy = new_server()
    proxy.fallback = Reply(html("Home"))
    send_everything_to(user, server.origin)
    (user.folder / ".env").write_text(f"{name}={proxy.origin.replace('//', '//me:pw@')}\n")
    record(user, change())
    user.check()
    assert {server.url(path) for path in ("/", "/hook", "/chat", "/ping")} <= set(proxy.paths())
    assert not server.log and all("proxy-authorization" in call.headers for call in proxy.log)


@pytest.mark.parametrize("in_shell", [True, False])
def test_the_shell_and_no_proxy_overrule_the_files_proxy(user, desk, new_server, in_shell):
    proxy = new_server()
    send_everything_to(user, desk.origin)
    lines = f"http_proxy={proxy.origin}\n"
    if in_shell:
        user.env["HTTP_PROXY"] = desk.origin
    else:
        lines += "no_proxy=127.0.0.0/8\n"
    (user.folder / ".env").write_text(lines)
    user.run("test-route")
    assert len(desk.log) == 2 and not proxy.log


def test_a_failing_proxy_is_named_without_its_password(user, desk, new_server):
    proxy = new_server()
    proxy.close()
    send_everything_to(user, desk.origin)
    (user.folder / ".env").write_text(f"HTTP_PROXY={proxy.origin.replace('//', '//me:s3cret@')}")
    said = user.run("test-route", status=1).err
    assert said.count("the proxy could not be reached") == 2 and "s3cret" not in said


def test_a_certificate_file_that_is_not_there_is_named(user, desk):
    send_everything_to(user, desk.origin)
    (user.folder / ".env").write_text("SSL_CERT_FILE=office.pem\n")
    assert "office.pem, which does not exist" in user.run("check", status=2).err


def test_the_python_api_reads_the_file_anew_for_each_call(user, server, new_server, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    user.configure(server.url(), crawl=False)
    for proxy in (new_server(), new_server()):
        proxy.fallback = Reply(html("Home"))
        (user.folder / ".env").write_text(f"HTTP_PROXY={proxy.origin}\n")
        Monitor(user.folder).check_url_updates()
        assert server.url() in proxy.paths()


def test_nothing_that_is_sent_is_checked_as_strictly_as_python_3_13_would(
    user, new_server, monkeypatch
):
    monkeypatch.setenv("SSL_CERT_FILE", str(user.folder / "ca.pem"))
    used, wrap = [], ssl.SSLContext.wrap_socket
    default = ssl.create_default_context

    def strict(*arguments, **options):
        context = default(*arguments, **options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    def watched(context, *arguments, **options):
        if not options.get("server_side"):
            used.append(context.verify_flags & ssl.VERIFY_X509_STRICT)
        return wrap(context, *arguments, **options)

    monkeypatch.setattr(ssl, "create_default_context", strict)
    monkeypatch.setattr("urllib3.connection.create_urllib3_context", lambda **_: strict())
    monkeypatch.setattr(ssl.SSLContext, "wrap_socket", watched)
    server = new_server(tls=True)
    server.fallback = Reply("ok")
    (pem := user.folder / "server.pem").write_bytes(b"".join(certificate()))
    own = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    own.load_cert_chain(pem)
    transport.post_json(Endpoint(f"https://localhost:{server.port}/", is_webhook=True), {})
    with closing(MailServer(own, ("me", "pw"))) as mail:
        mailbox = f"mailtos://me:pw@localhost:{mail.port}?from=a@example.org&to=b@example.org"
        for url in (f"jsons://localhost:{server.port}/", mailbox):
            service.Service(url).send(lambda channel: Text("Subject", "Body"))
    assert used == [0, 0, 0]
