"""RSS, Atom and JSON feeds."""

import re
from io import BytesIO
from typing import Any

import msgspec

from sitewatch.crawl.listing import Listing, add_entry, listing_text, too_large, unreadable
from sitewatch.crawl.markup import is_html, root_element, with_bare_ampersands_escaped

# feedparser is slow, so an XML feed has a limit of its own.
MAX_FEED_TAGS = 250_000
_REFERENCE = re.compile(r"&#(?:([0-9]+)|[xX]([0-9a-fA-F]+));")
# feedparser prefers a link's `uri` or `url` attribute to the address in its text or its `href`.
_LINK_WITH_ADDRESS = re.compile(
    r"<(?:\w+:)?link\s(?:(?=[^<>]*\bhref\b)[^<>]*+>|[^<>]*(?<!/)>(?=\s*[^<\s]))"
)
_OTHER_ADDRESS = re.compile(r"""\s(?:\w+:)?ur[il]\s*=\s*(?:"[^"]*"|'[^']*')""", re.IGNORECASE)


def read_feed(body: bytes, url: str) -> Listing:
    """The page of each item. Raises UnreadableListing unless the whole feed can be read."""
    text = listing_text(body)
    if text.startswith("{"):
        return read_json_feed(text, url)
    root = root_element(text)
    if root and root[0] in ("rss", "feed", "rdf"):
        return read_xml_feed(root[1], url)
    if root:
        raise unreadable("The file is a sitemap, which belongs under `sitemaps`")
    if is_html(text):
        raise unreadable("The address gives an HTML page, not a feed")
    raise unreadable("The file is not a whole RSS, Atom or JSON feed")


def read_xml_feed(element: str, url: str) -> Listing:
    """`element` is the root alone: with the DOCTYPE go any entities that it defines."""
    import feedparser

    if element.count("<") > MAX_FEED_TAGS:
        raise too_large(f"{MAX_FEED_TAGS:,} tags in a feed")
    element = _REFERENCE.sub(_if_a_character, with_bare_ampersands_escaped(element))
    element = _LINK_WITH_ADDRESS.sub(lambda link: _OTHER_ADDRESS.sub("", link[0]), element)
    feed = feedparser.parse(
        BytesIO(element.encode()),  # a stream, since it would open a string or bytes as a path
        response_headers={"content-type": "application/xml; charset=utf-8"},
        resolve_relative_uris=False,
        sanitize_html=False,
    )
    listing = Listing()
    for entry in feed.entries:
        fields = dict(entry)  # without feedparser's aliases, one of which warns
        date = fields.get("updated") or fields.get("published")
        add_entry(listing.pages, _page_of(fields), date, url)
    return listing


def read_json_feed(text: str, url: str) -> Listing:
    try:
        feed = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        raise unreadable("The file's JSON is cut off or damaged") from None
    if not isinstance(feed.get("items"), list):
        raise unreadable("The file is JSON, but not a JSON Feed: it has no list of items")
    listing = Listing()
    for item in feed["items"]:
        if isinstance(item, dict):
            fields = {key: value for key, value in item.items() if isinstance(value, str)}
            date = fields.get("date_modified") or fields.get("date_published")
            add_entry(listing.pages, fields.get("url") or _id_as_link(fields), date, url)
    return listing


def _page_of(entry: dict[str, Any]) -> str:
    # feedparser gives an item that has no link its id for one, even an id such as "1234".
    has_link = any(link.get("rel") == "alternate" for link in entry.get("links", ()))
    link = entry.get("link") if has_link else _id_as_link(entry) if entry.get("link") else ""
    return str(entry.get("feedburner_origlink") or link or "")


def _id_as_link(fields: dict[str, Any]) -> str:
    identifier = str(fields.get("id", ""))
    return identifier if identifier.startswith(("http://", "https://")) else ""


def _if_a_character(reference: re.Match[str]) -> str:
    """feedparser raises on a reference to half a surrogate pair, as some emoji are written."""
    code = int(reference[1][:9]) if reference[1] else int(reference[2][:9], 16)
    return "" if 0xD800 <= code <= 0xDFFF or code > 0x10FFFF else reference[0]
