"""The workflow. `.ci/lint-schedules` has actionlint judge it."""

import re
import shutil
from pathlib import Path

import pytest
import yaml

from sitewatch.schedule.origin import requirement_of
from tests.sites import html
from tests.user import User


def steps_of(text):
    return {step.get("name"): step for step in yaml.safe_load(text)["jobs"]["check"]["steps"]}


def test_every_secret_comes_from_the_repository(user):
    tables = {
        "route": [
            {"name": "r", "to": ["${CHAT}"], "webhook": "${HOOK}", "secret": "${GITHUB_KEY}"}
        ],
        "mirror": {"path": "mirror", "remote": "https://bot:${GITHUB_TOKEN}@git.example/a"},
    }
    user.configure("https://a.example/", headers={"K": "${K}"}, heartbeat="${PING}", tables=tables)
    user.env["CHAT"] = "s3cret"
    done = user.run("schedule", "github", "--install", "git+https://${CODE}@git.example/sw")
    steps = steps_of(done.out)
    names = ("CHAT", "HOOK", "GITHUB_TOKEN", "K", "PING")
    assert steps["Check what is due"]["env"] == steps["Make the digest"]["env"]
    assert steps["Check what is due"]["env"] == {
        "SITEWATCH_CONFIG": "sitewatch.toml",
        "GITHUB_KEY": "${{ secrets.GH_KEY }}",
        **{name: "${{ secrets." + name + " }}" for name in names},
    }
    assert "https://${{ secrets.CODE }}@" in steps["Install sitewatch"]["env"]["SITEWATCH_INSTALL"]
    assert "CHAT, CODE, GH_KEY, HOOK, K, PING." in done.err and "s3cret" not in done.out


def test_runs_on_fresh_machines_carry_on_from_each_other(user, server, tmp_path):
    """The workflow's own paths, variables and command, with a folder for GitHub's cache."""
    user.program("git", "init")
    user.program("git", "init", "--bare", tmp_path / "repository.git")
    user.config = user.folder / "our sites" / "sitewatch.toml"
    user.config.parent.mkdir()
    user.configure(server.url(), crawl=False, tables={"mirror": {"path": "mirror"}})
    text = user.run("schedule", "github", "--config", user.config).out
    flow, steps = yaml.safe_load(text), steps_of(text)
    assert flow["concurrency"]["cancel-in-progress"] is False
    assert flow["permissions"] == {"contents": "write"}
    restore, check, save = (
        steps[name] for name in ("Restore the state", "Check what is due", "Save the state")
    )
    assert save["with"]["key"].startswith(restore["with"]["restore-keys"])
    assert "always()" in save["if"]
    for day, price in enumerate(("$249", "$299")):
        server["/"] = html("Home", f"<p>Team costs {price}.</p>")
        runner = User(shutil.copytree(user.folder, tmp_path / f"runner{day}"))
        runner.env |= check["env"] | {"SITEWATCH_MIRROR_REMOTE": str(tmp_path / "repository.git")}
        runner.wait(days=day)
        if day:
            (tmp_path / "cache").rename(runner.folder / restore["with"]["path"])
        said = runner.run(*check["run"].split()[1:]).out
        (runner.folder / save["with"]["path"]).rename(tmp_path / "cache")
    log = user.program("git", "-C", tmp_path / "repository.git", "log", "sitewatch-mirror").stdout
    assert re.search(r"249.* → .*299", said) and re.search(r"249.* → .*299", log)


def test_a_mirror_outside_the_repository_is_refused(user):
    user.configure("https://a.example/", tables={"mirror": {"path": "../mirror"}})
    assert 'path = "mirror"' in user.run("schedule", "github", status=2).err


@pytest.mark.parametrize(
    ("url", "commit", "requirement"),
    [
        ("https://u:s3cret@git.example/o/sw", "abc", "git+https://git.example/o/sw@abc"),
        ("ssh://git@git.example:2222/o/sw.git", "abc", "git+https://git.example/o/sw.git@abc"),
        ("https://git.example:8443/o/sw/archive", None, "https://git.example:8443/o/sw/archive"),
        ("file:///repository/our%20tools/sw", None, "./our tools/sw"),
        ("file:///repository", None, "./"),
        ("file:///elsewhere/sw", None, None),
    ],
)
def test_it_installs_from_where_this_copy_came_from(url, commit, requirement):
    record = {"url": url} | ({"vcs_info": {"commit_id": commit}} if commit else {})
    assert requirement_of(record, Path("/repository")) == requirement


def test_a_copy_from_a_clone_installs_from_the_clones_origin(user):
    user.program("git", "init")
    identity = ("-c", "user.name=A", "-c", "user.email=a@acme.example")
    user.program("git", *identity, "commit", "--no-gpg-sign", "--allow-empty", "-m", "Start")
    record = {"url": user.folder.as_uri()}
    assert requirement_of(record, Path("/repository")) is None
    user.program("git", "remote", "add", "origin", "git@git.example:o/sw.git")
    commit = user.program("git", "rev-parse", "HEAD").stdout.strip()
    assert requirement_of(record, Path("/r")) == f"git+https://git.example/o/sw.git@{commit}"
