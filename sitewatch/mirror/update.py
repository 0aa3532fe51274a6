"""Brings the mirror up to the store: fetch, commit, push. Any step may be left to a later run."""

from collections import defaultdict
from datetime import datetime
from hashlib import sha256
from itertools import chain
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.config.model import Site
from sitewatch.file_names import folder_name
from sitewatch.mirror import files, queries
from sitewatch.mirror.backlog import SiteBacklog
from sitewatch.mirror.git import GitFailed, Remote
from sitewatch.mirror.message import MAX_LISTED, SiteChanges, commit_message
from sitewatch.mirror.queries import Bookmark, Progress
from sitewatch.mirror.repository import (
    FileChange,
    Repository,
    differences,
    is_at,
    names_under,
    store_blobs,
    tree_with,
)
from sitewatch.store import sites
from sitewatch.store.database import Store


class Destination(Struct, frozen=True):
    """Where the mirror is kept, and where it is pushed."""

    folder: Path
    branch: str
    remote: Remote | None

    @property
    def fingerprint(self) -> str:
        parts = (str(self.folder), self.branch, self.remote and self.remote.address)
        return sha256(repr(parts).encode()).hexdigest()[:16]


class NotPushed(GitFailed):
    """The commits are in the folder, and the remote lacks them."""


def bring_up_to_date(store: Store, watched: list[Site], to: Destination, now: datetime) -> None:
    """Commits what the sites have gained, and pushes. Raises `GitFailed` or `NotPushed`."""
    earlier = queries.progress(store)
    read = [site for site in watched if sites.state_of(store, site.name).has_baseline_of(site)]
    backlogs = [SiteBacklog(store, site, earlier.sites.get(site.name)) for site in read]
    # A site that left the configuration is still in the store. Only a rename takes a name out.
    former_names = sorted(earlier.sites.keys() - set(sites.site_names(store)))
    outdated = [
        site for site in read if (at := earlier.sites.get(site.name)) and at.form < files.FORM
    ]
    has_work = bool(former_names or outdated) or not all(backlog.is_empty for backlog in backlogs)
    if not has_work and _is_settled(earlier, to):
        if (bookmarks := earlier.sites | _bookmarks(backlogs)) != earlier.sites:
            queries.save(store, replace(earlier, sites=bookmarks))
        return
    # Until the last step is done, the next run must not take the mirror for settled.
    queries.save(store, replace(earlier, is_owed=True))
    repository = Repository(to.folder, to.branch)
    theirs, failure = _fetch(repository, to)
    is_related = repository.take_in(theirs, now) if theirs else True
    bookmarks = {name: at for name, at in earlier.sites.items() if name not in former_names}
    is_as_left = is_related and repository.contains(earlier.tip)
    if outdated and is_as_left:
        earlier = _reform(store, repository, outdated, earlier, now)
    if bookmarks and not is_as_left:
        bookmarks, backlogs = {}, [SiteBacklog(store, site, None) for site in read]
    elif bookmarks and (altered := _by_folder(repository.altered_since(earlier.tip))):
        # This store did not write them: it was restored from a backup, or someone else committed.
        backlogs = [
            SiteBacklog(store, site, bookmarks.get(site.name), altered[folder_name(site.name)])
            for site in read
        ]
        bookmarks = {name: at for name, at in bookmarks.items() if not altered[folder_name(name)]}
    waiting = [backlog for backlog in backlogs if not backlog.is_empty]
    if waiting or former_names:
        _commit(store, repository, waiting, former_names, now)
    reached = Progress(
        destination=to.fingerprint, tip=repository.tip, sites=bookmarks | _bookmarks(backlogs)
    )
    queries.save(store, replace(reached, is_owed=True))
    if failure:
        raise NotPushed(failure)
    if repository.tip != theirs:
        _push(repository, to)
    queries.save(store, reached)


def _reform(
    store: Store, repository: Repository, outdated: list[Site], earlier: Progress, now: datetime
) -> Progress:
    """Commits the sites' files in today's form. Returns the progress, which no later run redoes."""
    from sitewatch.mirror.reform import commit_new_form

    is_untouched = repository.tip == earlier.tip
    commit_new_form(store, repository, outdated, earlier, now)
    # After another's commit the old tip stays, so that the backlog sets all altered files right.
    if is_untouched:
        marks = {site.name: replace(earlier.sites[site.name], form=files.FORM) for site in outdated}
        earlier = replace(earlier, tip=repository.tip, sites=earlier.sites | marks)
        queries.save(store, replace(earlier, is_owed=True))
    return earlier


def _is_settled(earlier: Progress, to: Destination) -> bool:
    """Whether the mirror is just as this store left it."""
    return (
        earlier.destination == to.fingerprint
        and not earlier.is_owed
        and (to.folder / ".git").exists()
        and is_at(to.folder, to.branch, earlier.tip)
    )


def _by_folder(names: set[str]) -> dict[str, set[str]]:
    folders: dict[str, set[str]] = defaultdict(set)
    for name in names:
        folders[name.partition("/")[0]].add(name)
    return folders


def _bookmarks(backlogs: list[SiteBacklog]) -> dict[str, Bookmark]:
    return {backlog.site.name: backlog.bookmark for backlog in backlogs}


def _fetch(repository: Repository, to: Destination) -> tuple[str | None, GitFailed | None]:
    """The remote's commit, or the failure: a remote that is away holds back no commit."""
    try:
        return (to.remote.fetch(repository.git, to.branch) if to.remote else None), None
    except GitFailed as failure:
        return None, failure


def _push(repository: Repository, to: Destination) -> None:
    try:
        if to.remote and repository.tip:
            to.remote.push(repository.git, to.branch)
    except GitFailed as failure:
        raise NotPushed(failure) from None


def _commit(
    store: Store,
    repository: Repository,
    backlogs: list[SiteBacklog],
    former_names: list[str],
    now: datetime,
) -> None:
    """Makes one commit of the backlogs, or none. It takes out the files of `former_names`."""
    git, before = repository.git, repository.tree

    def own_files_but(site: str, kept: set[str]) -> list[str]:
        names = names_under(git, before, folder_name(site))
        return [name for name in names if name not in kept and files.is_ours(git.folder, name)]

    left_behind = ((name, None) for site in former_names for name in own_files_but(site, set()))
    entries = store_blobs(git, chain(left_behind, *(b.files(own_files_but) for b in backlogs)))
    after = tree_with(git, before, entries)
    by_folder = defaultdict(list)
    for difference in differences(git, before, after):
        by_folder[difference.entry.name.partition("/")[0]].append(difference)
    changes = [
        _changes(store, backlog, found)
        for backlog in backlogs
        if (found := by_folder[folder_name(backlog.site.name)])
    ]
    changes += [
        SiteChanges(site, found, [], is_whole=False)
        for site in former_names
        if (found := by_folder[folder_name(site)])
    ]
    if changes:
        repository.commit(after, commit_message(changes), now)


def _changes(store: Store, backlog: SiteBacklog, found: list[FileChange]) -> SiteChanges:
    name, earlier = backlog.site.name, backlog.earlier
    events = queries.events_after(store, name, earlier.event, MAX_LISTED + 1) if earlier else []
    return SiteChanges(name, found, events, is_whole=earlier is None)
