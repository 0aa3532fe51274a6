"""The entries for cron, systemd and Windows. `.ci/lint-schedules` has systemd judge its own."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from sitewatch.config.load import parse_config
from sitewatch.schedule.entries import crontab, powershell, units
from sitewatch.schedule.plan import Plan
from sitewatch.schedule.timing import digest_time, minutes_between_checks
from tests.sites import html
from tests.user import User


def as_cron_runs(line):
    """Cron ends a command at a bare %, drops the backslash of any other, and has no variables."""
    command = line.split(maxsplit=5)[5]
    assert not re.search(r"(?<!\\)%|\\\\", command)
    shell = ["/bin/sh", "-c", command.replace("\\%", "%")]
    return subprocess.run(shell, env={}, cwd="/", capture_output=True, text=True)


def test_the_cron_lines_run_in_an_empty_environment(tmp_path, server):
    user = User(tmp_path / "it's 100% my folder")
    user.folder.mkdir()
    server["/"], server["/hook"] = html("Home"), "OK"
    route = {"name": "briefing", "when": "digest", "webhook": "${HOOK}"}
    user.configure(server.url(), tables={"mirror": {"path": "mirror"}, "route": [route]})
    assert "HOOK" in user.run("schedule", "cron").err
    (user.folder / ".env").write_text(f"HOOK={server.url('/hook')}\n")
    printed = user.run("schedule", "cron")
    _, check, digest = printed.out.splitlines()
    assert re.match(r"\d+ \* \* \* \* ", check) and digest.startswith("0 8 * * 1 ")
    first, second, sent = as_cron_runs(check), as_cron_runs(check), as_cron_runs(digest)
    assert "took a new baseline" in first.stdout and (user.folder / "mirror/acme").is_dir()
    assert printed.err + first.stderr + second.stdout + second.stderr + sent.stderr == ""
    assert first.returncode == second.returncode == sent.returncode == 0


@pytest.mark.parametrize("name", ["a b", "50%", "a\\%b", "\\\\", "'\"", "$HOME `id`;#", "価格 *"])
def test_cron_passes_any_path_on_as_it_is(name):
    echo = (sys.executable, "-Sc", "import sys, json; print(json.dumps(sys.argv[1:]))")
    plan = Plan(program=echo, config=f"/{name}/s.toml", step=60, digest=None, search_path=name)
    ran = as_cron_runs(crontab(plan).splitlines()[1])
    assert json.loads(ran.stdout) == ["check", "--due", "--config", f"/{name}/s.toml"]


def test_a_git_that_cron_would_not_find_is_put_on_its_path(user, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    user.env["PATH"] = str(tmp_path)
    user.configure("https://acme.example/", tables={"mirror": {"path": "mirror"}})
    assert f" PATH={tmp_path}:/usr/bin:/bin " in user.run("schedule", "cron").out


def test_an_entry_carries_the_shells_network_settings_but_no_password(user, server, new_server):
    proxy = new_server()
    proxy.fallback = html("Home")
    user.configure(server.url(), crawl=False)
    user.env = {name: value for name, value in user.env.items() if "PROXY" not in name.upper()}
    user.env |= {"http_proxy": proxy.origin, "HTTPS_PROXY": "http://me:s3cret@proxy.example"}
    user.env |= {"SSL_CERT_FILE": "office.pem", "SSL_CERT_DIR": "/from/the/shell"}
    (user.folder / ".env").write_text("SSL_CERT_DIR=.\n")
    for scheduler in ("windows", "systemd", "cron"):
        done = user.run("schedule", scheduler)
        assert proxy.origin in done.out and str(user.folder / "office.pem") in done.out
        assert "/from/the/shell" not in done.out and "s3cret" not in done.out + done.err
        assert ".env: HTTPS_PROXY." in done.err
    assert as_cron_runs(done.out.splitlines()[1]).returncode == 0
    assert server.url() in proxy.paths() and not server.log


def test_a_path_with_a_line_break_is_refused(tmp_path):
    user = User(tmp_path / "two\nlines")
    user.folder.mkdir()
    user.configure("https://acme.example/")
    assert "line break" in user.run("schedule", "cron", status=2).err


@pytest.mark.parametrize(
    ("keys", "minutes"),
    [
        ("", 60),
        ('discover_every = "15m"', 15),
        ('discover_every = "15m"\ncrawl = false', 60),
        ('quick_every = "90m"', 30),
        ('quick_every = "23h"', 60),
        ('quick_every = "10s"', 1),
        ('[[site.page]]\nmatch = "/a"\nquick_every = "10m"', 10),
    ],
)
def test_checks_are_as_frequent_as_the_cadences_need(keys, minutes):
    config = parse_config(f'[[site]]\nurl = "https://acme.example/"\n{keys}', Path("s.toml"))
    assert minutes_between_checks(config) == minutes


def test_the_digests_time_can_be_chosen(user):
    user.configure("https://acme.example/")
    assert "\n5 7 * * 0 " in user.run("schedule", "cron", "--digest", "Sunday 7:05").out
    assert " digest --" not in user.run("schedule", "cron", "--digest", "never").out
    assert "mon 08:00" in user.run("schedule", "cron", "--digest", "mon 25:00", status=2).err


def test_a_digest_that_no_route_takes_is_printed(user):
    user.configure("https://acme.example/")
    printed = user.run("schedule", "cron")
    ran = as_cron_runs(printed.out.splitlines()[-1])
    assert ran.returncode == 0 and ran.stdout.startswith("#") and "only prints" in printed.err


def test_systemd_units_are_written_or_printed(user, tmp_path):
    user.configure("https://acme.example/")
    said = user.run("schedule", "systemd", "--output", tmp_path / "units").err
    printed = user.run("schedule", "systemd").out
    files = list((tmp_path / "units").iterdir())
    assert len(files) == 4 and all(f"# {f.name}\n{f.read_text()}" in printed for f in files)
    assert all(file.name in said for file in files if file.suffix == ".timer")
    assert "OnCalendar=Mon *-*-* 08:00:00" in printed


def test_systemd_expands_nothing_in_a_path():
    plan = Plan(program=("/it's/sw",), config='/50% "$A"\\/s.toml', step=15, digest=None)
    service, timer = units(plan).values()
    assert (
        r"""ExecStart=/bin/sh -c "exec \"$$@\"" sh "/it's/sw" check --due --config"""
        r''' "/50%% \"$$A\"\\/s.toml"'''
    ) in service
    assert re.search(r"OnCalendar=\*-\*-\* \*:\d\d/15:00", timer)


def test_powershell_expands_nothing_in_a_path():
    program, config = r"C:\Program Files\sitewatch.exe", r"C:\O'Neil’s $x\sitewatch.toml"
    plan = Plan(program=(program,), config=config, step=60, digest=digest_time("fri 16:00"))
    script = powershell(plan)
    assert f"""-Execute '"{program}"'""" in script
    assert r"""-Argument 'check --due --config "C:\O''Neil’’s $x\sitewatch.toml"'""" in script
    assert "-Minutes 60" in script and "-Weekly -DaysOfWeek Friday -At '16:00'" in script
