"""The rules that `doctor` suggests, and what each would mute."""

import tomllib
from collections import defaultdict

from msgspec.structs import replace

from sitewatch.config.model import Site
from sitewatch.content import Change, Sighting, Unreadable, extract
from sitewatch.content.diff.words import word_diff
from sitewatch.crawl.item import CaptureItem
from sitewatch.doctor.diagnosis import UnstablePassage
from sitewatch.history.suggestions import rule_for
from sitewatch.sitewide.events import edit_event
from sitewatch.wording.events import both_values


def disagreements(site: Site, url: str, changes: list[Change]) -> list[UnstablePassage]:
    passages: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        passages[change.selector or change.region].append(change)
    found = []
    for alike in passages.values():
        edits = [edit_event(site.name, change, url, Sighting("", ""), None) for change in alike]
        before, after = both_values(edits[0], 100)
        is_wanted = any(change.named or change.currency for change in alike)
        evidence = f'One fetch gave "{before}", and the next "{after}".'
        rule = None if is_wanted else rule_for(site, url, edits)
        found.append(UnstablePassage(edits[0].region, evidence, rule))
    return found


def with_effect(passage: UnstablePassage, item: CaptureItem | None) -> UnstablePassage:
    """Try the rule on the page: an element often holds more than the passage that changes."""
    if not (passage.rule and item and item.version):
        return passage
    [rule] = tomllib.loads(passage.rule)["site"]["page"]
    added = {
        key: (*getattr(item.rules, key), *rule.get(key, ())) for key in ("ignore", "ignore_text")
    }
    try:
        rest = extract(item.capture, replace(item.rules, **added), item.any_format).text
    except Unreadable:
        rest = ""
    pieces = word_diff(item.version.text, "" if rule.get("unstable") else rest)
    return replace(passage, mutes=" ".join(p.text.strip() for p in pieces if p.kind == "removed"))
