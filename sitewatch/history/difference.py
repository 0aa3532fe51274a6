"""Two captures compared: what `diff --json` prints, and the same in marked words."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from sitewatch.content.diff.words import Piece, word_diff
from sitewatch.content.values import Change
from sitewatch.events import Event, EventKind
from sitewatch.history.history_lines import SHORT_REF
from sitewatch.vocabulary import Cause, Confidence, Layer
from sitewatch.wording.terminal import Line
from sitewatch.wording.text import count, moment, one_line

_CONTEXT = 80  # characters of unchanged text beside a change


class Side(Struct, frozen=True, kw_only=True):
    source: str  # a URL or a file
    number: int | None = None  # of the version
    at: str | None = None
    evidence_ref: str | None = None


class Edit(Struct, frozen=True, kw_only=True):
    kind: EventKind
    region: str
    previous_value: str | None
    current_value: str | None
    layer: Layer
    confidence: Confidence
    muted: str | None
    selector: str | None
    words: list[Piece]

    @classmethod
    def of(cls, change: Change | Event) -> "Edit":
        shared = {name: getattr(change, name) for name in cls.__struct_fields__ if name != "words"}
        return cls(**shared, words=word_diff(change.previous_value, change.current_value))


class Difference(Struct, frozen=True, kw_only=True):
    verdict: Literal["unchanged", "changed", "fault"]
    before: Side
    after: Side
    changes: list[Edit] = []
    muted: list[Edit] = []
    cause: Cause | None = None
    error: str | None = None


def difference_rows(difference: Difference, *, with_muted: bool) -> Iterator[list[Line]]:
    """Each row is one line in several tones. Its marks tell as much as its colours."""
    yield [Line(f"--- {_side(difference.before)}", "bad")]
    yield [Line(f"+++ {_side(difference.after)}", "good")]
    for edit in difference.changes + (difference.muted if with_muted else []):
        yield []
        about = f"muted: {one_line(edit.muted, 200)}" if edit.muted else edit.layer
        yield [Line(one_line(edit.region, 200), "heading"), Line(f"  ({about})", "detail")]
        yield marked(edit.words)
    yield []
    yield [_conclusion(difference, with_muted)]


def marked(words: list[Piece], indent: str = "  ") -> list[Line]:
    """As `git diff --word-diff` marks them: [-removed-]{+added+}."""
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
    if len(text) <= 3 * _CONTEXT:
        return text
    head, tail = text[:_CONTEXT].rsplit(" ", 1)[0], text[-_CONTEXT:].split(" ", 1)[-1]
    if is_first and not is_last:
        return f"… {tail}"
    return f"{head} …" if is_last else f"{head} … {tail}"


def _side(side: Side) -> str:
    parts = [
        side.source,
        side.number and f"version {side.number}",
        side.at and f"{moment(side.at)} UTC",
        side.evidence_ref and side.evidence_ref[:SHORT_REF],
    ]
    return "  ".join(part for part in parts if part)


def _conclusion(difference: Difference, with_muted: bool) -> Line:
    if difference.error:
        return Line(f"Fault ({difference.cause}): {difference.error}", "bad")
    text = count(len(difference.changes), "change") if difference.changes else "No change"
    if difference.muted:
        text += f", {len(difference.muted):,} muted" + ("" if with_muted else " (see --muted)")
    return Line(text + ".", "detail")
