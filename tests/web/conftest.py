"""The review page, read through Flask's client, or served by the command to a real Chromium."""

import signal
import socket
import time
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from selectolax.lexbor import LexborHTMLParser
from yarl import URL

from sitewatch.fetch.render.browser import ARGUMENTS
from sitewatch.fetch.render.executable import find_browser
from sitewatch.web.app import create_app
from sitewatch.web.safety import Access
from tests.server import reserve

expect.set_options(timeout=30_000)

_QUIET = [flag for flag in ARGUMENTS if flag.startswith(("--disable-", "--no-pings"))]


class Visitor:
    """Someone without JavaScript."""

    def __init__(self, user, access, clock=None):
        self.client = create_app(user.config, access, clock or (lambda: user.now)).test_client()

    def open(self, path, status=200, **query):
        return self._page(self.client.get(str(URL(path).update_query(query))), status)

    def send(self, path, status=200, **form):
        return self._page(self.client.post(path, data=form, follow_redirects=True), status)

    def texts(self, path, css, /, **query):
        return [" ".join(node.text().split()) for node in self.open(path, **query).css(css)]

    def link(self, path, css, **query):
        return self.open(path, **query).css_first(css).attrs["href"]

    def _page(self, response, status):
        assert response.status_code == status, response.text
        return LexborHTMLParser(response.text)


@pytest.fixture
def visitor(user):
    return Visitor(user, Access())


@pytest.fixture
def serve(user):
    """Starts `sitewatch serve`, and gives its origin. Ctrl-C must end it cleanly."""
    started, ports = [], ExitStack()

    def start(*options):
        port = ports.enter_context(reserve()).getsockname()[1]
        started.append(user.start("serve", "--port", port, *options))
        while started[-1].process.is_alive():
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return f"http://127.0.0.1:{port}"
            time.sleep(0.02)
        pytest.fail(started.pop().wait().err)

    with ports:
        yield start
    for running in started:
        running.signal(signal.SIGINT)
        done = running.wait()
        assert (done.status, "Traceback" in done.err) == (0, False), done.err


@pytest.fixture(scope="module")
def chromium():
    """For one module, since Playwright keeps an event loop running in this thread."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(None), args=_QUIET)


@pytest.fixture
def tab(chromium):
    with chromium.new_context() as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert errors == []
