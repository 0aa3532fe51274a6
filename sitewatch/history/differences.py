"""What `diff` compares: two versions of a page, the two sides of an event, or two files."""

import mimetypes
import re
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import replace

from sitewatch.config.model import PageRules, Site
from sitewatch.content import Capture, Sighting, Unreadable, extract, judge
from sitewatch.errors import UsageError
from sitewatch.events import Event
from sitewatch.history.difference import Difference, Edit, Side
from sitewatch.history.rotation import with_rotation_muted
from sitewatch.history.versions import SHORTEST_REF, capture_of
from sitewatch.sitewide.state import Page
from sitewatch.store import history, journal
from sitewatch.store.database import Store
from sitewatch.store.events import events_starting
from sitewatch.store.journal import StoredVersion
from sitewatch.wording.text import count

MAX_FILE_SIZE = 100_000_000
_DATE = re.compile(r"\d{4}-\d\d-\d\d(T[\d:.]+Z?)?")
VERSION = re.compile(rf"[0-9a-fA-F]+|{_DATE.pattern}")


def between_versions(
    store: Store, site: Site, page: Page, before: str | None = None, after: str | None = None
) -> Difference:
    """Under today's rules. Without `after`, up to the latest; without either, the last two."""
    versions = journal.versions_of(store, page.doc_id)
    if len(versions) < 2:
        raise UsageError(
            f"{page.url} has {count(len(versions), 'version')}, so there is nothing to compare."
            " A check stores another when the page changes."
        )
    last = _number(versions, after) if after else len(versions)
    first = _number(versions, before) if before else max(last - 1, 1)
    recorded = [e for version in versions[first:last] for e in history.edits_in(store, version)]
    old, new = (_stored(store, versions[number - 1], number) for number in (first, last))
    return _compared(old, new, page.rules(site), page.named, recorded)


def of_event(store: Store, event_id: str) -> Difference:
    """As it was recorded, whatever the rules are today. The start of an id will do."""
    found = events_starting(store, event_id.strip().lower())
    if len(found) != 1:
        raise UsageError(
            f"{event_id[:80]!r} is no page, and the id of no event or of several. Give a URL, two"
            " files, or an id that `sitewatch events` shows."
        )
    event = found[0]
    url, edits = event.source_url, [Edit.of(event)]
    return Difference(
        verdict="unchanged" if event.muted else "changed",
        before=Side(
            source=url, at=event.previous_observed_at, evidence_ref=event.previous_evidence_ref
        ),
        after=Side(source=url, at=event.observed_at, evidence_ref=event.evidence_ref),
        changes=[] if event.muted else edits,
        muted=edits if event.muted else [],
    )


def between_files(before: Path, after: Path) -> Difference:
    return _compared(_file(before, after.name), _file(after, after.name), PageRules(), True, [])


def _compared(
    old: tuple[Side, Capture],
    new: tuple[Side, Capture],
    rules: PageRules,
    any_format: bool,
    recorded: list[Event],
) -> Difference:
    blank = Difference(verdict="fault", before=old[0], after=new[0])
    versions = []
    for side, capture in (old, new):
        name = f"Version {side.number}" if side.number else side.source
        try:
            versions.append(extract(capture, rules, any_format))
        except Unreadable as problem:
            return replace(blank, cause=problem.cause, error=f"{name}: {problem.message}")
        if versions[-1].not_found:
            return replace(blank, cause="blocked", error=f'{name} is a "not found" page.')
    found = judge(versions[0], versions[1], rules, seen=Sighting("", "")).changes
    edits = [Edit.of(change) for change in with_rotation_muted(found, recorded)]
    changes, muted = [e for e in edits if not e.muted], [e for e in edits if e.muted]
    compared = replace(blank, changes=changes, muted=muted)
    if empty := versions[1].empty_regions:
        error = f"Nothing in the later version matches {', '.join(map(repr, empty))}."
        return replace(compared, cause="region_empty", error=error)
    return replace(compared, verdict="changed" if changes else "unchanged")


def _number(versions: list[StoredVersion], text: str) -> int:
    """A date names the version that the page had at its end."""
    text = text.strip()
    numbered = list(enumerate(versions, 1))
    if _DATE.fullmatch(text):
        found = [number for number, version in numbered if version.at[: len(text)] <= text]
    elif len(text) >= SHORTEST_REF:
        found = [number for number, v in numbered if v.capture.startswith(text.lower())]
    else:
        found = [number for number, _ in numbered if str(number) == text]
    if not found:
        raise UsageError(
            f"The page has no version {text[:80]!r}. Give a number from 1 to {len(versions)}, a"
            f" date from {versions[0].at[:10]} on, or a reference that `sitewatch history` shows."
        )
    return found[-1]


def _stored(store: Store, version: StoredVersion, number: int) -> tuple[Side, Capture]:
    capture = capture_of(store, version)
    if capture is None:
        raise UsageError(f"The capture of version {number} is no longer kept. Choose a later one.")
    side = Side(source=capture.url, number=number, at=version.at, evidence_ref=version.capture)
    return side, capture


def _file(path: Path, name: str) -> tuple[Side, Capture]:
    """Both files get one `name`, which is the region of their changes unless they are HTML."""
    try:
        with path.open("rb") as stream:
            body = stream.read(MAX_FILE_SIZE + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Name two files.") from None
    if len(body) > MAX_FILE_SIZE:
        raise UsageError(f"{path} is over the limit of {MAX_FILE_SIZE:,} bytes. Compare a part.")
    kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
    url = "https://example.org/" + ("" if kind == "text/html" else quote(name, errors="replace"))
    return Side(source=str(path)), Capture(url, body, kind)
