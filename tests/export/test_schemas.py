import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from sitewatch.events import Event

MANUAL = Path(__file__).parents[2] / "docs" / "data-out.md"


def validator(user, name):
    schema = json.loads(user.run("schema", name).out)
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_real_reports_fit_their_schema(story, watched):
    reports = validator(watched, "report")
    for report in (*story.reports, watched.json("report")):
        reports.validate(report)
        assert list(report) == reports.schema["required"]
    second = story.reports[1]
    lists = ("changed", "new_pages", "missing_pages", "failed", "broken_links", "events")
    assert all(second[name] for name in lists)
    assert not reports.is_valid(second | {"changed": [{"url": "x"}]})


def test_real_events_fit_their_schema(watched):
    events, found = validator(watched, "event"), watched.events()
    for event in found:
        events.validate(event)
        assert list(event) == events.schema["required"]
    assert not events.is_valid(found[0] | {"kind": "other"})


def test_the_schema_of_the_configuration_is_printed_without_one(user):
    assert validator(user, "config").is_valid({"site": [{"url": "acme.example"}]})


@pytest.mark.parametrize("view", ["pages", "checks"])
def test_the_manual_lists_every_column_of_a_view(watched, view):
    section = MANUAL.read_text().split(f"### `{view}`")[1].split("\n#")[0]
    listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\|([^|]+)\|", section)))
    assert listed == [row[1] for row in watched.query(f"PRAGMA table_info({view})")]


def test_the_events_view_has_every_field_of_an_event(watched):
    columns = [row[1] for row in watched.query("PRAGMA table_info(events)")]
    assert set(columns) == {*Event.__struct_fields__, "run_id", "seq"}
