"""The text of the mirror's files. None holds a time, so that equal content gives equal files."""

import re
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from sitewatch.config.model import Site
from sitewatch.crawl.sitemaps import UnreadableListing
from sitewatch.file_names import file_name, folder_name
from sitewatch.sitewide.robots import robots_text
from sitewatch.sitewide.state import Page, Source
from sitewatch.store import captures
from sitewatch.store.database import Store
from sitewatch.urls import address_of
from sitewatch.wording.text import printable

if TYPE_CHECKING:
    from sitewatch.history.markdown import SiteMarkdown

FORM = 2  # of the pages' files. Raise it when unchanged pages come out otherwise: see reform.py.

_METADATA = ("title", "description", "canonical", "robots", "hreflang")
_HEADER = re.compile(r"---\nurl: (\S+)\n|# Sitemap (\S+)\n")


def page_name(site: Site, key: str) -> str:
    """The path of a page's file within the mirror."""
    return f"{folder_name(site.name)}/{file_name(key)}"


def source_name(site: Site, source: Source) -> str:
    """The path of the file of a robots.txt or a sitemap within the mirror."""
    if source.kind == "robots":
        return f"{folder_name(site.name)}/robots.txt"
    return f"{folder_name(site.name)}/{file_name(address_of(source.url).key, '.txt')}"


def has_file(page: Page) -> bool:
    """Whether the mirror shows the page. A missing one stays for as long as it is still read."""
    is_still_read = page.orphan or (page.named and page.alias_key is not None)
    return page.state == "live" or (page.state == "missing" and is_still_read)


def page_text(store: Store, site: "SiteMarkdown", page: Page) -> str | None:
    """The page as Markdown under a header. None if today's rules cannot read its capture."""
    from sitewatch.content import Unreadable
    from sitewatch.history.markdown import yaml_string as quoted

    assert page.baseline
    try:
        version = site.read(page, captures.capture_of(store, page.baseline))
    except Unreadable:
        return None
    fields = {name: getattr(version.metadata, name) for name in _METADATA}
    fields |= {"missing": page.reason, "moved_to": page.moved_to}
    header = [f"{name}: {quoted(value)}\n" for name, value in fields.items() if value]
    # A region may be an attribute, or lie in a part of the page that the text leaves out.
    if regions := [f"  {quoted(r.name)}: {quoted(r.value)}\n" for r in version.readings]:
        header += ["regions:\n", *regions]
    return printable(f"---\nurl: {page.url}\n{''.join(header)}---\n\n{site.body_of(page, version)}")


def source_text(store: Store, site: Site, source: Source) -> str | None:
    """A robots.txt, or a sitemap's URLs. None if it was never read, or cannot be today."""
    body = captures.body_of(store, source.capture) if source.capture else None
    if body is None:
        return None
    try:
        is_robots = source.kind == "robots"
        text = robots_text(body) if is_robots else _listed(site, body, source.url)
    except UnreadableListing:
        return None
    return printable("".join(f"{line}\n" for line in text.splitlines()))


def fingerprint(source: Source, text: str) -> str:
    """A hash that leaves noise out: many a robots.txt has the time in a comment."""
    if source.kind == "robots":
        # In their order, since a rule belongs to the crawler named above it.
        rules = (" ".join(line.partition("#")[0].split()) for line in text.splitlines())
        text = "\n".join(filter(None, rules))
    return sha256(text.encode(errors="replace")).hexdigest()[:32]


def is_ours(folder: Path, name: str) -> bool:
    """Whether sitewatch wrote the file: it then starts with the URL that gives its name."""
    within_site = name.partition("/")[2]
    try:
        with (folder / name).open(encoding="utf-8", errors="replace") as file:
            header = _HEADER.match(file.read(5000))
    except OSError:
        return False
    if header is None:
        return within_site == "robots.txt"
    key = address_of(header[1] or header[2]).key
    return within_site == file_name(key, ".md" if header[1] else ".txt")


def _listed(site: Site, body: bytes, url: str) -> str:
    from sitewatch.crawl.sitemaps import read_sitemap

    listing = read_sitemap(body, url)
    found = (*listing.pages, *listing.sitemaps)
    urls = sorted({address_of(entry, site.ignore_params).url for entry in found})
    return "\n".join([f"# Sitemap {address_of(url).url}", *urls])
