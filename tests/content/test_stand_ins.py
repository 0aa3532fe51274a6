"""What hosts, firewalls and APIs answer with in place of a page."""

import pytest

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, extract
from tests.content.test_walls import framed, verdict

RELOAD = '<meta http-equiv="Refresh" content="5">'


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Acme", '<h1>Biztonsági ellenőrzés</h1><div class="cf-turnstile"></div>'),
        ("Acme", '<h1>Vänta lite</h1><script>document.cookie="a";location.reload()</script>'),
        ("Acme", f"<p>Odota hetki…</p>{RELOAD}"),
        ("Acme", "<h1>Stop</h1><p>Twój adres IP: 10.2.3.4</p><p>ID: 8f3a2c1e77aa</p>"),
        ("Acme", "<h1>Error 403 - This web app is stopped.</h1>"),
        ("509 Bandwidth Limit Exceeded", "<h1>Bandwidth Limit Exceeded</h1>"),
        ("Acme", "<h1>Hello</h1><p>If you are the owner of this website, sign in.</p>"),
        ("Hiba", "<h1>Hoppá, valami hiba történt</h1>"),
        ("acme.example", "<h1>acme.example</h1><p>This domain is for sale!</p>"),
    ],
)
def test_pages_that_a_machine_wrote(title, body):
    assert verdict(title, body) == "blocked"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Line 4", f"<p>Trains are running.</p>{RELOAD}"),
        ("Acme", "<p>Your IP is 10.2.3.4</p>"),
        ("Acme status", "<h1>Website down</h1><p>Since noon.</p>"),
        ("Acme", framed("<h1>Store offline</h1><p>Our Leeds branch takes cash today.</p>")),
        ("Ask", '<h1>Ask us</h1><textarea></textarea><div class="g-recaptcha"></div>'),
        ("Acme", '<h1>Coming soon</h1><script src="/recaptcha/api.js"></script>'),
        ("Build errors", "<h1>Build errors</h1><p>None today.</p>"),
    ],
)
def test_short_pages_that_resemble_them(title, body):
    assert verdict(title, body) == "content"


@pytest.mark.parametrize(
    ("body", "declared", "is_gone"),
    [
        ("Not Found\n", "text/plain", True),
        ("404 page not found", "text/plain", True),
        ("404: Not Found", "text/plain", True),
        ("404", "text/plain", False),
        ("Keys not found are handed in at the desk.", "text/plain", False),
        ('{"detail": "Not found."}', "application/json", True),
        ('{"error": {"code": "NOT_FOUND"}}', "application/json", True),
        ('{"status": 404, "error": "No such plan"}', "application/json", True),
        ('{"status": "ok", "path": "/404"}', "application/json", False),
        ('{"parcel": "7", "status": "not found"}', "application/json", False),
    ],
)
def test_a_document_that_only_says_not_found(body, declared, is_gone):
    capture = Capture("https://acme.example/data", body.encode(), declared)
    assert extract(capture, PageRules()).not_found is is_gone
