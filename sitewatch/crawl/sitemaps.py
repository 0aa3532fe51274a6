"""Sitemaps in every form that the protocol allows, and the robots.txt lines that name them."""

import re

from sitewatch.crawl.feeds import read_json_feed, read_xml_feed
from sitewatch.crawl.listing import Listing, add_entry, listing_text, unreadable, web_address
from sitewatch.crawl.markup import PREFIX, is_html, root_element, unescaped

_ENTRY_PREFIX = re.compile(rf"<({PREFIX})(?:url|sitemap)[\s>]", re.IGNORECASE)
_SITEMAP_LINE = re.compile(r"(?:^|\r)[ \t]*site-?map[ \t]*:[ \t]*([^\s#]+)", re.I | re.MULTILINE)
_TEXT_ENTRY = re.compile(r"https?://[^<>]+|/[^\s<>]*", re.IGNORECASE)


def read_sitemap(body: bytes, url: str) -> Listing:
    """Raises UnreadableListing unless the whole of it can be read."""
    text = listing_text(body)
    if text.startswith("{"):
        return read_json_feed(text, url)
    if root := root_element(text):
        name, element = root
        if name in ("urlset", "sitemapindex"):
            return _read_xml(element, url)
        return read_xml_feed(element, url)
    if is_html(text):
        raise unreadable("The address gives an HTML page, not a sitemap")
    return _read_lines(text, url)


def robots_text(body: bytes) -> str:
    """The text of a robots.txt, which is UTF-8 unless a byte order mark says otherwise."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode("text/plain; charset=utf-8", body)[1]


def sitemaps_in_robots(body: bytes, url: str) -> tuple[str, ...]:
    links = _SITEMAP_LINE.findall(robots_text(body))
    return tuple(dict.fromkeys(filter(None, (web_address(link, url) for link in links))))


def _read_xml(element: str, url: str) -> Listing:
    listing = Listing()
    for is_page, link, date in _entry_pattern(element).findall(element):
        add_entry(listing.pages if is_page else listing.sitemaps, unescaped(link), date, url)
    if not (listing.pages or listing.sitemaps) and re.search(r"<loc>\s*[^<\s]", element):
        raise unreadable("The sitemap has entries, but none with a web address in <url><loc>")
    return listing


def _entry_pattern(element: str) -> re.Pattern[str]:
    """An entry runs to the start of the next, so one that is never closed still counts.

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
        raise unreadable("The file is not a whole sitemap, a feed or a list of URLs")
    for link in links:
        add_entry(listing.pages, link, None, url)
    return listing
