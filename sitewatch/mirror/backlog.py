"""What the store holds of a site that the mirror does not show yet."""

from collections.abc import Callable, Iterator, Set
from functools import cached_property
from typing import TYPE_CHECKING

from sitewatch.config.model import Site
from sitewatch.mirror import files, queries
from sitewatch.mirror.queries import Bookmark, Written
from sitewatch.sitewide.state import Page, Source
from sitewatch.store import pages, sites
from sitewatch.store.database import Store
from sitewatch.store.events import last_seq

if TYPE_CHECKING:
    from sitewatch.history.markdown import SiteMarkdown

File = tuple[str, str | None]  # a name and a text; without a text, the file is taken out


class SiteBacklog:
    """The files to write or take out for one site. Making one reads no page.

    Without an `earlier` bookmark, it is the whole site. `altered` names the files that the mirror
    no longer has as the bookmark left them.
    """

    def __init__(
        self, store: Store, site: Site, earlier: Bookmark | None, altered: Set[str] = frozenset()
    ) -> None:
        self._store, self.site, self._altered = store, site, altered
        baselined_at = sites.state_of(store, site.name).baselined_at
        if earlier and earlier.baselined_at not in (None, baselined_at):
            earlier = None
        self.earlier = (
            None if earlier and queries.was_pruned_after(store, earlier.news) else earlier
        )
        unread = queries.keys_unread(store, site.name)
        self._due: list[str] = []  # keys
        if self.earlier:
            self._due += queries.keys_with_news(store, site.name, self.earlier.news)
            # A page that was never read makes no news by turning out to be gone.
            self._due += set(self.earlier.unread).difference(unread, self._due)
        self._let_go = queries.keys_let_go(store, site.name)
        self._standing = _standing_sources(store, site)
        self._sources: dict[str, str | None] = {}
        self.bookmark = Bookmark(
            news=queries.last_news(store),
            event=last_seq(store),
            let_go=len(self._let_go),
            sources=self._read_sources(self.earlier.sources if self.earlier else {}),
            unread=tuple(unread),
            baselined_at=baselined_at,
            form=files.FORM,
        )

    @property
    def is_empty(self) -> bool:
        has_files_due = self._due or self._sources or self._altered
        if self.earlier is None or has_files_due:
            return False
        return self.earlier.let_go == self.bookmark.let_go

    def files(self, own_files_but: Callable[[str, set[str]], list[str]]) -> Iterator[File]:
        """Each file to write or take out. `own_files_but` lists the site's other files."""
        store, site = self._store, self.site
        yield from self._sources.items()
        if self.earlier:
            yield from ((files.page_name(site, key), None) for key in self._let_go)
            for key in self._due:
                yield from self._file_of(key, pages.by_key(store, site.name, key))
            if not self._altered:
                return
        # A store that was lost or set back knows nothing of the pages that have come or gone
        # since. The mirror does.
        kept = {files.page_name(site, key) for key in self.bookmark.unread}
        for page in filter(files.has_file, pages.watched(store, site.name)):
            name = files.page_name(site, page.key)
            kept.add(name)
            if self.earlier is None or name in self._altered:
                yield from self._file_of(page.key, page)
        yield from ((name, None) for name in own_files_but(site.name, kept | set(self._standing)))

    @cached_property
    def _markdown(self) -> "SiteMarkdown":
        from sitewatch.history.markdown import SiteMarkdown  # which loads the parsers

        return SiteMarkdown(self._store, self.site)

    def _file_of(self, key: str, page: Page | None) -> Iterator[File]:
        name = files.page_name(self.site, key)
        if page is None or not files.has_file(page):
            yield name, None
        elif (text := files.page_text(self._store, self._markdown, page)) is not None:
            yield name, text

    def _read_sources(self, earlier: dict[str, Written]) -> dict[str, Written]:
        """What the bookmark keeps of robots.txt and sitemaps. Notes the files to change."""
        written = {}
        for name, source in self._standing.items():
            before = None if name in self._altered else earlier.get(name)
            is_same = before is not None and before.capture == source.capture
            text = None if is_same else files.source_text(self._store, self.site, source)
            if text is not None and source.capture:
                written[name] = Written(source.capture, files.fingerprint(source, text))
                if not before or before.gist != written[name].gist:
                    self._sources[name] = text
            elif before:
                written[name] = before
        self._sources |= dict.fromkeys(earlier.keys() - written.keys())
        return written


def _standing_sources(store: Store, site: Site) -> dict[str, Source]:
    """The site's robots.txt and sitemaps that exist, by the names of their files."""
    found = [sites.robots_of(store, site.name), *sites.listings_of(store, site.name)]
    return {files.source_name(site, s): s for s in found if s and s.kind != "feed" and not s.absent}
