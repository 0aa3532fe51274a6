"""What a page refers to: other pages, feeds and downloads."""

import re
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

_FILE = re.compile(
    r"\.(?:pdf|docx?|xlsx?|xlsm|pptx?|od[tspg]|rtf|epub|csv|tsv|txt|json|xml|ics|zip|7z|rar|tar"
    r"|t?gz|bz2|xz|zst|exe|msi|msix|dmg|pkg|deb|rpm|apk|appimage|iso|img|bin|jar|whl|mp[34]|hwp)"
    r"(?=$|[?#&;])",
    re.IGNORECASE,
)
_FEED_TYPE = re.compile(r"(?:rss|atom|feed)\+", re.IGNORECASE)
# A signed or cache-busting address leads to the same file each time.
_NAMES_A_FILE = re.compile(r"(?!s(?:ession)?_?id)(?:\w*id|file\w*|name|path|doc\w*|f)", re.I)


def base_of(tree: LexborHTMLParser, url: str) -> str:
    base = tree.head.css_first("base[href]") if tree.head else None
    with suppress(ValueError):
        return urljoin(url, (base.attrs.get("href") or "").strip()) if base else url
    return url


def references(hrefs: list[str]) -> tuple[str, ...]:
    pages = dict.fromkeys([href.partition("#")[0] for href in hrefs])
    return tuple(filter(None, dict.fromkeys([page.strip() for page in pages])))


def feeds(tree: LexborHTMLParser) -> tuple[str, ...]:
    links = (node.attributes for node in (tree.head.css("link") if tree.head else ()))
    return tuple(
        href
        for link in links
        if "alternate" in (link.get("rel") or "").lower()
        and _FEED_TYPE.search(link.get("type") or "")
        and (href := link.get("href"))
    )


def download_of(link: LexborNode, href: str, base: str) -> tuple[str, str] | None:
    """The label and address of a link that leads to a file, not to a page."""
    is_page = href[:1] == "#" or (".html" in href and "?" not in href)
    if is_page or not (_FILE.search(href) or "download" in link.attrs):
        return None
    try:
        parts = urlsplit(urljoin(base, href.strip()))
    except ValueError:
        return None
    if parts.scheme not in ("http", "https", "ftp"):
        return None
    query = [
        (name, value)
        for name, value in sorted(parse_qsl(parts.query))
        if _FILE.search(value) or (_NAMES_A_FILE.fullmatch(name) and not _FILE.search(parts.path))
    ]
    path = parts.path.partition(";")[0]
    address = parts._replace(path=path, query=urlencode(query, safe="/:"), fragment="").geturl()
    return " ".join(link.text().split()), address


def file_identity(address: str) -> str:
    """Mirrors and the shards of a CDN serve one file under many hosts of one domain."""
    host, _, path = address.partition("//")[2].partition("/")
    return ".".join(host.lower().partition(":")[0].split(".")[-2:]) + f"/{path}"
