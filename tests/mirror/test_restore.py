"""The mirror shows the site, also when the store knows less than the mirror does."""

import shutil

from tests.server import Reply
from tests.sites import html, publish


def restore(user):
    shutil.rmtree(user.folder / "data")
    (user.folder / "data").mkdir()
    shutil.copy(user.folder / "nightly.db", user.folder / "data" / "sitewatch.db")


def go_on_and_back(user, server):
    """The site changes in every way, is checked, and then becomes what it was."""
    publish(server, "/a", "/later")
    server["/a"] = html("/a", "<p>A passing offer.</p>")
    server["/robots.txt"] = Reply("User-agent: *\nDisallow: /x\n", type="text/plain")
    del server["/b"]
    user.check()
    publish(server, "/a", "/b")
    del server["/later"], server["/robots.txt"]


def test_what_changed_after_the_backup_and_changed_back_is_undone(user, server, mirror):
    user.check()
    user.run("backup", "nightly.db")
    shutil.copy(user.folder / "data" / "sitewatch.db", user.folder / "nightly.db")  # as a snapshot
    mirror.commit("acme/README.md", "Mine")
    before = mirror.git("rev-parse", "main:")
    go_on_and_back(user, server)
    assert mirror.git("rev-parse", "main:") != before
    restore(user)
    user.check("quick")
    assert mirror.git("rev-parse", "main:") == before
    user.check()
    assert len(mirror.subjects()) == 4


def test_the_remote_follows_when_the_folder_was_restored_too(user, server, mirror, remote):
    user.check()
    user.run("backup", "nightly.db")
    shutil.copytree(mirror.folder, user.folder / "saved")
    before = remote.git("rev-parse", "main:")
    go_on_and_back(user, server)
    restore(user)
    mirror.delete()
    (user.folder / "saved").rename(mirror.folder)
    user.check()
    assert remote.git("rev-parse", "main:") == before


def test_a_folder_that_was_set_back_catches_up_without_news(user, server, mirror):
    user.check()
    server["/a"] = html("/a", "<p>A lasting offer.</p>")
    user.check()
    mirror.git("reset", "--hard", "HEAD~")
    user.check()
    assert "A lasting offer." in mirror.file("a.md").read_text()


def test_a_page_that_a_fresh_store_could_not_read_goes_once_it_is_gone(user, server, mirror):
    user.check()
    shutil.rmtree(user.folder / "data")
    server["/b"] = Reply(status=500)
    user.check()
    assert "b.md" in mirror.files()
    del server["/b"]
    user.check()
    assert mirror.files() == ["a.md", "index.md"]
