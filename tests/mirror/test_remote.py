"""Pushing, to a real bare repository."""

import shutil
import subprocess
from base64 import b64encode
from pathlib import Path
from urllib.parse import quote

import pytest

from sitewatch.config.secrets import Secrets
from sitewatch.mirror.git import Remote, remote_of
from tests.server import Reply
from tests.sites import html, publish

TOKEN = "s3cr/et@to:ken'$x"


def edit(server, text):
    server["/a"] = html("/a", f"<p>{text}</p>")


def test_a_failed_push_is_retried_and_merged_with_what_the_remote_gained(
    user, server, mirror, remote, colleague
):
    user.check()
    away = remote.folder.rename(remote.folder.with_name("away"))
    edit(server, "While it was away.")
    assert "was not pushed" in user.run("check", status=1).err
    assert len(mirror.subjects()) == 2
    away.rename(remote.folder)
    colleague.git("pull")
    colleague.commit("README", "Ours")
    colleague.git("push")
    user.run("check", "--due")
    assert remote.git("rev-parse", "main") == mirror.git("rev-parse", "main")
    assert len(remote.subjects()) == 4 and (mirror.folder / "README").exists()
    assert "While it was away." in mirror.file("a.md").read_text()


def test_a_push_that_is_turned_down_is_retried(user, remote):
    hook = remote.folder / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho 'Read only today' >&2; exit 1\n")
    hook.chmod(0o755)
    assert "Read only today" in user.run("check", status=1).err
    hook.unlink()
    user.run("check", "--due")
    assert remote.subjects() == ["acme: baseline of 3 pages"]


def test_a_remote_that_is_ahead_is_built_on(user, server, mirror, remote, colleague):
    colleague.commit("README", "Ours")
    colleague.git("push", "origin", "HEAD:main")
    user.check()
    mirror.delete()
    edit(server, "A new line.")
    user.check()
    first, second, third = remote.subjects()
    assert (first, second) == ("Write README", "acme: baseline of 3 pages")
    assert "A new line." in third


@pytest.mark.parametrize("remote_is_away", [False, True])
def test_after_the_state_is_lost_the_diff_shows_what_changed_meanwhile(
    user, server, mirror, remote, remote_is_away
):
    publish(server, "/a", "/b", "/down", "/same")
    user.check()
    shutil.copy(mirror.file("b.md"), mirror.folder / "acme/my-copy.md")
    mirror.commit("acme/my-copy.md", mirror.file("b.md").read_text())
    mirror.git("push", remote.folder, "main")
    before = remote.git("rev-parse", "main")
    mirror.delete()
    shutil.rmtree(user.folder / "data")
    publish(server, "/a", "/down", "/same")
    edit(server, "Edited meanwhile.")
    server["/down"] = Reply(status=503)
    if remote_is_away:
        away = remote.folder.rename(remote.folder.with_name("away"))
        user.run("check", status=1)
        away.rename(remote.folder)
    assert remote_is_away != ("took a new baseline" in user.run("check", "--due").out)
    changes = remote.git("diff", "--name-status", before, "main").splitlines()
    assert [(line[0], Path(line).name) for line in changes] == [("M", "a.md"), ("D", "b.md")]
    assert "new baseline" in remote.subjects()[-1]


def test_the_environment_gives_a_remote_to_a_mirror_that_has_none(user, remote, configure):
    configure()
    user.env |= {"SITEWATCH_MIRROR_REMOTE": str(remote.folder), "SITEWATCH_MIRROR_BRANCH": "pages"}
    user.check()
    assert remote.subjects("pages") == ["acme: baseline of 3 pages"]


def git_host(folder, command_lines):
    """git's own HTTP server behind a password. It notes the command lines of its client."""
    login = "Basic " + b64encode(f"bot:{TOKEN}".encode()).decode()

    def answer(request):
        listing = subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True)
        command_lines.extend(n for n in listing.stdout.splitlines() if request.headers["host"] in n)
        if request.headers.get("authorization") != login:
            return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="git"'})
        path, _, query = request.path.partition("?")
        env = {"GIT_PROJECT_ROOT": str(folder), "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "bot"}
        env |= {"PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": request.method}
        env["CONTENT_TYPE"] = request.headers.get("content-type", "")
        command = [shutil.which("git"), "http-backend"]
        done = subprocess.run(command, env=env, input=request.body, capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ") for line in head.decode().splitlines())
        return Reply(body, type=headers["Content-Type"], etag=False)

    return answer


def test_the_token_reaches_the_host_and_nothing_else(user, new_server, remote, configure, tmp_path):
    host, command_lines = new_server(), []
    host.fallback = git_host(tmp_path, command_lines)
    configure(remote=host.url("/remote.git").replace("://", "://bot:${TOKEN}@"))
    (tmp_path / "gitconfig").write_text(f"[credential]\nhelper = store --file {tmp_path}/saved\n")
    user.env |= {"TOKEN": "s3cr-but-wrong", "GIT_TRACE_CURL": str(tmp_path / "trace")}
    refused = user.run("check", "-v", status=1)
    assert "Authentication failed" in refused.err
    user.env["TOKEN"] = TOKEN
    user.run("check", "--due")
    assert remote.subjects() == ["acme: baseline of 3 pages"]
    assert command_lines and "s3cr" not in " ".join([*command_lines, refused.err, refused.out])
    assert not [f for f in tmp_path.rglob("*") if f.is_file() and b"s3cr" in f.read_bytes()]


@pytest.mark.parametrize(
    ("written", "value", "expected"),
    [
        ("https://bot:${T}@h.example/a", "p%41/@", Remote("https://h.example/a", "bot", "p%41/@")),
        ("https://${T}@h.example/a", "token", Remote("https://h.example/a", "token")),
        ("${T}", f"https://u:{quote(TOKEN, '')}@h/a", Remote("https://h/a", "u", TOKEN)),
        ("${T}", "https://u:a/b@h.example/a", Remote("https://h.example/a", "u", "a/b")),
        ("${T}", "https://h.example:8443/@team/a", Remote("https://h.example:8443/@team/a")),
        ("https://desk@h.example/a", "-", Remote("https://desk@h.example/a")),
        ("git@h.example:team/a.git", "-", Remote("git@h.example:team/a.git")),
        ("backups/a.git", "-", Remote("/watch/backups/a.git")),
    ],
)
def test_a_login_is_taken_out_of_the_address(monkeypatch, written, value, expected):
    monkeypatch.setenv("T", value)
    assert remote_of(written, Secrets(Path("/watch")), Path("/watch")) == expected
