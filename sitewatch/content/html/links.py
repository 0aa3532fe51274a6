"""What a page refers to: other pages, actions, feeds, downloads and style sheets."""

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import parse_qsl, quote, urlencode, urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.content.addresses import absolute
from sitewatch.content.css import MOST_SHEETS, imports_of, sheet_address
from sitewatch.content.html.elements import shown_text
from sitewatch.content.html.text import composed

_FILE = re.compile(
    r"\.(?:pdf|docx?|xlsx?|xlsm|pptx?|od[tspg]|rtf|epub|csv|tsv|txt|json|xml|ics|zip|7z|rar|tar"
    r"|t?gz|bz2|xz|zst|exe|msi|msix|dmg|pkg|deb|rpm|apk|appimage|iso|img|bin|jar|whl|mp[34]|hwp)"
    r"(?=$|[?#&;])",
    re.IGNORECASE,
)
_FEED_TYPE = re.compile(r"(?:rss|atom|feed)\+", re.IGNORECASE)
# A signed or cache-busting address leads to the same file each time.
_NAMES_A_FILE = re.compile(r"(?!s(?:ession)?_?id)(?:\w*id|file\w*|name|path|doc\w*|f)", re.I)
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]+")

# How Rails, Turbo, Yii, Phoenix, ASP.NET, Unpoly, htmx and Livewire mark a link that acts.
_METHOD_MARKS = ("data-method", "data-turbo-method", "data-ajax-method", "up-method")
_VERB_MARKS = tuple(
    f"{prefix}-{verb}"
    for prefix in ("hx", "data-hx")
    for verb in ("post", "put", "patch", "delete")
)
_CONFIRM_MARKS = (
    "data-confirm",
    "data-turbo-confirm",
    "data-ajax-confirm",
    "up-confirm",
    "hx-confirm",
    "data-hx-confirm",
    "wire:confirm",
)
_MARKS = frozenset((*_METHOD_MARKS, *_VERB_MARKS, *_CONFIRM_MARKS, "onclick"))
_ASKS_OR_SUBMITS = re.compile(r"confirm\w*\s*\(|\.(?:request)?submit\s*\(", re.IGNORECASE)


def base_of(tree: LexborHTMLParser, url: str) -> str:
    base = tree.head.css_first("base[href]") if tree.head else None
    return (base and absolute(url, base.attrs.get("href") or "")) or url


def references(hrefs: list[str], encoding: str) -> tuple[str, ...]:
    """Each reference once, with its query in the page's `encoding`, and no fragment but a route."""
    pages = dict.fromkeys(
        [href if "#/" in href or "#!/" in href else href.partition("#")[0] for href in hrefs]
    )
    return tuple(filter(None, dict.fromkeys([_as_sent(page.strip(), encoding) for page in pages])))


def _as_sent(href: str, encoding: str) -> str:
    """Browsers send a path in UTF-8, and a query in the encoding of the page that links to it."""
    if href.isascii() or encoding.startswith("utf"):
        return href
    path, mark, query = href.partition("?")
    escaped = _BEYOND_ASCII.sub(
        lambda run: quote(run[0], safe="", encoding=encoding, errors="xmlcharrefreplace"), query
    )
    return path + mark + escaped


def actions(tree: LexborHTMLParser, base: str, encoding: str) -> tuple[str, ...]:
    """The absolute URLs of the links that the markup marks as doing something.

    A URL that one link sends another method to, and another link merely opens, is a page:
    Rails gives "Show" and "Destroy" the same one.
    """
    anchors = [node.attributes for node in (*tree.tags("a"), *tree.tags("area"))]
    marked = [link for link in anchors if not _MARKS.isdisjoint(link)]
    if not marked:
        return ()
    posted = [link.get("href") or "" for link in marked if _has_method(link)]
    asked = [link.get("href") or "" for link in marked if _asks(link) and not _has_method(link)]
    opened = Counter([link.get("href") or "" for link in anchors]) - Counter(posted)
    acting = references([*(href for href in posted if href not in opened), *asked], encoding)
    return tuple(filter(None, (absolute(base, href.replace("\\", "/")) for href in acting)))


def _has_method(link: dict[str, str | None]) -> bool:
    methods = {(link.get(name) or "get").strip().lower() for name in _METHOD_MARKS}
    return methods != {"get"} or any(name in link for name in _VERB_MARKS)


def _asks(link: dict[str, str | None]) -> bool:
    """Whether a click asks "Are you sure?" or submits a form."""
    script = link.get("onclick") or ""
    return any(name in link for name in _CONFIRM_MARKS) or bool(_ASKS_OR_SUBMITS.search(script))


def feeds(tree: LexborHTMLParser, encoding: str) -> tuple[str, ...]:
    links = (node.attributes for node in (tree.head.css("link") if tree.head else ()))
    return tuple(
        _as_sent(href, encoding)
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
    return " ".join(composed(shown_text(link)).split()), address


def sheet_links(tree: LexborHTMLParser) -> Iterator[tuple[LexborNode, str, str]]:
    """Each link to a sheet, with its reference as written and its media query."""
    for link in tree.tags("link"):
        attributes = link.attributes
        relations = (attributes.get("rel") or "").lower().split()
        # A sheet that is not to hold up the page is switched on by a script, once it has loaded.
        is_deferred = "onload" in attributes
        is_sheet = "stylesheet" in relations or (is_deferred and attributes.get("as") == "style")
        media = "" if is_deferred else (attributes.get("media") or "").strip().lower()
        is_off = "alternate" in relations or "disabled" in attributes or media == "print"
        if is_sheet and not is_off:
            yield link, attributes.get("href") or "", media


def sheets_of(tree: LexborHTMLParser, base: str) -> tuple[str, ...]:
    """The absolute URLs of the sheets that the page links to or imports."""
    linked = [sheet_address(href, base) for _, href, _ in sheet_links(tree)]
    imported = [url for style in tree.tags("style") for url in imports_of(style.text(), base)]
    return tuple(dict.fromkeys(filter(None, linked + imported)))[:MOST_SHEETS]
