"""Parses sitemaps and feeds, in every form that sites serve them, into lists of URLs and dates.

An XML parser would refuse much of that or, in recovering, corrupt it. So the root and a sitemap's
entries are found by patterns, and a file counts only if it is whole.
"""

import re
import sys
from datetime import datetime
from functools import lru_cache
from html import escape, unescape
from io import BytesIO
from typing import Any, Literal
from urllib.parse import urljoin

import msgspec
from msgspec import Struct

from sitewatch.content.decompress import GZIP_MAGIC, BrokenStream, decompress
from sitewatch.sitewide.robots import robots_text

# The sitemap protocol allows 50 MB and 50,000 entries. Real sites go past both.
MAX_LISTING_BYTES = 100_000_000
MAX_LISTING_ENTRIES = 500_000
# feedparser is slow, so an XML feed has a limit of its own.
MAX_FEED_TAGS = 250_000
_SURROGATES = range(0xD800, 0xE000)
_REFERENCE = re.compile(r"&#(?:([0-9]+)|[xX]([0-9a-fA-F]+));")
# feedparser prefers a link's `uri` or `url` attribute to the address in its text or its `href`.
_LINK_WITH_ADDRESS = re.compile(
    r"<(?:\w+:)?link\s(?:(?=[^<>]*\bhref\b)[^<>]*+>|[^<>]*(?<!/)>(?=\s*[^<\s]))"
)
_OTHER_ADDRESS = re.compile(r"""\s(?:\w+:)?ur[il]\s*=\s*(?:"[^"]*"|'[^']*')""", re.IGNORECASE)
_UTC_DATE = re.compile(r"[0-9-]{10}T[0-9:]{8}(?:\.[0-9]+)?(?:Z|\+00:00)")
_PLAIN_URL = re.compile(r"https?://[a-z0-9.-]+(?::\d{1,4})?(?:[/?][^\x00-\x1f\x7f#]*)?")
_PREFIX = r"(?:[\w.-]{1,40}:)?"
_ROOT = re.compile(
    rf"<(?P<tag>{_PREFIX}(?P<name>urlset|sitemapindex|rss|feed|rdf))(?=[\s/>])[^<>]*>",
    re.IGNORECASE,
)
_PAGE_TAG = re.compile(r"<(?:!doctype\s+html|html|body)[\s>]", re.IGNORECASE)
# Each runs to the end of the text if it is never closed, so that no part is searched twice.
_COMMENT_OR_CDATA = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
# Only with its semicolon: in "?a=1&copy=2", the & is a bare one.
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
_ENTRY_PREFIX = re.compile(rf"<({_PREFIX})(?:url|sitemap)[\s>]", re.IGNORECASE)
_SITEMAP_LINE = re.compile(r"(?:^|\r)[ \t]*site-?map[ \t]*:[ \t]*([^\s#]+)", re.I | re.MULTILINE)
_TEXT_ENTRY = re.compile(r"https?://[^<>]+|/[^\s<>]*", re.IGNORECASE)


class Listing(Struct, frozen=True):
    """Absolute URLs in document order, each with its declared date.

    A date is only good for comparing with an earlier one: equal instants give equal strings.
    """

    pages: dict[str, str | None] = {}
    sitemaps: dict[str, str | None] = {}  # an index's children


class UnreadableListing(Exception):
    """The sitemap or feed cannot be read whole, so it says nothing about what is gone."""

    def __init__(self, cause: Literal["unreadable", "too_large"], message: str) -> None:
        super().__init__(cause, message)
        self.cause = cause
        self.message = message

    def __str__(self) -> str:
        return self.message


def read_sitemap(body: bytes, url: str) -> Listing:
    """The pages and further sitemaps that it lists. Raises UnreadableListing unless it is whole."""
    text = _listing_text(body)
    if text.startswith("{"):
        return _read_json_feed(text, url)
    if root := _root_element(text):
        name, element = root
        if name in ("urlset", "sitemapindex"):
            return _read_xml(element, url)
        return _read_xml_feed(element, url)
    if _PAGE_TAG.search(text):
        raise _unreadable("The address gives an HTML page, not a sitemap")
    return _read_lines(text, url)


def read_feed(body: bytes, url: str) -> Listing:
    """The page of each item. Raises UnreadableListing unless the whole feed can be read."""
    text = _listing_text(body)
    if text.startswith("{"):
        return _read_json_feed(text, url)
    root = _root_element(text)
    if root and root[0] in ("rss", "feed", "rdf"):
        return _read_xml_feed(root[1], url)
    if root:
        raise _unreadable("The file is a sitemap, which belongs under `sitemaps`")
    if _PAGE_TAG.search(text):
        raise _unreadable("The address gives an HTML page, not a feed")
    raise _unreadable("The file is not a whole RSS, Atom or JSON feed")


def sitemaps_in_robots(body: bytes, url: str) -> tuple[str, ...]:
    """The URLs of the sitemaps that a robots.txt declares."""
    links = _SITEMAP_LINE.findall(robots_text(body))
    return tuple(dict.fromkeys(filter(None, (_web_address(link, url) for link in links))))


def _read_xml(element: str, url: str) -> Listing:
    listing = Listing()
    for is_page, link, date in _entry_pattern(element).findall(element):
        _add_entry(listing.pages if is_page else listing.sitemaps, _unescaped(link), date, url)
    if not (listing.pages or listing.sitemaps) and re.search(r"<loc>\s*[^<\s]", element):
        raise _unreadable("The sitemap has entries, but none with a web address in <url><loc>")
    return listing


def _entry_pattern(element: str) -> re.Pattern[str]:
    """The pattern for one entry. It runs up to the next, so one that is never closed counts.

    Only tags with the entries' own prefix are the protocol's: `image:loc` is not a page.
    """
    entry = _ENTRY_PREFIX.search(element)
    tag = f"<(?:{re.escape(entry[1])})?" if entry and entry[1] else "<"
    end = r"(?:>|\s[^<>]*+>)"

    def child(name: str) -> str:
        skipped = rf"(?:[^<]*+(?!{tag}(?:{name}|url|sitemap)[\s>])<)*+[^<]*+"
        return f"(?=(?:{skipped}{tag}{name}{end}([^<]*+))?)"

    return re.compile(f"{tag}(?:(url)|sitemap){end}{child('loc')}{child('lastmod')}", re.I | re.A)


def _read_lines(text: str, url: str) -> Listing:
    listing = Listing()
    lines = [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]
    links = [line for line in lines if _TEXT_ENTRY.fullmatch(line)]
    # An error message may well have an address on one of its lines.
    if len(links) * 2 <= len(lines) or text.startswith("<?xml"):
        raise _unreadable("The file is not a whole sitemap, a feed or a list of URLs")
    for link in links:
        _add_entry(listing.pages, link, None, url)
    return listing


def _read_xml_feed(element: str, url: str) -> Listing:
    """`element` is the root alone: with the DOCTYPE go any entities that it defines."""
    import feedparser

    if element.count("<") > MAX_FEED_TAGS:
        raise _too_large(f"{MAX_FEED_TAGS:,} tags in a feed")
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
        _add_entry(listing.pages, _page_of(fields), date, url)
    return listing


def _read_json_feed(text: str, url: str) -> Listing:
    try:
        feed = msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        raise _unreadable("The file's JSON is cut off or damaged") from None
    if not isinstance(feed.get("items"), list):
        raise _unreadable("The file is JSON, but not a JSON Feed: it has no list of items")
    listing = Listing()
    for item in feed["items"]:
        if isinstance(item, dict):
            fields = {key: value for key, value in item.items() if isinstance(value, str)}
            date = fields.get("date_modified") or fields.get("date_published")
            _add_entry(listing.pages, fields.get("url") or _id_as_link(fields), date, url)
    return listing


def _page_of(entry: dict[str, Any]) -> str:
    # feedparser gives an item that has no link its id for one, even an id such as "1234".
    has_link = any(link.get("rel") == "alternate" for link in entry.get("links", ()))
    link = entry.get("link")
    if link and not has_link:
        link = _id_as_link(entry)
    return str(entry.get("feedburner_origlink") or link or "")


def _id_as_link(fields: dict[str, Any]) -> str:
    identifier = str(fields.get("id", ""))
    return identifier if identifier.startswith(("http://", "https://")) else ""


def _if_a_character(reference: re.Match[str]) -> str:
    """The numeric reference, or an empty string if it names no character.

    feedparser raises on a reference to half a surrogate pair, as some emoji are written.
    """
    code = int(reference[1][:9]) if reference[1] else int(reference[2][:9], 16)
    return "" if code in _SURROGATES or code > sys.maxunicode else reference[0]


def _root_element(text: str) -> tuple[str, str] | None:
    """The name and text of a sitemap's or feed's root, free of comments and CDATA markers.

    None if there is no such root. Raises UnreadableListing if it is never closed.
    """
    text = _COMMENT_OR_CDATA.sub(lambda found: escape(found[1] or "", quote=False), text)
    root = _ROOT.search(text)
    # Many pages carry a licence in an RDF element.
    if not root or (root["name"].lower() == "rdf" and _PAGE_TAG.search(text, 0, root.start())):
        return None
    name = root["name"].lower()
    if root[0].endswith("/>"):
        return name, root[0]
    # Some generators write several documents one after the other. The last must be whole too.
    tags = re.compile(rf"<(/?){re.escape(root['tag'])}(?=[\s>])[^<>]*>", re.IGNORECASE)
    *_, last = tags.finditer(text, root.start())
    if not last[1]:
        raise _unreadable(f"The file is cut off before its closing </{name}>")
    return name, text[root.start() : last.end()]


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if "&" in text else text


def with_bare_ampersands_escaped(text: str) -> str:
    return re.sub(f"(?!{_ENTITY.pattern})&", "&amp;", text)


def _unreadable(problem: str) -> UnreadableListing:
    return UnreadableListing(
        "unreadable", f"{problem}. Open its address in a browser; the next run tries it again."
    )


def _too_large(limit: str) -> UnreadableListing:
    return UnreadableListing(
        "too_large",
        f"The file is past the limit of {limit}. "
        "Name smaller ones under `sitemaps` or `feeds`, or rely on the link crawl.",
    )


def _listing_text(body: bytes) -> str:
    """The body as text: unpacked and decoded, whatever the name and content type said."""
    from w3lib.encoding import html_to_unicode

    # Twice, for a server that compresses a .gz file again without saying so.
    for _ in range(2):
        body = _gunzip(body) if body.startswith(GZIP_MAGIC) else body
    if len(body) > MAX_LISTING_BYTES:
        raise _too_large(f"{MAX_LISTING_BYTES // 10**6} MB")
    text = html_to_unicode(None, body)[1].strip("\ufeff\x00 \t\r\n")
    if not text:
        raise _unreadable("The file is empty")
    return text


def _gunzip(packed: bytes) -> bytes:
    try:
        body = decompress(packed, ["gzip"], MAX_LISTING_BYTES)
    except BrokenStream:
        raise _unreadable("The file's gzip data is cut off or damaged") from None
    if len(body) > MAX_LISTING_BYTES:
        raise _too_large(f"{MAX_LISTING_BYTES // 10**6} MB unpacked")
    return body


def _add_entry(entries: dict[str, str | None], link: str, date: str | None, base: str) -> None:
    """Add a link if it is a web address. One that is listed twice keeps its later date."""
    if url := _web_address(link, base):
        date = _normal_date(date) if date else None
        earlier = entries.get(url)
        entries[url] = max(earlier, date or "") if earlier else date
        if len(entries) > MAX_LISTING_ENTRIES:
            raise _too_large(f"{MAX_LISTING_ENTRIES:,} entries")


def _web_address(link: str, base: str) -> str | None:
    link = link.strip()
    if _PLAIN_URL.fullmatch(link):
        return link
    if not link:
        return None
    try:
        url = urljoin(base, "".join(map(str.strip, link.splitlines()))).partition("#")[0]
    except ValueError:
        return None
    return url if re.fullmatch(r"(?i)https?://[^/\s][^\x00-\x1f\x7f]*", url) else None


@lru_cache(maxsize=1024)
def _normal_date(declared: str) -> str | None:
    """The date in UTC, or as it stands if it cannot be read: even then it can be seen to move."""
    declared = declared.strip()
    if _UTC_DATE.fullmatch(declared):
        return declared[:19] + "Z"
    try:
        moment = _moment(declared)
        offset = moment.utcoffset()
        return (moment - offset if offset else moment).isoformat()[:19] + "Z"
    except (ValueError, OverflowError):
        return " ".join(declared.split())[:100] or None


def _moment(declared: str) -> datetime:
    try:
        return datetime.fromisoformat(declared)
    except ValueError:
        from email.utils import parsedate_to_datetime

        return parsedate_to_datetime(declared)
