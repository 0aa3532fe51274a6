"""The chain of filters on a urlwatch or webchanges job."""

import json
import re
from collections.abc import Iterator
from typing import Any

from sitewatch.importers import filters
from sitewatch.importers.job import Job
from sitewatch.importers.loose import as_mapping, as_text

# These only make a page readable, which sitewatch does to every page.
_NEEDLESS = {
    *("html2text", "strip", "striplines", "beautify", "absolute_links", "pdf2text", "pypdf"),
    *("format-json", "jsontoyaml", "format-xml", "pretty-xml", "sha1sum", "sha256sum"),
}
_ELEMENT_BY = {
    "element-by-id": "[id={quoted}]",
    "element-by-class": "[class={quoted}]",
    "element-by-style": "[style={quoted}]",
    "element-by-tag": "{plain}",
}
# Where a filter's options hold the value that it can also be given alone.
_MAIN_OPTIONS = (
    "selector",
    "path",
    "query",
    "pattern",
    "re",
    "text",
    "id",
    "class",
    "style",
    "tag",
)


def carry_filters(job: Job, chain: object) -> None:
    for name, options in _steps(chain):
        value = next((as_text(options[key]) for key in _MAIN_OPTIONS if key in options), "")
        if name in ("css", "xpath", *_ELEMENT_BY):
            _narrow(job, name, value, options)
        elif name in ("grepi", "delete_lines_containing") and value:
            is_text = name == "delete_lines_containing" and "re" not in options
            filters.ignore_lines(job, filters.literal(value) if is_text else value)
        elif name == "re.sub" and _only_masks(as_text(options.get("repl"))):
            job.add("ignore_text", value)
        elif name == "jq":
            filters.select_json(job, value)
        elif name == "sort":
            job.set("ignore_order", True)
        elif name in ("shellpipe", "execute"):
            job.lose(f"the filter {name}", "sitewatch never runs commands.")
        elif name in ("grep", "keep_lines_containing", "re.findall", "between"):
            job.lose(f"the filter {name}", "More is watched than before; `select` narrows it.")
        elif name not in _NEEDLESS:
            job.lose(f"the filter {name}")


def _steps(chain: object) -> Iterator[tuple[str, dict[str, Any]]]:
    if isinstance(chain, str):  # the old form: "css:main,html2text"
        parts = (part.strip().partition(":") for part in chain.split(","))
        chain = [{name: value} for name, _, value in parts if name]
    for step in chain if isinstance(chain, list) else [chain] if chain else []:
        for name, options in (as_mapping(step) or {as_text(step): None}).items():
            yield name, as_mapping(options) if isinstance(options, dict) else {"text": options}


def _only_masks(replacement: str) -> bool:
    """Whether a substitution hides what it matches, and does not rearrange or space it."""
    return "\\" not in replacement and not replacement.isspace()


def _narrow(job: Job, name: str, value: str, options: dict[str, Any]) -> None:
    if exclude := as_text(options.get("exclude")):
        if name == "xpath":
            filters.ignore_xpath(job, exclude if exclude.startswith("/") else "//" + exclude)
        else:
            job.add("ignore", exclude)
    if lost := [key for key in ("skip", "maxitems", "namespaces") if options.get(key)]:
        job.lose(f"{', '.join(lost)} in the filter {name}")
    if options.get("method") == "xml" or options.get("namespaces"):
        job.lose(f"the XML filter {value}", "The whole document is watched.")
    elif name != "xpath":
        _select_within(job, _as_css(name, value))
    elif css := filters.xpath_as_css(value):
        _select_within(job, css)
    else:
        job.add_region("xpath", value)


def _as_css(name: str, value: str) -> str:
    if name in ("element-by-id", "element-by-class") and re.fullmatch(r"[A-Za-z][\w-]*", value):
        return ("#" if name == "element-by-id" else ".") + value
    quoted = json.dumps(value, ensure_ascii=False)
    return _ELEMENT_BY.get(name, "{plain}").format(plain=value, quoted=quoted)


def _select_within(job: Job, css: str) -> None:
    """Each filter sees only what the one before it kept."""
    outer = job.keys.pop("select", None)
    if outer:
        css = " ".join(f":is({part})" if "," in part else part for part in (outer[0], css))
    job.add("select", css)
    if outer:
        job.keys.setdefault("select", outer)
