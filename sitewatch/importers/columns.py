"""What a spreadsheet's column headings mean, and how their cells are read."""

import re

from sitewatch.importers import filters
from sitewatch.importers.job import Job

_HEADINGS = {
    heading: meaning
    for meaning, headings in {
        "url": "url urls uri link links address webaddress website pageurl siteurl websiteurl",
        "name": "name title sitename pagename pagetitle label",
        "tags": "tags tag category categories group labels",
        "select": "select selector selectors css cssselector cssfilter includefilters",
        "xpath": "xpath",
        "ignore": "ignore ignoreselector subtractiveselectors",
        "ignore_text": "ignoretext",
        "quick_every": "quickevery every interval frequency cadence checkevery",
        "minutes": "intervalminutes",
        "render": "render browser usebrowser javascript",
        "enabled": "enabled active",
    }.items()
    for heading in headings.split()
}
_CADENCES = {"hourly": "1h", "daily": "1d", "weekly": "7d", "monthly": "30d"}
_YES, _NO = ("true", "yes", "y", "x", "1", "on"), ("false", "no", "n", "0", "off")


def heading_of(cell: str) -> str | None:
    return _HEADINGS.get(re.sub(r"[\W_]", "", cell.lower()))


def fill(job: Job, meaning: str, cell: str) -> None:
    word = cell.lower()
    match meaning:
        case "name":
            job.name = job.name or cell
        case "tags":
            for tag in re.split(r"[,;|\n]", cell):
                job.add("tags", tag.strip())
        case "select" | "xpath" if meaning == "xpath" or cell.startswith("/"):
            filters.select_xpath(job, cell)
        case "quick_every" | "minutes":
            job.set(
                "quick_every", f"{cell}m" if meaning == "minutes" else _CADENCES.get(word, cell)
            )
        case "render" if word not in _NO:
            job.set("render", "always" if word in _YES else word)
        case "enabled" if word in _NO:
            job.left_out = "It is turned off."
        case "select" | "ignore" | "ignore_text":
            job.add(meaning, cell)
