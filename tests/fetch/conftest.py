import os

import pytest

from tests.fetch.running import Run


@pytest.fixture(autouse=True)
def no_proxy_variables(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def serve(new_server):
    """Starts servers, with any of `Server`'s options."""
    return new_server


@pytest.fixture
def web(serve):
    return serve()


@pytest.fixture
def new_run(tmp_path):
    runs = []

    def start(**options):
        runs.append(Run(tmp_path, **options))
        return runs[-1]

    yield start
    for run in runs:
        run.close()


@pytest.fixture
def run(new_run):
    return new_run()


@pytest.fixture
def site(run, web):
    return run.site(web.url())
