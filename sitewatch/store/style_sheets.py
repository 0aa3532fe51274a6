"""What came of the requests for each site's style sheets, so that none is made again."""

from collections.abc import Sequence

from sitewatch.sitewide.style_sheets import StyleSheet
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging

_MOST_FAILED = 1000  # that are remembered of a site. The others go when their files are pruned.


def of_site(store: Store, site: str) -> list[StyleSheet]:
    """In the order in which they were tried."""
    sql = "SELECT * FROM style_sheets WHERE site = ? ORDER BY rowid"
    return list(store.rows(StyleSheet, sql, [site]))


def save(staging: Staging, sheets: Sequence[StyleSheet]) -> None:
    if not sheets:
        return
    for sheet in sheets:
        staging.commit_capture(sheet.digest)
    staging.store.put("style_sheets", sheets, site=staging.site)
    sql = """DELETE FROM style_sheets WHERE rowid IN (SELECT rowid FROM style_sheets
        WHERE site = ? AND digest IS NULL ORDER BY rowid DESC LIMIT -1 OFFSET ?)"""
    staging.store.execute(sql, [staging.site, _MOST_FAILED])
