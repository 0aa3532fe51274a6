"""changedetection.io's backup, data folder or url-watches.json.

Each watch is read with what it inherits from its tags and from the settings.
"""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import timedelta
from fnmatch import fnmatch
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple

from sitewatch.config.units import format_duration
from sitewatch.importers import filters, triggers
from sitewatch.importers.browser_steps import TEMPLATE, carry_steps
from sitewatch.importers.input_file import InputFile, as_mapping, as_text, as_text_mapping, as_texts
from sitewatch.importers.job import Job, JobList, Target
from sitewatch.importers.sending import carry_proxy, carry_request

MAX_JSON_BYTES = 500_000_000
_NAMES = (
    "changedetection.json",
    "url-watches.json",
    "watch.json",
    "tag.json",
    "proxies.json",
    "restock_diff.json",
)
_HEADER_FILE = re.compile(r"headers(-\w+)?\.txt")
TITLE = "a changedetection.io backup"
_LOST_IF_SET = (
    *("extract_text", "extract_lines_containing", "check_unique_lines", "remove_duplicate_lines"),
    *("webdriver_delay", "webdriver_js_execute_code", "ignore_status_codes", "link_to_open"),
    *("llm_intent", "price_change_threshold_percent"),
)
_OWN_SCHEMES = re.compile(r"(get|post|put|patch|delete|head)s?", re.IGNORECASE)

_Fields = dict[str, Any]


class Backup(NamedTuple):
    settings: dict[str, Any]
    watches: dict[str, dict[str, Any]]  # by UUID
    tags: dict[str, dict[str, Any]]  # by UUID
    header_files: dict[str, dict[str, str]]  # by name, with UUID/ before that of a watch's
    proxies: dict[str, str]  # the URL of each, by the key that a watch names it by
    restock: dict[str, dict[str, Any]]  # each restock_diff.json, by its watch's UUID


def read_backup(source: InputFile) -> Backup:
    files: dict[str, dict[str, dict[str, Any]]] = {name: {} for name in _NAMES}
    headers: dict[PurePosixPath, dict[str, str]] = {}
    room = MAX_JSON_BYTES
    try:
        for path, file in _wanted_files(source):
            raw = file.read(room + 1)
            if (room := room - len(raw)) < 0:
                raise source.mistake(f"It holds over {MAX_JSON_BYTES // 10**6} MB of JSON.")
            if path.name in files:
                files[path.name][path.parent.name] = _parsed(source, path, raw)
            else:
                headers[path] = _header_lines(source.decode(raw, str(path)))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise source.mistake("The zip is damaged or locked. Download a new backup.") from None
    listed = next(iter(files.pop("proxies.json").values()), {})
    if not any(files.values()):
        raise source.mistake(
            "It is not a changedetection.io backup. If it is a workbook, save it as CSV."
        )
    # A backup of an upgraded install also holds the old file, which is out of date.
    main = next(iter((files["changedetection.json"] or files["url-watches.json"]).values()), {})
    roots = {*files["changedetection.json"], *files["url-watches.json"]}
    settings = as_mapping(main.get("settings"))
    tags = as_mapping(as_mapping(settings.get("application")).get("tags")) | files["tag.json"]
    watches = as_mapping(main.get("watching")) | files["watch.json"]
    return Backup(
        settings,
        {uuid: as_mapping(watch) for uuid, watch in watches.items()},
        {uuid: as_mapping(tag) for uuid, tag in tags.items()},
        {
            f"{path.parent.name}/{path.name}" if path.parent.name in watches else path.name: lines
            for path, lines in headers.items()
            if path.parent.name in watches or path.parent.name in roots
        },
        _proxies(listed, settings),
        files["restock_diff.json"],
    )


def _proxies(listed: _Fields, settings: _Fields) -> dict[str, str]:
    """Those of proxies.json, and those that were added in the settings."""
    proxies = {key: as_text(as_mapping(proxy).get("url")) for key, proxy in listed.items()}
    added = as_mapping(settings.get("requests")).get("extra_proxies")
    for proxy in map(as_mapping, added if isinstance(added, list) else []):
        proxies[f"ui-0{as_text(proxy.get('proxy_name'))}"] = as_text(proxy.get("proxy_url"))
    return {key: url.strip() for key, url in proxies.items() if url.strip()}


def _wanted_files(source: InputFile) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    path = source.path.parent if source.path.name == "changedetection.json" else source.path
    if path.is_dir():
        for found in sorted([*path.glob("*.*"), *path.glob("*/*.*")]):
            if _is_wanted(found.name):
                with found.open("rb") as file:
                    yield PurePosixPath(found.as_posix()), file
    elif is_zip(source):
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if _is_wanted(PurePosixPath(name).name):
                    with archive.open(name) as member:
                        yield PurePosixPath(name), member
    else:
        with path.open("rb") as file:
            yield PurePosixPath("url-watches.json"), file


def _is_wanted(name: str) -> bool:
    return name in _NAMES or bool(_HEADER_FILE.fullmatch(name))


def _header_lines(text: str) -> dict[str, str]:
    lines = (line.strip().partition(":") for line in text.split("\n"))
    return {
        name.strip(): value.strip()
        for name, colon, value in lines
        if colon and not name.startswith("#")
    }


def is_zip(source: InputFile) -> bool:
    with source.path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def _parsed(source: InputFile, path: PurePosixPath, raw: bytes) -> dict[str, Any]:
    try:
        return as_mapping(json.loads(raw))
    except (ValueError, RecursionError):
        raise source.mistake(f"{path} is not valid JSON. Make a new backup.") from None


def recognises(source: InputFile) -> bool:
    if source.path.is_dir() or is_zip(source) or source.path.name == "changedetection.json":
        return True
    return source.text.lstrip().startswith("{") and '"watching"' in source.text


def read(source: InputFile) -> JobList:
    backup = read_backup(source)
    return JobList([_job(uuid, f"watch {n}", backup) for n, uuid in enumerate(backup.watches, 1)])


def _job(watch_id: str, place: str, backup: Backup) -> Job:
    watch = backup.watches[watch_id]
    url = as_text(watch.get("url")).strip()
    job = Job(place=place, url=url.removeprefix("source:"), name=as_text(watch.get("title")))
    job.left_out = _why_not(watch)
    if url.startswith("source:"):
        job.lose("source:", "The page's text is compared, not its markup.")
    tags = [tag for uuid, tag in backup.tags.items() if _has_tag(watch, uuid, tag)]
    for title in [*(tag.get("title") for tag in tags), *as_text(watch.get("tag")).split(",")]:
        job.add("tags", as_text(title).strip())
    application = as_mapping(backup.settings.get("application"))
    _carry_fetching(job, watch, backup.settings)
    job.headers = _headers(watch_id, tags, backup)
    carry_request(job, as_text(watch.get("method") or "GET"), as_text(watch.get("body")))
    _carry_proxy(job, [watch, *tags], backup)
    _carry_filters(job, [watch, *tags], application)
    _carry_targets(job, watch, tags, application)
    if watch.get("processor") == "restock_diff":
        triggers.carry_restock(job, watch, tags, backup.restock.get(watch_id, {}))
    else:
        triggers.carry_watch_triggers(job, watch, tags)
    _note_losses(job, watch)
    return job


def _why_not(watch: _Fields) -> str:
    """Why the watch cannot be imported, or nothing."""
    if watch.get("paused"):
        return "It is paused."
    if TEMPLATE.search(as_text(watch.get("url"))):
        return "Its address is a template. Add the address that it stands for."
    is_post = as_text(watch.get("method")).upper() == "POST"
    if is_post and TEMPLATE.search(as_text(watch.get("body"))):
        return "Its body is a template. Add it with the body that it stands for."
    return ""


def _has_tag(watch: _Fields, uuid: str, tag: _Fields) -> bool:
    pattern = as_text(tag.get("url_match_pattern")).strip().lower()
    url = as_text(watch.get("url")).lower()
    by_url = pattern and (pattern in url or fnmatch(url, pattern))
    return uuid in as_texts(watch.get("tags")) or bool(by_url)


def _carry_fetching(job: Job, watch: _Fields, settings: _Fields) -> None:
    backend = as_text(watch.get("fetch_backend"))
    if backend in ("", "system"):
        backend = as_text(as_mapping(settings.get("application")).get("fetch_backend"))
    if backend not in ("", "html_requests"):
        job.set("render", "always")
    carry_steps(job, watch.get("browser_steps"))
    own = not watch.get("time_between_check_use_default") and _interval(watch)
    if interval := own or _interval(as_mapping(settings.get("requests"))):
        job.set("quick_every", format_duration(interval))


def _carry_proxy(job: Job, layers: list[_Fields], backup: Backup) -> None:
    """The watch's own, or else a tag's, the default one, or the first that there is."""
    own = next(filter(None, (as_text(layer.get("proxy")) for layer in layers)), "")
    default = as_text(as_mapping(backup.settings.get("requests")).get("proxy"))
    key = own or (default if default in (*backup.proxies, "no-proxy") else "")
    if key in backup.proxies or not key:
        carry_proxy(job, backup.proxies.get(key) or next(iter(backup.proxies.values()), ""))
    elif key != "no-proxy":
        job.proxy_name = key


def _headers(watch_id: str, tags: list[_Fields], backup: Backup) -> dict[str, str]:
    """A watch's headers, from the settings, the watch, and the text files that override both."""
    titles = (re.sub(r"[\W_]", "", as_text(tag.get("title"))).lower() for tag in tags)
    names = ["headers.txt", f"{watch_id}/headers.txt", *(f"headers-{t}.txt" for t in titles)]
    layers = [backup.settings.get("headers"), backup.watches[watch_id].get("headers")]
    layers += map(backup.header_files.get, names)
    lines = (line for layer in layers for line in as_text_mapping(layer).items())
    return dict({name.lower(): (name, value) for name, value in lines}.values())


def _interval(fields: _Fields) -> timedelta | None:
    amounts = as_mapping(fields.get("time_between_check"))
    try:
        return timedelta(**{unit: float(amount) for unit, amount in amounts.items() if amount})
    except (TypeError, ValueError, OverflowError):
        return None


def _carry_filters(job: Job, layers: list[_Fields], application: _Fields) -> None:
    def everywhere(key: str) -> list[str]:
        own = [rule for layer in layers for rule in as_texts(layer.get(key))]
        return own + as_texts(application.get(f"global_{key}"))

    for rule in everywhere("include_filters") + everywhere("css_filter"):
        language, expression = _language(rule)
        if language == "css":
            job.add("select", expression)
        elif language == "xpath":
            filters.select_xpath(job, expression)
        else:
            filters.select_json(job, expression)
    for rule in everywhere("subtractive_selectors"):
        language, expression = _language(rule)
        if language == "css":
            job.add("ignore", expression)
        else:
            filters.ignore_xpath(job, expression)
    for rule in everywhere("ignore_text"):
        _ignore_text(job, rule)
    if layers[0].get("sort_text_alphabetically"):
        job.set("ignore_order", True)


def _language(rule: str) -> tuple[str, str]:
    prefix, _, rest = rule.partition(":")
    if prefix in ("xpath", "xpath1"):
        return "xpath", rest
    if prefix in ("json", "jq", "jqraw"):
        return "json", rest
    return "xpath" if rule.startswith("/") else "css", rule


def _ignore_text(job: Job, rule: str) -> None:
    slashed = re.fullmatch(r"/(.+)/([a-z]*)", rule)
    if not slashed:
        filters.ignore_lines(job, filters.literal(rule), "i")
    elif "s" in slashed[2]:  # across lines: with this flag, the rest of the line would be the page
        job.add("ignore_text", f"(?{slashed[2]}){slashed[1]}")
    else:
        filters.ignore_lines(job, slashed[1], (slashed[2] or "i").replace("m", ""))


def _carry_targets(job: Job, watch: _Fields, tags: list[_Fields], application: _Fields) -> None:
    if watch.get("notification_muted") or application.get("all_muted"):
        return
    layers = [watch, *(tag for tag in tags if not tag.get("notification_muted")), application]
    urls = next(filter(None, (as_texts(layer.get("notification_urls")) for layer in layers)), [])
    for url in (url for url in urls if not url.startswith("#")):
        scheme = re.match(r"([A-Za-z][\w+.-]*)://", url)
        if not scheme or _OWN_SCHEMES.fullmatch(scheme[1]):
            job.lose("a notification URL that is not Apprise's", "Add a [[route]] with `webhook`.")
        else:
            job.targets.append(Target(scheme[1], url, f"the {scheme[1]}:// notification URL"))
    if job.targets:
        triggers.carry_wording(job, layers)


def _note_losses(job: Job, watch: _Fields) -> None:
    lost = [key for key in _LOST_IF_SET if watch.get(key)]
    if as_mapping(watch.get("time_schedule_limit")).get("enabled"):
        lost.append("time_schedule_limit")
    if lost:
        job.lose(", ".join(lost))
    if (processor := as_text(watch.get("processor"))) not in ("", "text_json_diff", "restock_diff"):
        job.lose(f"the processor {processor}", "The page's text is watched, prices included.")
