"""What a newcomer gets wrong. Each time, sitewatch says what to do next."""

import os
import subprocess
import sys

import click
import pytest

from sitewatch.cli import main
from tests.sites import html, numbered, publish


def sitewatch(user, *arguments, **options):
    command = [sys.executable, "-m", "sitewatch", *arguments]
    return subprocess.run(command, cwd=user.folder, env=user.env, stderr=subprocess.PIPE, **options)


def test_help_lists_every_command_once_with_a_whole_summary_on_one_line(user):
    lines = [line.split(maxsplit=1) for line in user.run("--help").out.splitlines()]
    for name, command in main.commands.items():
        assert lines.count([name, command.help.splitlines()[0]]) == 1


def test_every_option_has_help():
    def commands(group):
        for command in getattr(group, "commands", {}).values():
            yield from (command, *commands(command))

    options = [p for c in commands(main) for p in c.params if isinstance(p, click.Option)]
    assert [option.name for option in options if not option.help] == []


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("chek", "'check'"),
        ("list", "Did you mean `sitewatch status`?"),
        ("https://acme.example/", "Did you mean `sitewatch check URL`?"),
        ("events acme", "write --site NAME"),
        ("check --site acme", "Usage: sitewatch check [OPTIONS] [SITE or URL]"),
        ("history", "See `sitewatch history --help`"),
        ("outbox --route mial", "Its routes: mail"),
        ("test-route mial", "Its routes: mail"),
        ("check", "add a line MAIL_URL="),
    ],
)
def test_a_wrong_word_gets_advice(server, user, typed, advice):
    user.configure(server.url(), tables={"route": [{"name": "mail", "to": ["${MAIL_URL}"]}]})
    told = user.run(*typed.split(), status=2).err
    assert told.startswith("sitewatch: ")
    assert advice in told


@pytest.mark.parametrize(
    ("typed", "advice"),
    [("127.0.0.1-doc", "Did you mean '127.0.0.1-docs'?"), ("{url}new/ docs", "Its sites")],
)
def test_a_mistyped_site_name_adds_no_site(server, user, typed, advice):
    user.configure(server.url(), name="127.0.0.1-docs")
    before = user.config.read_text()
    assert advice in user.run("check", *typed.format(url=server.url()).split(), status=2).err
    assert (user.config.read_text(), server.log) == (before, [])


def test_a_wrong_url_is_told_with_the_way_to_take_it_out(server, user):
    done = user.run("check", server.url("/nope/"), status=1)
    assert "HTTP 404" in done.out
    user.run(*done.err.rpartition("sitewatch ")[2].split())
    assert server.origin not in user.config.read_text()


def test_the_wrong_folder_is_told_from_the_right_one(server, user):
    user.configure(server.url())
    user.folder /= "notes"
    user.folder.mkdir()
    assert f"but there is {user.config}" in user.run("status", status=2).err


@pytest.mark.parametrize("command", ["events", "report", "export pages"])
def test_an_empty_answer_before_the_first_run_is_not_taken_for_no_change(server, user, command):
    user.configure(server.url())
    done = user.run(*command.split())
    assert "sitewatch check" in done.err
    assert "nothing new" not in done.out


@pytest.mark.parametrize(
    ("path", "keys", "advice"),
    [
        ("/00", {}, "set `url` to a folder above"),
        ("/", {"max_pages": 2}, "more pages than `max_pages`"),
        ("/", {"region": [{"name": "Price", "css": ".nope"}]}, "sitewatch doctor"),
    ],
)
def test_the_first_run_says_what_it_cannot_watch(server, user, path, keys, advice):
    publish(server, *numbered(3))
    server["/00"] = html("Deep", links=["/01"])
    user.configure(server.url(path), **keys)
    assert advice in user.run("check").out


def test_an_edit_can_be_read_on_a_terminal_without_unicode(server, user):
    user.configure(server.url())
    for price in ("$249", "$299"):
        server["/"] = html("Home", f"<p>{price}</p>")
        user.check()
    user.env["PYTHONIOENCODING"] = "ascii"
    assert b"$249 -> $299" in sitewatch(user, "events", stdout=subprocess.PIPE).stdout


def test_output_that_nobody_reads_ends_quietly(user):
    reading, writing = os.pipe()
    os.close(reading)
    assert sitewatch(user, "schema", "config", stdout=writing).stderr == b""
    os.close(writing)


def test_output_that_cannot_be_written_is_told_in_one_line(user):
    user.config.touch()
    with user.config.open("rb") as read_only:
        done = sitewatch(user, "schema", "config", stdout=read_only)
    assert done.returncode == 1
    assert done.stderr.startswith(b"sitewatch: Cannot read or write")
    assert done.stderr.count(b"\n") == 1


@pytest.mark.parametrize(
    ("command", "url", "next_step"),
    [
        ("init", "https://example.com/docs/", "sitewatch add URL"),
        ("init", "127.0.0.1:8000", "sitewatch add URL"),
        ("demo", " HTTP://example.com", "sitewatch check URL"),
        ("backup", "s3://me:hunter2@bucket/store.db", "upload"),
        ("export markdown", "localhost:8000/docs/", "--site"),
        ("export warc", "https://example.com/a.html", "before the URLs"),
        ("export events -o", "s3://me:hunter2@bucket/events.csv", "upload"),
        ("schedule systemd -o", "ssh://example.com/units", "copy"),
        ("init --config", "https://example.com/sitewatch.toml", "Download"),
    ],
)
def test_a_url_in_place_of_a_path_makes_no_folder(user, command, url, next_step):
    before = set(user.folder.iterdir())
    said = user.run(*command.split(), url, status=2).err
    assert "not a URL" in said and next_step in said and "hunter2" not in said
    assert set(user.folder.iterdir()) == before


def test_a_url_for_the_report_is_refused_before_any_request(server, user):
    user.configure(server.url())
    user.run("init")
    url = "s3://me:hunter2@bucket/week.json"
    by_scrapy = user.program("scrapy", "crawl", "full", "-a", f"report={url}")
    assert by_scrapy.returncode == 2
    for said in (user.run("check", "--report", url, status=2).err, by_scrapy.stderr):
        assert "not a URL" in said and "hunter2" not in said
    assert server.log == [] and not (user.folder / "s3:").exists()


def test_a_folder_may_be_named_after_its_site(user):
    user.run("init", "example.com")
    assert (user.folder / "example.com/sitewatch.toml").exists()
