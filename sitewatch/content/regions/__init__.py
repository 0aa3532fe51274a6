"""Named regions."""

from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser

from sitewatch.config.model import PageRules
from sitewatch.content.readings import Reading, Reported
from sitewatch.content.values import Change, Sighting


def read_regions(
    tree: LexborHTMLParser, rules: PageRules
) -> tuple[tuple[Reading, ...], dict[int, str]]:
    return (), {}


def judge_regions(
    before: Sequence[Reading],
    after: Sequence[Reading],
    rules: PageRules,
    *,
    seen: Sighting,
    memory: tuple[Reported, ...] = (),
    again: Sequence[Reading] | None = None,
    texts: tuple[str, str] = ("", ""),
) -> tuple[list[Change], tuple[Reported, ...]]:
    return [], memory


def without_repeats(changes: Sequence[Change], named: Sequence[Change]) -> list[Change]:
    return list(changes)
