"""Attachments: the further files that belong to a page's capture, such as its style sheets.

A file is kept as a capture is, once under its digest. So a check stages one with `Staging.keep`
and names it in `Outcome.attachments`, and `Staging.body_of` or `captures.body_of` reads it.
"""

from collections.abc import Mapping

import msgspec

from sitewatch.sitewide.outcome import Attachment, Role
from sitewatch.sitewide.state import Baseline, Page
from sitewatch.store.captures import digest_of
from sitewatch.store.database import Store
from sitewatch.store.journal import StoredVersion
from sitewatch.store.staging import Staging

Files = tuple[Attachment, ...]

_ID_LENGTH = 20
_INSERT = "INSERT INTO attachments (site, doc_id, capture, role, list, run_id, at)"
_LATEST = """SELECT role, list, max(id) FROM attachments
    WHERE capture = ? AND doc_id = ? GROUP BY role"""


def of_capture(store: Store, capture: str, role: Role, doc_id: str | None = None) -> Files:
    """The latest files of a role. Several pages may have one capture: `doc_id`'s come first."""
    sql = """SELECT files FROM attachments JOIN attachment_lists USING (site, list)
        WHERE capture = ? AND role = ? ORDER BY doc_id IS ? DESC, id DESC LIMIT 1"""
    return msgspec.convert(store.value(sql, [capture, role, doc_id]) or (), Files)


def of_version(store: Store, version: StoredVersion) -> dict[Role, Files]:
    """The files of each role, as the version's run left them, or else as they are now."""
    sql = """SELECT role, files FROM attachments JOIN attachment_lists USING (site, list)
        WHERE capture = ? AND doc_id = ? ORDER BY run_id = ?, id"""
    found = dict(store.execute(sql, [version.capture, version.doc_id, version.run_id]))
    return msgspec.convert(found, dict[Role, Files])


def save(
    staging: Staging, page: Page, earlier: Baseline | None, named: Mapping[Role, Files]
) -> None:
    """Gives the page's baseline the `named` files, and in other roles those that `earlier` had."""
    store, baseline = staging.store, page.baseline
    assert baseline
    lists = _lists(store, earlier.capture, page.doc_id) if earlier else {}
    for role, files in named.items():
        if files or role in lists:
            lists[role] = _save_list(staging, page.site, files)
    present = _lists(store, baseline.capture, page.doc_id)
    for role, name in lists.items():
        if present.get(role) != name:
            row = [page.site, page.doc_id, baseline.capture, role, name, page.run_id]
            store.execute(f"{_INSERT} VALUES (?, ?, ?, ?, ?, ?, ?)", [*row, page.checked_at])


def hand_over(store: Store, old: Page, new: Page) -> None:
    """Gives a page that goes on under another doc_id the attachments of its baseline."""
    assert old.baseline
    sql = f"""{_INSERT} SELECT site, ?, capture, role, list, run_id, at FROM attachments
        WHERE capture = ? AND doc_id = ? ORDER BY id"""
    store.execute(sql, [new.doc_id, old.baseline.capture, old.doc_id])


def _lists(store: Store, capture: str, doc_id: str) -> dict[Role, str]:
    return {role: name for role, name, _ in store.execute(_LATEST, [capture, doc_id])}


def _save_list(staging: Staging, site: str, files: Files) -> str:
    """Stores the files and the list of them, and returns the list's name."""
    encoded = msgspec.json.encode(files)
    name = digest_of(encoded)[:_ID_LENGTH]
    sql = "INSERT OR IGNORE INTO attachment_lists (site, list, files) VALUES (?, ?, ?)"
    if staging.store.execute(sql, [site, name, encoded.decode()]).rowcount:
        for file in files:
            staging.commit_capture(file.digest)
    return name
