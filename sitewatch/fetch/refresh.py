"""Where a `Refresh` header or a `<meta http-equiv="refresh">` sends a page's reader."""

import re
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from sitewatch.content.sniffing import is_html
from sitewatch.sitewide.scope import is_asset
from sitewatch.urls import Url, address_of, parse_url

LONGEST_SECONDS = 10  # a page that stays for longer is there to be read

_SEARCHED_BYTES = 16_384
_REFRESH = re.compile(r"\s*0*(\d{1,9})(?:\.\d*)?\s*[;,\s]\s*(?:url\s*=\s*)?(.+)", re.I | re.S)
# A parser without scripts lets a <meta> fall out of a <noscript> that also holds an image.
_NOSCRIPT = re.compile(r"<noscript\b.*?(?:</noscript\s*>|\Z)", re.I | re.S)
_CACHE_BUSTER = re.compile(
    r"(?:_|t|ts|time\w*|r|rand\w*|cb|nocache|(?:auto)?(?:refresh|reload)\w*)(?:=.*)?|[\d.]+", re.I
)


def refresh_target(url: str, content_type: str, body: bytes, refresh: str = "") -> Url | None:
    """Where the page leads within a few seconds. `refresh` is its header of that name.

    None for a page that stays, reloads itself, opens an app or starts a download after a while.
    """
    base, start = url, body[:_SEARCHED_BYTES]
    if not refresh and _may_refresh(start) and is_html(content_type, body):
        page = LexborHTMLParser(_NOSCRIPT.sub("", html_to_unicode(content_type, start)[1]))
        if meta := page.css_first('meta[http-equiv="refresh" i][content]'):
            refresh = meta.attributes["content"] or ""
        if declared := page.css_first("base[href]"):
            base = joined(base, declared.attributes["href"] or "")
    found = _REFRESH.match(refresh)
    if not found or (seconds := int(found[1])) > LONGEST_SECONDS:
        return None
    here, target = parse_url(url), parse_url(joined(base, found[2].strip().strip("'\"")))
    if not (here and target) or target.href == here.href:
        return None
    stays = seconds and (_lasting(target) == _lasting(here) or is_asset(address_of(target.href)))
    return None if stays else target


def joined(base: str, reference: str) -> str:
    """The reference as an absolute URL, or as it is if it is malformed."""
    try:
        return urljoin(base, reference)
    except ValueError:
        return reference


def _may_refresh(start: bytes) -> bool:
    lowered = start.lower()
    return b"http-equiv" in lowered and b"refresh" in lowered


def _lasting(url: Url) -> tuple[str, str, set[str]]:
    """The address without what a page adds to it so as to be fetched anew."""
    pairs = filter(None, address_of(url.href).url.partition("?")[2].split("&"))
    return url.origin, url.path, {pair for pair in pairs if not _CACHE_BUSTER.fullmatch(pair)}
