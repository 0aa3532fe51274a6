"""Adding a file's jobs to the configuration."""

import re
from collections import Counter, defaultdict
from contextlib import nullcontext
from pathlib import Path
from typing import Literal

from msgspec import Struct

from sitewatch.config.edit import Draft, editing, free_name
from sitewatch.config.keys import HEADERS
from sitewatch.config.model import Site
from sitewatch.config.rules import rule_variants
from sitewatch.errors import UsageError
from sitewatch.importers.formats import read_file
from sitewatch.importers.job import Job, Target
from sitewatch.importers.secrets import References, is_secret, secret_parameter, split_credentials
from sitewatch.urls import complete_url, default_name

MAX_NAME_LENGTH = 80
# These were written for one page, and would match nothing on the rest of a crawled site.
_ONE_PAGE_KEYS = ("select", "wait_for")


class Outcome(Struct, frozen=True):
    """What became of one job."""

    result: Literal["added", "present", "left_out"]
    label: str  # the site's name; for a job that was left out, its place in the file
    url: str = ""
    notes: tuple[str, ...] = ()


class Imported(Struct, frozen=True, kw_only=True):
    format: str
    outcomes: tuple[Outcome, ...]
    notes: tuple[str, ...]
    to_set: dict[str, str]  # each new ${NAME}, and what its value is to be
    toml: str  # what is added to the configuration


def import_file(
    config_path: Path, file: Path, *, crawl: bool, dry_run: bool, encoding: str | None = None
) -> Imported:
    title, reading = read_file(file, encoding)
    with nullcontext(Draft(config_path)) if dry_run else editing(config_path) as draft:
        before = len(str(draft.layout))
        merger = _Merger(draft, crawl)
        outcomes = tuple(map(merger.take, reading.jobs))
        merger.add_routes()
        return Imported(
            format=title,
            outcomes=outcomes,
            notes=reading.notes,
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
        self._sites_of: dict[Target, list[str]] = defaultdict(list)

    def take(self, job: Job) -> Outcome:
        name = _clean_name(job.name)
        try:
            url, credentials = _address(job, self._crawl)
        except UsageError as error:
            label = f"{job.place} ({name})" if name else job.place
            return Outcome("left_out", label, notes=(str(error),))
        name = name or default_name(url)
        rules = sorted((key, value) for key, value in job.keys.items() if key != "tags")
        same_job = repr((url, credentials, rules, job.headers, job.regions, job.targets))
        if known := self._name_of_job.get(same_job) or self._claim(url, name, job):
            self._name_of_job[same_job] = known
            return Outcome("present", known, url)
        name = self._name_of_job[same_job] = self._new_name(name)
        self._add_site(job, name, url, credentials)
        return Outcome("added", name, url, tuple(job.notes))

    def add_routes(self) -> None:
        names = {route.name for route in self._draft.config.routes}
        for target, sites in self._sites_of.items():
            name = free_name(f"imported {target.service}", names)
            names.add(name)
            hint = f"{target.value_hint}, as used by {sites[0]!r}"
            to = self.references.standing_for(target.identity, f"notify {target.service}", hint)
            self._draft.layout.add("route", {"name": name, "sites": sites, "to": [to]})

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
        if headers := self._headers(job, name, credentials):
            keys["headers"] = headers
        own = {key: keys.pop(key) for key in list(keys) if self._crawl and key in _ONE_PAGE_KEYS}
        layout = self._draft.layout
        layout.add("site", keys)
        if own:
            layout.add("site.page", {"match": url, **own})
        for number, locator in enumerate(job.regions, 1):
            suffix = f" {number}" if len(job.regions) > 1 else ""
            layout.add("site.region", {"name": name + suffix, **locator})
        for target in dict.fromkeys(job.targets):
            self._sites_of[target].append(name)

    def _headers(self, job: Job, name: str, credentials: str) -> dict[str, str]:
        headers = {}
        for header, value in job.headers.items():
            try:
                HEADERS.read({header: value.replace("${", "")})
            except UsageError as error:
                job.lose("a header", str(error))
                continue
            if is_secret(header, value):
                hint = f"the value of the {header} header of {name!r}"
                hint += ", as name=value; name=value" if header.lower() == "cookie" else ""
                value = self.references.standing_for(value, f"{name} {header}", hint)
            headers[header] = value
        if credentials:
            hint = f"the user:password in the old address of {name!r}, in Base64"
            reference = self.references.standing_for(credentials, f"{name} basic auth", hint)
            headers["Authorization"] = f"Basic {reference}"
        return headers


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
    """Empty for a name that is just the address, which may hold a password."""
    printable = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", name)
    return "" if "://" in name else " ".join(printable.split())[:MAX_NAME_LENGTH].strip()


def _covers(site: Site, job: Job) -> bool:
    selects = {rules.select for rules in rule_variants(site)}
    locators = {region.xpath or region.json for region in site.regions}
    wanted = {expression for region in job.regions for expression in region.values()}
    return tuple(job.keys.get("select", ())) in selects and wanted <= locators
