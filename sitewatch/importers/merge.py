"""Adds a file's jobs to the configuration, without their secrets, and says what was done."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from copy import deepcopy
from pathlib import Path
from typing import Literal

from msgspec import Struct

from sitewatch.config.edit import Draft, editing, free_name
from sitewatch.config.layout import toml_value
from sitewatch.config.model import SITE_KEYS, Site
from sitewatch.config.rules import rule_variants
from sitewatch.config.secrets import REFERENCE
from sitewatch.errors import UsageError
from sitewatch.importers.formats import read_file
from sitewatch.importers.job import Job, JobList, Target
from sitewatch.importers.sending import References, secret_parameter, sent_keys, split_credentials
from sitewatch.urls import complete_url, default_name

MAX_NAME_LENGTH = 80
# These were written for one page, and would match nothing on the rest of a crawled site.
_ONE_PAGE_KEYS = ("select", "wait_for", "steps", "method", "body")
_RESULTS = {"added": "added", "present": "already there", "left_out": "left out"}


class JobResult(Struct, frozen=True):
    """What became of one job."""

    result: Literal["added", "present", "left_out"]
    label: str  # the site's name; for a job that was left out, its place in the file
    url: str = ""
    notes: tuple[str, ...] = ()


class Imported(Struct, frozen=True, kw_only=True):
    format: str
    outcomes: tuple[JobResult, ...]
    notes: tuple[str, ...]
    to_set: dict[str, str]  # each new ${NAME}, and what its value is to be
    toml: str  # what is added to the configuration


def import_file(
    config_path: Path, file: Path, *, crawl: bool, dry_run: bool, encoding: str | None = None
) -> Imported:
    """Add the file's new jobs to the configuration, and return what became of each."""
    title, listed = read_file(file, encoding)  # first, so that a refused file makes no folder
    with nullcontext(Draft(config_path)) if dry_run else editing(config_path) as draft:
        return import_into(draft, title, listed, crawl=crawl)


def import_into(draft: Draft, title: str, listed: JobList, *, crawl: bool) -> Imported:
    """Adds the new jobs to a draft. `title` names the format that they came in."""
    before = len(str(draft.layout))
    merger = _Merger(draft, crawl)
    outcomes = tuple(map(merger.take, listed.jobs))
    merger.add_routes()
    return Imported(
        format=title,
        outcomes=outcomes,
        notes=listed.notes,
        to_set=merger.references.to_set,
        toml=str(draft.layout)[before:].strip(),
    )


class _Merger:
    def __init__(self, draft: Draft, crawl: bool) -> None:
        self.references = References(draft.text)
        self._draft, self._crawl = draft, crawl
        self._names = {site.name for site in draft.config.sites}
        self._uses = Counter[str]()
        # Each site that was there before stands for one job at most: a page may have several.
        self._unclaimed: dict[str, list[Site]] = defaultdict(list)
        for site in draft.config.sites:
            self._unclaimed[site.url].append(site)
        self._name_of_job: dict[str, str] = {}
        # By a target and the JSON of its route's other keys.
        self._sites_of: dict[tuple[Target, str], list[str]] = defaultdict(list)

    def take(self, job: Job) -> JobResult:
        name = _clean_name(job.name)
        try:
            url, credentials = _address(job, self._crawl)
        except UsageError as error:
            label = f"{job.place} ({name})" if name else job.place
            return JobResult("left_out", label, notes=(str(error),))
        name = name or default_name(url)
        rules = sorted((key, value) for key, value in job.keys.items() if key != "tags")
        sent = job.headers, job.body, job.steps, job.proxy, job.proxy_name
        routes = job.targets, job.triggers, job.route_keys
        same_job = repr((url, credentials, rules, sent, job.regions, routes))
        if known := self._name_of_job.get(same_job) or self._claim(url, name, job):
            self._name_of_job[same_job] = known
            return JobResult("present", known, url)
        name = self._name_of_job[same_job] = self._new_name(name)
        self._add_site(job, name, url, credentials)
        return JobResult("added", name, url, tuple(job.notes))

    def add_routes(self) -> None:
        names = {route.name for route in self._draft.config.routes}
        for (target, keys), sites in self._sites_of.items():
            name = free_name(f"imported {target.service}", names)
            names.add(name)
            hint = f"{target.value_hint}, as used by {sites[0]!r}"
            to = self.references.standing_for(target.identity, f"notify {target.service}", hint)
            route = {"name": name, "sites": sites, "to": [to], **json.loads(keys)}
            self._draft.layout.add("route", route)

    def _new_name(self, wanted: str) -> str:
        self._uses[wanted] += 1
        numbered = f"{wanted}-{self._uses[wanted]}" if self._uses[wanted] > 1 else wanted
        name = free_name(wanted, self._names) if numbered in self._names else numbered
        self._names.add(name)
        return name

    def _claim(self, url: str, name: str, job: Job) -> str | None:
        """The site that already does this job: one with its URL, and its name or its filters."""
        sites = self._unclaimed[url]
        named = [site for site in sites if re.fullmatch(rf"{re.escape(name)}(-\d+)?", site.name)]
        site = next(iter(named or [site for site in sites if _covers(site, job)]), None)
        if site:
            sites.remove(site)
        return site.name if site else None

    def _add_site(self, job: Job, name: str, url: str, credentials: str) -> None:
        keys = {"name": name, "url": url, "crawl": self._crawl, **job.keys}
        keys |= sent_keys(job, name, self.references.standing_for, credentials)
        own = {key: keys.pop(key) for key in list(keys) if self._crawl and key in _ONE_PAGE_KEYS}
        layout = self._draft.layout
        layout.add("site", keys)
        if own:
            layout.add("site.page", {"match": url, **own})
        for number, locator in enumerate(job.regions, 1):
            suffix = f" {number}" if len(job.regions) > 1 else ""
            layout.add("site.region", {"name": name + suffix, **locator})
        if job.price_css:
            layout.add("site.region", {"name": "Number", "css": job.price_css, "kind": "price"})
        self._plan_routes(job, name)

    def _plan_routes(self, job: Job, name: str) -> None:
        routes = [trigger | job.route_keys for trigger in job.triggers or [{}]]
        for target in dict.fromkeys(job.targets):
            for keys in dict.fromkeys(map(json.dumps, routes)):
                self._sites_of[target, keys].append(name)
        if not job.targets and (job.triggers or "kinds" in job.route_keys):
            wanted = " or ".join(toml_value(keys).as_string() for keys in routes)
            job.note(f"It has no notification target, so no route was made. Give yours {wanted}.")


def _address(job: Job, crawl: bool) -> tuple[str, str]:
    """The site's URL and the credentials taken out of it. Raises UsageError to leave a job out."""
    if job.left_out or not job.url.strip():
        raise UsageError(job.left_out or "It has no address.")
    typed, credentials = split_credentials(job.url)
    url = complete_url(typed)
    if parameter := secret_parameter(url):
        raise UsageError(
            f"Its address holds a secret ({parameter}), and addresses are stored and shown. Send "
            "it through `headers` if the site allows, or accept that with `sitewatch add URL`."
        )
    if crawl and job.home_url:
        job.add("feeds", url)
        url = complete_url(job.home_url)
    return url, credentials


def _clean_name(name: str) -> str:
    """A printable name. Empty for one that is just the address, which may hold a password."""
    printable = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", name)
    return "" if "://" in name else " ".join(printable.split())[:MAX_NAME_LENGTH].strip()


def _covers(site: Site, job: Job) -> bool:
    """Whether the site already has the job's selectors and regions, and asks in the same way."""
    sent = sent_keys(deepcopy(job), "", lambda *_: "${SECRET}")
    steps = SITE_KEYS["steps"].kind.read(sent.get("steps", []))
    bodies = {REFERENCE.sub("${SECRET}", post.body) for post in site.posts.values()}
    asks_alike = sent.get("body", "") in bodies if "method" in job.keys else not bodies
    if not asks_alike:
        return False
    if list(map(str, steps)) not in [list(map(str, each.steps)) for each in rule_variants(site)]:
        return False
    selects = {rules.select for rules in rule_variants(site)}
    locators = {region.xpath or region.json for region in site.regions}
    wanted = {expression for region in job.regions for expression in region.values()}
    return tuple(job.keys.get("select", ())) in selects and wanted <= locators


def summary(imported: Imported, config_path: Path, *, dry_run: bool) -> Iterator[str]:
    """The lines that tell what became of each job, and what to do next."""
    yield f"Read {imported.format}."
    yield from imported.notes
    yield ""
    for outcome in imported.outcomes:
        yield f"{_RESULTS[outcome.result]:<14} {outcome.label}  {outcome.url}".rstrip()
        yield from (f"{'':<16} {note}" for note in outcome.notes)
    if dry_run and imported.toml:
        yield from ("", f"# This would be added to {config_path}:", *imported.toml.splitlines())
    if imported.to_set:
        yield from ("", f"Set these in {config_path.with_name('.env')}, or in the environment:")
        yield from (f"  {name}=  # {hint}" for name, hint in imported.to_set.items())
    counts = Counter[str](outcome.result for outcome in imported.outcomes)
    yield ""
    yield (
        ", ".join(f"{counts[key]} {words}" for key, words in _RESULTS.items() if counts[key]) + "."
    )
    if dry_run:
        yield "This was a dry run: nothing was written."
    elif counts["added"]:
        yield "Next, `sitewatch check` takes a baseline."
