import pytest

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, Unreadable, extract, screen

MENU = '<nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>'
FOOT = "<footer>© Acme</footer>"
SCRIPT = '<script src="/app.js"></script>'
PROSE = "<p>We roast our beans on Mondays and post them the same day, in bags of paper.</p>"
LOGIN = '<form><label>Email <input type="email"></label><input type="password"></form>'
COOKIES = f'<div id="cookie-notice"><h1>Your privacy</h1>{PROSE * 30}<button>OK</button></div>'


def verdict(title, body, url="https://acme.example/pricing"):
    """Of a first fetch."""
    html = f"<title>{title}</title><body>{body}"
    try:
        version = extract(Capture(url, html.encode(), "text/html; charset=utf-8"), PageRules())
    except Unreadable as fault:
        return fault.cause
    if version.not_found:
        return "not found"
    return "blocked" if screen(version, None) else "content"


def framed(body):
    return f"{MENU}<main>{body}</main>{FOOT}{SCRIPT}"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Just a moment...", "<p>Enable JavaScript and cookies to continue</p>"),
        ("acme.example", "<h1>acme.example</h1><h2>Verify you are human to go on.</h2>"),
        ("Hetki", '<form id="challenge-form"></form><p>Tarkistetaan yhteyttä</p>'),
        ("acme.example", '<iframe src="https://geo.captcha-delivery.com/c"></iframe>'),
        ("", '<form><div class="g-recaptcha"></div><input type="submit"></form>'),
        ("Access Denied", '<h1>Access Denied</h1>You don\'t have permission to access "/".'),
        ("403 Forbidden", "<center><h1>403 Forbidden</h1></center><hr>nginx"),
        ("Acme", "<h1>Sorry, you have been blocked</h1>" + PROSE * 8),
        ("Acme", "<p>Bitte bestätigen Sie, dass Sie kein Roboter sind.</p>"),
        ("Acme", "<p>Подтвердите, что вы не робот</p>"),
        ("Acme", "<p>Acme is not available in your country.</p>" + COOKIES),
        ("502 Bad Gateway", "<h1>502 Bad Gateway</h1>"),
        ("Error 503", "<h1>Error 503</h1>"),
        ("Acme", framed("<h1>Oops! Something went wrong.</h1>")),
        ("Acme", "<h1>We’ll be back soon!</h1><p>Sorry for the inconvenience.</p>"),
        ("Maintenance", "<h1>Maintenance</h1><p>Please try again later.</p>" + PROSE),
        ("Acme", "<h1>Acme</h1><p>Our site is currently down for maintenance.</p>"),
        ("Acme", "<h1>ただいまメンテナンス中です</h1>"),
        ("Wartungsarbeiten", "<p>Wir sind in Kürze für Sie da.</p>"),
        ("", "Fatal exception in module db"),
        ("Sign in | Acme", framed(f"<h1>Sign in</h1>{LOGIN}")),
        ("Acme", LOGIN),
        ("Tunnistaudu", f"<h1>Tunnistaudu</h1>{LOGIN}"),
        ("Server Error (500)", "<h1>Server Error (500)</h1>"),
        ("500 Internal Server Error", "<pre>" + "at a.b(C.java:1)\n" * 200 + "</pre>"),
        ("Acme", "<h1>Gateway failure</h1><p>Quote request id 7f3a to your host.</p>"),
        ("Acme", "<h1>Privacy</h1><p>We use cookies.</p><button>Accept all</button>"),
        ("ログイン", framed(f"<h2>ログイン</h2>{LOGIN}")),
        ("Acme", framed("<p>You must be logged in to view this page.</p>")),
        ("Acme", framed("<h1>Please log in to continue</h1>")),
        ("Acme", framed('<h1>Anmelden</h1><form><input type="email"></form>')),
        ("Acme", framed("<h1>Members only</h1>")),
        ("Acme", "<h1>Zugriff verweigert</h1>"),
    ],
)
def test_walls_and_error_pages(title, body):
    assert verdict(title, body) == "blocked"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("404", "<h1>404</h1>"),
        ("Not found", framed("<h1>Not found</h1>" + PROSE * 4)),
        ("Page not found – Acme", framed("<h1>Lost?</h1><p>Try the search.</p>")),
        ("Acme", framed("<h1>Oops! That page can’t be found.</h1>" + PROSE)),
        ("Acme", framed("<h1>Error 404</h1><p>Page not found</p>")),
        ("Acme", framed("<h1>Seite nicht gefunden</h1>")),
        ("Acme", framed("<h1>La page que vous cherchez n'existe pas</h1>")),
        ("Acme", framed("<h1>お探しのページは見つかりませんでした</h1>")),
        ("Acme", framed("<h2>الصفحة غير موجودة</h2>")),
        ("Acme", framed("<h1>Sorry</h1><p>The page you requested does not exist.</p>")),
    ],
)
def test_pages_that_say_not_found(title, body):
    assert verdict(title, body) == "not found"


@pytest.mark.parametrize(
    "body",
    [
        f'<div id="root"></div>{SCRIPT}',
        f'<noscript>You need to enable JavaScript.</noscript><div id="x"></div>{SCRIPT}',
        f'<div id="app">Loading…</div>{SCRIPT}',
        f"<p>Bitte aktivieren Sie JavaScript.</p>{SCRIPT}",
        f'<h1>Acme</h1><div id="app"></div>{SCRIPT}',
        framed(""),
        framed('<img src="spinner.gif">') + COOKIES,
    ],
)
def test_shells(body):
    assert verdict("Acme", body) == "needs_js"


def test_a_frameset_is_no_shell():
    body = f'{SCRIPT}<frameset><frame src="menu.html"></frameset>'
    assert extract(Capture("https://acme.example/", body.encode(), "text/html"), PageRules()).links


def test_a_page_with_nothing_on_it_is_empty():
    assert verdict("Acme", "<div> </div>") == "empty"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("", "OK"),
        ("", "<p>$5</p>"),
        ("", "<p>500</p>"),
        ("Acme", f"<h1>Coming soon</h1>{SCRIPT}"),
        ("Status", "<h1>Status</h1><p>The service is down.</p>"),
        ("Status", "<h1>Status</h1><p>The API is under maintenance.</p>"),
        ("Status", framed("<h1>Status</h1><p>Our site is down for maintenance on Sunday.</p>")),
        (
            "Kettle",
            "<h1>Kettle</h1><p>$40</p><p>This product is not available in your country.</p>",
        ),
        ("Kettle", framed("<h1>Kettle</h1><p>Temporarily unavailable</p>")),
        ("Maintenance", framed("<h1>Maintenance</h1><p>Descale the kettle once a month.</p>")),
        ("Shop", framed("<h1>Shop</h1><p>No products found.</p>")),
        ("Peugeot 404", framed("<h1>Peugeot 404</h1><p>Built from 1960.</p>")),
        ("Club", framed(f"<h1>Club news</h1>{PROSE}{LOGIN}")),
        ("Contact", '<form><input><input type="email"><div class="g-recaptcha"></div></form>'),
        ("News", '<h1>News</h1><form><input type="email"><p>Verify you are human</p></form>'),
        ("How to fix 403 Forbidden", f"<h1>How to fix 403 Forbidden</h1>{PROSE}"),
        ("Blog", f"<h1>Why sites say checking your browser</h1>{PROSE}"),
        ("Walls", '<h1>Walls</h1><p>They say "Verify you are human" and "Access denied".</p>'),
        ("404 Not Found", framed(f"<h1>404 Not Found</h1>{PROSE * 4}<code>GET /x</code>")),
        ("Access denied", framed("<h1>Access denied</h1>" + PROSE * 10)),
        ("Just a moment", framed("<h1>Just a moment</h1>" + PROSE * 10)),
        ("Room: 404", "<h1>Room: 404</h1><p>Sea view.</p>"),
        ("Error handling", "<h1>Error handling</h1><p>On a timeout, try again.</p>"),
        ("Access denied: what it means", f"<h1>Access denied: what it means</h1>{PROSE}"),
        ("Files", f'<ul><li><a href="a.pdf">Fees</a><li><a href="b.pdf">Terms</a></ul>{SCRIPT}'),
        ("Comic", framed('<img src="1.png" alt="A cat on a roof">')),
        ("Acme", f'<h1>Acme</h1>{PROSE}<div id="root"></div>{SCRIPT}'),
        (
            "Acme",
            f'<div id="root"><p>$5</p></div><noscript>Enable JavaScript</noscript>{SCRIPT}',
        ),
        ("Docks", f"<h1>Docks</h1><p>Loading bay 4 is closed until Monday.</p>{SCRIPT}"),
        ("Lunch", f'<div class="menu"><p>Soup $4</p><p>Pie $6</p></div>{SCRIPT}'),
        ("Cookies", f'<div class="cookie-policy">{PROSE}</div>{SCRIPT}'),
    ],
)
def test_real_pages(title, body):
    assert verdict(title, body) == "content"


def test_the_login_page_itself_is_a_page():
    body = framed(f"<h1>Sign in</h1>{LOGIN}")
    assert verdict("Sign in", body, "https://acme.example/account/login") == "content"
    assert verdict("Sign in", body, "https://acme.example/login?next=/pricing") == "blocked"
