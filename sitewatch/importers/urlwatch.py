"""urlwatch's urls.yaml and webchanges' jobs.yaml, which are two dialects of one format."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

import yaml

from sitewatch.config.posts import FORM, JSON, Post
from sitewatch.importers import filters, triggers
from sitewatch.importers.input_file import InputFile, as_mapping, as_text, as_text_mapping, as_texts
from sitewatch.importers.job import Job, JobList, Target
from sitewatch.importers.sending import carry_proxy, carry_request, carry_step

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
    *("data", "data_as_json", "proxy", "http_proxy", "https_proxy", "wait_for_timeout"),
    *("diff_filter", "diff_filters", "additions_only", "deletions_only"),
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


class _DataOnly(yaml.SafeLoader):
    """Reads what stands under a tag as plain data: `urlwatch --add` tags its sets for Python."""

    def untagged(self, tag: str, node: yaml.Node) -> Any:
        if not isinstance(node, yaml.SequenceNode):
            return None
        items = self.construct_sequence(node, deep=True)
        return items[0] if tag.endswith("set") and items else items


_DataOnly.add_multi_constructor("", _DataOnly.untagged)


def recognises(source: InputFile) -> bool:
    return source.path.suffix.lower() in (".yaml", ".yml") or bool(_JOB_LINE.search(source.text))


def read(source: InputFile) -> JobList:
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
    return JobList(jobs, notes)


def _documents(source: InputFile) -> list[dict[str, Any]]:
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


def _settings_beside(source: InputFile) -> tuple[dict[str, Any], list[Target], tuple[str, ...]]:
    """The job defaults and the reporters, which both tools keep in a second file."""
    names = _SETTINGS_FILES[::-1] if source.path.stem.startswith("jobs") else _SETTINGS_FILES
    paths = (source.path.with_name(name) for name in names if name != source.path.name)
    path = next((path for path in paths if path.is_file()), None)
    if not path:
        note = f"Job defaults and reporters were not read: no {names[0]} is beside the file."
        return {}, [], (note,)
    settings = next(iter(_documents(InputFile(path, source.encoding))), {})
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
    _carry_sending(job, fields)
    carry_filters(job, fields.get("filter") or fields.get("filters"))
    on_diff = fields.get("diff_filter") or fields.get("diff_filters")
    triggers.carry_diff_filters(job, fields, list(_steps(on_diff)))
    if lost := [key for key, value in fields.items() if value and key not in _HANDLED]:
        job.lose(", ".join(lost))
    return job


def _carry_sending(job: Job, fields: dict[str, Any]) -> None:
    """Both tools post `data` as a form unless told otherwise, whatever it looks like."""
    data, kind = fields.get("data"), JSON if fields.get("data_as_json") else FORM
    if not isinstance(data, dict | list):
        body = as_text(data)
    elif kind == JSON or isinstance(data, list):
        body = json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=str)
    else:
        body = urlencode(data, doseq=True)
    method = as_text(fields.get("method")) or ("GET" if data is None else "POST")
    carry_request(job, method, body, "" if Post.of(body, "").content_type == kind else kind)
    scheme = "http" if job.url.lower().startswith("http:") else "https"
    keys = ("proxy", f"{scheme}_proxy")
    carry_proxy(job, next(filter(None, (as_text(fields.get(key)).strip() for key in keys)), ""))
    if unused := [k for k in ("http_proxy", "https_proxy") if fields.get(k) and not job.proxy]:
        job.lose(
            unused[0], "It is not for the job's scheme. Give the site a `proxy` if you want it."
        )
    if (seconds := fields.get("wait_for_timeout")) and job.keys.get("render"):
        carry_step(job, {"wait_for": f"{seconds}s"})


def _unquoted(value: object) -> object:
    return int(value) if isinstance(value, str) and re.fullmatch(r"[0-9]{1,9}", value) else value


def _why_not(fields: dict[str, Any]) -> str:
    """Why the job cannot be imported, or nothing."""
    if fields.get("command"):
        return "It runs a command, which sitewatch never does."
    if fields.get("enabled") is False:
        return "It is turned off."
    return ""


def _headers(fields: dict[str, Any]) -> dict[str, str]:
    headers: dict[str, str] = fields["headers"]
    if cookies := fields["cookies"]:
        headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
    if referer := as_text(fields.get("referer")):
        headers["Referer"] = referer
    return headers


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
    """Narrow `select` by a selector: each filter sees only what the one before it kept."""
    outer = job.keys.pop("select", None)
    if outer:
        css = " ".join(f":is({part})" if "," in part else part for part in (outer[0], css))
    job.add("select", css)
    if outer:
        job.keys.setdefault("select", outer)
