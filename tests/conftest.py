from contextlib import ExitStack

import pytest

from tests.server import Server
from tests.user import User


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
