"""When a script or data that a rendered page cannot get is a fault, and when it is not."""

import pytest

from sitewatch.fetch.render.losses import is_first_party
from sitewatch.urls import parse_url
from tests.crawler import Run
from tests.fetch.test_rendering import PROSE, script
from tests.server import Reply

WAITS, EMPTY = "<p id=o>Loading prices</p>", "<div id=o></div>"
FILL = "<script>o.textContent = 'Team costs $10'</script>"
FILLED = EMPTY + FILL
DRAWN = "<script>document.body.append('Compare our plans')</script>"


def asks(url, then=".then(r => r.json()).then(d => o.textContent = d.line)"):
    return f"<script>fetch('{url}'){then}</script>"


NEEDED = {
    "forbidden data": (WAITS + asks("/no/plans"), "robots"),
    "forbidden data of a third party": (WAITS + DRAWN + asks("OTHER/no/plans"), "robots"),
    "forbidden script": (WAITS + "<script async src=/no/app.js></script>", "robots"),
    "401 for the content": (WAITS + asks("/401"), "blocked"),
    "data for an empty box": (EMPTY + asks("OTHER/404"), "http_error"),
    "data for a second box": (EMPTY + DRAWN + asks("/403"), "blocked"),
    "script, in any language": ("<p id=o>Hetkinen</p><script src=/404></script>", "http_error"),
    "a spinner": ("<div class=spinner style=height:9px></div>" + DRAWN + asks("/no/x"), "robots"),
    "a notice": (
        EMPTY + asks("/404", ".then(r => r.json()).catch(() => o.append('Could not load prices'))"),
        "http_error",
    ),
    "the error as content": (
        EMPTY + asks("/403", ".then(r => r.text()).then(t => o.append(t))"),
        "blocked",
    ),
    "await": (WAITS + "<script type=module>await fetch('/no/x')</script>", "robots"),
    "xhr": (
        WAITS + "<script>x = new XMLHttpRequest; x.open('GET', 'no/x'); x.send()</script>",
        "robots",
    ),
    "a socket": (WAITS + "<script>new WebSocket(`ws://${location.host}/`)</script>", "needs_js"),
    "a stream": (WAITS + "<script>new EventSource('/live')</script>", "needs_js"),
    "a library": (
        WAITS + DRAWN + "<script src=OTHER/no/lib.js></script><script>lib.start()</script>",
        "robots",
    ),
}
NEEDLESS = {
    "trackers": EMPTY
    + "<script async src=/no/t.js></script><script src=OTHER/no/t.js></script>"
    + asks("/no/hit", ".catch(() => 0)")
    + "<script>new WebSocket(`ws://${location.host}/`)</script>"
    + asks("/500", ""),
    "a widget's own data": EMPTY + "<script src=OTHER/widget.js></script>",
    "a chat that says it is loading": FILLED + "<p>Loading chat…<script src=OTHER/404></script>",
    "an advert": FILLED + "<div id=ad></div>" + asks("OTHER/no/ad"),
    "/api/me on a static page": EMPTY + asks("/401"),
    "/api/me that is handled": FILLED
    + "<p id=who></p>"
    + asks("/403", ".then(r => who.append(r.ok ? 'Hello' : 'Sign in'))"),
    "a dead script": "<p id=price>Team costs $10</p><script src=/404></script>",
    "a basket in the header": "<header><p id=o>Loading…</p></header>" + asks("/no/cart"),
    "a page about loading": "<h2>Loading data</h2><p hidden>Loading…</p>"
    + FILLED
    + "<script src=/404></script>",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    shared = Run(tmp_path_factory.mktemp("losses"))
    yield shared
    shared.close()


@pytest.fixture
def render(site, web, serve):
    other = serve()
    for server in (web, other):
        server["/robots.txt"] = "User-agent: *\nDisallow: /no/"
        for status in (401, 403, 404, 500):
            server[f"/{status}"] = Reply("Nope", status=status)
    other["/widget.js"] = script(f"fetch('{other.url('/no/x')}').then(r => r.json())")

    def render(body, prose=PROSE, **ask):
        web["/"] = "<!doctype html><body>" + prose + body.replace("OTHER/", other.url("/"))
        return site.fetch(render=True, **ask)

    return render


@pytest.mark.parametrize("case", NEEDED)
def test_a_page_that_is_unfinished_without_a_part_is_a_fault(render, case):
    body, cause = NEEDED[case]
    failure = render(body)
    # Neither is the page itself forbidden, nor is it missing.
    assert (failure.cause, failure.forbidden, failure.status) == (cause, None, None)


@pytest.mark.parametrize("case", NEEDLESS)
def test_a_page_that_is_whole_without_a_part_is_read(render, case):
    assert render(NEEDLESS[case]).rendered


def test_a_short_page_is_not_blamed_on_its_tracker(render):
    assert render(FILLED + "<script src=OTHER/no/t.js></script>", prose="").rendered


def test_with_wait_for_only_what_it_names_must_be_finished(render):
    body = "<p id=price>$10</p>" + WAITS + asks("/no/plans")
    assert render(body, wait_for="#price").rendered
    assert render(body, wait_for="#o").cause == "robots"


def test_a_loss_is_not_carried_to_the_page_that_a_script_leads_to(render, web):
    web["/next"] = PROSE
    assert render(asks("/500", ".then(() => location = '/next')")).url == web.url("/next")


@pytest.mark.parametrize(
    ("page", "part", "same"),
    [
        ("www.shop.co.uk", "api.shop.co.uk", True),
        ("shop.co.uk", "tracker.co.uk", False),
        ("acme.github.io", "other.github.io", False),
        ("wiki.acme.internal", "api.acme.internal", True),
        ("wiki.acme.internal", "wiki.other.internal", False),
        ("10.0.0.1", "11.0.0.1", False),
        ("[::1]", "[::1]", True),
        ("localhost", "localhost:81", True),
    ],
)
def test_a_party_is_a_registered_domain(page, part, same):
    assert is_first_party(*(parse_url(f"http://{host}/") for host in (page, part))) is same
