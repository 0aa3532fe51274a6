"""The workflow. `.ci/lint-schedules` has actionlint judge it."""

from pathlib import Path

import pytest
import yaml

from sitewatch.schedule.github import requirement_of


def steps_of(text):
    return {step.get("name"): step for step in yaml.safe_load(text)["jobs"]["check"]["steps"]}


def test_every_secret_comes_from_the_repository(user):
    tables = {
        "route": [
            {"name": "r", "to": ["${CHAT}"], "webhook": "${HOOK}", "secret": "${GITHUB_KEY}"}
        ],
        "mirror": {"path": "mirror", "remote": "https://bot:${GITHUB_TOKEN}@git.example/a"},
    }
    tables["broker"] = "${BROKER}"
    user.env = {name: value for name, value in user.env.items() if "PROXY" not in name.upper()}
    user.configure("https://a.example/", headers={"K": "${K}"}, heartbeat="${PING}", tables=tables)
    user.env["CHAT"] = "s3cret"
    done = user.run("schedule", "github", "--install", "git+https://${CODE}@git.example/sw")
    steps = steps_of(done.out)
    names = ("BROKER", "CHAT", "HOOK", "GITHUB_TOKEN", "K", "PING")
    assert steps["Check what is due"]["env"] == steps["Make the digest"]["env"]
    assert steps["Check what is due"]["env"] == {
        "SITEWATCH_CONFIG": "sitewatch.toml",
        "GITHUB_KEY": "${{ secrets.GH_KEY }}",
        **{name: "${{ secrets." + name + " }}" for name in names},
    }
    assert "https://${{ secrets.CODE }}@" in steps["Install sitewatch"]["env"]["SITEWATCH_INSTALL"]
    assert "BROKER, CHAT, CODE, GH_KEY, HOOK, K, PING." in done.err and "s3cret" not in done.out


def test_a_proxy_is_a_secret_and_certificates_come_from_the_repository(user):
    user.configure("https://a.example/")
    lines = "https_proxy=http://me:s3cret@proxy.example\nSSL_CERT_FILE=ca.pem\nSSL_CERT_DIR=/opt/ca"
    (user.folder / ".env").write_text(lines)
    done = user.run("schedule", "github")
    env = steps_of(done.out)["Check what is due"]["env"]
    assert env["HTTPS_PROXY"] == "${{ secrets.HTTPS_PROXY }}"
    assert env["SSL_CERT_FILE"] == "${{ github.workspace }}/ca.pem" and "SSL_CERT_DIR" not in env
    assert "lacks what SSL_CERT_DIR names" in done.err and "s3cret" not in done.out + done.err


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
