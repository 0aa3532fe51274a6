"""What `replay --json` prints for a site, and the same as lines for a person."""

from collections.abc import Iterator

from msgspec import Struct

from sitewatch.events import Event
from sitewatch.vocabulary import Cause
from sitewatch.wording.events import event_lines
from sitewatch.wording.terminal import Line, Tone
from sitewatch.wording.text import count, moment, one_line

_SHOWN = 25


class ReplayFault(Struct, frozen=True, kw_only=True):
    """Stored captures of one page that today's rules fail on, in one way."""

    url: str
    cause: Cause
    error: str
    since: str
    count: int = 1


class Replay(Struct, kw_only=True):
    site: str
    pages: int = 0
    versions: int = 0  # compared with the one before
    kept: list[Event] = []  # reported then, and today
    silenced: list[Event] = []  # reported then only; `muted` holds today's reason
    new: list[Event] = []  # reported today only, so without an id
    faults: list[ReplayFault] = []


def replay_lines(replay: Replay) -> Iterator[Line]:
    if not replay.versions and not replay.faults:
        yield Line(f"{replay.site}: no stored change to replay.", "heading")
        return
    today, then = len(replay.kept) + len(replay.new), len(replay.kept) + len(replay.silenced)
    yield Line(
        f"{replay.site}: today's rules report {count(today, 'event')} where {then:,}"
        f" {'was' if then == 1 else 'were'} reported ({count(replay.versions, 'version')} of"
        f" {count(replay.pages, 'page')})",
        "heading",
    )
    yield from _group("Reported as before", replay.kept, "plain")
    yield from _group("No longer reported", replay.silenced, "warning")
    yield from _group("Newly reported", replay.new, "good")
    for fault in replay.faults[:_SHOWN]:
        yield Line(
            f"  Fault ({fault.cause}) in {count(fault.count, 'capture')} of {fault.url}, first on"
            f" {moment(fault.since)} UTC. {one_line(fault.error, 400)}",
            "bad",
        )
    if len(replay.faults) > _SHOWN:
        yield Line(f"  …and {len(replay.faults) - _SHOWN:,} more faults, which `--json` lists.")


def _group(title: str, events: list[Event], tone: Tone) -> Iterator[Line]:
    if events:
        yield Line(f"  {title} ({len(events):,})", tone)
    if len(events) > _SHOWN:
        yield Line(f"    …{len(events) - _SHOWN:,} earlier, which `--json` lists, and:", "detail")
    for event in events[-_SHOWN:]:
        yield from event_lines(event, "    ")
