"""Pages that stand in for the one that was asked for."""

from selectolax.lexbor import LexborHTMLParser

from sitewatch.content.values import Unreadable


def screen(tree: LexborHTMLParser, text: str, url: str) -> bool:
    if "Checking your browser" in text:
        raise Unreadable("blocked", "The page is a bot wall. Ask the site to allow sitewatch.")
    if not text.strip():
        raise Unreadable("needs_js", "The page is empty without JavaScript. Render it.")
    return False
