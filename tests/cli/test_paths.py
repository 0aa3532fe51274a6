"""A URL is no path, and its password is never printed."""

import pytest

from sitewatch import Monitor
from sitewatch.errors import ConfigError
from sitewatch.whole_files import is_url

URL = "https://me:hunter2@acme.example/sitewatch.toml"


@pytest.mark.parametrize(
    "text",
    [
        *(URL, "https:/acme.example", " S3://bucket", "me:hunter2@acme.example/a"),
        *("localhost:8000", "127.0.0.1:80/", "acme.example:8443", "web1:8080/docs", "nas:80/a"),
    ],
)
def test_a_url(text):
    assert is_url(text)


@pytest.mark.parametrize(
    "text",
    [
        *("b-2026-12-26T10:30", "b-2026-12-26T10:30/", "b.2026-12-26_10:30:15.db", "10:30"),
        *("nightly:2", "acme.example", "C:/backups", "C:\\me@work", "./http://a", "me@work.db"),
    ],
)
def test_a_path(text):
    assert not is_url(text)


def test_a_url_in_the_environment_is_refused(user):
    user.env["SITEWATCH_CONFIG"] = URL
    for command in (["init"], ["status"], ["check", "http://127.0.0.1:9/"]):
        said = user.run(*command, status=2).err
        assert "SITEWATCH_CONFIG" in said and "not a URL" in said and "hunter2" not in said
    assert list(user.folder.iterdir()) == []


def test_python_refuses_a_url():
    with pytest.raises(ConfigError, match="not a URL") as refusal:
        Monitor(URL)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "command", [["import", URL], ["diff", URL, URL], ["status", URL], ["prune", URL], ["check"]]
)
def test_no_refusal_prints_the_password(user, server, command):
    user.configure(server.url(), tables={"mirror": {"path": URL}})
    done = user.run(*command, status=2)
    assert "hunter2" not in done.out + done.err
    assert not (user.folder / "https:").exists()
