"""Which authorities are trusted, and what a refusal says."""

import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from sitewatch.config.network import CERTIFICATE_VARIABLES
from tests import server
from tests.sites import html

PEM = serialization.Encoding.PEM


class Certificate:
    """As an office makes one: without the extensions that strict checking asks for."""

    def __init__(self, name, issuer=None, *, days=1, names_issuer=False):
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        issuer, now = issuer or self, datetime.now(UTC)
        period = now - timedelta(days=2), now + timedelta(days=days)
        draft = x509.CertificateBuilder(issuer.name, self.name, self.key.public_key(), 1, *period)
        draft = draft.add_extension(x509.BasicConstraints(name != "localhost", None), False)
        draft = draft.add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), False)
        if names_issuer:
            where = x509.UniformResourceIdentifier("http://ca.example/issuer.crt")
            access = x509.AccessDescription(x509.AuthorityInformationAccessOID.CA_ISSUERS, where)
            draft = draft.add_extension(x509.AuthorityInformationAccess([access]), False)
        self.pem = draft.sign(issuer.key, hashes.SHA256()).public_bytes(PEM)


ROOT = Certificate("root")
MIDDLE = Certificate("middle", ROOT)
LEAF = Certificate("localhost", MIDDLE, names_issuer=True)


@pytest.fixture
def fetch_from(run, serve, tmp_path, monkeypatch):
    for variable in CERTIFICATE_VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    (tmp_path / "root.pem").write_bytes(ROOT.pem)

    def fetch(*chain, **variables):
        for variable, file in variables.items():
            monkeypatch.setenv(variable, str(tmp_path / file))
        plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        pems = chain[0].key.private_bytes(PEM, *plain), b"".join(link.pem for link in chain)
        monkeypatch.setattr(server, "certificate", lambda: pems)
        web = serve(tls=True)
        web["/"] = "Hello"
        return run.site(f"https://localhost:{web.port}/").fetch()

    return fetch


@pytest.mark.parametrize("variable", CERTIFICATE_VARIABLES)
def test_each_variable_names_an_authority(fetch_from, variable):
    variables = dict.fromkeys(CERTIFICATE_VARIABLES, "stale.pem") | {variable: "root.pem"}
    assert fetch_from(LEAF, MIDDLE, **variables).body == b"Hello"


def test_an_authority_is_trusted_where_python_checks_strictly(fetch_from, monkeypatch):
    usual = ssl.create_default_context

    def as_in_python_3_13():
        context = usual()
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
    assert fetch_from(LEAF, MIDDLE, SSL_CERT_FILE="root.pem").body == b"Hello"


@pytest.mark.parametrize(
    ("chain", "trusted", "said"),
    [
        ([LEAF], "root.pem", "does not send its intermediate certificate. Ask"),
        ([Certificate("localhost", MIDDLE)], "root.pem", "certificate, or its authority is"),
        ([LEAF, MIDDLE], None, ": its authority is unknown. Name"),
        ([LEAF, MIDDLE, ROOT], None, ": its authority is unknown. Name"),
        ([Certificate("localhost")], None, "self-signed"),
        ([Certificate("localhost", ROOT, days=-1)], "root.pem", "expired. Check this machine's"),
        ([Certificate("other", ROOT)], "root.pem", "Check the host's name"),
        ([LEAF, MIDDLE], "stale.pem", "SSL_CERT_FILE names nothing that can be read"),
    ],
)
def test_a_refusal_names_its_cause(fetch_from, chain, trusted, said):
    failure = fetch_from(*chain, **({"SSL_CERT_FILE": trusted} if trusted else {}))
    assert failure.cause == "tls" and said in failure.message


def test_a_certificate_near_its_end_is_told_once_and_so_is_its_successor(user, serve, monkeypatch):
    def install(days):
        leaf = Certificate("localhost", ROOT, days=days)
        plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        pems = leaf.key.private_bytes(PEM, *plain), leaf.pem
        monkeypatch.setattr(server, "certificate", lambda: pems)

    def kinds_after(days):
        user.wait(days=days)
        report = user.check("quick")
        assert not report["failed"]
        return [event["kind"] for event in report["events"]]

    web = serve(tls=True)
    web["/"] = server.Reply(html("Home"), headers={"Connection": "close"})
    (user.folder / "root.pem").write_bytes(ROOT.pem)
    user.env["SSL_CERT_FILE"], user.now = str(user.folder / "root.pem"), datetime.now(UTC)
    user.configure(f"https://localhost:{web.port}/", crawl=False)
    install(20)
    assert [kinds_after(days) for days in (5, 2, 1)] == [[], ["certificate_expiring"], []]
    install(90)
    assert [kinds_after(days) for days in (0, 70)] == [[], ["certificate_expiring"]]
