"""The text of a style sheet, and the sheets that it imports."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from sitewatch.content.addresses import absolute
from sitewatch.urls import parse_url

MOST_SHEETS = 60  # of a page, with their imports
DEEPEST_IMPORT = 3

_STRING = r""""[^"\n]*+"|'[^'\n]*+'"""
# Comments and strings are matched too, so that what they hold is passed over.
_IMPORT = re.compile(
    rf"""/\*.*?(?:\*/|\Z)|{_STRING}
    |@import\s*+(?:url\(\s*+(?P<in_url>{_STRING}|[^\s()]*+)\s*+\)|(?P<quoted>{_STRING}))
    (?P<conditions>[^;{{}}@]*+);?""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_CHARSET = re.compile(rb'@charset "([\w-]+)"')


def css_text(body: bytes) -> str:
    declared = _CHARSET.match(body)
    with suppress(LookupError, UnicodeError):
        if declared and not declared[1].lower().startswith(b"utf"):
            return body.decode(declared[1].decode(), errors="replace")
    return body.decode("utf-8-sig", errors="replace")


@lru_cache(maxsize=1024)
def sheet_address(reference: str, base: str) -> str | None:
    """The absolute URL of a sheet, or None if it has none that could be fetched."""
    url = parse_url(absolute(base, reference)) if reference.strip() else None
    return url.href if url else None


def imports_of(css: str, base: str) -> list[str]:
    """The absolute URLs of the sheets that `css` imports."""
    if "@import" not in css.lower():
        return []
    found = (sheet_address(_reference(rule), base) for rule in _IMPORT.finditer(css))
    return list(dict.fromkeys(filter(None, found)))[:MOST_SHEETS]


def with_imports(css: str, base: str, address_for: Callable[[str], str | None]) -> str:
    """`css` with each import led to the address given for it, or left out if none is."""

    def rewritten(rule: re.Match[str]) -> str:
        if rule["conditions"] is None:
            return rule[0]
        url = sheet_address(_reference(rule), base)
        address = url and address_for(url)
        return f'@import url("{address}"){rule["conditions"]};' if address else ""

    return _IMPORT.sub(rewritten, css) if "@import" in css.lower() else css


def _reference(rule: re.Match[str]) -> str:
    return (rule["in_url"] or rule["quoted"] or "").strip("\"'")
