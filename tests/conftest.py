import signal
from contextlib import ExitStack

import pytest

from tests.server import Server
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
