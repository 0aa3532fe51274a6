"""Targets that ask who is sending: a mail server behind STARTTLS, and a webhook."""

import ssl
from base64 import b64encode
from contextlib import closing

import pytest

from tests.desks import MailServer, apprise_url, change, record
from tests.server import certificate

USER, PASSWORD = "watch@example.org", "p@ss/w#rd?50%25"


@pytest.fixture
def guarded(user, route, tmp_path):
    """A route to a mail server that wants STARTTLS and a login, and the means to give both."""
    (pem := tmp_path / "server.pem").write_bytes(b"".join(certificate()))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    user.env |= {"NAME": USER, "WORD": PASSWORD, "SSL_CERT_FILE": str(pem)}
    with closing(MailServer(tls, (USER, PASSWORD))) as server:
        route({"name": "boss", "to": [mailtos(server)]})
        yield server


def mailtos(server):
    return f"mailtos://${{NAME}}:${{WORD}}@localhost:{server.port}?from={USER}&to=boss@example.org"


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        ({"WORD": "wr0ng"}, "the mail server refused the login"),
        ({"SSL_CERT_FILE": ""}, "its TLS certificate could not be verified"),
        ({"WORD": "wr0ng-pässword"}, "a mail login can only hold ASCII"),
    ],
)
def test_a_mail_waits_until_the_login_and_the_certificate_are_right(user, guarded, mistake, reason):
    record(user, change())
    right, user.env = user.env, user.env | mistake
    said = user.run("outbox", "--resend", status=1).err
    assert reason in said and "wr0ng" not in said and not guarded.mails
    user.env = right
    user.run("outbox", "--resend")
    assert [letter["Subject"] for letter in guarded.mails] == ["acme: Headline: Old → New"]


def test_a_mail_server_without_starttls_is_sent_nothing(user, route, mail):
    user.env |= {"NAME": USER, "WORD": PASSWORD}
    route({"name": "boss", "to": [mailtos(mail)]})
    assert "no TLS connection could be made" in user.run("test-route", status=1).err
    assert not mail.mails


def test_the_reason_for_a_failure_is_not_taken_from_the_page(user, route, mail, new_server):
    closed = new_server()
    closed.close()
    mail.refusal = "554 5.7.1 Looks like spam"
    route({"name": "boss", "to": [mail.url, apprise_url(closed, "/in")]})
    record(user, change(after="Now with error 404 pages"))
    said = user.run("outbox", "--resend", status=1).err
    assert "refused the sender, a recipient or the message" in said
    assert "refused the connection" in said


def test_a_webhook_gets_its_login_as_the_variables_hold_it(user, route, desk):
    user.env |= {"NAME": USER, "WORD": PASSWORD}
    route({"name": "shop", "webhook": desk.url("/in").replace("//", "//${NAME}:${WORD}@")})
    user.run("test-route")
    login = b64encode(f"{USER}:{PASSWORD}".encode()).decode()
    assert [call.headers["authorization"] for call in desk.log] == [f"Basic {login}"]
