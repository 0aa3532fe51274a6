"""From two checks of a page to the result of each stage: fetch, parse, normalise and hash."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from sitewatch.config.model import Region, Site
from sitewatch.content import Change, Sighting, judge, muted_passages
from sitewatch.content.amounts import as_text
from sitewatch.content.mutes.proposal import propose
from sitewatch.content.mutes.reach import reach_of, unmuted
from sitewatch.content.regions.reading import amounts_in
from sitewatch.content.values import MutedPassage, Reading
from sitewatch.doctor.diagnosis import (
    Diagnosis,
    RegionMatch,
    SectionSeen,
    Stage,
    StageName,
    UnstablePassage,
)
from sitewatch.doctor.probe import CheckResult
from sitewatch.history.suggestions import as_toml, match_for
from sitewatch.items import CaptureItem
from sitewatch.sitewide.events import edit_event
from sitewatch.vocabulary import Cause
from sitewatch.wording.events import both_values
from sitewatch.wording.text import count, one_line

_MISSING = "Runs list such a page as missing. Check the address, or `sitewatch forget` it."


def add_stages(found: Diagnosis, site: Site, checks: list[CheckResult]) -> None:
    """Add to `found` the stages up to the first that fails, and what they saw."""
    for stage in _stages(found, site, checks):
        found.stages.append(stage)
        if stage.result == "failed":
            return


def _stages(found: Diagnosis, site: Site, checks: list[CheckResult]) -> Iterator[Stage]:
    first = checks[0]
    yield _failure_at(first, "fetch") or _fetch_stage(first, found.url)
    assert first.item
    yield _failure_at(first, "parse") or _parse_stage(first.item)
    yield _failure_at(first, "normalise") or _normalise_stage(found, first.item)
    yield _hash_stage(found, site, *checks)
    found.muted[:0] = _muted_by_memory(first.outcome.changes)
    if edits := [change for change in first.outcome.changes if not change.muted]:
        found.notes.append(
            f"It differs from the stored version in {count(len(edits), 'place')}, such as"
            f" {one_line(edits[0].region, 80)!r}. The next check that reads it will judge that."
        )


def _muted_by_memory(changes: Iterable[Change]) -> Iterator[MutedPassage]:
    """The differences from the stored version that the page's past speaks against."""
    for change in (each for each in changes if each.muted_evidence):
        text = change.current_value or change.previous_value or ""
        yield MutedPassage(text, f"{change.muted} ({change.muted_evidence})", change.selector or "")


def _failure_at(check: CheckResult, name: StageName) -> Stage | None:
    """The stage `name` as failed, if that is where the check failed."""
    if check.outcome.baseline:
        return None
    stage, message, cause = _failure(check)
    return Stage(name, "failed", message, cause) if stage == name else None


def _failure(check: CheckResult) -> tuple[StageName, str, Cause | None]:
    """For a check that gave no content: the stage that stopped it, a message and the cause."""
    outcome, failure = check.outcome, check.outcome.failure
    if failure:
        stage: StageName = "normalise" if failure.cause == "region_empty" else "parse"
        return stage if check.item else "fetch", failure.message, failure.cause
    if outcome.result == "redirected":
        moved = f"It redirects to {outcome.target}, so runs list it as moved. Run doctor on that."
        return "fetch", moved, None
    if outcome.result == "no_document":
        return "fetch", "It is no document. Name it under `pages` to watch its bytes.", None
    if outcome.reason != "soft_404":
        return "fetch", f"The server answered {outcome.status}. {_MISSING}", None
    if check.item and not outcome.shows_home:
        return "parse", f'The page says "not found" with status {outcome.status}. {_MISSING}', None
    return "fetch", f"It leads to the home page. {_MISSING}", None


def _fetch_stage(check: CheckResult, url: str) -> Stage:
    assert check.item
    outcome, capture = check.outcome, check.item.capture
    parts = [
        f"HTTP {outcome.status}" + (" to a POST" if check.item.rules.post else ""),
        capture.content_type or "no content type",
        f"{count(len(capture.body), 'byte')} in {outcome.elapsed_ms:,} ms",
    ]
    parts += [f"from {capture.url}"] if capture.url not in (url, url.partition("#")[0]) else []
    if (baseline := outcome.baseline) and baseline.rendered:
        parts.append("rendered in a browser")
    elif baseline and not baseline.post:
        names = {"ETag": baseline.etag, "Last-Modified": baseline.last_modified}
        validators = " and ".join(name for name, value in names.items() if value)
        parts.append(f"with {validators or 'no validators, so each check downloads it'}")
    return Stage("fetch", "ok", ", ".join(parts))


def _parse_stage(item: CaptureItem) -> Stage:
    if item.version is None:
        return Stage("parse", "ok", "It is a readable document.")
    title = f'"{one_line(item.version.title, 100)}"' if item.version.title else "No title"
    return Stage("parse", "ok", f"{title}, {count(len(item.version.links), 'link')}")


def _normalise_stage(found: Diagnosis, item: CaptureItem) -> Stage:
    """The stage's result. It also adds the sections, muted text and regions to `found`."""
    version = item.version
    assert version
    found.sections = [SectionSeen(s.id, s.path, s.hash, s.text) for s in version.sections]
    found.muted = muted_passages(version)
    readings = {reading.name: reading for reading in version.readings}
    found.regions = [
        _region_match(region, readings.get(region.name)) for region in item.rules.regions
    ]
    if version.empty_regions:
        message = (
            f"Nothing matches {', '.join(map(repr, version.empty_regions))}. Mend the locator; the"
            " sections below show what the page holds now."
        )
        return Stage("normalise", "failed", message, "region_empty")
    length = sum(len(section.text) for section in version.sections)
    sections = count(len(version.sections), "section")
    return Stage("normalise", "ok", f"{sections}, {count(length, 'character')} watched")


def _region_match(region: Region, reading: Reading | None) -> RegionMatch:
    if reading is None or reading.is_empty:
        return RegionMatch(region.name, None)
    prices = amounts_in(region, reading.items) if region.kind in ("price", "number") else []
    if not prices:
        return RegionMatch(region.name, reading.value)
    return RegionMatch(region.name, reading.value, as_text(prices[0].amount), prices[0].currency)


def _hash_stage(found: Diagnosis, site: Site, first: CheckResult, second: CheckResult) -> Stage:
    """Whether two fetches agree. It also adds the passages that rotate to `found`."""
    if not second.outcome.baseline:
        _, message, cause = _failure(second)
        return Stage(
            "hash", "failed", f"The first fetch worked, the second did not. {message}", cause
        )
    assert first.item and first.item.version and second.item and second.item.version
    if first.item.evidence_ref == second.item.evidence_ref:
        return Stage("hash", "ok", "Two fetches gave the same bytes.")
    before, after = first.item.version, second.item.version
    changes = judge(before, after, first.item.rules).changes
    found.unstable = _rotating_passages(
        site, first.outcome.url, [c for c in changes if not c.muted], (first.item, second.item)
    )
    if not found.unstable:
        return Stage("hash", "ok", "Two fetches differ only in markup, or in what is muted.")
    effect = (
        "Runs download the page twice on each check. They mute such a passage, and report both"
        " variants of a price once."
        if site.confirm
        else "With `confirm = false`, each run reports that."
    )
    places = count(len(found.unstable), "passage")
    return Stage("hash", "warning", f"Two fetches disagree in {places}. {effect}")


def _rotating_passages(
    site: Site, url: str, changes: list[Change], items: tuple[CaptureItem, CaptureItem]
) -> list[UnstablePassage]:
    """The changes between two fetches, by passage, each with the rule that would mute it."""
    passages: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        passages[change.selector or change.region].append(change)
    found = []
    sides = [(item, unmuted(item.capture, item.rules)) for item in items if changes]
    for alike in passages.values():
        edits = [edit_event(site.name, change, url, Sighting("", ""), None) for change in alike]
        before, after = both_values(edits[0], 100)
        evidence = f'One fetch gave "{before}", and the next "{after}".'
        proposals = [propose(edit, sides[0][1], sides[1][1]) for edit in edits]
        mutes = list(dict.fromkeys(mute for each in proposals for mute in each.mutes))
        reaches = [reach_of(mutes, item.capture, item.rules, page) for item, page in sides]
        if any(c.named or c.currency for c in alike) or any(r.prices or r.regions for r in reaches):
            refusal = "It is a price or a named region."
        elif any(reach.is_much for reach in reaches):
            refusal = "It is much of the page."
        else:
            refusal = next(filter(None, (each.refusal for each in proposals)), "")
        rule = None if refusal else as_toml(match_for(site, url), mutes)
        found.append(UnstablePassage(edits[0].region, evidence, rule, refusal=refusal))
    return found
