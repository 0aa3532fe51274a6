"""The style sheets that a page asks for on a screen."""

from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.content.css import MOST_SHEETS, imports_of, sheet_address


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
