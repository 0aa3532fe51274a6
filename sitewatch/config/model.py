"""The configuration, validated and with defaults applied, and the one declaration of each key.

A field annotated with a `Key` is a key of sitewatch.toml. Reading it, its errors, the JSON Schema
and what a `[[site.page]]` does to it all follow from that line. Without a default it is required.
"""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from msgspec import Struct

from sitewatch import __version__
from sitewatch.config import syntax
from sitewatch.config.keys import (
    AMOUNT,
    DURATION,
    FLAG,
    HEADERS,
    MIN_CHANGE,
    RETENTION,
    SIZE,
    Key,
    always,
    check_references,
    choice,
    has_login,
    is_secret_header,
    keys_of,
    many,
    seconds,
    text,
    whole,
)
from sitewatch.config.login import Login
from sitewatch.config.posts import BODY, METHOD, Body, Method, Post, holds_key
from sitewatch.config.proxies import PROXY
from sitewatch.config.steps import STEPS, Step
from sitewatch.errors import UsageError
from sitewatch.events import EventKind
from sitewatch.vocabulary import Aspect, Availability, Layer, Priority

Render = Literal["auto", "always", "never"]
RegionKind = Literal["text", "price", "number", "list"]
DecimalMark = Literal[".", ","]
When = Literal["now", "digest"]
Direction = Literal["up", "down"]

_TEXT = text()
_TEXTS = many(_TEXT)
_CSS = text(syntax.check_css, one_line=False)
_REGEX = text(syntax.check_regex, one_line=False, strip=False)
_HTTP_TARGET = text(syntax.check_http_target)
_LAYER = choice(Layer)


class Region(Struct, frozen=True, kw_only=True):
    """One `[[site.region]]` table. Its `repr` is part of each stored fingerprint."""

    name: Annotated[str, Key(_TEXT, "The name that its events carry.")]
    page: Annotated[
        str | None, Key(_TEXT, "A path, URL or glob. By default, the site's `url`.")
    ] = None
    css: Annotated[str | None, Key(_CSS, "Find it by CSS selector.")] = None
    xpath: Annotated[
        str | None, Key(text(syntax.check_xpath, one_line=False), "Find it by XPath 1.0.")
    ] = None
    json: Annotated[
        str | None, Key(text(syntax.check_jmespath, one_line=False), "Find it by JMESPath.")
    ] = None
    attr: Annotated[str | None, Key(_TEXT, "Read this attribute in place of the text.")] = None
    kind: Annotated[RegionKind, Key(choice(RegionKind), "How its value is compared.")] = "text"
    decimal: Annotated[
        DecimalMark | None, Key(choice(DecimalMark), "The decimal separator of a price or number.")
    ] = None
    min_change: Annotated[
        str | None, Key(MIN_CHANGE, 'The smallest move worth an event, such as "5%" or "10".')
    ] = None
    layer: Annotated[Layer | None, Key(_LAYER, "The layer that its events belong to.")] = None
    decision: Annotated[str | None, Key(text(one_line=False), "The decision that it touches.")] = (
        None
    )


class _SiteRules(Struct, frozen=True, kw_only=True):
    """The keys that a site hands down to its pages.

    A `[[site.page]]` can set those that have `page=`. One that changes what is extracted also
    belongs in `fingerprint`, in content/fingerprints.py.
    """

    select: Annotated[
        tuple[str, ...],
        Key(many(_CSS), "CSS selectors: watch only these parts of a page.", page="replaces"),
    ] = ()
    ignore: Annotated[
        tuple[str, ...], Key(many(_CSS), "CSS selectors: mute these parts of a page.", page="adds")
    ] = ()
    ignore_text: Annotated[
        tuple[str, ...], Key(many(_REGEX), "Regular expressions for text to mute.", page="adds")
    ] = ()
    render: Annotated[
        Render, Key(choice(Render), "When a page is loaded in a browser.", page="replaces")
    ] = "auto"
    wait_for: Annotated[
        str | None, Key(_CSS, "A CSS selector that the browser waits for.", page="replaces")
    ] = None
    steps: Annotated[
        tuple[Step, ...],
        Key(STEPS, "What to click or fill in, in a browser, before reading.", page="replaces"),
    ] = ()
    screenshots: Annotated[
        bool, Key(FLAG, "Keep pictures of pages, and tell of a change of look.", page="replaces")
    ] = False
    quick_every: Annotated[
        timedelta, Key(DURATION, "How often `check --due` checks the known pages.", page="replaces")
    ] = timedelta(days=1)
    ignore_params: Annotated[
        tuple[str, ...], Key(_TEXTS, "Query parameters that do not identify a page.")
    ] = ()
    ignore_order: Annotated[bool, Key(FLAG, "Mute pure reordering.")] = False
    ignore_flapping: Annotated[bool, Key(FLAG, "Mute a return to a recently seen value.")] = False


class PostKeys(Struct, frozen=True, kw_only=True):
    """A table's keys from which `posted_pages` makes a site's `posts`."""

    method: Annotated[
        Method | None, Key(METHOD, "GET, or POST for the addresses that are named here.")
    ] = None
    body: Annotated[
        Body | None,
        Key(
            BODY,
            "What a POST sends: text, or a table for JSON. May hold ${NAME}.",
            secret=holds_key,
        ),
    ] = None
    name: Annotated[
        str | None, Key(_TEXT, "Tells this body's page from the others at its address.")
    ] = None


class PageRules(_SiteRules, frozen=True, kw_only=True):
    """Everything that applies to one page: its site's keys, its overrides and its regions."""

    unstable: Annotated[bool, Key(FLAG, "Record these pages' edits as muted.", page="replaces")] = (
        False
    )
    regions: tuple[Region, ...] = ()
    post: Post | None = None


class PageOverride(Struct, frozen=True, kw_only=True):
    """One `[[site.page]]` table. Of `values`, only the keys in `given` count."""

    match: Annotated[str, Key(_TEXT, "The path, URL or glob that these rules are for.")]
    values: PageRules
    given: frozenset[str]

    @classmethod
    def of(cls, match: str, **keys: Any) -> Self:
        return cls(match=match, values=PageRules(**keys), given=frozenset(keys))


class Site(_SiteRules, frozen=True, kw_only=True):
    """One `[[site]]` table. URLs are absolute; `${NAME}` references are left unresolved."""

    name: Annotated[
        str,
        Key(
            _TEXT,
            "The name that history is stored under. By default, made from the URL.",
            derived=True,
        ),
    ]
    url: Annotated[str, Key(_TEXT, "Where the crawl starts.")]
    tags: Annotated[tuple[str, ...], Key(_TEXTS, "Labels that routes can filter on.")] = ()
    crawl: Annotated[bool, Key(FLAG, "false watches only `url` and `pages`.")] = True
    pages: Annotated[tuple[str, ...], Key(_TEXTS, "Further paths or URLs, always watched.")] = ()
    max_depth: Annotated[
        int, Key(whole(0, 100_000), "How many links are followed from the start page.")
    ] = 5
    max_pages: Annotated[
        int, Key(whole(1, 1_000_000_000), "The most crawled pages that are watched.")
    ] = 1000
    include: Annotated[
        tuple[str, ...],
        Key(_TEXTS, "Crawl only the URLs whose path and query fit one of these globs."),
    ] = ()
    exclude: Annotated[
        tuple[str, ...],
        Key(_TEXTS, "Do not crawl the URLs whose path and query fit one of these globs."),
    ] = ()
    sitemaps: Annotated[
        tuple[str, ...], Key(_TEXTS, "Sitemaps, besides those in robots.txt and /sitemap.xml.")
    ] = ()
    feeds: Annotated[
        tuple[str, ...], Key(_TEXTS, "RSS, Atom or JSON feeds, besides those that pages declare.")
    ] = ()
    delay: Annotated[float, Key(seconds(0, 3600), "Seconds between requests to one host.")] = 0.1
    concurrency: Annotated[int, Key(whole(1, 1000), "Requests to one host at a time.")] = 4
    timeout: Annotated[float, Key(seconds(0.001, 86_400), "Seconds that a request may take.")] = 30
    retries: Annotated[int, Key(whole(0, 100), "Further tries after a request fails.")] = 2
    max_size: Annotated[int, Key(SIZE, "The largest body that is read, after decompression.")] = (
        20_000_000
    )
    user_agent: Annotated[str, Key(_TEXT, "The User-Agent header.")] = (
        f"sitewatch/{__version__} (website change monitor)"
    )
    headers: Annotated[
        dict[str, str],
        Key(
            HEADERS,
            "Sent to the site's own origin only. Values may hold ${NAME}.",
            secret=is_secret_header,
        ),
    ] = {}
    proxy: Annotated[
        str | None,
        Key(
            PROXY,
            "An HTTP or SOCKS5 proxy for the site's requests. May hold ${NAME}.",
            secret=has_login,
        ),
    ] = None
    verify_tls: Annotated[bool, Key(FLAG, "false accepts any certificate.")] = True
    style_sheets: Annotated[
        bool, Key(FLAG, "Keep the pages' style sheets, so that a capture looks like its page.")
    ] = True
    confirm: Annotated[
        bool, Key(FLAG, "Fetch once more before believing a difference or a first 404.")
    ] = True
    fail_after: Annotated[
        int, Key(whole(1, 1_000_000), "Failed checks in a row before a `fault` event.")
    ] = 2
    audit_every: Annotated[
        timedelta, Key(DURATION, "How long validators are trusted without reading the body.")
    ] = timedelta(days=14)
    discover_every: Annotated[
        timedelta, Key(DURATION, "How often `check --due` reads sitemaps and feeds.")
    ] = timedelta(hours=1)
    full_every: Annotated[timedelta, Key(DURATION, "How often `check --due` crawls the site.")] = (
        timedelta(days=7)
    )
    keep_muted: Annotated[timedelta | None, Key(RETENTION, "How long muted events are kept.")] = (
        timedelta(days=30)
    )
    keep_checks: Annotated[
        timedelta | None, Key(RETENTION, "How long the record of each check is kept.")
    ] = timedelta(days=90)
    keep_history: Annotated[
        timedelta | None, Key(RETENTION, "How long events and old versions are kept.")
    ] = None
    heartbeat: Annotated[
        str | None,
        Key(_HTTP_TARGET, "A URL that is fetched after each healthy run.", secret=always),
    ] = None
    focus: Annotated[
        str | None,
        Key(
            text(one_line=False),
            "What its reader cares about, in plain words. [model] raises the alerts that fit.",
        ),
    ] = None
    has_own_focus: bool = False  # and not that of [defaults]
    login: Login | None = None
    regions: tuple[Region, ...] = ()
    overrides: tuple[PageOverride, ...] = ()
    posts: dict[str, Post] = {}  # by page key


class Route(Struct, frozen=True, kw_only=True):
    """One `[[route]]` table."""

    name: Annotated[str, Key(_TEXT, "The name that its messages wait under.")]
    sites: Annotated[tuple[str, ...], Key(_TEXTS, "Only events of these sites.")] = ()
    tags: Annotated[
        tuple[str, ...], Key(_TEXTS, "Only events of sites with one of these tags.")
    ] = ()
    layers: Annotated[tuple[Layer, ...], Key(many(_LAYER), "Only events of these layers.")] = ()
    regions: Annotated[tuple[str, ...], Key(_TEXTS, "Only events of these regions.")] = ()
    kinds: Annotated[
        tuple[EventKind, ...], Key(many(choice(EventKind)), "Only events of these kinds.")
    ] = ()
    priorities: Annotated[
        tuple[Priority, ...], Key(many(choice(Priority)), "Only events of these priorities.")
    ] = ()
    aspects: Annotated[
        tuple[Aspect, ...], Key(many(choice(Aspect)), "Only edits of these aspects.")
    ] = ()
    matches: Annotated[
        tuple[str, ...],
        Key(many(_REGEX), "Only events in which one of these regular expressions comes or goes."),
    ] = ()
    below: Annotated[str | None, Key(AMOUNT, "Only new amounts below this.")] = None
    above: Annotated[str | None, Key(AMOUNT, "Only new amounts above this.")] = None
    currency: Annotated[
        str | None, Key(text(syntax.check_currency), "No amounts in another currency than this.")
    ] = None
    direction: Annotated[
        Direction | None, Key(choice(Direction), "Only amounts that moved this way.")
    ] = None
    availability: Annotated[
        tuple[Availability, ...],
        Key(many(choice(Availability)), "Only changes of stock to one of these states."),
    ] = ()
    when: Annotated[When, Key(choice(When), "After each run, or by digest.")] = "now"
    to: Annotated[
        tuple[str, ...],
        Key(many(text(syntax.check_apprise_target)), "Apprise URLs.", secret=always),
    ] = ()
    webhook: Annotated[
        str | None, Key(_HTTP_TARGET, "A URL that gets the events as JSON, by POST.", secret=always)
    ] = None
    secret: Annotated[
        str | None,
        Key(text(check_references), "The key of the webhook's HMAC signature.", secret=always),
    ] = None
    # config/templates.py checks these two, apart from loading: an idle run imports no Jinja.
    subject: Annotated[str | None, Key(_TEXT, "A Jinja template for the subject.")] = None
    template: Annotated[
        str | None,
        Key(text(one_line=False), "A Jinja template for the message, or for the webhook's JSON."),
    ] = None


class Mirror(Struct, frozen=True, kw_only=True):
    """The `[mirror]` table."""

    path: Annotated[str, Key(_TEXT, "The git repository's folder, from the configuration's.")]
    remote: Annotated[
        str | None, Key(text(syntax.check_git_remote), "Where to push. May hold ${NAME}.")
    ] = None
    branch: Annotated[str, Key(text(syntax.check_git_branch), "The branch to commit to.")] = "main"


class LanguageModel(Struct, frozen=True, kw_only=True):
    """The `[model]` table."""

    url: Annotated[
        str, Key(_HTTP_TARGET, "An OpenAI-compatible API, such as http://localhost:11434/v1.")
    ]
    name: Annotated[str, Key(_TEXT, "The model's name at that API.")]
    key: Annotated[
        str | None, Key(text(check_references), "Its API key, best written as ${NAME}.")
    ] = None
    budget: Annotated[int, Key(whole(0, 1_000_000), "The most calls in any 24 hours.")] = 200
    timeout: Annotated[
        float, Key(seconds(0.001, 86_400), "Seconds that a run or a digest waits for it in all.")
    ] = 60


class Config(Struct, frozen=True, kw_only=True):
    """The whole file at `path`."""

    path: Path
    sites: tuple[Site, ...] = ()
    routes: tuple[Route, ...] = ()
    mirror: Mirror | None = None
    model: LanguageModel | None = None
    browser: Annotated[
        str | None, Key(_TEXT, "The Chromium or Chrome program that renders pages.")
    ] = None
    review_url: Annotated[
        str | None,
        Key(
            text(syntax.check_review_url),
            "Where readers reach `sitewatch serve`. Messages link to it.",
        ),
    ] = None
    broker: Annotated[
        str | None,
        Key(text(check_references), "The Redis URL that workers share. May hold ${NAME}."),
    ] = None

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def data(self) -> Path:
        return self.folder / "data"

    def only(self, name: str | None) -> tuple[Site, ...]:
        """The site of that name alone, or with no name all of them."""
        return (self.site(name),) if name else self.sites

    def site(self, name: str) -> Site:
        for site in self.sites:
            if site.name == name:
                return site
        names = ", ".join(site.name for site in self.sites[:20]) or "none yet"
        raise UsageError(f"{self.path} has no site named {name!r}. Its sites: {names}.")


_HANDED_DOWN = keys_of(_SiteRules)
TOP_KEYS = keys_of(Config)
SITE_KEYS = {name: key for name, key in keys_of(Site).items() if name not in _HANDED_DOWN}
SITE_KEYS |= _HANDED_DOWN  # last, so that lists of keys start with `name` and `url`
SITE_KEYS |= {name: key for name, key in keys_of(PostKeys).items() if name != "name"}
DEFAULT_KEYS = {name: key for name, key in SITE_KEYS.items() if name not in ("name", "url")}
PAGE_KEYS = keys_of(PageOverride) | {
    name: key.without_default() for name, key in keys_of(PageRules).items() if key.page
}
PAGE_KEYS |= keys_of(PostKeys)
REGION_KEYS = keys_of(Region)
ROUTE_KEYS = keys_of(Route)
MIRROR_KEYS = keys_of(Mirror)
MODEL_KEYS = keys_of(LanguageModel)
LOCATORS = ("css", "xpath", "json")  # a region has exactly one of these
