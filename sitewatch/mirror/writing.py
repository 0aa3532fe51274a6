"""Turns the sites' backlogs into one commit, or none."""

from collections import defaultdict
from datetime import datetime
from itertools import chain

from sitewatch.file_names import folder_name
from sitewatch.mirror import files, trees
from sitewatch.mirror.backlog import Backlog
from sitewatch.mirror.message import MAX_LISTED, SiteChanges, commit_message
from sitewatch.mirror.repository import Repository
from sitewatch.store import mirror
from sitewatch.store.database import Store


def write(
    store: Store,
    repository: Repository,
    backlogs: list[Backlog],
    former_names: list[str],
    now: datetime,
) -> None:
    """The files under `former_names`, which sites had before a rename, are taken out."""
    git, before = repository.git, repository.tree

    def own_files_but(site: str, kept: set[str]) -> list[str]:
        names = trees.names_under(git, before, folder_name(site))
        return [name for name in names if name not in kept and files.is_ours(git.folder, name)]

    left_behind = ((name, None) for site in former_names for name in own_files_but(site, set()))
    entries = trees.stored(git, chain(left_behind, *(b.files(own_files_but) for b in backlogs)))
    after = trees.tree_with(git, before, entries)
    by_folder = defaultdict(list)
    for difference in trees.differences(git, before, after):
        by_folder[difference.entry.name.partition("/")[0]].append(difference)
    changes = [
        _changes(store, backlog, differences)
        for backlog in backlogs
        if (differences := by_folder[folder_name(backlog.site.name)])
    ]
    changes += [
        SiteChanges(site, differences, [], is_whole=False)
        for site in former_names
        if (differences := by_folder[folder_name(site)])
    ]
    if changes:
        repository.commit(after, commit_message(changes), now)


def _changes(store: Store, backlog: Backlog, differences: list[trees.Difference]) -> SiteChanges:
    name, earlier = backlog.site.name, backlog.earlier
    events = mirror.events_after(store, name, earlier.event, MAX_LISTED + 1) if earlier else []
    return SiteChanges(name, differences, events, is_whole=earlier is None)
