"""Globs on a URL's path and query.

`*` is any text, slashes included. `?` stands for itself, since it starts a query. So do brackets,
as in `filter[size]`, unless they hold only ranges such as `[0-9]`.
"""

import re
from functools import cache
from urllib.parse import unquote

_RANGES = re.compile(r"(\[(?:0-[1-9]|[1-8]-[2-9]|[a-y]-[b-z]|[A-Y]-[B-Z])+\])")
_ORIGIN = re.compile(r"https?://([^/?#]*)", re.IGNORECASE)


def is_glob(pattern: str) -> bool:
    return "*" in pattern or ("[" in pattern and _RANGES.search(pattern) is not None)


def matches(globs: tuple[str, ...], url: str) -> bool:
    """Whether any glob fits the URL's path, with its query or without."""
    if not globs:
        return False
    origin = _ORIGIN.match(url)
    target = url[origin.end() if origin else 0 :].partition("#")[0]
    target = target if target.startswith("/") else "/" + target
    path, whole = unquote(target.partition("?")[0]), unquote(target)
    host = _bare(origin[1]) if origin else ""
    return any(
        (fits.fullmatch(path) or fits.fullmatch(whole)) and (not on or on.fullmatch(host))
        for on, fits in map(_compile, globs)
    )


def _bare(host: str) -> str:
    return host.lower().removeprefix("www.")


@cache
def _compile(glob: str) -> tuple[re.Pattern[str] | None, re.Pattern[str]]:
    """The patterns for the host, if the glob is a whole URL, and for the rest."""
    host = None
    if origin := _ORIGIN.match(glob):
        host = _pattern(_bare(origin[1]))
        glob = glob[origin.end() :] or ("*" if glob.endswith("*") else "/")
    if glob.startswith("?"):
        glob = "*" + glob
    return host, _pattern(glob if glob.startswith(("/", "*")) else "/" + glob)


def _pattern(glob: str) -> re.Pattern[str]:
    first, *rest = map(_between_stars, glob.split("*"))
    # Atomic groups: however many stars there are, the time is linear in the URL's length.
    middle = "".join(f"(?>.*?{piece})" for piece in rest[:-1])
    return re.compile(first + middle + (f".*{rest[-1]}" if rest else ""), re.DOTALL)


def _between_stars(text: str) -> str:
    pieces = _RANGES.split(text)
    return "".join(
        piece if index % 2 and _ascending(piece) else re.escape(unquote(piece))
        for index, piece in enumerate(pieces)
    )


def _ascending(ranges: str) -> bool:
    return all(low <= high for low, high in re.findall("(.)-(.)", ranges))
