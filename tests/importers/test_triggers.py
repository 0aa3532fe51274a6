"""The other monitors' triggers and wording become routes that pass the same news."""

import json

import pytest

from sitewatch.config.templates import check_templates
from tests.desks import change, passing

SALE, EDIT = change("Boots", "Boots on SALE"), change("Boots", "Shoes")
ADDED, REMOVED = change(None, "New", kind="added"), change("Old", None, kind="removed")
BACK, GONE = change(availability="in_stock"), change("a", "b", availability="out_of_stock")
AT = {n: change("$1", f"${n}", previous_amount="1", current_amount=str(n)) for n in (50, 100, 300)}
EVENTS = [SALE, EDIT, ADDED, REMOVED, BACK, GONE, *AT.values()]
LIMITS = {"follow_price_changes": True, "price_change_min": 100, "price_change_max": 200.0}


def rule(operator, value, field="extracted_number"):
    return {"field": field, "operator": operator, "value": value}


def sent(folder):
    return passing(folder.config, EVENTS)


def import_watch(folder, **fields):
    watch = {"url": "https://acme.example/", "notification_urls": ["slack://x"], **fields}
    return folder.bring("url-watches.json", json.dumps({"watching": {"w": watch}}))


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"trigger_text": ["sale"]}, [SALE]),
        ({"text_should_not_be_present": ["/s.le/"]}, [SALE]),
        ({"trigger_text": ["sale", "/(/"]}, EVENTS),
        ({"conditions": [rule("<=", "100"), rule(">", "50"), rule(None, "")]}, [AT[100]]),
        (
            {"conditions": [rule("<", "100"), rule(">", "100")], "conditions_match_logic": "ANY"},
            [AT[50], AT[300]],
        ),
        ({"conditions": [rule("<", "1"), rule(">", "100")]}, EVENTS),
        ({"conditions": [rule("!in", "SALE", "page_filtered_text")]}, [SALE]),
        ({"conditions": [rule("<", "100"), rule(">", "5", "word_count")]}, EVENTS),
        ({"filter_text_removed": False}, [each for each in EVENTS if each != REMOVED]),
        ({"processor": "restock_diff"}, [BACK, *AT.values()]),
        ({"processor": "restock_diff", "restock_settings": LIMITS}, [AT[50], AT[300]]),
    ],
)
def test_a_watchs_triggers(folder, fields, expected):
    import_watch(folder, **fields)
    assert sent(folder) == expected
    assert ("Every change is sent" in folder.said) == (expected == EVENTS)


def test_restock_settings_are_read_from_their_own_file(folder):
    watch = {"url": "https://a.example/", "processor": "restock_diff", "notification_urls": "a://b"}
    files = {
        "watch": watch,
        "restock_diff": {"restock_diff": {"in_stock_processing": "all_changes"}},
    }
    (folder.path / "backup/w").mkdir(parents=True)
    for name, content in files.items():
        (folder.path / f"backup/w/{name}.json").write_text(json.dumps(content))
    folder.bring("backup")
    assert sent(folder) == [BACK, GONE]


def test_a_number_within_text_gets_a_region_and_a_trigger_without_a_target_is_named(folder):
    keys = {"include_filters": ["#left"], "conditions": [rule("<", "5")], "notification_urls": []}
    (site,) = import_watch(folder, **keys)
    assert [(region.css, region.kind) for region in site.regions] == [("#left", "price")]
    assert 'Give yours {below = "5"}' in folder.said


def test_a_title_and_a_body_are_translated_or_named(folder):
    body = "{{watch_url}}\r\n{{ diff }}"
    import_watch(folder, notification_title="{{current_snapshot}}", notification_body=body)
    (route,) = folder.config.routes
    check_templates(folder.config)
    assert route.subject is None and route.template.startswith("{{ alert.url }}\n{{ alert.events")
    assert "notification_title. It has {{current_snapshot}}" in folder.said


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("diff_filter: [{grep: '^[@+]'}, {grepi: '^[+]{3}'}]", [e for e in EVENTS if e != REMOVED]),
        ("diff_filter: [{grep: '(?i)^\\+.*sale'}]", [SALE]),
        ("diff_filters: [{keep_lines_containing: SALE}]", [SALE]),
        ("deletions_only: true", [e for e in EVENTS if e != ADDED]),
        ("diff_filter: [{shellpipe: x}]", EVENTS),
    ],
)
def test_a_jobs_diff_filters(folder, keys, expected):
    (folder.path / "urlwatch.yaml").write_text("report: {slack: {enabled: true}}")
    folder.bring("urls.yaml", f"url: https://acme.example/\n{keys}")
    assert sent(folder) == expected
    assert ("Not carried over" in folder.said) == (expected == EVENTS)
