"""From the references on a page to the URLs that a crawl can follow."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import urljoin

from msgspec.structs import replace

from sitewatch.content.values import Version
from sitewatch.items import CaptureItem
from sitewatch.sitewide.actions import nonces_of
from sitewatch.sitewide.state import Links, Page
from sitewatch.store import pages
from sitewatch.urls import Address, address_of, identify

MAX_LINKS = 100_000

_TOKEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?:[A-Za-z0-9]{12,}|[0-9a-fA-F-]{36})")
_SESSION = re.compile(r"sess(?:ion)?=(?!(?:19|20)\d\d(?!\w)).+", re.IGNORECASE)  # not a year's
_DOCSIFY = "article.markdown-section"
# A heading's slug. The id of a record may start with a digit, or have a capital.
_SLUG = re.compile(r"(?!\d|[a-f]+\d[\da-f]{4})(?:%[\dA-F]{2}|[^A-Z&])*")
_WEBCAL = re.compile(r"^webcals?://", re.IGNORECASE)
_NEEDS_WHOLE_BASE = ("", "?", ";", "#")
_SLASHES_IN_ORIGIN = 2  # those of "https://"


def links_of(
    version: Version, source_url: str, hosts: Iterable[str], *, rendered: bool = False
) -> Links:
    """The page's links to its own host or to `hosts`, in document order.

    Only a `rendered` page's hash routes are pages: without scripts they are places in one.
    """
    own = {address_of(source_url).host, *hosts}
    found = [a for a in _resolve(version.base_url, version.links[:MAX_LINKS]) if a.host in own]
    if rendered:
        found = _without_places(found, address_of(source_url), version)
    else:
        found = [a.document if "#" in a.key else a for a in found]
    marked = [a for a in _resolve(version.base_url, version.action_links) if a.host in own]
    if marked:
        acting = {address.key for address in marked}
        found = [address for address in found if address.key not in acting]
    if sessions := _session_parameters(found):
        found = [address_of(address.url, sessions) for address in found]
    return Links(
        urls=tuple(dict.fromkeys(address.url for address in found)),
        feeds=tuple(address.url for address in _resolve(version.base_url, version.feeds)),
        marked=tuple(address.url for address in marked),
    )


def links_after(page: Page, item: CaptureItem, hosts: list[str], *, rendered: bool) -> Links | None:
    """The links of the page's new capture, with the new ones marked as fresh. None: as stored."""
    assert item.version
    links = links_of(item.version, item.capture.url, hosts, rendered=rendered)
    if page.baseline is None:
        is_new = page.fresh and page.state != "unwatched"
        return with_fresh(links, Links()) if is_new else links
    earlier = pages.links_of(item.staging.store, page.doc_id)
    if item.judgement and item.evidence_ref != page.baseline.capture:
        links = with_fresh(links, earlier)
        if links.fresh and (before := item.baseline_version):
            # What the stored capture shows when read today was there, though not yet seen.
            were_there = links_of(before, page.baseline.source_url, hosts, rendered=rendered).urls
            links = replace(links, fresh=links.fresh - (set(were_there) - earlier.fresh))
    else:
        links = replace(links, fresh=earlier.fresh.intersection(links.urls))
    return None if links == earlier else links


def with_fresh(links: Links, earlier: Links) -> Links:
    """`links`, with those marked as fresh that `earlier` lacked, or had as fresh."""
    settled = set(earlier.urls) - earlier.fresh
    return replace(links, fresh=frozenset(links.urls) - settled)


def _without_places(found: list[Address], own: Address, version: Version) -> list[Address]:
    """The addresses, without each `id` of a hash route that only names a place in its page.

    In docsify any does. Elsewhere a slug does, if the route is known to be a page without it.
    """
    outline = version.outline
    is_docsify = bool(outline and outline.boxes[0].node.css_first(_DOCSIFY))
    known = {own.key, *(each.key for each in found)}

    def page_of(address: Address) -> Address:
        url, mark, place = address.url.rpartition("?id=")
        if not (mark and "#" in url):
            return address
        page = address_of(url)
        return page if is_docsify or (page.key in known and _SLUG.fullmatch(place)) else address

    return list(map(page_of, found))


def _resolve(base: str, references: Iterable[str]) -> list[Address]:
    # The pages of one folder share most of their links, so the folder makes a better cache key.
    base = base.partition("#")[0]
    plain = base.partition("?")[0]
    has_path = plain.count("/") > _SLASHES_IN_ORIGIN
    folder = plain[: plain.rfind("/") + 1] if has_path else base
    joined = (_join(base if r[:1] in _NEEDS_WHOLE_BASE else folder, r) for r in references)
    return [address for address in joined if address]


@lru_cache(maxsize=20_000)
def _join(base: str, reference: str) -> Address | None:
    # A calendar's subscription link is fetched as its page was, with or without TLS.
    reference = _WEBCAL.sub("//", reference.strip().replace("\\", "/"))
    try:
        return identify(urljoin(base, reference))
    except ValueError:
        return None


def _session_parameters(addresses: list[Address]) -> tuple[str, ...]:
    """The names of the query parameters that hold a session's token.

    A long token that links to different paths all carry names the visitor, not the page.
    A nonce stays in its link, which it marks as an action.
    """
    paths: dict[tuple[str, str], set[str]] = defaultdict(set)
    values: dict[str, set[str]] = defaultdict(set)
    for address in addresses:
        for name, value in address.parameters if address.query else ():
            values[name].add(value)
            if _TOKEN.fullmatch(value) or _SESSION.fullmatch(f"{name}={value}"):
                paths[name, value].add(address.path)
    nonces = {
        name for address in addresses if paths and address.query for name in nonces_of(address)
    }
    return tuple(
        name
        for (name, _), seen in paths.items()
        if len(seen) > 1 and len(values[name]) == 1 and not name.lower().endswith("id")
        if name.lower() not in nonces
    )
