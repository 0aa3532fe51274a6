"""Other monitors' triggers and wording, as the keys of routes.

Theirs test a page's state, and ours an event. Where the two differ, ours lets more through.
"""

import re
from decimal import Decimal, InvalidOperation
from typing import Any

from sitewatch.events import KINDS
from sitewatch.importers.filters import literal
from sitewatch.importers.input_file import as_mapping, as_text, as_texts
from sitewatch.importers.job import Job

_Fields = dict[str, Any]

_ALL_IS_SENT = "Every change is sent."
_ONCE = "It fires when the text comes or goes, not with each change in between."
# `below` and `above` leave their bound out, so an inclusive one moves by less than any price.
_MARGIN = Decimal("0.000001")
_MOST_DIGITS = 20  # 1e999999 would be written out
_BOUNDS = {
    "<": {"below": 0},
    ">": {"above": 0},
    "<=": {"below": _MARGIN},
    ">=": {"above": -_MARGIN},
    "==": {"above": -_MARGIN, "below": _MARGIN},
}
_STOCK = {"in_stock_only": ["in_stock"], "all_changes": ["in_stock", "out_of_stock", "preorder"]}
_RESTOCK_DEFAULTS = {"follow_price_changes": True, "in_stock_processing": "in_stock_only"}

_USUAL_WORDING = (
    "ChangeDetection.io Notification - {{watch_url}}",
    "{{watch_url}} had a change.\n---\n{{diff}}\n---",
)
_TOKEN = re.compile(r"\{\{\s*([\w.]+)\s*\}\}")
_LINES = "{{ alert.events | map(attribute='%s') | select | join('\\n') }}"
_TOKENS = {
    "watch_url": "{{ alert.url }}",
    "watch_open_url": "{{ alert.url }}",
    "watch_title": "{{ alert.site }}",
    "diff_url": "{{ alert.capture_url or alert.url }}",
    "preview_url": "{{ alert.capture_url or alert.url }}",
    "change_datetime": "{{ alert.events[0].observed_at }}",
    "restock.price": _LINES % "current_amount",
    "restock.previous_price": _LINES % "previous_amount",
    **dict.fromkeys(("diff", "diff_clean", "raw_diff"), _LINES % "headline"),
    **dict.fromkeys(
        ("diff_added", "diff_added_clean", "diff_changed_to", "triggered_text"),
        _LINES % "current_value",
    ),
    **dict.fromkeys(
        ("diff_removed", "diff_removed_clean", "diff_changed_from"), _LINES % "previous_value"
    ),
}
# An expression for a diff's lines: "^[@+]", "^\+.*Sale" or "Sale".
_DIFF_LINE = re.compile(
    r"(?P<flags>\(\?[a-z]+\))?(?:\^(?P<signs>\[[@+\\-]+\]|\\\+|-)(?:\.\*|$))?(?P<text>[^^].*)?"
)
_DIFF_HEADER = re.compile(r"\^(?:@@?|\[[+-]+\]\{3\}|(?:\\\+){3}|---)")


def carry_watch_triggers(job: Job, watch: _Fields, tags: list[_Fields]) -> None:
    """changedetection.io's trigger text, blocking text, conditions and kinds of change."""
    _carry_kinds(job, watch)
    keys = [
        key
        for key in ("trigger_text", "text_should_not_be_present")
        if any(as_texts(layer.get(key)) for layer in (watch, *tags))
    ]
    texts = [text for key in keys for layer in (watch, *tags) for text in as_texts(layer.get(key))]
    expressions, ranges = [_keyword(text) for text in texts], []
    for rule in _complete(watch.get("conditions")):
        if bounds := _bounds(rule):
            ranges.append(bounds)
        elif expression := _expression(rule):
            expressions.append(expression)
            keys.append("conditions")
        else:
            # It may be the one that comes true, so the others cannot stand for it.
            what = f"the condition {as_text(rule['field'])} {as_text(rule['operator'])}"
            job.lose(f"{what}, and with it the other triggers", _ALL_IS_SENT)
            return
    if len(ranges) > 1 and watch.get("conditions_match_logic") != "ANY":
        ranges = [_overlap(ranges)]
    if job.add_triggers([*ranges, *([{"matches": expressions}] if expressions else [])]):
        if expressions:
            job.note(f"{', '.join(dict.fromkeys(keys))} became `matches`. {_ONCE}")
        if ranges:
            _read_number(job)


def carry_restock(job: Job, watch: _Fields, tags: list[_Fields], own_file: _Fields) -> None:
    """Its settings are a tag's that overrides them, restock_diff.json's, or an older watch's."""
    overriding = next((tag for tag in tags if tag.get("overrides_watch")), {})
    places = (
        overriding.get("processor_config_restock_diff") or overriding.get("restock_settings"),
        own_file.get("restock_diff"),
        watch.get("restock_settings"),
    )
    settings = next(filter(None, map(as_mapping, places)), _RESTOCK_DEFAULTS)
    triggers: list[_Fields] = []
    if states := _STOCK.get(as_text(settings.get("in_stock_processing"))):
        triggers.append({"availability": states})
    if settings.get("follow_price_changes"):
        limits = {"below": "price_change_min", "above": "price_change_max"}
        given = {ours: _number(settings.get(theirs)) for ours, theirs in limits.items()}
        triggers += [{key: f"{at:f}"} for key, at in given.items() if at] or [{"above": "0"}]
        if settings.get("price_change_threshold_percent"):
            job.lose("price_change_threshold_percent", "A price region's `min_change` does that.")
    if job.add_triggers(triggers):
        job.note("Its restock and price settings became conditions, for every product on the page.")


def carry_wording(job: Job, layers: list[_Fields]) -> None:
    """changedetection.io's title and body, where they hold nothing but tokens that we have."""
    for theirs, ours in (("notification_title", "subject"), ("notification_body", "template")):
        text = next(filter(None, (as_text(layer.get(theirs)).strip() for layer in layers)), "")
        text = text.replace("\r\n", "\n")
        if not text or text in _USUAL_WORDING:
            continue
        unknown = [token for token in _TOKEN.findall(text) if token not in _TOKENS]
        if unknown or re.search(r"\{[{%#]|\0", _TOKEN.sub("", text)):
            what = f"{{{{{unknown[0]}}}}}" if unknown else "logic or a filter"
            job.lose(theirs, f"It has {what}. Write it anew as the route's `{ours}`.")
        else:
            job.set_for_routes(ours, _TOKEN.sub(lambda token: _TOKENS[token[1]], text))


def carry_diff_filters(job: Job, fields: _Fields, steps: list[tuple[str, _Fields]]) -> None:
    """urlwatch's and webchanges' filters on the diff, given as `steps`."""
    if fields.get("additions_only"):
        _leave_out(job, "removed")
    if fields.get("deletions_only"):
        _leave_out(job, "added")
    expressions = []
    for name, options in steps:
        pattern = as_text(options.get("re") or options.get("text"))
        if name.endswith("_containing") and "re" not in options:
            pattern = literal(pattern)
        line = _DIFF_LINE.fullmatch(pattern)
        if name in ("grep", "keep_lines_containing") and pattern and line:
            signs = line["signs"] or "+-"
            if ("+" in signs) != ("-" in signs):
                _leave_out(job, "removed" if "+" in signs else "added")
            if line["text"]:
                expressions.append((line["flags"] or "") + line["text"])
        elif name in ("grepi", "delete_lines_containing") and _DIFF_HEADER.fullmatch(pattern):
            continue
        else:
            job.lose(f"the diff filter {name}")
    if expressions and job.add_triggers([{"matches": expressions}]):
        job.note(f"The diff filter became `matches`. {_ONCE}")


def _carry_kinds(job: Job, watch: _Fields) -> None:
    if watch.get("filter_text_removed") is False:
        _leave_out(job, "removed")
    if watch.get("filter_text_added") is False:
        _leave_out(job, "added")
    if watch.get("filter_text_replaced") is False:
        job.lose("filter_text_replaced = false", "An edit may also add or remove text.")


def _leave_out(job: Job, kind: str) -> None:
    kinds = job.route_keys.get("kinds", KINDS)
    job.set_for_routes("kinds", [each for each in kinds if each != kind])


def _keyword(text: str) -> str:
    """Plain text in any case, or /an expression/ with its flags."""
    if slashed := re.fullmatch(r"/(.+)/([a-z]*)", text):
        return f"(?{slashed[2] or 'i'}){slashed[1]}"
    return f"(?i){literal(text)}"


def _complete(rules: object) -> list[_Fields]:
    """The form stores an empty row too."""
    return [
        rule
        for rule in map(as_mapping, rules if isinstance(rules, list) else [])
        if all(rule.get(key) not in (None, "", "None") for key in ("field", "operator", "value"))
    ]


def _number(value: object) -> Decimal | None:
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < _MOST_DIGITS else None


def _bounds(rule: _Fields) -> _Fields:
    number = _number(rule["value"])
    if rule["field"] != "extracted_number" or number is None:
        return {}
    margins = as_mapping(_BOUNDS.get(as_text(rule["operator"])))
    return {key: f"{number + margin:f}" for key, margin in margins.items()}


def _overlap(ranges: list[_Fields]) -> _Fields:
    return {
        key: tightest(bounds, key=Decimal)
        for key, tightest in (("above", max), ("below", min))
        if (bounds := [each[key] for each in ranges if key in each])
    }


def _expression(rule: _Fields) -> str:
    """Since `matches` fires both ways, a rule and its negation give the same."""
    operator, text = as_text(rule["operator"]).removeprefix("!"), as_text(rule["value"])
    if rule["field"] != "page_filtered_text":
        return ""
    return {"in": literal(text), "contains_regex": f"(?i){text}"}.get(operator, "")


def _read_number(job: Job) -> None:
    """Theirs is the first number of the selected text, as a price region reads it."""
    if len(selectors := job.keys.get("select", ())) == 1:
        job.price_css = selectors[0]
        job.note("Its conditions on the number became `below` and `above`, with a price region.")
    else:
        job.note(
            "Its conditions on the number became `below` and `above`. They see prices and lone"
            ' numbers; for a number within text, add a region with kind = "number".'
        )
