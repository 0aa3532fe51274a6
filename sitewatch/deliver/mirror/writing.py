"""Turns the sites' backlogs into one commit, or none."""

from collections import defaultdict
from datetime import datetime

from sitewatch.config.model import Site
from sitewatch.deliver.mirror import files, trees
from sitewatch.deliver.mirror.backlog import Backlog
from sitewatch.deliver.mirror.message import MAX_LISTED, SiteChanges, commit_message
from sitewatch.deliver.mirror.repository import Repository
from sitewatch.store import mirror
from sitewatch.store.database import Store
from sitewatch.structure.file_names import folder_name


def write(store: Store, repository: Repository, backlogs: list[Backlog], now: datetime) -> None:
    git, before = repository.git, repository.tree

    def own_files_but(site: Site, kept: set[str]) -> list[str]:
        names = trees.names_under(git, before, folder_name(site.name))
        return [name for name in names if name not in kept and files.is_ours(git.folder, name)]

    entries = trees.stored(git, (file for each in backlogs for file in each.files(own_files_but)))
    after = trees.tree_with(git, before, entries)
    by_folder = defaultdict(list)
    for difference in trees.differences(git, before, after):
        by_folder[difference.entry.name.partition("/")[0]].append(difference)
    changes = [
        _changes(store, backlog, differences)
        for backlog in backlogs
        if (differences := by_folder[folder_name(backlog.site.name)])
    ]
    if changes:
        repository.commit(after, commit_message(changes), now)


def _changes(store: Store, backlog: Backlog, differences: list[trees.Difference]) -> SiteChanges:
    name, earlier = backlog.site.name, backlog.earlier
    events = mirror.events_after(store, name, earlier.event, MAX_LISTED + 1) if earlier else []
    return SiteChanges(name, differences, events, is_whole=earlier is None)
