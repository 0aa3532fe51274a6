"""`diff`: two versions of a page, the two sides of an event, or two files, word by word."""

import mimetypes
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.config.model import PageRules, Site
from sitewatch.content import Capture, Change, Memory, Unreadable, extract, judge
from sitewatch.content.diff.words import Piece, word_diff
from sitewatch.content.walls import wall_among
from sitewatch.errors import UsageError
from sitewatch.events import Event, EventKind
from sitewatch.history import queries
from sitewatch.history.rotating import with_rotating_muted, with_still_figures
from sitewatch.history.versions import SHORTEST_REF, SHOWN_REF
from sitewatch.sitewide.state import Page
from sitewatch.store import journal
from sitewatch.store.database import Store
from sitewatch.store.events import events_starting
from sitewatch.store.journal import StoredVersion, capture_of
from sitewatch.vocabulary import Aspect, Cause, Confidence, Layer
from sitewatch.wording.terminal import Line
from sitewatch.wording.text import count, moment, one_line

MAX_FILE_SIZE = 100_000_000
_DATE = re.compile(r"\d{4}-\d\d-\d\d(T[\d:.]+Z?)?")
VERSION_NAME = re.compile(rf"[0-9a-fA-F]+|{_DATE.pattern}")  # a number, a reference or a date
_CONTEXT = 80  # characters of unchanged text beside a change
_LONGEST_UNCUT = 3 * _CONTEXT  # a cut keeps two contexts, so it must save about a third


class Side(Struct, frozen=True, kw_only=True):
    """One of the two things compared."""

    source: str  # a URL or a file
    number: int | None = None  # of the version
    at: str | None = None
    evidence_ref: str | None = None


class MarkedEdit(Struct, frozen=True, kw_only=True):
    """An edit, with its words marked as the same, removed or added."""

    kind: EventKind
    region: str
    previous_value: str | None
    current_value: str | None
    layer: Layer
    aspect: Aspect | None
    confidence: Confidence
    muted: str | None
    selector: str | None
    words: list[Piece]

    @classmethod
    def of(cls, change: Change | Event) -> "MarkedEdit":
        shared = {name: getattr(change, name) for name in cls.__struct_fields__ if name != "words"}
        return cls(**shared, words=word_diff(change.previous_value, change.current_value))


class Difference(Struct, frozen=True, kw_only=True):
    """What `diff --json` prints."""

    verdict: Literal["unchanged", "changed", "fault"]
    before: Side
    after: Side
    changes: list[MarkedEdit] = []
    muted: list[MarkedEdit] = []
    cause: Cause | None = None
    error: str | None = None


def between_versions(
    store: Store, site: Site, page: Page, before: str | None = None, after: str | None = None
) -> Difference:
    """Two stored versions of a page, compared under today's rules.

    `before` and `after` are each a `VERSION_NAME`. `after` defaults to the latest version, and
    `before` to the one before `after`.
    """
    versions = journal.versions_of(store, page.doc_id)
    if len(versions) <= 1:
        raise UsageError(
            f"{page.url} has {count(len(versions), 'version')}, so there is nothing to compare."
            " A check stores another when the page changes."
        )
    last = version_number(versions, after) if after else len(versions)
    first = version_number(versions, before) if before else max(last - 1, 1)
    recorded = [e for version in versions[first:last] for e in queries.edits_in(store, version)]
    old, new = (_stored_side(store, versions[number - 1], number) for number in (first, last))
    return _compare(old, new, page.rules(site), page.named, recorded)


def of_event(store: Store, event_id: str) -> Difference:
    """An event's two values as recorded, whatever the rules are today. An id's start will do."""
    found = events_starting(store, event_id.strip().lower())
    if len(found) != 1:
        raise UsageError(
            f"{event_id[:80]!r} is no page, and the id of no event or of several. Give a URL, two"
            " files, or an id that `sitewatch events` shows."
        )
    event = found[0]
    url, edits = event.source_url, [MarkedEdit.of(event)]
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
    """Two files, compared under the default rules."""
    return _compare(
        _file_side(before, after.name), _file_side(after, after.name), PageRules(), True, []
    )


def _compare(
    old: tuple[Side, Capture],
    new: tuple[Side, Capture],
    rules: PageRules,
    any_format: bool,
    recorded: list[Event],
) -> Difference:
    """The difference of two captures. `recorded` are the edits that runs found between them."""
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
    # A stored version is content, whatever it looks like: a run or the user took it for that.
    if not old[0].number and (walled := wall_among(*versions)):
        index, wall = walled
        return replace(blank, cause=wall.cause, error=f"{(old, new)[index][0].source}: {wall}")
    memory = with_still_figures(Memory(), recorded)
    found = judge(versions[0], versions[1], rules, memory=memory).changes
    edits = [MarkedEdit.of(change) for change in with_rotating_muted(found, recorded)]
    changes, muted = [e for e in edits if not e.muted], [e for e in edits if e.muted]
    compared = replace(blank, changes=changes, muted=muted)
    if empty := versions[1].empty_regions:
        error = f"Nothing in the later version matches {', '.join(map(repr, empty))}."
        return replace(compared, cause="region_empty", error=error)
    return replace(compared, verdict="changed" if changes else "unchanged")


def version_number(versions: list[StoredVersion], text: str) -> int:
    """The number of the version that `text` names. A date names the one at that day's end."""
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


def _stored_side(store: Store, version: StoredVersion, number: int) -> tuple[Side, Capture]:
    capture = capture_of(store, version)
    if capture is None:
        raise UsageError(f"The capture of version {number} is no longer kept. Choose a later one.")
    side = Side(source=capture.url, number=number, at=version.at, evidence_ref=version.capture)
    return side, capture


def _file_side(path: Path, name: str) -> tuple[Side, Capture]:
    """A file as a capture. Both get one `name`: the region of their changes, except in HTML."""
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


def difference_rows(difference: Difference, *, with_muted: bool) -> Iterator[list[Line]]:
    """The difference for a person. Each row is one line in several tones."""
    yield [Line(f"--- {_side_label(difference.before)}", "bad")]
    yield [Line(f"+++ {_side_label(difference.after)}", "good")]
    for edit in difference.changes + (difference.muted if with_muted else []):
        yield []
        about = f"muted: {one_line(edit.muted, 200)}" if edit.muted else edit.layer
        yield [Line(one_line(edit.region, 200), "heading"), Line(f"  ({about})", "detail")]
        yield marked(edit.words)
    yield []
    yield [_conclusion(difference, with_muted)]


def marked(words: list[Piece], indent: str = "  ") -> list[Line]:
    """Words as one row, marked as by `git diff --word-diff`: [-removed-]{+added+}."""
    row = [Line(indent)]
    for at, piece in enumerate(words):
        text = piece.text
        if piece.kind == "same":
            text = _shortened(text, is_first=at == 0, is_last=at == len(words) - 1)
        text = text.replace("\n", f"\n{indent}")
        if piece.kind == "same":
            row.append(Line(text))
        elif piece.kind == "removed":
            row.append(Line(f"[-{text}-]", "bad"))
        else:
            row.append(Line(f"{{+{text}+}}", "good"))
    return row


def _shortened(text: str, *, is_first: bool, is_last: bool) -> str:
    """Long unchanged text, cut down to the ends that touch a change."""
    if len(text) <= _LONGEST_UNCUT:
        return text
    head, tail = text[:_CONTEXT].rsplit(" ", 1)[0], text[-_CONTEXT:].split(" ", 1)[-1]
    if is_first and not is_last:
        return f"… {tail}"
    return f"{head} …" if is_last else f"{head} … {tail}"


def _side_label(side: Side) -> str:
    parts = [
        side.source,
        side.number and f"version {side.number}",
        side.at and f"{moment(side.at)} UTC",
        side.evidence_ref and side.evidence_ref[:SHOWN_REF],
    ]
    return "  ".join(part for part in parts if part)


def _conclusion(difference: Difference, with_muted: bool) -> Line:
    if difference.error:
        return Line(f"Fault ({difference.cause}): {difference.error}", "bad")
    text = count(len(difference.changes), "change") if difference.changes else "No change"
    if difference.muted:
        text += f", {len(difference.muted):,} muted" + ("" if with_muted else " (see --muted)")
    return Line(text + ".", "detail")
