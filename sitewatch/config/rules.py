"""Which of a site's rules apply to a page, and the globs that they name pages by.

In a glob, `*` is any text, slashes included. `?` stands for itself, since it starts a query. So do
brackets, as in `filter[size]`, unless they hold only ranges such as `[0-9]`.
"""

import re
from functools import cache, lru_cache
from urllib.parse import parse_qsl, unquote

from msgspec.structs import replace

from sitewatch.config.model import PAGE_KEYS, SITE_KEYS, PageOverride, PageRules, Region, Site
from sitewatch.config.posts import Post
from sitewatch.urls import absolute_url, address_of, bare_host, route_of

_RANGES = re.compile(r"(\[(?:0-[1-9]|[1-8]-[2-9]|[a-y]-[b-z]|[A-Y]-[B-Z])+\])")
_ORIGIN = re.compile(r"https?://([^/?#]*)", re.IGNORECASE)
_INHERITED = [name for name in PageRules.__struct_fields__ if name in SITE_KEYS]

_Place = tuple[str, tuple[tuple[str, str], ...], str]


def rules_for(site: Site, *urls: str) -> PageRules:
    """The site's keys, then each `[[site.page]]` that matches, and the page's regions.

    `urls` are all the addresses that the page has had, so that its rules follow it as it moves.
    """
    post = post_for(site, urls[0]) if urls else None
    if post:
        urls += (urls[0].partition("#")[0],)  # the rules of an address are those of each body
    regions = (r for r in site.regions if any(_is_on(r, site, url) for url in urls))
    rules = _inherited(site, tuple(regions))
    for override in site.overrides:
        if any(names(override.match, site, url) for url in urls):
            rules = _overridden(rules, override)
    return _with_browser(replace(rules, post=post) if post else rules)


def post_for(site: Site, url: str) -> Post | None:
    """What is posted for the page at this URL. None if it is asked for by GET."""
    return site.posts.get(address_of(url, site.ignore_params).key) if site.posts else None


def rule_variants(site: Site) -> list[PageRules]:
    """The site's own rules, then those under each `[[site.page]]` alone, without regions.

    Between them they hold every value that a key such as `render` takes on the site's pages.
    """
    own = _inherited(site)
    variants = (own, *(_overridden(own, override) for override in site.overrides))
    return list(map(_with_browser, variants))


def texts_with_secrets(site: Site) -> list[str]:
    """What the site's requests may send, and so its pages may repeat, with `${NAME}` unresolved."""
    steps = (step.value for rules in rule_variants(site) for step in rules.steps)
    return [
        *site.headers.values(),
        *dict.fromkeys(steps),
        *(post.body for post in site.posts.values()),
        *(site.login.texts if site.login else ()),
    ]


def way_of(site: Site) -> tuple[object, ...]:
    """What decides, besides an address, which machine reads a site's requests."""
    hosts = [(name, value) for name, value in site.headers.items() if "host" in name.lower()]
    return (site.proxy, *sorted(hosts))


def named_urls(site: Site) -> tuple[str, ...]:
    """The URLs that are watched whether or not anything links to them, the start URL first."""
    urls = dict.fromkeys((site.url, *site.pages))
    posted = [url.partition("#")[0] for url in urls if post_for(site, url)]
    for region in site.regions:
        if region.page and not is_glob(region.page):
            url = _absolute(site.url, region.page)
            if not any(same_page(url, named) for named in (*urls, *posted)):
                urls[url] = None
    return tuple(urls)


def same_page(one: str, other: str) -> bool:
    """Equal but for scheme, `www.`, a trailing slash, escapes, parameter order or an anchor."""
    return _place(one) == _place(other) and bare_host(one) == bare_host(other)


def _is_on(region: Region, site: Site, url: str) -> bool:
    page = region.page or site.url
    if region.page and is_glob(page):
        return matches((page,), url)
    named = _absolute(site.url, page) if region.page else page
    if _place(named) != _place(url):
        return False
    host = bare_host(url)
    if host == bare_host(named):
        return True
    # A host that the configuration does not name is where the start URL redirects to.
    return bare_host(named) == bare_host(site.url) and host not in map(bare_host, named_urls(site))


def names(match: str, site: Site, url: str) -> bool:
    """Whether the `match` of a `[[site.page]]` is for this URL."""
    if is_glob(match):
        return matches((match,), url)
    named = _absolute(site.url, match)
    return _place(named) == _place(url) and (match[0] == "/" or same_page(named, url))


def _inherited(site: Site, regions: tuple[Region, ...] = ()) -> PageRules:
    return PageRules(regions=regions, **{name: getattr(site, name) for name in _INHERITED})


def _overridden(rules: PageRules, override: PageOverride) -> PageRules:
    values = {name: getattr(override.values, name) for name in override.given}
    for name, value in values.items():
        if PAGE_KEYS[name].page == "adds":
            values[name] = getattr(rules, name) + value
    if values.get("render") == "never":
        values["steps"] = ()
    return replace(rules, **values)


def _with_browser(rules: PageRules) -> PageRules:
    return replace(rules, render="always") if rules.steps else rules


_absolute = lru_cache(maxsize=8192)(absolute_url)


@lru_cache(maxsize=8192)
def _place(url: str) -> _Place:
    # By hand, since urlsplit would be most of what `rules_for` costs.
    address, _, query = url.partition("#")[0].partition("?")
    path = address.partition("://")[2].partition("/")[2]
    parameters = sorted(parse_qsl(query, keep_blank_values=True)) if query else ()
    return unquote(path).rstrip("/"), tuple(parameters), unquote(route_of(url)).rstrip("/")


def is_glob(pattern: str) -> bool:
    return "*" in pattern or ("[" in pattern and _RANGES.search(pattern) is not None)


def matches(globs: tuple[str, ...], url: str) -> bool:
    """Whether any glob fits the URL's path, alone, with its query, or with its hash route too."""
    if not globs:
        return False
    origin = _ORIGIN.match(url)
    target = url[origin.end() if origin else 0 :].partition("#")[0]
    target = target if target.startswith("/") else "/" + target
    forms = {unquote(form) for form in (target.partition("?")[0], target, target + route_of(url))}
    host = _bare(origin[1]) if origin else ""
    return any(
        any(map(fits.fullmatch, forms)) and (not on or on.fullmatch(host))
        for on, fits in map(_compile, globs)
    )


def _bare(host: str) -> str:
    return host.lower().removeprefix("www.")


@cache
def _compile(glob: str) -> tuple[re.Pattern[str] | None, re.Pattern[str]]:
    """The patterns for the host, if the glob is a whole URL, and for the rest."""
    host = None
    if origin := _ORIGIN.match(glob):
        host = _pattern(_bare(origin[1]))
        glob = glob[origin.end() :] or ("*" if glob.endswith("*") else "/")
    if glob.startswith(("?", "#")):
        glob = "*" + glob
    return host, _pattern(glob if glob.startswith(("/", "*")) else "/" + glob)


def _pattern(glob: str) -> re.Pattern[str]:
    first, *rest = map(_between_stars, glob.split("*"))
    # Atomic groups: however many stars there are, the time is linear in the URL's length.
    middle = "".join(f"(?>.*?{piece})" for piece in rest[:-1])
    return re.compile(first + middle + (f".*{rest[-1]}" if rest else ""), re.DOTALL)


def _between_stars(text: str) -> str:
    pieces = _RANGES.split(text)
    return "".join(
        piece if index % 2 and _ascending(piece) else re.escape(unquote(piece))
        for index, piece in enumerate(pieces)
    )


def _ascending(ranges: str) -> bool:
    return all(low <= high for low, high in re.findall("(.)-(.)", ranges))
