import sqlite3

import pytest

from sitewatch.errors import SitewatchError
from sitewatch.store.database import Store


def test_an_old_sqlite_is_named_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 26, 0))
    with pytest.raises(SitewatchError, match=r"SQLite 3\.26\.0 is too old.* needs 3\.\d+.*Upgrade"):
        Store(tmp_path / "data")
    assert list(tmp_path.iterdir()) == []


def test_an_sqlite_without_full_text_search_is_named(tmp_path):
    with pytest.raises(SitewatchError, match="built without FTS5"), Store(tmp_path):
        raise sqlite3.OperationalError("no such module: fts5")
