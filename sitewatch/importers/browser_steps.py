"""changedetection.io's browser steps, as ours."""

import json
import re
from typing import Any

from sitewatch.importers.input_file import as_mapping, as_text
from sitewatch.importers.job import Job
from sitewatch.importers.sending import carry_step

TEMPLATE = re.compile(r"\{[{%]")
_NOTHING = ("", "choose one", "goto site")
_SCROLL_PIXELS = "600px"


def carry_steps(job: Job, steps: object) -> None:
    for number, fields in enumerate(map(as_mapping, steps if isinstance(steps, list) else []), 1):
        operation, selector, value = (
            as_text(fields.get(key)) for key in ("operation", "selector", "optional_value")
        )
        what, operation = f"browser step {number} ({operation[:50]})", operation.strip().lower()
        if operation in _NOTHING:
            continue
        if operation == "execute js":
            job.lose(what, "sitewatch never runs scripts of yours.")
        elif TEMPLATE.search(selector + " " + value):
            job.lose(what, "It holds a template.")
        elif operation == "remove elements" and not selector.startswith(("/", "xpath=")):
            job.add("ignore", selector)
        elif step := _step(operation, _selector(selector.strip()), value):
            carry_step(job, step)
        else:
            job.lose(what, "Try the steps that are left with `sitewatch doctor`.")


def _selector(theirs: str) -> str:
    """Its recorder writes XPath from the root, which Playwright would take for CSS."""
    return f"xpath={theirs}" if re.match(r"/(?!/)", theirs) else theirs


def _step(operation: str, selector: str, value: str) -> dict[str, Any] | None:
    has_text = json.dumps(value.strip(), ensure_ascii=False)
    by_text = f":text({has_text})" if re.search("^[\"'/]|>>", value) else f"text={value.strip()}"
    steps: dict[str, dict[str, Any]] = {
        "click element": {"click": selector},
        "click element if exists": {"click_if_present": selector},
        "click element containing text": {"click": by_text},
        "click element containing text if exists": {"click_if_present": by_text},
        "check checkbox": {"click_if_present": f"{selector} >> :scope:not(:checked)"},
        "uncheck checkbox": {"click_if_present": f"{selector} >> :scope:checked"},
        "enter text in field": {"fill": selector, "value": value},
        "select by label": {"select": selector, "value": value},
        "<select> by option text": {"select": selector, "value": value},
        "press enter": {"press": "Enter"},
        "press page down": {"press": "PageDown"},
        "press page up": {"press": "PageUp"},
        "scroll down": {"scroll": _SCROLL_PIXELS},
        "wait for seconds": {"wait_for": f"{value.strip() or 1}s"},
        "wait for text": {"wait_for": by_text},
        "wait for text in element": {"wait_for": f"{selector} >> {by_text}"},
    }
    return steps.get(operation)
