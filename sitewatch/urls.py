"""URL identity: which spellings are one page."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_plus, urljoin, urlsplit

MAX_URL_LENGTH = 4096

# The names of query parameters that track a visitor or a session, and name no other page.
TRACKING_PARAMETER = re.compile(
    r"utm_.*|mtm_.*|hsa_.*|_hs.*|mc_[ce]id|[gdy]clid|gclsrc|[gw]braid|gad_.*|fbclid|msclkid"
    r"|pk_(?:campaign|cpn|kwd|keyword|source|medium|content|[cv]id)"
    r"|_pos|_ss|_psq|_fid|pr_(?:prod_strat|rec_p?id|ref_pid|seq)"  # Shopify
    r"|t[tw]clid|li_fat_id|igshid|srsltid|mkt_tok|_ga|_gl|ref_src|hsctatracking"
    r"|_sid|.*sess(ion)?[_-]?id|aspsessionid.*|oscsid|zenid|cfid|cftoken",
    re.IGNORECASE,
)
# These names have other uses, such as ?s=a+search, ?sid=7 and ?session=2026: the value decides.
_SESSION_PAIR = re.compile(
    r"sid(?:=(?![0-9]{1,9}$).*)?|s=[0-9a-f]{32}|(?:sess|session(?:_?(?:key|token))?)=(?=.*\d)(?=.*[a-z])[a-z0-9]{12,}",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";(?:j|php)?sess(?:ion)?id=[^/;]*|/\([SF]\([^/]*\)\)", re.IGNORECASE)
# Most URLs are already in their normal form, and parsing them would be most of a run's work.
_ALREADY_NORMAL = re.compile(
    r"https?://(?:www\.)?+"
    r"((?:[a-z0-9-]++\.?)+(?<!\.)(?::(?!80/|443/)[1-5]?[1-9]\d{2,3})?(?:/[\w~-][\w.~-]*+|/)+)",
    re.ASCII,
)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_DEFAULT_PORTS = {"http": 80, "https": 443}


class Address(NamedTuple):
    url: str  # to fetch: as published, less the fragment and whatever does not identify a page
    key: str  # host[:port]/path[?query], the same for every spelling of the page

    @property
    def host(self) -> str:
        return self.key.partition("/")[0]

    @property
    def path(self) -> str:
        return self.key[self.key.index("/") :].partition("?")[0]

    @property
    def query(self) -> str:
        return self.key.partition("?")[2]

    @property
    def parameters(self) -> list[tuple[str, str]]:
        pairs = (pair.partition("=") for pair in self.query.split("&") if pair)
        return [(unquote(name), unquote(value)) for name, _, value in pairs]


@lru_cache(maxsize=20_000)
def identify(
    url: str, ignore_params: tuple[str, ...] = (), *, whole_query: bool = False
) -> Address | None:
    """The page that an absolute URL names, or None if it is not a usable http(s) URL.

    `whole_query` keeps the tracking and session parameters.
    """
    if len(url) > MAX_URL_LENGTH:
        return None
    if normal := _ALREADY_NORMAL.fullmatch(url):
        return Address(url, normal[1])
    from w3lib.url import safe_url_string

    try:
        parts = urlsplit(safe_url_string(url.strip()))
        port = parts.port
    except ValueError:
        return None
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname:
        return None
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname.rstrip(".")
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        host += f":{port}"
    path = _without_dots(_SESSION_IN_PATH.sub("", parts.path) or "/")
    pairs = [pair for pair in parts.query.split("&") if pair]
    if not whole_query:
        pairs = [pair for pair in pairs if _identifies(pair, ignore_params)]
    return Address(
        url=f"{parts.scheme}://{host}{path}" + _query(pairs),
        key=host.removeprefix("www.")
        + _ESCAPE.sub(_normal_escape, path)
        + _query(sorted(map(_normal_pair, pairs))),
    )


def address_of(url: str, ignore_params: tuple[str, ...] = ()) -> Address:
    """As `identify`, for a URL that was configured or fetched, and so has to be a page."""
    return identify(url, ignore_params) or Address(url, f"/{url}")


def respelled(one: Address, other: Address) -> bool:
    """Whether two addresses differ in no more than letter case and a trailing slash."""
    return _loosely(one) == _loosely(other)


def document_id(site: str, key: str) -> str:
    return blake2b(f"{site}\n{key}".encode(), digest_size=8).hexdigest()


def _identifies(pair: str, ignore_params: tuple[str, ...]) -> bool:
    name = unquote_plus(pair.partition("=")[0]).lower()
    return not (
        TRACKING_PARAMETER.fullmatch(name)
        or _SESSION_PAIR.fullmatch(pair)
        or any(name == glob.lower() or fnmatchcase(name, glob.lower()) for glob in ignore_params)
    )


def _without_dots(path: str) -> str:
    return urljoin("http://h/", "/." + path).removeprefix("http://h") if "/." in path else path


def _normal_escape(escape: re.Match[str]) -> str:
    return quote(bytes.fromhex(escape[0][1:]), safe="!$&'()*+,:=@")


def _normal_pair(pair: str) -> str:
    # Latin-1 keeps each byte as it is, whatever encoding the site meant.
    name, _, value = (unquote_plus(part, "latin-1") for part in pair.partition("="))
    return f"{quote(name, encoding='latin-1')}={quote(value, encoding='latin-1')}"


def _query(pairs: list[str]) -> str:
    return "?" + "&".join(pairs) if pairs else ""


def _loosely(address: Address) -> tuple[str, str, str]:
    return address.host, address.path.rstrip("/").lower(), address.query
