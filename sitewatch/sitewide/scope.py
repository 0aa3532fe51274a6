"""Which URLs belong to a site's crawl."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.config.model import Site
from sitewatch.config.rules import matches, named_urls, rule_variants, rules_for
from sitewatch.config.steps import digest_of
from sitewatch.sitewide import wikis
from sitewatch.sitewide.actions import Actions, has_credentials
from sitewatch.sitewide.logins import account_of
from sitewatch.urls import Address, address_of, identify

logger = logging.getLogger(__name__)

_INDEX_FILE = re.compile(r"/(?:index|default)\.(?:[sx]?html?|php|aspx?|jsp|cfm)$", re.IGNORECASE)
_ASSETS = (
    "png jpg jpeg gif webp avif svg ico bmp tif tiff heic psd eps "
    "css mjs wasm woff woff2 ttf otf eot "
    "mp3 mp4 m4a m4v mov avi mkv webm ogg ogv wav flac wmv swf "
    "zip tar gz tgz bz2 xz zst 7z rar jar whl deb rpm dmg exe msi apk iso "
    "doc ppt pptx epub"
)
# Not "js": /docs/node.js is as often a page as a script, so its content type decides.
_ASSET_ENDINGS = frozenset(_ASSETS.split())


class Reach(Struct, frozen=True):
    """The rules that decide which pages a site has. Stored, so that an edit to them is known."""

    url: str
    listings: frozenset[str]
    include: frozenset[str]
    exclude: frozenset[str]
    ignore_params: frozenset[str]
    is_signed_in: bool = False
    account: str = ""  # whose view was read, on a site with a login
    steps: frozenset[str] = frozenset()  # a digest of each list

    @classmethod
    def of(cls, site: Site) -> "Reach":
        return cls(
            url=site.url,
            listings=frozenset(site.sitemaps + site.feeds),
            include=frozenset(site.include),
            exclude=frozenset(site.exclude),
            ignore_params=frozenset(site.ignore_params),
            is_signed_in=has_credentials(site),
            account=account_of(site),
            steps=frozenset(digest_of(rules.steps) for rules in rule_variants(site) if rules.steps),
        )

    def lost_ground(self, site: Site) -> bool:
        """Whether the edit since could by itself leave a page with nothing that points at it."""
        now = Reach.of(site)
        has_no_less = now.listings >= self.listings and now.exclude <= self.exclude
        # Of any other edit, it cannot be said which way it goes.
        return not has_no_less or replace(now, listings=self.listings, exclude=self.exclude) != self


class Scope:
    """`roots` are the start URL's folder, and those that its redirects have led to."""

    def __init__(self, site: Site, roots: Iterable[str] = ()) -> None:
        self._site = site
        self._told_apart = _told_apart(site)
        self.actions = Actions(site)
        self.listed: set[str] = set()  # the keys of unproven links that a sitemap or feed gives
        self.marked: set[str] = set()  # those of unwatched links that markup marks as actions
        self.skipped: set[str] = set()  # those of the links that were met and may act
        self.inferred: set[str] = set()  # those of the pages that a wiki's views point at
        self.start = self.address(site.url)
        self.named = {self.address(url).key: url for url in named_urls(site)}
        self.roots = list(dict.fromkeys([_folder(self.start), *roots]))
        self._homes = {_folder(self.start)}

    def address(self, url: str) -> Address:
        """The URL with its page key, under the site's `ignore_params`."""
        return self._told_apart.get(url) or address_of(url, self._site.ignore_params)

    def follow_start(self, landed: Address) -> None:
        """The start URL redirects to `landed`."""
        self._homes.add(_folder(landed))
        same_path = landed.host + self.roots[0].removeprefix(self.start.host)
        root = same_path if _under(landed, same_path) else _folder(landed)
        if root not in self.roots:
            self.roots.append(root)

    @property
    def hosts(self) -> list[str]:
        return [root.partition("/")[0] for root in self.roots]

    def is_under_root(self, address: Address) -> bool:
        return any(_under(address, root) for root in self.roots)

    def admits(self, address: Address) -> bool:
        """Whether a crawl may take this URL for a page."""
        return self.covers(address) and not self.may_act(address)

    def follows(self, link: Address) -> bool:
        """Whether a crawl may follow the link. One that may act is also added to `skipped`."""
        if not self.covers(link):
            return False
        if may_act := self.may_act(link):
            self.skip(link)
        return not may_act

    def skip(self, link: Address) -> None:
        if link.key not in self.skipped:
            self.skipped.add(link.key)
            logger.info("Skipped, since it may act: %s", link.url)

    def may_act(self, address: Address) -> bool:
        """Whether requesting the URL might do something, such as log out or delete."""
        if "#" in address.key and not self.actions.is_chosen(address):
            return (
                self.may_act(address.document)
                or self.actions.acts(address.routed)
                or address.key in self.marked
            )
        is_unproven = self.actions.is_unproven(address) and address.key not in self.listed
        return is_unproven or address.key in self.marked or self.actions.acts(address)

    def vouch_for(self, address: Address) -> None:
        """The site itself gives this URL as a page: in a sitemap or a feed."""
        if self.actions.is_unproven(address):
            self.listed.add(address.key)

    def covers(self, address: Address) -> bool:
        """Whether the URL is within the site's rules, whatever following it would do."""
        site = self._site
        return (
            site.crawl
            and self.is_under_root(address)
            and not is_asset(address)
            and not ("#" in address.key and rules_for(site, address.url).render == "never")
            and not (site.exclude and matches(site.exclude, address.url))
            and (not site.include or matches(site.include, address.url))
        )

    def watches(self, address: Address) -> bool:
        """Whether today's rules still cover a page that was stored under this address."""
        if address.key in self.named:
            return True
        is_page = not address.query or (self._keeps_query(address) and not self.is_view(address))
        return is_page and self.admits(address)

    def is_view(self, address: Address) -> bool:
        """Whether it is a wiki's diff or revision, and one that the rules do not ask for."""
        return wikis.is_view(address) and not (address.key in self.named or self.asks_for(address))

    def asks_for(self, address: Address) -> bool:
        """Whether an `include` glob with a query matches it, and so asks for just such URLs."""
        globs = tuple(glob for glob in self._site.include if "?" in glob)
        return bool(globs and matches(globs, address.url))

    def is_home(self, address: Address) -> bool:
        """Whether it is the start page, where that redirects to, or the top of the site's host."""
        if address.route:
            return address.key == self.start.key
        folder = _folder(address)
        is_top = folder == address.host and folder in self.hosts
        if self.start.query:
            return address.key == self.start.key or (is_top and not address.query)
        return (is_top or folder in self._homes) and not _is_page_by_query(address)

    def falls_back_home(self, asked: Address, landed: Address) -> bool:
        """Whether a redirect ends on the home page, from what is not just another name for it."""
        is_other_name = self.is_home(asked) and _folder(asked) == _folder(landed)
        return self.is_home(landed) and not is_other_name

    def _keeps_query(self, address: Address) -> bool:
        return self.address(address.url).query == address.query


def is_asset(address: Address) -> bool:
    """Whether its ending is that of a file without text to watch, such as a picture."""
    return address.path.rpartition(".")[2].lower() in _ASSET_ENDINGS


def is_under(address: Address, start: Address) -> bool:
    """Whether a crawl from `start` covers the address's folder."""
    return _under(address, _folder(start))


def relocated(url: str, old_start: str, new_start: str) -> str:
    """Where `url` is once its site's start URL has changed. One on another host stays."""
    link, old, new = address_of(url), address_of(old_start), address_of(new_start)
    origin = "/".join(new.url.split("/", 3)[:3])
    target = "/" + link.url.split("/", 3)[-1]
    if link.host != old.host:
        return url
    if not is_under(link, old):
        return origin + target
    old_folder, new_folder = (_folder(each).removeprefix(each.host) for each in (old, new))
    return origin + new_folder + target.removeprefix(old_folder)


def _told_apart(site: Site) -> dict[str, Address]:
    """The named URLs that differ only in passing parameters, each as a page of its own."""
    alike: dict[str, dict[str, Address]] = defaultdict(dict)
    for url in named_urls(site):
        if whole := identify(url, whole_query=True):
            alike[address_of(url, site.ignore_params).key][url] = whole
    return {url: whole for each in alike.values() if len(each) > 1 for url, whole in each.items()}


def _folder(address: Address) -> str:
    return address.host + _INDEX_FILE.sub("", address.path).rstrip("/")


def _under(address: Address, root: str) -> bool:
    return address.key.startswith(root) and address.key[len(root) : len(root) + 1] in "/?#"


def _is_page_by_query(address: Address) -> bool:
    """`/?p=12` is a page of its own, while `/?from=old-page` is still the home page."""
    return any(
        name.lower() in ("p", "page", "title", "q") or name.lower().endswith("id")
        for name, _ in address.parameters
    )
