"""XML as sites serve it, which an XML parser would refuse or, in recovering, corrupt."""

import re
from html import escape, unescape

from sitewatch.crawl.listing import unreadable

PREFIX = r"(?:[\w.-]{1,40}:)?"
_ROOT = re.compile(
    rf"<(?P<tag>{PREFIX}(?P<name>urlset|sitemapindex|rss|feed|rdf))(?=[\s/>])[^<>]*>",
    re.IGNORECASE,
)
_HTML = re.compile(r"<(?:!doctype\s+html|html|body)[\s>]", re.IGNORECASE)
# Each runs to the end of the text if it is never closed, so that no part is searched twice.
_COMMENT_OR_CDATA = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
# Only with its semicolon: in "?a=1&copy=2", the & is a bare one.
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")


def root_element(text: str) -> tuple[str, str] | None:
    """The name and text of a sitemap's or feed's root, free of comments and CDATA markers.

    None if there is no such root. Raises UnreadableListing if it is never closed.
    """
    text = _COMMENT_OR_CDATA.sub(lambda found: escape(found[1] or "", quote=False), text)
    root = _ROOT.search(text)
    # Many pages carry a licence in an RDF element.
    if not root or (root["name"].lower() == "rdf" and is_html(text[: root.start()])):
        return None
    name = root["name"].lower()
    if root[0].endswith("/>"):
        return name, root[0]
    # Some generators write several documents one after the other. The last must be whole too.
    tags = re.compile(rf"<(/?){re.escape(root['tag'])}(?=[\s>])[^<>]*>", re.IGNORECASE)
    *_, last = tags.finditer(text, root.start())
    if not last[1]:
        raise unreadable(f"The file is cut off before its closing </{name}>")
    return name, text[root.start() : last.end()]


def is_html(text: str) -> bool:
    return _HTML.search(text) is not None


def unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if "&" in text else text


def with_bare_ampersands_escaped(text: str) -> str:
    return re.sub(f"(?!{_ENTITY.pattern})&", "&amp;", text)
