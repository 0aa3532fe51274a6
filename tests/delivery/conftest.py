from contextlib import closing

import pytest

from tests.delivery.desks import MailServer
from tests.server import Reply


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
