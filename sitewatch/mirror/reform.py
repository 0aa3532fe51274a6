"""The one commit that brings an earlier release's files into today's form, and changes no content.

So each file is made from the version that it already shows, whatever the site has gained since.
"""

import re
from collections.abc import Iterator, Set
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain, takewhile

from sitewatch.clock import stamp
from sitewatch.config.model import Site
from sitewatch.content import Unreadable
from sitewatch.file_names import folder_name
from sitewatch.history.markdown import SiteMarkdown
from sitewatch.mirror import files, queries
from sitewatch.mirror.queries import Progress
from sitewatch.mirror.repository import Repository, differences, store_blobs, texts_under, tree_with
from sitewatch.store import pages
from sitewatch.store.database import Store
from sitewatch.urls import address_of
from sitewatch.wording.text import count, printable

_HEADER = re.compile(r"---\nurl: (\S+)\n(?:.+\n)*?---\n\n")


def commit_new_form(
    store: Store, repository: Repository, sites: list[Site], reached: Progress, now: datetime
) -> None:
    """Makes one commit, or none. It leaves the files that were altered since `reached`."""
    git, before = repository.git, repository.tree
    altered = repository.altered_since(reached.tip)
    rewritten = (_rewritten(store, repository, site, reached, altered) for site in sites)
    after = tree_with(git, before, store_blobs(git, chain.from_iterable(rewritten)))
    if changed := len(differences(git, before, after)):
        message = (
            f"New form of {count(changed, 'page')}, with no change of content\n\n"
            "sitewatch now writes link targets, pictures, list numbers and indentation.\n"
        )
        repository.commit(after, message, now)


def _rewritten(
    store: Store, repository: Repository, site: Site, reached: Progress, altered: Set[str]
) -> Iterator[tuple[str, str]]:
    """Each page's file with its header as it is, unless the store has lost the version."""
    markdown, news = SiteMarkdown(store, site), reached.sites[site.name].news
    waiting = queries.runs_with_news(store, site.name, news)
    # Where the news that waits was pruned, only the time of the last commit tells what is shown.
    until = _time_of(repository, reached.tip) if queries.was_pruned_after(store, news) else None
    for name, text in texts_under(repository.git, repository.tree, folder_name(site.name)):
        header = None if name in altered else _HEADER.match(text)
        page = pages.by_key(store, site.name, address_of(header[1]).key) if header else None
        if not (header and page and name == files.page_name(site, page.key)):
            continue
        versions = queries.real_versions(store, page.doc_id)
        earlier = takewhile(lambda each: (each.doc_id, each.run_id) not in waiting, versions)
        if shown := [each for each in earlier if until is None or each.at < until]:
            with suppress(Unreadable):
                yield name, header[0] + printable(markdown.of_version(page, shown[-1]).body)


def _time_of(repository: Repository, commit: str | None) -> str:
    """The end of the second in which it was made."""
    seconds = repository.git.run("show", "--no-patch", "--format=%at", commit or "HEAD")
    return stamp(datetime.fromtimestamp(int(seconds.split()[-1]) + 1, UTC))
