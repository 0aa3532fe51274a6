"""Each rule earns its place: without it, one of the pairs in pairs/unchanged is a false alarm."""

from pathlib import Path

import pytest

import sitewatch
from sitewatch.content.noise import shapes, zones

PAIRS = [
    (path.read_bytes(), path.with_name(path.name.replace(".before.", ".after.")).read_bytes())
    for path in sorted((Path(__file__).parent / "pairs/unchanged").glob("*.before.html"))
]
REASONS = [{change.muted for change in sitewatch.compare(*pair).muted} for pair in PAIRS]
TABLES = [(zones, "RULES"), (shapes, "SHAPES")]


@pytest.mark.parametrize(
    ("module", "table", "rule"),
    [(module, table, rule) for module, table in TABLES for rule in getattr(module, table)],
    ids=lambda each: getattr(each, "evidence", getattr(each, "reason", "")),
)
def test_a_pair_needs_each_rule(monkeypatch, request, module, table, rule):
    monkeypatch.setattr(
        module, table, [each for each in getattr(module, table) if each is not rule]
    )
    zones._rules_for.cache_clear()
    request.addfinalizer(zones._rules_for.cache_clear)
    muted = (pair for pair, reasons in zip(PAIRS, REASONS, strict=True) if rule.reason in reasons)
    assert "changed" in (sitewatch.compare(*pair).verdict for pair in muted)
