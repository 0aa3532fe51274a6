"""The configuration as the rest of sitewatch sees it: validated, with defaults applied."""

from datetime import timedelta
from pathlib import Path
from typing import Literal

from msgspec import Struct

from sitewatch import __version__
from sitewatch.errors import UsageError
from sitewatch.events import EventKind
from sitewatch.vocabulary import Layer

Render = Literal["auto", "always", "never"]


class Region(Struct, frozen=True, kw_only=True):
    name: str
    page: str | None = None
    css: str | None = None
    xpath: str | None = None
    json: str | None = None
    attr: str | None = None
    kind: Literal["text", "price", "number", "list"] = "text"
    decimal: Literal[".", ","] | None = None
    min_change: str | None = None
    layer: Layer | None = None
    decision: str | None = None


class PageOverride(Struct, frozen=True, kw_only=True):
    """One `[[site.page]]` table."""

    match: str
    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    ignore_text: tuple[str, ...] = ()
    render: Render | None = None
    wait_for: str | None = None
    quick_every: timedelta | None = None
    unstable: bool | None = None


class PageRules(Struct, frozen=True, kw_only=True):
    """Everything that applies to one page: its site's keys, its overrides and its regions."""

    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    ignore_text: tuple[str, ...] = ()
    ignore_params: tuple[str, ...] = ()
    ignore_order: bool = False
    ignore_flapping: bool = False
    unstable: bool = False
    regions: tuple[Region, ...] = ()
    render: Render = "auto"
    wait_for: str | None = None
    quick_every: timedelta = timedelta(days=1)


class Site(Struct, frozen=True, kw_only=True):
    """One `[[site]]` table. URLs are absolute; `${NAME}` references are left unresolved."""

    name: str
    url: str
    tags: tuple[str, ...] = ()
    crawl: bool = True
    pages: tuple[str, ...] = ()
    max_depth: int = 5
    max_pages: int = 1000
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    sitemaps: tuple[str, ...] = ()
    feeds: tuple[str, ...] = ()
    delay: float = 0.1
    concurrency: int = 4
    timeout: float = 30
    retries: int = 2
    max_size: int = 20_000_000
    user_agent: str = f"sitewatch/{__version__} (website change monitor)"
    headers: dict[str, str] = {}
    verify_tls: bool = True
    render: Render = "auto"
    wait_for: str | None = None
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    ignore_text: tuple[str, ...] = ()
    ignore_params: tuple[str, ...] = ()
    ignore_order: bool = False
    ignore_flapping: bool = False
    confirm: bool = True
    fail_after: int = 2
    audit_every: timedelta = timedelta(days=14)
    discover_every: timedelta = timedelta(hours=1)
    quick_every: timedelta = timedelta(days=1)
    full_every: timedelta = timedelta(days=7)
    keep_muted: timedelta | None = timedelta(days=30)
    keep_checks: timedelta | None = timedelta(days=90)
    keep_history: timedelta | None = None
    heartbeat: str | None = None
    regions: tuple[Region, ...] = ()
    overrides: tuple[PageOverride, ...] = ()


class Route(Struct, frozen=True, kw_only=True):
    name: str
    sites: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    layers: tuple[Layer, ...] = ()
    regions: tuple[str, ...] = ()
    kinds: tuple[EventKind, ...] = ()
    when: Literal["now", "digest"] = "now"
    to: tuple[str, ...] = ()
    webhook: str | None = None
    secret: str | None = None


class Mirror(Struct, frozen=True, kw_only=True):
    path: str
    remote: str | None = None
    branch: str = "main"


class Config(Struct, frozen=True, kw_only=True):
    path: Path
    sites: tuple[Site, ...] = ()
    routes: tuple[Route, ...] = ()
    mirror: Mirror | None = None
    browser: str | None = None
    review_url: str | None = None
    broker: str | None = None

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def data(self) -> Path:
        return self.folder / "data"

    def site(self, name: str) -> Site:
        for site in self.sites:
            if site.name == name:
                return site
        names = ", ".join(site.name for site in self.sites[:20]) or "none yet"
        raise UsageError(f"{self.path} has no site named {name!r}. Its sites: {names}.")
