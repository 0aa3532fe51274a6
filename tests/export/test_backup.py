import shutil
import sqlite3
from contextlib import closing

import pytest

from sitewatch.store import locks
from sitewatch.store.database import Store
from tests.sites import html


def test_a_backup_during_a_run_holds_what_was_committed(watched):
    data = watched.folder / "data"
    with locks.turn(data, "full"), Store(data) as store:
        store.execute("UPDATE event_log SET selector = 'only in the write-ahead log'")
        events = watched.events()
        with store.transaction():
            store.execute("DELETE FROM event_log")
            watched.run("backup", "copies/")
    [copy] = (watched.folder / "copies").iterdir()
    assert copy.name == "sitewatch-2026-03-03T070300Z.db"
    shutil.rmtree(data)
    data.mkdir()
    copy.rename(data / "sitewatch.db")
    assert watched.events() == events != []
    assert watched.query("PRAGMA journal_mode") == [("wal",)]
    assert watched.query("PRAGMA auto_vacuum") == [(2,)]


def test_a_backup_replaces_an_older_backup_and_nothing_else(watched):
    (watched.folder / "notes.txt").write_text("mine")
    watched.run("backup", "copy.db")
    watched.run("backup", "copy.db")
    assert "not a backup" in watched.run("backup", "notes.txt", status=2).err
    with closing(sqlite3.connect(watched.folder / "customers.db")) as theirs:
        theirs.execute("CREATE TABLE customers (name)")
    assert "not a backup" in watched.run("backup", "customers.db", status=2).err
    assert "would overwrite" in watched.run("backup", "data/sitewatch.db", status=2).err


def test_a_damaged_store_does_not_replace_a_good_backup(watched):
    watched.run("backup", "copy.db")
    [(root,)] = watched.query("SELECT rootpage FROM sqlite_master WHERE name = 'event_log'")
    with (watched.folder / "data" / "sitewatch.db").open("r+b") as file:
        file.seek((root - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert "damaged" in watched.run("backup", "copy.db", status=1).err
    with closing(sqlite3.connect(watched.folder / "copy.db")) as copy:
        assert copy.execute("SELECT count(*) FROM events").fetchone()[0] > 0
    assert not list(watched.folder.glob(".*partial*"))


def test_there_is_no_backup_of_nothing(user):
    user.configure("https://acme.example/")
    assert "no store yet" in user.run("backup", "copy.db", status=2).err


def restore(user, backup):
    shutil.rmtree(user.folder / "data")
    (user.folder / "data").mkdir()
    shutil.copy(user.folder / backup, user.folder / "data" / "sitewatch.db")


@pytest.fixture
def edited(user, server):
    """A page that was edited once, with a backup from before and one from after."""
    server["/"] = html("Plans", "<p>Support is by mail.</p>")
    user.configure(server.url(), crawl=False)
    user.check()
    user.run("backup", "older.db")
    server["/"] = html("Plans", "<p>Support is by telephone.</p>")
    user.check()
    user.run("backup", "nightly.db")
    return user


def assert_spared(user, name, *command, status=2):
    """Returns the error."""
    before = (user.folder / name).read_bytes()
    said = user.run(*command, name, status=status).err
    assert (user.folder / name).read_bytes() == before
    return said


def test_an_emptied_store_replaces_no_backup_and_no_export(watched):
    commands = {"a.db": ["backup"], "a.csv": ["export", "events", "-o"], "a.gz": ["export", "warc"]}
    for name, command in commands.items():
        watched.run(*command, name)
    watched.run("export", "markdown", "kb")
    (watched.folder / "data" / "sitewatch.db").write_bytes(b"")
    for name, command in commands.items():
        assert_spared(watched, name, *command)
    assert "is empty" in watched.run("export", "markdown", "kb", status=2).err
    assert "is empty" in watched.run("backup", "copies/", status=2).err
    assert not (watched.folder / "copies").exists()


def test_a_store_that_started_afresh_replaces_no_backup_and_no_archive(edited):
    edited.run("export", "warc", "pages.warc.gz")
    edited.run("export", "warc", "pages.warc.gz")
    shutil.rmtree(edited.folder / "data")
    for _ in range(3):  # fewer checks than the backup has, as many, and more
        edited.check()
        assert "holds history" in assert_spared(edited, "nightly.db", "backup")
    assert "older captures" in assert_spared(edited, "pages.warc.gz", "export", "warc")
    edited.run("backup", "another.db")


def test_a_restored_store_replaces_its_own_backup_but_no_later_one(edited):
    restore(edited, "older.db")
    for _ in range(2):  # behind the later backup, then level with it
        assert "holds history" in assert_spared(edited, "nightly.db", "backup")
        edited.check()
    edited.run("backup", "older.db")
    assert sorted(file.name for file in edited.folder.glob("*.db*")) == ["nightly.db", "older.db"]


def test_a_store_that_was_pruned_to_the_bone_still_replaces_its_backup(edited, server):
    edited.configure(server.url(), crawl=False, keep_checks="0s", keep_history="0s")
    edited.check()
    edited.run("prune")
    edited.run("backup", "nightly.db")
    restore(edited, "nightly.db")
    assert edited.query("SELECT count(*) FROM checks") == [(0,)]


def test_a_damaged_backup_is_replaced(edited):
    file = edited.folder / "nightly.db"
    file.write_bytes(file.read_bytes()[:200])
    edited.run("backup", "nightly.db")
    restore(edited, "nightly.db")
    assert len(edited.events()) == 1


def test_a_store_whose_index_has_lost_rows_replaces_no_backup(edited):
    with closing(sqlite3.connect(edited.folder / "data" / "sitewatch.db")) as db, db:
        db.execute("CREATE INDEX lossy ON versions (at) WHERE kind = 'changed'")
        db.execute("PRAGMA writable_schema = ON")
        sql = "CREATE INDEX lossy ON versions (at)"
        db.execute("UPDATE sqlite_master SET sql = ? WHERE name = 'lossy'", [sql])
    assert "damaged" in assert_spared(edited, "nightly.db", "backup", status=1)


def test_no_export_or_report_overwrites_a_backup_or_the_store(edited):
    for command in (["export", "pages", "-o"], ["export", "warc"], ["check", "--report"]):
        for name in ("nightly.db", "data/sitewatch.db", "sitewatch.toml"):
            assert "would overwrite" in assert_spared(edited, name, *command)
