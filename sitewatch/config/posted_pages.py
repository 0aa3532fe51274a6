"""`method` and `body`: which of a site's named addresses are asked for by POST.

Where one address has several bodies, each is a page whose URL ends in a label, as in
`/graphql#/plans`. That is a hash route, so keys, redirects and rules tell them apart as it is.
"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from sitewatch.config.model import PageOverride, PostKeys, Site
from sitewatch.config.posts import Body, Post
from sitewatch.config.rules import is_glob, named_urls, names, same_page
from sitewatch.errors import UsageError
from sitewatch.urls import absolute_url, address_of, route_of


def with_posts(site: Site, layers: Sequence[PostKeys], of_pages: Sequence[PostKeys]) -> Site:
    """The site with its `posts`, and with a page for each body.

    `layers` are the keys of the defaults and the site, and `of_pages` those of each override.
    """
    if all(keys == PostKeys() for keys in (*layers, *of_pages)):
        return site
    declared = next((v for name, v in site.headers.items() if name.lower() == "content-type"), "")
    site = _with_a_page_for_each_body(site, of_pages, declared)
    urls, tables = named_urls(site), list(zip(site.overrides, of_pages, strict=True))
    for override, keys in tables:
        if _is_post(keys) and not any(names(override.match, site, url) for url in urls):
            raise UsageError(
                f"{override.match!r} fits no address that you name, and crawled links get no POST."
                " List the addresses under `pages`."
            )
    posts = {}
    for url in urls:
        fitting = [
            (override, keys) for override, keys in tables if names(override.match, site, url)
        ]
        # A page's own body wins over that of a glob, wherever the two stand.
        fitting.sort(key=lambda table: not is_glob(table[0].match))
        body = _body([*layers, *(keys for _, keys in fitting)])
        if body is not None:
            posts[address_of(url, site.ignore_params).key] = Post.of(body, declared)
    return replace(site, posts=posts)


def _is_post(keys: PostKeys) -> bool:
    return keys.method == "post" or keys.body is not None


def _body(layers: Sequence[PostKeys]) -> Body | None:
    """None for a GET."""
    body: Body | None = None
    for keys in layers:
        if keys.body is not None or keys.method == "get":
            body = keys.body
        elif keys.method == "post" and body is None:
            body = ""
    return body


def _with_a_page_for_each_body(site: Site, of_pages: Sequence[PostKeys], declared: str) -> Site:
    """Each table that posts to one address names that page, with a label if it needs one."""
    posting = {
        index: absolute_url(site.url, override.match)
        for index, (override, keys) in enumerate(zip(site.overrides, of_pages, strict=True))
        if _is_post(keys) and not is_glob(override.match)
    }
    with_bodies = [url for index, url in posting.items() if of_pages[index].body is not None]
    overrides: list[PageOverride] = list(site.overrides)
    start, pages, labelled = site.url, list(site.pages), set[str]()
    for index, url in posting.items():
        keys, (address, _, anchor) = of_pages[index], url.partition("#")
        label = keys.name or (None if route_of(url) else anchor)
        if not label and keys.body is not None and sum(same_page(url, u) for u in with_bodies) > 1:
            label = Post.of(keys.body, declared).label
        if label:
            page = absolute_url(address, f"{address}#/" + re.sub(r"[^\w.-]+", "-", label))
            if page in labelled:
                raise UsageError(f"Two tables post to {page}. Give each its own `body` and `name`.")
            labelled.add(page)
            overrides[index] = replace(overrides[index], match=page)
            # The address alone would be one more page, which a GET could not read.
            start = page if same_page(start, url) else start
            pages = [each for each in pages if not same_page(each, url)]
            url = page
        if not any(same_page(url, each) for each in (start, *pages)):
            pages.append(url)
    return replace(site, url=start, pages=tuple(pages), overrides=tuple(overrides))
