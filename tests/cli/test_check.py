"""`check` from cron and from a terminal, and the commands that edit what it watches."""

import os
import pty
import shlex
import subprocess
import sys
import threading
from contextlib import suppress

import pytest
from msgspec.structs import replace

from sitewatch.config.load import load_config
from sitewatch.login.files import Kept, SessionFiles
from tests.server import Reply
from tests.sites import html, news, paths, publish


@pytest.fixture
def site(server, user):
    publish(server, "/a", "/b")
    user.configure(server.url())
    user.check()
    return server


def test_a_url_in_an_empty_folder_is_set_up_and_baselined(server, user):
    publish(server)
    done = user.run("check", f" 127.0.0.1:{server.port} ")
    assert "baseline of 1 page" in done.out
    assert server.url() in user.config.read_text()
    user.run("check", server.url())
    assert user.config.read_text().count("\n[[site]]") == 1


def test_cron_hears_nothing_without_news(site, user):
    quiet = user.run("check")
    assert (quiet.out, quiet.err) == ("", "")
    site["/a"] = html("/a", "<p>Red \x1b[31m text.</p>")
    told = user.run("check").out
    assert "Red" in told
    assert "\x1b" not in told


def test_a_terminal_gets_a_summary_even_without_news(site, user):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "sitewatch", "check"]
    shown = b""
    with subprocess.Popen(command, cwd=user.folder, env=user.env, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with suppress(OSError):
            while piece := os.read(ours, 4096):
                shown += piece
    os.close(ours)
    assert b"acme: 3 unchanged" in shown


def test_a_new_page_is_told_before_its_broken_links(site, user):
    site["/a"] = html("/a", links=["/new"])
    site["/new"] = html("Fresh", links=[f"/broken{number}" for number in range(30)])
    assert "New page: Fresh" in user.run("check").out.splitlines()[2]


def test_verbose_logs_each_request_to_standard_error(site, user):
    done = user.run("check", "-v")
    assert site.url("/b") in done.err
    assert done.out == ""


def test_a_site_that_cannot_be_checked_gives_1_and_costs_the_others_nothing(new_server, user):
    up, down = new_server(), new_server()
    publish(up)
    down.close()
    user.write_config({"site": [{"name": "down", "url": down.url()}, {"url": up.url()}]})
    report = user.check(status=1)
    assert [page["url"] for page in report["baselined"]] == [up.url()]


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        (["check", "acne"], "Its sites: acme"),
        (["check", "--due", "--mode", "full"], "Leave out"),
        (["events", "--since", "soon"], "such as 12h"),
        (["forget", "/nowhere.html"], "URL"),
    ],
)
def test_wrong_usage_gives_2_and_no_request(server, user, arguments, hint):
    user.configure(server.url())
    assert hint in user.run(*arguments, status=2).err
    assert server.log == []


def test_the_same_mode_is_refused_and_another_waits_its_turn(site, user):
    arrived, release = threading.Event(), threading.Event()

    def held(request):
        arrived.set()
        release.wait(60)
        return html("/a", "<p>An edit.</p>")

    site["/a"] = held
    full = user.start("check")
    assert arrived.wait(60)
    quick = user.start("check", "--mode", "quick")
    assert "Another full run" in user.run("check", status=3).err
    release.set()
    assert (full.wait().status, quick.wait().status) == (0, 0)
    assert len(user.events()) == 1


def test_a_store_from_a_newer_version_is_refused_untouched(site, user):
    user.query("PRAGMA user_version = 99")
    assert "Upgrade sitewatch" in user.run("check", status=1).err
    assert user.query("PRAGMA user_version") == [(99,)]


def test_a_file_that_is_no_store_is_named(server, user):
    user.configure(server.url())
    (user.folder / "data").mkdir()
    (user.folder / "data" / "sitewatch.db").write_text("not a database, " * 20)
    assert "Restore it from a backup" in user.run("events", status=1).err


def test_a_forgotten_page_is_not_asked_for_again_and_keeps_its_events(site, user):
    site["/a"] = Reply(status=404)
    user.check()
    user.run("forget", site.url("/a"))
    site.log.clear()
    assert news(user.check()) == {}
    assert "/a" not in site.paths()
    assert [event["kind"] for event in user.events()] == ["page_missing"]


def test_init_add_and_remove_keep_comments(server, user):
    publish(server, "/a")
    user.run("init")
    user.config.write_text("# Ask before editing.\n" + user.config.read_text())
    user.run("add", server.url(), "--name", "kept", "--no-crawl")
    user.run("add", server.url("/a"), "--name", "dropped")
    user.run("remove", "dropped")
    assert user.config.read_text().startswith("# Ask before editing.\n")
    assert paths(user.check()["baselined"]) == ["/"]


def test_a_suggested_command_works_as_it_is_printed_whatever_the_name(server, user):
    user.configure(server.url(), name="Ann's shop")
    said = user.run("pause", "Ann's shop").out
    assert "Resumed Ann's shop" in user.run(*shlex.split(said.partition("sitewatch ")[2])).out


def test_a_removed_site_that_was_never_read_keeps_its_faults_in_view(server, user):
    server["/"] = Reply(status=500)
    user.configure(server.url(), fail_after=1, retries=0)
    user.check(status=1)
    user.run("remove", "acme")
    assert [event["kind"] for event in user.events("--site", "acme")] == ["fault"]


def test_a_renamed_site_keeps_its_session_and_inherits_none(user):
    user.configure("http://127.0.0.1:9/", login={})
    site = load_config(user.config).sites[0]
    was, now = (SessionFiles(user.folder, replace(site, name=name)) for name in ("acme", "shop"))
    was.save(Kept(user="ours"))
    now.save(Kept(user="an earlier site's"))
    user.run("rename", "acme", "shop")
    assert (now.load().user, was.file.exists()) == ("ours", False)
