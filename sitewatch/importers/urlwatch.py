"""urlwatch's urls.yaml and webchanges' jobs.yaml, which are two dialects of one format."""

import re
from typing import Any

import yaml

from sitewatch.importers.job import Job, Reading, Target
from sitewatch.importers.loose import as_mapping, as_text, as_text_mapping, as_texts
from sitewatch.importers.source import Source
from sitewatch.importers.urlwatch_filters import carry_filters

TITLE = "urlwatch or webchanges jobs"
_JOB_LINE = re.compile(r"^(?:- |  )?(?:url|navigate|command): ", re.MULTILINE | re.IGNORECASE)
_SETTINGS_FILES = ("urlwatch.yaml", "config.yaml")
_RENAMED = {
    "timeout": "timeout",
    "retries": "retries",
    "max_tries": "fail_after",
    "useragent": "user_agent",
    "wait_for": "wait_for",
    "wait_for_selector": "wait_for",
}
_HANDLED = {
    *_RENAMED,
    *("url", "navigate", "use_browser", "name", "tags", "enabled", "kind", "method", "filter"),
    *("filters", "headers", "cookies", "referer", "ssl_no_verify", "ignore_https_errors"),
    *("_note", "index_number", "guid"),
}
_APPRISE_FORMS = {
    "email": "mailtos://USER:PASSWORD@HOST?to=ADDRESS",
    "telegram": "tgram://BOT_TOKEN/CHAT_ID",
    "pushover": "pover://USER@APP",
    "pushbullet": "pbul://API_KEY",
    "slack": "its webhook_url as it is",
    "discord": "its webhook_url as it is",
    "webhook": "for Slack, its webhook_url as it is",
    "mattermost": "mmosts://HOST/TOKEN",
    "gotify": "gotifys://HOST/TOKEN",
    "matrix": "matrixs://TOKEN@HOST/ROOM",
    "mailgun": "mailgun://USER@DOMAIN/API_KEY/ADDRESS",
    "ifttt": "ifttt://KEY@EVENT",
    "ntfy": "ntfys://HOST/TOPIC",
    "prowl": "prowl://API_KEY",
}


class _DataOnly(yaml.SafeLoader):
    """Reads what stands under a tag as plain data: `urlwatch --add` tags its sets for Python."""

    def untagged(self, tag: str, node: yaml.Node) -> Any:
        if not isinstance(node, yaml.SequenceNode):
            return None
        items = self.construct_sequence(node, deep=True)
        return items[0] if tag.endswith("set") and items else items


_DataOnly.add_multi_constructor("", _DataOnly.untagged)


def recognises(source: Source) -> bool:
    return source.path.suffix.lower() in (".yaml", ".yml") or bool(_JOB_LINE.search(source.text))


def read(source: Source) -> Reading:
    documents = _documents(source)
    if any("job_defaults" in document or "report" in document for document in documents):
        raise source.mistake("It holds settings. Give the file of jobs: urls.yaml or jobs.yaml.")
    defaults, targets, notes = _settings_beside(source)
    jobs = [
        _job(_with_defaults(document, defaults), f"job {number}", targets)
        for number, document in enumerate(documents, 1)
    ]
    for job, document in zip(jobs, documents, strict=True):
        for key in ("headers", "cookies"):
            if document.get(key) and not isinstance(document[key], dict):
                job.lose(key, "Write each on a line of its own, as `name: value`.")
    return Reading(jobs, notes)


def _documents(source: Source) -> list[dict[str, Any]]:
    try:
        loaded = [document for document in yaml.load_all(source.text, _DataOnly) if document]
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        # The library's own message quotes the line, which may hold a secret.
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise source.mistake(f"It is not valid YAML{where}. Mend that first.") from None
    items = [item for one in loaded for item in (one if isinstance(one, list) else [one])]
    return [
        {key.lower(): value for key, value in as_mapping(item).items()}
        if isinstance(item, dict)
        else {"url": item}
        for item in items
    ]


def _settings_beside(source: Source) -> tuple[dict[str, Any], list[Target], tuple[str, ...]]:
    """The job defaults and the reporters, which both tools keep in a second file."""
    names = _SETTINGS_FILES[::-1] if source.path.stem.startswith("jobs") else _SETTINGS_FILES
    paths = (source.path.with_name(name) for name in names if name != source.path.name)
    path = next((path for path in paths if path.is_file()), None)
    if not path:
        note = f"Job defaults and reporters were not read: no {names[0]} is beside the file."
        return {}, [], (note,)
    settings = next(iter(_documents(Source(path, source.encoding))), {})
    targets, notes = [], [f"Job defaults and reporters were read from {path}."]
    for name, options in as_mapping(settings.get("report")).items():
        if name == "stdout" or not as_mapping(options).get("enabled"):
            continue
        if form := _APPRISE_FORMS.get(name):
            hint = f"an Apprise URL for the {name} reporter in {path.name} ({form})"
            targets.append(Target(name, name, hint))
        else:
            notes.append(f"Not carried over: the {name} reporter. Add a [[route]] in its place.")
    return as_mapping(settings.get("job_defaults")), targets, tuple(notes)


def _with_defaults(own: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    kind = "browser" if own.get("navigate") or own.get("use_browser") else "url"
    layers = (as_mapping(defaults.get("all")), as_mapping(defaults.get(kind)), own)
    merged = {key: value for layer in layers for key, value in layer.items() if value is not None}
    for key in ("headers", "cookies"):
        merged[key] = {k: v for one in layers for k, v in as_text_mapping(one.get(key)).items()}
    return merged


def _job(fields: dict[str, Any], place: str, targets: list[Target]) -> Job:
    url = as_text(fields.get("url") or fields.get("navigate"))
    job = Job(place=place, url=url, name=as_text(fields.get("name")), targets=targets)
    job.left_out = _why_not(fields)
    for tag in as_texts(fields.get("tags")):
        job.add("tags", tag)
    if fields.get("navigate") or fields.get("use_browser"):
        job.set("render", "always")
    if fields.get("ssl_no_verify") or fields.get("ignore_https_errors"):
        job.set("verify_tls", False)
    for theirs, ours in _RENAMED.items():
        if value := fields.get(theirs):
            job.set(ours, _unquoted(as_mapping(value).get("selector", value)))
    job.headers = _headers(fields)
    carry_filters(job, fields.get("filter") or fields.get("filters"))
    if lost := [key for key, value in fields.items() if value and key not in _HANDLED]:
        job.lose(", ".join(lost))
    return job


def _unquoted(value: object) -> object:
    return int(value) if isinstance(value, str) and re.fullmatch(r"[0-9]{1,9}", value) else value


def _why_not(fields: dict[str, Any]) -> str:
    if fields.get("command"):
        return "It runs a command, which sitewatch never does."
    if fields.get("enabled") is False:
        return "It is turned off."
    if fields.get("data") or as_text(fields.get("method", "GET")).upper() != "GET":
        return "It sends data or uses a method other than GET, and sitewatch only reads pages."
    return ""


def _headers(fields: dict[str, Any]) -> dict[str, str]:
    headers: dict[str, str] = fields["headers"]
    if cookies := fields["cookies"]:
        headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
    if referer := as_text(fields.get("referer")):
        headers["Referer"] = referer
    return headers
