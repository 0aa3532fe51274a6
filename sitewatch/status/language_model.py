"""The language model's part of a status: its budget, why it failed, and what it is not shown."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from sitewatch.config.model import Config
from sitewatch.config.secrets import REFERENCE, Secrets
from sitewatch.sitewide.privacy import is_withheld
from sitewatch.store import model_records
from sitewatch.store.database import Store
from sitewatch.wording.terminal import Line
from sitewatch.wording.text import moment, one_line


class ModelStatus(Struct, kw_only=True):
    """No field holds its address or its key."""

    name: str
    budget: int
    calls: int = 0  # in the last 24 hours
    last_call_at: str | None = None
    last_error_at: str | None = None
    last_error: str | None = None
    unset: list[str]  # the variables that `url` and `key` name, and that have no value
    withheld: list[str]  # signed-in sites without a `focus` of their own


def model_status(store: Store | None, config: Config, now: datetime) -> ModelStatus | None:
    """None without `[model]`. Before the first run there is no store."""
    if not (model := config.model):
        return None
    secrets = Secrets(config.folder)
    found = ModelStatus(
        name=model.name,
        budget=model.budget,
        unset=[n for n in REFERENCE.findall(f"{model.url} {model.key}") if not secrets.has(n)],
        withheld=[site.name for site in config.sites if is_withheld(site)],
    )
    if store and (last := model_records.last_call(store)):
        found.calls, found.last_call_at = model_records.calls_made(store, now), last.at
        if failed := model_records.last_call(store, failed=True):
            found.last_error_at, found.last_error = failed.at, failed.failure
    return found


def model_lines(model: ModelStatus) -> Iterator[Line]:
    calls = f"{model.calls:,} of {model.budget:,} calls in the last 24 hours"
    yield Line(f"Model {model.name}: {calls}", "heading")
    for name in model.unset:
        yield Line(f"  ${{{name}}} has no value. Set it in the environment or in .env.", "bad")
    if model.calls >= model.budget:
        yield Line("  It gets no call until there is room again. Raise its `budget`.", "warning")
    if model.last_call_at:
        yield Line(f"  Last call: {moment(model.last_call_at)} UTC.", "detail")
    if model.last_error_at:
        yield Line(f"  Last failure: {moment(model.last_error_at)} UTC: {model.last_error}.", "bad")
    if model.withheld:
        sites = one_line(", ".join(model.withheld), 300)
        yield Line(f"  Not shown to it, as signed in without their own `focus`: {sites}", "detail")
