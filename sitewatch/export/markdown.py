"""A folder with each page's latest text, for keeping a search index or knowledge base in step."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from sitewatch.config.model import Config
from sitewatch.content import Unreadable
from sitewatch.export.output import opened, refuse_to_blank, write_lines, writing_to
from sitewatch.export.queries import Filter, Table, arrivals, ever_read, versions_since
from sitewatch.file_names import file_name, folder_name
from sitewatch.history.markdown import PageMarkdown, SiteMarkdown, yaml_string
from sitewatch.sitewide.state import Page
from sitewatch.store.database import Store
from sitewatch.store.sites import site_names

REMOVED = "removed.jsonl"
_REASONS = ("forgotten", "duplicate")  # the states that say why a page has no file
_REMOVED_COLUMNS = ["doc_id", "site", "url", "file", "reason", "moved_to"]


class Written(Struct):
    pages: int = 0
    removed: int = 0
    problems: list[str] = []


def write_markdown(config: Config, store: Store, only: Filter, folder: Path) -> Written:
    """Write a file for each live page, and list and delete those of pages that are gone."""
    done, sites = Written(), {site.name: SiteMarkdown(store, site) for site in config.sites}
    in_use = set(map(folder_name, site_names(store)))
    arrived = arrivals(store, only.since) if only.since else set()
    with writing_to(folder):
        former_folders = [each for each in folder.glob("*/") if each.name not in in_use]

    def removals() -> Iterator[tuple[object, ...]]:
        """Writes the pages that are there, while it lists those that are not."""
        for page in ever_read(store, only, list(sites)):
            name = f"{folder_name(page.site)}/{file_name(page.key)}"
            if page.site in sites and page.baseline and _is_there(page):
                try:
                    latest = sites[page.site].latest(page)
                    since = None if page.doc_id in arrived else only.since
                    if not _is_as_before(store, sites[page.site], page, latest, since):
                        _write(folder / name, _text(page, latest))
                        done.pages += 1
                        _remove_under(former_folders, page)
                except Unreadable as error:
                    done.problems.append(f"Left out {page.url}: {error}")
            else:
                _remove(folder / name, page)
                _remove_under(former_folders, page)
                done.removed += 1
                reason = page.reason or (page.state if page.state in _REASONS else "unwatched")
                yield page.doc_id, page.site, page.url, name, reason, page.moved_to

    refuse_to_blank(store, folder / REMOVED)
    with opened(folder / REMOVED) as stream:
        write_lines(Table(_REMOVED_COLUMNS, removals()), stream)
    return done


def _is_there(page: Page) -> bool:
    """Whether the page is still read. One that the configuration names is, after a move too."""
    is_read_elsewhere = page.named and page.alias_key is not None and page.result != "gone"
    return page.state == "live" or is_read_elsewhere


def _is_as_before(
    store: Store, site: SiteMarkdown, page: Page, latest: PageMarkdown, since: str | None
) -> bool:
    """Whether the page has had this Markdown all along: whoever read it meanwhile has it too."""
    versions = versions_since(store, page, since) if since else []
    with suppress(Unreadable):
        return bool(versions) and all(site.of_version(page, each) == latest for each in versions)
    return False


def _text(page: Page, markdown: PageMarkdown) -> str:
    assert page.baseline
    about = {
        "site": page.site,
        "url": page.url,
        "title": markdown.title,
        "description": markdown.description,
        "language": markdown.language,
        "changed_at": page.baseline.taken_at,
        "hash": markdown.hash,
    }
    fields = "".join(f"{key}: {yaml_string(value)}\n" for key, value in about.items())
    return f"{_opening(page)}{fields}---\n\n{markdown.body}"


def _opening(page: Page) -> str:
    return f'---\ndoc_id: "{page.doc_id}"\n'


def _write(file: Path, text: str) -> None:
    """Write the file unless it is unchanged, since rsync and most indexers go by its time."""
    content = text.encode(errors="replace")
    with writing_to(file):
        if not file.is_file() or file.read_bytes() != content:
            with opened(file) as stream:
                stream.write(content)


def _remove_under(former_folders: list[Path], page: Page) -> None:
    """Delete the page's file from before its site was renamed, but not a user's copy."""
    for folder in former_folders:
        file = folder / file_name(page.key)
        try:
            _, _, site_line, _ = file.read_text("utf-8").split("\n", 3)
            site = json.loads(site_line.removeprefix("site: "))
        except (OSError, ValueError):
            continue  # there is no such file, or no export wrote it
        if folder_name(str(site)) == folder.name:
            _remove(file, page)


def _remove(file: Path, page: Page) -> None:
    """Delete the file, if an export wrote it for this page."""
    with writing_to(file):
        if file.is_file() and file.read_bytes().startswith(_opening(page).encode()):
            file.unlink()
