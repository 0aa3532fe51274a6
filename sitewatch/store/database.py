"""The store's connection: opening it, transactions, and rows as typed values."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from sitewatch.errors import SitewatchError

FORMAT = 2  # the number of migrations
FILE_NAME = "sitewatch.db"
OLDEST_SQLITE = (3, 30, 0)  # the first with FILTER on an aggregate
_BUSY_SECONDS = 120
_SQL_TYPES = (str, int, float, bytes)
_GET_SQLITE = (
    "Upgrade the system's SQLite, or install sitewatch under a Python that brings its own, as"
    " those from uv and conda do."
)

Row = TypeVar("Row", bound=Struct)
Parameters = Sequence[object] | Mapping[str, object]

sqlite3.register_converter("JSON_TEXT", msgspec.json.decode)


class Store:
    """An open store in the folder `data`, which is created or brought up to date on opening.

    A scratch store need not survive a crash, and threads may take turns with it.
    """

    def __init__(self, data: Path, *, is_scratch: bool = False) -> None:
        self.path = data / FILE_NAME
        _refuse_old_sqlite()
        with explained(self.path):
            data.mkdir(parents=True, exist_ok=True)
            self.connection = sqlite3.connect(
                self.path,
                timeout=_BUSY_SECONDS,
                isolation_level=None,
                detect_types=sqlite3.PARSE_DECLTYPES,
                check_same_thread=not is_scratch,
            )
            try:
                if is_scratch:
                    self.execute("PRAGMA synchronous = OFF")
                if self._format() < FORMAT:
                    self._migrate()
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        if isinstance(error, sqlite3.Error):
            raise explain(self.path, error) from error

    def close(self) -> None:
        self.connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit all or nothing. IMMEDIATE, since a deferred one fails against another writer."""
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        finally:
            self.connection.rollback()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Every read within sees one state of the store, whatever a run commits meanwhile."""
        self.execute("BEGIN")
        try:
            yield
        finally:
            self.connection.rollback()

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        """The first column of every row."""
        return [row[0] for row in self.execute(sql, parameters)]

    def rows(self, kind: type[Row], sql: str, parameters: Parameters = ()) -> Iterator[Row]:
        """Each row as a `kind`, whose fields are the query's columns."""
        cursor = self.execute(sql, parameters)
        names = [column[0] for column in cursor.description]
        return (
            msgspec.convert(dict(zip(names, r, strict=True)), kind, strict=False) for r in cursor
        )

    def row(self, kind: type[Row], sql: str, parameters: Parameters = ()) -> Row | None:
        found = list(self.rows(kind, sql, parameters))
        return found[0] if found else None

    def put(self, table: str, values: Iterable[Struct], **columns: object) -> None:
        """Insert or replace a row for each value, with `columns` beside its fields."""
        for value in values:
            sql = _insert(table, value.__struct_fields__ + tuple(columns))
            fields = map(_storable, astuple(value))
            self.execute(sql, (*fields, *columns.values()))

    def update(self, table: str, key: str, old: Struct, new: Struct) -> None:
        """Write only the fields that differ, which spares the indexes on the others."""
        fields = zip(new.__struct_fields__, astuple(old), astuple(new), strict=True)
        if changed := {name: now for name, was, now in fields if was != now}:
            sql = f"UPDATE {table} SET {' = ?, '.join(changed)} = ? WHERE {key} = ?"
            self.execute(sql, (*map(_storable, changed.values()), getattr(old, key)))

    def _format(self) -> int:
        found: int = self.value("PRAGMA user_version")
        if found > FORMAT:
            raise SitewatchError(
                f"{self.path} was written by a newer sitewatch (format {found}; this one reads up"
                f" to {FORMAT}). Upgrade sitewatch. The store was left as it is."
            )
        return found

    def _migrate(self) -> None:
        from filelock import FileLock
        from sqlite_utils import Database

        from sitewatch.store.migrations import migrations

        with FileLock(self.path.with_name("migrate.lock")):
            if self._format() < FORMAT:
                # It takes effect only on a new file, and lets `prune` return space cheaply.
                self.execute("PRAGMA auto_vacuum = INCREMENTAL")
                self.execute("PRAGMA journal_mode = WAL")
                with self.transaction():
                    migrations.apply(Database(self.connection, execute_plugins=False))
                    self.execute(f"PRAGMA user_version = {FORMAT}")


def has_store(data: Path) -> bool:
    """Whether the folder has one already. To open it would make one."""
    return (data / FILE_NAME).exists()


def _refuse_old_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found, needed = (
            ".".join(map(str, v)) for v in (sqlite3.sqlite_version_info, OLDEST_SQLITE)
        )
        raise SitewatchError(
            f"This Python's SQLite {found} is too old: sitewatch needs {needed} or newer."
            f" {_GET_SQLITE}"
        )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns what the disk or SQLite refuses into an error that a user can act on."""
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise explain(path, error) from error


def is_damage(error: Exception) -> bool:
    """Whether SQLite found the file corrupt, or no database."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT"))


def explain(path: Path, error: Exception) -> SitewatchError:
    """An error that names the store, the cause and the next step."""
    name = getattr(error, "sqlite_errorname", "")
    if is_damage(error):
        step = "Restore it from a backup, or move it away to take a new baseline."
    elif name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        step = "Close the program that is writing to it, and run again."
    elif str(error).startswith(
        ("no such module: fts5", "no such function: json", "no such table: json")
    ):
        step = f"This Python's SQLite was built without FTS5 or JSON. {_GET_SQLITE}"
    else:
        step = (
            "Check the free space and the permissions there and in the temporary folder, and run"
            " again. Nothing that was stored is lost."
        )
    return SitewatchError(f"Cannot use {path}: {error}. {step}")


@cache
def _insert(table: str, columns: tuple[str, ...]) -> str:
    marks = ", ".join("?" * len(columns))
    return f"INSERT OR REPLACE INTO {table} ({', '.join(columns)}) VALUES ({marks})"


def _storable(value: object) -> object:
    if value is None or isinstance(value, _SQL_TYPES):
        return value
    return msgspec.json.encode(value, order="deterministic").decode()
