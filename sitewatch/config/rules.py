"""Which of a site's rules apply to a page."""

from functools import lru_cache
from urllib.parse import parse_qsl, unquote

from msgspec.structs import replace

from sitewatch.config.globs import is_glob, matches
from sitewatch.config.model import PageOverride, PageRules, Region, Site
from sitewatch.urls import absolute_url, bare_host

__all__ = ["matches", "named_urls", "rules_for", "same_page"]

_Place = tuple[str, tuple[tuple[str, str], ...]]


def rules_for(site: Site, *urls: str) -> PageRules:
    """The site's keys, then each `[[site.page]]` that matches, and the page's regions.

    `urls` are all the addresses that the page has had, so that its rules follow it as it moves.
    """
    regions = (r for r in site.regions if any(_is_on(r, site, url) for url in urls))
    rules = PageRules(
        select=site.select,
        ignore=site.ignore,
        ignore_text=site.ignore_text,
        ignore_params=site.ignore_params,
        ignore_order=site.ignore_order,
        ignore_flapping=site.ignore_flapping,
        regions=tuple(regions),
        render=site.render,
        wait_for=site.wait_for,
        quick_every=site.quick_every,
    )
    for override in site.overrides:
        if any(_names(override.match, site, url) for url in urls):
            rules = _overridden(rules, override)
    return rules


def named_urls(site: Site) -> tuple[str, ...]:
    """The URLs that are watched whether or not anything links to them, the start URL first."""
    urls = dict.fromkeys((site.url, *site.pages))
    for region in site.regions:
        if region.page and not is_glob(region.page):
            url = _absolute(site.url, region.page)
            if not any(same_page(url, named) for named in urls):
                urls[url] = None
    return tuple(urls)


def same_page(one: str, other: str) -> bool:
    """Equal but for scheme, `www.`, a trailing slash, escapes, parameter order or fragment."""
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


def _names(match: str, site: Site, url: str) -> bool:
    if is_glob(match):
        return matches((match,), url)
    named = _absolute(site.url, match)
    return _place(named) == _place(url) and (match[0] == "/" or same_page(named, url))


def _overridden(rules: PageRules, override: PageOverride) -> PageRules:
    replacing = ("select", "render", "wait_for", "quick_every", "unstable")
    return replace(
        rules,
        ignore=rules.ignore + override.ignore,
        ignore_text=rules.ignore_text + override.ignore_text,
        **{key: value for key in replacing if (value := getattr(override, key)) is not None},
    )


_absolute = lru_cache(maxsize=8192)(absolute_url)


@lru_cache(maxsize=8192)
def _place(url: str) -> _Place:
    # By hand, since urlsplit would be most of what `rules_for` costs.
    address, _, query = url.partition("#")[0].partition("?")
    path = address.partition("://")[2].partition("/")[2]
    parameters = sorted(parse_qsl(query, keep_blank_values=True)) if query else ()
    return unquote(path).rstrip("/"), tuple(parameters)
