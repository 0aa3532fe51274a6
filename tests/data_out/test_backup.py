import shutil
import sqlite3
from contextlib import closing

from sitewatch.store import locks
from sitewatch.store.database import Store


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
