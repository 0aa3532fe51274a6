import signal
from contextlib import ExitStack, closing

import pytest

from tests.desks import MailServer
from tests.server import Reply, Server
from tests.story import story, watched  # noqa: F401  fixtures
from tests.user import User

# A shell's background job ignores Ctrl-C, and so would the commands that the tests send it to.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def new_server():
    with ExitStack() as servers:
        yield lambda **options: servers.enter_context(Server(**options))


@pytest.fixture
def server(new_server):
    return new_server()


@pytest.fixture
def user(tmp_path):
    folder = tmp_path / "watch"
    folder.mkdir()
    return User(folder)


@pytest.fixture
def desk(new_server):
    """Takes any call."""
    server = new_server()
    server.fallback = Reply("ok")
    return server


@pytest.fixture
def mail():
    with closing(MailServer()) as server:
        yield server


@pytest.fixture
def route(user, server):
    """Configures one watched page, and the routes given."""

    def configure(*routes, tables=None, **keys):
        user.configure(
            server.url(), crawl=False, tables={"route": list(routes), **(tables or {})}, **keys
        )

    return configure
