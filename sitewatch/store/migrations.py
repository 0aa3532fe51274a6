"""The store's format, step by step. A released step is never edited: add another."""

from importlib.resources import files

from sqlite_utils import Database, Migrations

from sitewatch.store.format2_memory import convert_memories
from sitewatch.store.format2_review import index_events

migrations = Migrations("sitewatch")


@migrations()
def first_schema(db: Database) -> None:
    for script in sorted(files(__package__).joinpath("format1").iterdir(), key=str):
        db.executescript(script.read_text(encoding="utf-8"))


@migrations()
def second_schema(db: Database) -> None:
    db.executescript(files(__package__).joinpath("format2.sql").read_text(encoding="utf-8"))
    convert_memories(db)
    index_events(db)
