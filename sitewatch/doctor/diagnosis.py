"""What `doctor --json` prints, and the same as lines for a person."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from sitewatch.content.values import MutedPassage
from sitewatch.fetch.play import StepResult
from sitewatch.vocabulary import Cause
from sitewatch.wording.terminal import Line, Tone
from sitewatch.wording.text import count, one_line

StageName = Literal["login", "fetch", "parse", "normalise", "hash"]
Result = Literal["ok", "warning", "failed"]
_TONES: dict[str, Tone] = {"ok": "good", "warning": "warning", "failed": "bad"}
_SHOWN = 30  # lines in each list


class Stage(Struct, frozen=True):
    name: StageName
    result: Result
    message: str
    cause: Cause | None = None


class SectionSeen(Struct, frozen=True):
    id: str
    path: str
    hash: str
    text: str


class RegionMatch(Struct, frozen=True):
    name: str
    value: str | None  # None: it matches nothing
    amount: str | None = None
    currency: str | None = None


class UnstablePassage(Struct, frozen=True):
    """A passage that rotates, or that changes on nearly every check."""

    region: str
    evidence: str
    rule: str | None  # TOML
    mutes: str = ""  # the page's present text that the rule covers
    refusal: str = ""  # why there is no rule


class Diagnosis(Struct, kw_only=True):
    """What `doctor` found on one page."""

    url: str
    site: str | None  # whose rules applied
    watched: bool
    stages: list[Stage] = []  # up to the first that failed
    login_steps: list[StepResult] = []
    steps: list[StepResult] = []
    picture: str | None = None  # the path of a PNG of the page where a step or the login failed
    notes: list[str] = []
    sections: list[SectionSeen] = []
    muted: list[MutedPassage] = []
    regions: list[RegionMatch] = []
    unstable: list[UnstablePassage] = []

    @property
    def has_failed(self) -> bool:
        return any(stage.result == "failed" for stage in self.stages)


def diagnosis_lines(found: Diagnosis) -> Iterator[Line]:
    """A diagnosis as lines for a person."""
    rules = f"the rules of {found.site}" if found.site else "the default rules"
    standing = f"watched by {found.site}" if found.watched else f"not watched; read with {rules}"
    yield Line(f"{found.url} ({standing})", "heading")
    for stage in found.stages:
        cause = f"({stage.cause}) " if stage.cause else ""
        text = f"  {stage.name:<10} {stage.result:<8} {cause}{one_line(stage.message, 600)}"
        yield Line(text, _TONES[stage.result])
    for note in found.notes:
        yield Line(f"  {one_line(note, 600)}")
    yield from _listed("Login steps", [_step(*each) for each in enumerate(found.login_steps, 1)])
    yield from _listed("Steps", [_step(*each) for each in enumerate(found.steps, 1)])
    if found.picture:
        yield Line(f"  The page at that moment: {found.picture}")
    yield from _listed("Sections", [_section(section) for section in found.sections])
    yield from _listed("Muted", [_muted(passage) for passage in found.muted])
    yield from _listed("Regions", [_region(match) for match in found.regions])
    for passage in found.unstable[:_SHOWN]:
        yield from _unstable_lines(passage)


def _listed(title: str, lines: Sequence[Line]) -> Iterator[Line]:
    if lines:
        yield Line("")
        yield Line(f"{title} ({len(lines):,})", "heading")
    for line in lines[:_SHOWN]:
        yield Line(f"  {line.text}", line.tone)
    if len(lines) > _SHOWN:
        yield Line(f"  …and {len(lines) - _SHOWN:,} more, which `--json` lists.", "detail")


def _step(number: int, step: StepResult) -> Line:
    text = f"{number:>2} {step.result:<8} {one_line(step.step, 100)}  {one_line(step.message, 600)}"
    return Line(text.rstrip(), _TONES.get(step.result, "detail"))


def _section(section: SectionSeen) -> Line:
    """A section's own heading, indented by its depth, and the start of its text."""
    *above, name = (section.path or section.id).split(" › ")
    text = one_line(section.text.removeprefix(name), 70)
    return Line("  " * len(above) + one_line(name, 60) + (text and f": {text}"))


def _muted(passage: MutedPassage) -> Line:
    place = f" [{one_line(passage.selector, 50)}]" if passage.selector else ""
    return Line(f"{one_line(passage.reason, 150)}{place}: {one_line(passage.text, 70)}")


def _region(match: RegionMatch) -> Line:
    name = one_line(match.name, 60)
    if match.value is None:
        return Line(f"{name}: matches nothing", "bad")
    amount = " ".join(filter(None, (match.amount, match.currency)))
    lines = match.value.count("\n") + 1
    size = count(lines, "line") if lines > 1 else ""
    about = f"read as {amount}" if amount else size
    return Line(f"{name}: {one_line(match.value, 100)}" + (about and f" ({about})"))


def _unstable_lines(passage: UnstablePassage) -> Iterator[Line]:
    yield Line("")
    yield Line(f"Unstable: {one_line(passage.region, 100)}", "heading")
    yield Line(f"  {passage.evidence}", "warning")
    if passage.mutes:
        size = count(len(passage.mutes), "character")
        yield Line(f'  The rule covers {size} of the page: "{one_line(passage.mutes, 200)}"')
    if passage.rule:
        yield Line("  To mute it, put this below the site's keys, and try it with `replay`:")
        yield Line("")
        # At the margin, so that it can be pasted.
        yield from map(Line, passage.rule.splitlines())
    else:
        yield Line(f"  No rule is suggested. {passage.refusal}")
