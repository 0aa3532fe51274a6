"""Starting a check, following it, and reports."""

import threading
import zlib
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from flask import abort
from msgspec import Meta, Struct
from werkzeug.exceptions import TooManyRequests

from sitewatch.errors import SitewatchError
from sitewatch.runs.report import Report, Session, period_report
from sitewatch.runs.run import RunRequest
from sitewatch.store.sites import state_of
from sitewatch.vocabulary import Mode
from sitewatch.web.api.endpoints import (
    PER_PAGE,
    Cursor,
    Endpoints,
    Limit,
    Listing,
    SiteFilter,
    key_of,
    listing,
)
from sitewatch.web.api.filters import start_of
from sitewatch.web.api.sites import site_or_404
from sitewatch.web.check_queue import CHECKS_KEPT, Progress
from sitewatch.web.context import app_state, config, not_found, now, store
from sitewatch.web.reports import file_of

MOST_QUEUED = 100
LONGEST_WAIT = 60  # seconds
_RETRY_AFTER = 30  # seconds
# A request that waits holds one of the server's threads, which the page needs too.
_waiters = threading.Semaphore(8)

endpoint = Endpoints()


class NewCheck(Struct, forbid_unknown_fields=True):
    """`mode` and `hold` are those of `sitewatch check`."""

    site: str
    mode: Mode = "full"
    hold: bool = False


class Check(Struct, kw_only=True):
    """Once `done`, it has the command's `exit_status`, and a `run_id` if it came to a report."""

    id: str
    site: str
    mode: Mode
    hold: bool
    stage: Literal["starting", "waiting", "checking", "done"]
    known_pages: int
    pages_checked: int
    exit_status: int | None
    run_id: str | None
    session: Session | None
    problems: list[str]


class ReportEntry(Struct):
    run_id: str
    until: str


@endpoint("POST", "/checks", 202, errors=[404, 409])
def start_check(body: NewCheck) -> Check:
    """Queue a check of a site.

    If the same one is queued and has not begun, that is the answer.
    """
    name, queue = site_or_404(body.site).name, app_state().checks
    if state_of(store(), name).paused_by_user:
        abort(409, f"{name} is paused. Resume it first.")
    if sum(each.stage != "done" for each in queue.recent()) >= MOST_QUEUED:
        reason = f"{MOST_QUEUED} checks are queued. Ask again when some have ended."
        raise TooManyRequests(reason, retry_after=_RETRY_AFTER)
    return _check(queue.add(RunRequest(sites=(name,), mode=body.mode, hold=body.hold)))


@endpoint("GET", "/checks/{id}")
def get_check(
    id: str,
    wait: Annotated[
        int, Meta(ge=0, le=LONGEST_WAIT, description="Seconds to wait for it to be done, at most.")
    ] = 0,
) -> Check:
    """How far a check has come."""
    found = next((each for each in app_state().checks.recent() if each.id == id), None)
    if found is None:
        not_found(
            f"No such check is known. The last {CHECKS_KEPT} are, until `serve` is restarted."
            " GET /report tells what runs have found."
        )
    if wait and _waiters.acquire(blocking=False):
        try:
            found.has_ended.wait(wait)
        finally:
            _waiters.release()
    return _check(found)


@endpoint("GET", "/reports")
def list_reports(cursor: Cursor = None, limit: Limit = PER_PAGE) -> Listing[ReportEntry]:
    """The reports that full runs have left, oldest first."""
    after = key_of(cursor, str, "")
    files = (config().data / "reports").glob("????-??-??T??????Z-*.json")
    names = sorted(file.stem for file in files if file.stem > after)
    return listing(((name, _entry(name)) for name in names), limit, cursor)


@endpoint("GET", "/reports/{run_id}")
def get_report(run_id: str) -> Report:
    """The report of a full run, or of a recent check, as `sitewatch check --json` prints it."""
    for each in app_state().checks.recent():
        if each.run_id == run_id:
            return msgspec.json.decode(zlib.decompress(each.packed_report), type=Report)
    file = file_of(run_id) or not_found(
        "That run has left no report, or it has been pruned. GET /reports lists those kept."
    )
    return _read_report(file)


@endpoint("GET", "/report", errors=[404])
def get_period_report(
    since: Annotated[str, Meta(description="A time ago or a date.")] = "7d", site: SiteFilter = None
) -> Report:
    """The report of a period, as `sitewatch report --json` prints it."""
    covered = config().sites if site is None else [site_or_404(site)]
    return period_report(store(), covered, start_of(since), now())


def _check(progress: Progress) -> Check:
    stage, request = progress.stage, progress.request  # the stage is set last, so it is read first
    return Check(
        id=progress.id,
        site=request.sites[0],
        mode=request.mode,
        hold=request.hold,
        stage=stage,
        known_pages=progress.known_pages,
        pages_checked=progress.pages_checked,
        exit_status=progress.exit_status if stage == "done" else None,
        run_id=progress.run_id,
        session=progress.session,
        problems=list(progress.problems),
    )


def _entry(name: str) -> ReportEntry:
    """Of a file that is named as 2026-03-02T070000Z-RUN_ID."""
    moment, _, run_id = name.partition("Z-")
    return ReportEntry(run_id, f"{moment[:13]}:{moment[13:15]}:{moment[15:]}Z")


def _read_report(file: Path) -> Report:
    try:
        stored = msgspec.json.decode(file.read_bytes())
        # Older files lack these, and the store gives older news the same values.
        stored["changed"] = [{"aspects": ["text"], "derived": False} | c for c in stored["changed"]]
        return msgspec.convert(stored, Report)
    except (msgspec.DecodeError, KeyError, TypeError) as error:
        raise SitewatchError(
            f"Cannot read the report {file}: {error}. GET /report makes one from the store."
        ) from error
