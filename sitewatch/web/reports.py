"""A full run's report, as a page and as its file."""

from pathlib import Path

import msgspec
from flask import Blueprint, render_template, request, send_file
from flask.typing import ResponseReturnValue
from msgspec import Raw, Struct

from sitewatch.errors import SitewatchError
from sitewatch.runs.report import Session
from sitewatch.web.context import config, not_found

PER_LIST, _AT_FIRST = 100, 20  # lines of one list alone, and of each among the others
_LISTS = {
    "failed": "Could not be read",
    "changed": "Changed",
    "new_pages": "New",
    "missing_pages": "Missing or moved",
    "broken_links": "Broken links",
    "derived": "Changed only in echoes or the template",
    "baselined": "Baselined",
    "unchanged": "Unchanged",
}
_QUIET = ("baselined", "unchanged")  # listed only when asked for

views = Blueprint("reports", __name__)


class Entry(Struct, frozen=True, gc=False, kw_only=True):
    """A line of any list, with the fields that the page shows. Older files lack some."""

    site: str
    url: str
    doc_id: str | None = None
    title: str | None = None
    aspects: tuple[str, ...] = ()
    watched: bool = True
    reason: str | None = None
    moved_to: str | None = None
    found_on: tuple[str, ...] = ()
    error: str | None = None
    status: int | None = None


class _Sorting(Struct, frozen=True, gc=False):
    """What decides whether a line is in a list."""

    site: str
    derived: bool = False


class Listing(Struct, frozen=True):
    name: str
    title: str
    total: int
    entries: list[Entry]
    next_start: int | None


@views.get("/reports/<run_id>")
def report(run_id: str) -> str:
    """`site` narrows it to one site, and `list` to one list, from `start` on."""
    file, site, only = (
        _file_or_404(run_id),
        request.args.get("site") or None,
        request.args.get("list"),
    )
    start = max(request.args.get("start", 0, type=int), 0)
    # The count of changed pages covers both of their lists.
    asked = [only, "derived"] if only == "changed" and not start else [only]
    names = asked if only else [name for name in _LISTS if name not in _QUIET]
    try:
        # A report may list 100,000 pages, so only the lines that are shown are decoded in full.
        parts = msgspec.json.decode(file.read_bytes(), type=dict[str, Raw])
        sessions = msgspec.json.decode(parts["scrape_sessions"], type=list[Session])
        since, until = (msgspec.json.decode(parts[end], type=str) for end in ("since", "until"))
        narrowed = site if any(each.site != site for each in sessions) else None
        listings = [
            _listing(name, parts, narrowed, start, PER_LIST if only else _AT_FIRST)
            for name in _LISTS
            if name in names
        ]
    except (msgspec.DecodeError, KeyError, OSError) as error:
        raise SitewatchError(
            f"Cannot read the report {file}: {error}. `sitewatch report --since 7d` makes one from"
            " the store."
        ) from error
    return render_template(
        "report.html",
        run_id=run_id,
        since=since,
        until=until,
        sessions=[each for each in sessions if site in (None, "", each.site)],
        has_other_sites=bool(narrowed),
        listings=listings,
    )


@views.get("/reports/<run_id>.json")
def download(run_id: str) -> ResponseReturnValue:
    return send_file(_file_or_404(run_id), "application/json", as_attachment=True)


def file_of(run_id: str) -> Path | None:
    """None for a run that was no full one, or whose report has been pruned."""
    files = (config().data / "reports").glob(f"*-{run_id}.json") if run_id.isalnum() else []
    return next(iter(files), None)


def _file_or_404(run_id: str) -> Path:
    return file_of(run_id) or not_found("That run has left no report, or it has been pruned.")


def _listing(name: str, parts: dict[str, Raw], site: str | None, start: int, size: int) -> Listing:
    array = parts["changed" if name == "derived" else name]
    lines = msgspec.json.decode(array, type=list[Raw])
    if site or name in ("changed", "derived"):
        sortings = zip(lines, msgspec.json.decode(array, type=list[_Sorting]), strict=True)
        lines = [
            line
            for line, each in sortings
            if site in (None, each.site) and each.derived == (name == "derived")
        ]
    end = start + size
    entries = [msgspec.json.decode(line, type=Entry) for line in lines[start:end]]
    return Listing(name, _LISTS[name], len(lines), entries, end if end < len(lines) else None)
