"""URLs: as someone typed them, taken apart for a request, and as the identity of a page.

`complete_url` makes a URL of typed text, `parse_url` takes one apart, and `identify` gives the key
that all the spellings of one page share.
"""

import ipaddress
import re
import zlib
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote, unquote_plus, urljoin, urlsplit

from sitewatch.errors import UsageError

if TYPE_CHECKING:
    from tldextract import TLDExtract

DEFAULT_PORTS = {"http": 80, "https": 443}
HIGHEST_PORT = 65_535
MAX_PAGE_URL_LENGTH = 4096  # a longer link is no page
MAX_TYPED_URL_LENGTH = 8000
MAX_REQUEST_URL_LENGTH = 16_384  # redirects and scripts carry long tokens
_LONGEST_DEFAULT_NAME = 60

_CREDENTIALS = re.compile(r"(?<=//)[^/?#\s]*@")
_HOST = re.compile(r"[a-z0-9_.~-]+|[0-9a-f:.]+")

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
_ROUTE = re.compile(r"[^#]*#(!?/[^?#]*)\??([^#]*)")
_VISIT_MARK = "_k="  # react-router's, in a hash route's query
_FOLDERS_OWN_FILE = re.compile(r"(?<=/)README(?:\.md)?$")
# What copying from a mail, a chat or a spreadsheet leaves around an address.
_PADDING = ' \t\r\n\u00a0\u3000\u200b\u200e\u200f\u2060\ufeff<>"“”'
_HTTP = re.compile(r"(https?)\s*(?::\s*[/\\]*|//)\s*", re.IGNORECASE)
_OTHER_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):/|(mailto|tel|data|javascript|about):", re.I)
_AUTHORITY_END = re.compile(r"[/?#]|$")
_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*)(?::([0-9]{0,5}))?")
_HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_LEFT_AS_TYPED = "%/?#:@!$&'()*+,;=[]|"


class Url(NamedTuple):
    """A URL taken apart once, so that the guard and the connection cannot read it differently."""

    scheme: str
    host: str  # ASCII in lower case; an IPv6 address has no brackets
    port: int
    target: str  # path and query, as they are sent
    login: str | None = None  # "user:password"

    @property
    def server(self) -> str:
        """The host, with its port unless that is the scheme's own."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == DEFAULT_PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.server}"

    @property
    def href(self) -> str:
        """The whole URL, without its login and fragment."""
        return self.origin + self.target

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]


class Address(NamedTuple):
    """A page's URL and its key."""

    url: str  # to fetch: as published, less whatever does not identify a page
    key: str  # host[:port]/path[?query][#route], the same for every spelling of the page

    @property
    def host(self) -> str:
        return self.key.partition("/")[0]

    @property
    def path(self) -> str:
        return self.key[self.key.index("/") :].partition("#")[0].partition("?")[0]

    @property
    def query(self) -> str:
        return self.key.partition("#")[0].partition("?")[2]

    @property
    def route(self) -> str:
        """Its hash route, such as `#/limits`, if it has one."""
        return "".join(self.key.partition("#")[1:])

    @property
    def document(self) -> "Address":
        """The address without its route: what the server is asked for."""
        return Address(self.url.partition("#")[0], self.key.partition("#")[0])

    @property
    def routed(self) -> "Address":
        """The address as its application reads it, with the route for path and query."""
        return Address(self.url, self.host + self.route.lstrip("#!")) if self.route else self

    @property
    def parameters(self) -> list[tuple[str, str]]:
        pairs = (pair.partition("=") for pair in self.query.split("&") if pair)
        return [(unquote(name), unquote(value)) for name, _, value in pairs]


@lru_cache(maxsize=1024)
def parse_url(url: str) -> Url | None:
    """The parts of a well-formed http or https URL, or None for anything else."""
    from w3lib.url import safe_url_string

    if len(url) > MAX_REQUEST_URL_LENGTH:
        return None
    try:
        parts = urlsplit(url if _ALREADY_NORMAL.fullmatch(url) else safe_url_string(url.strip()))
        host, port = parts.hostname or "", parts.port
    except ValueError:
        return None
    if parts.scheme not in DEFAULT_PORTS or not _HOST.fullmatch(host) or port == 0:
        return None
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    login = unquote(f"{parts.username}:{parts.password or ''}") if parts.username else None
    return Url(parts.scheme, host, port or DEFAULT_PORTS[parts.scheme], target, login)


def without_credentials(text: str) -> str:
    """The text with `user:password@` taken out of every URL in it."""
    return _CREDENTIALS.sub("", text)


@lru_cache(maxsize=20_000)
def identify(
    url: str, ignore_params: tuple[str, ...] = (), *, whole_query: bool = False
) -> Address | None:
    """The page that an absolute URL names, or None if it is not a usable http(s) URL.

    `whole_query` keeps the tracking and session parameters.
    """
    if len(url) > MAX_PAGE_URL_LENGTH:
        return None
    if normal := _ALREADY_NORMAL.fullmatch(url):
        return Address(url, normal[1])
    parts = parse_url(url)
    if parts is None:
        return None
    host = parts._replace(host=parts.host.rstrip(".")).server
    path, _, query = parts.target.partition("?")
    path = _without_dots(_SESSION_IN_PATH.sub("", path) or "/")
    pairs = [pair for pair in query.split("&") if pair]
    if not whole_query:
        pairs = [pair for pair in pairs if _identifies(pair, ignore_params)]
    route = route_of(url, ignore_params)
    return Address(
        url=f"{parts.scheme}://{host}{path}" + _query(pairs) + route,
        key=host.removeprefix("www.")
        + _ESCAPE.sub(_normal_escape, path)
        + _query(sorted(map(_normal_pair, pairs)))
        + _ESCAPE.sub(_normal_escape, route),
    )


def route_of(url: str, ignore_params: tuple[str, ...] = ()) -> str:
    """The hash route that a URL names, such as `#/limits` or `#!/limits`, in ASCII.

    It is empty for any other fragment, and for `#/`, which is the document itself.
    """
    found = _ROUTE.match(url) if "#" in url else None
    if found is None:
        return ""
    path, query = (quote(part, _LEFT_AS_TYPED, errors="replace") for part in found.groups())
    pairs = [
        pair
        for pair in query.split("&")
        if pair and not pair.startswith(_VISIT_MARK) and _identifies(pair, ignore_params)
    ]
    route = _FOLDERS_OWN_FILE.sub("", path) + _query(pairs)
    return "" if route in ("/", "!/") else f"#{route}"


def address_of(url: str, ignore_params: tuple[str, ...] = ()) -> Address:
    """As `identify`, for a URL that was configured or fetched, and so has to be a page."""
    return identify(url, ignore_params) or Address(url, f"/{url}")


def respelled(one: Address, other: Address) -> bool:
    """Whether two addresses differ in no more than letter case and a trailing slash."""
    return _loosely(one) == _loosely(other)


def document_id(site: str, key: str) -> str:
    """The usual `doc_id` of the page with this key in the site of this name."""
    return blake2b(f"{site}\n{key}".encode(), digest_size=8).hexdigest()


def complete_url(typed: str) -> str:
    """An absolute, ASCII, http(s) URL. Raises UsageError if `typed` cannot be one."""
    scheme, rest = _split_scheme(typed.strip(_PADDING))
    authority = _AUTHORITY_END.split(rest, maxsplit=1)[0]
    _refuse_unusable(rest, authority)
    host, port = _host_and_port(authority.strip())
    scheme = scheme or _likely_scheme(host, port)
    origin = host if port in (None, DEFAULT_PORTS[scheme]) else f"{host}:{port}"
    path = quote(rest[len(authority) :], safe=_LEFT_AS_TYPED, errors="surrogateescape")
    return f"{scheme}://{origin}{'' if path.startswith('/') else '/'}{path}"


def absolute_url(site_url: str, typed: str) -> str:
    """A path or URL that was written under a site, as a complete URL."""
    text = typed.strip(_PADDING)
    if _HTTP.match(text) or _OTHER_SCHEME.match(text):
        return complete_url(text)
    names_the_host = text.partition("/")[0].lower().removeprefix("www.") == bare_host(site_url)
    if names_the_host or text.startswith("//"):
        return complete_url(f"{urlsplit(site_url).scheme}://{text.removeprefix('//')}")
    _refuse_unusable(text, authority="")
    return complete_url(urljoin(site_url, text))


def bare_host(url: str) -> str:
    """The host and port, the same for http and https, with `www.` and without."""
    host = urlsplit(url).netloc.lower().removeprefix("www.")
    return host.removesuffix(":443" if url.startswith("https") else ":80")


@lru_cache(maxsize=1024)
def registered_domain(host: str) -> str:
    """`acme.co.uk` of `shop.acme.co.uk`: what one owner has, by the public suffix list."""
    parts = _public_suffixes()(host)
    # A name under an unlisted ending, such as .internal, has that ending for its `domain`.
    owner = "" if parts.suffix else parts.subdomain.rpartition(".")[2]
    return ".".join(filter(None, (owner, parts.domain, parts.suffix)))


def is_same_domain(host: str, other: str) -> bool:
    """Whether two hosts are one, or are names under one registered domain."""
    is_name = host[-1:].isalpha() and ":" not in host
    return host == other or (is_name and registered_domain(host) == registered_domain(other))


@cache
def _public_suffixes() -> "TLDExtract":
    """The list that comes with tldextract. It is slow to load, and never downloaded."""
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def default_name(url: str) -> str:
    """`https://www.acme.example/docs/api/` gives `acme.example_docs_api`.

    A site without a `name` is stored under it, so it depends on the URL alone and never changes.
    Where the name cannot spell the URL out, a checksum keeps it distinct.
    """
    parts = urlsplit(url)
    host, path = bare_host(url), unquote(parts.path).strip("/")
    whole = f"{host}/{path}?{unquote(parts.query)}"
    name = re.sub(r"[^\w.-]+", "-", whole.rstrip("/?").replace("/", "_")).strip("-").lower()
    is_short = len(name) <= _LONGEST_DEFAULT_NAME
    if not parts.query and is_short and re.fullmatch(r"[a-z0-9./-]*", path):
        return name
    return f"{name[:_LONGEST_DEFAULT_NAME]}-{zlib.crc32(whole.encode()):08x}"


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


def _loosely(address: Address) -> tuple[str, str, str, str]:
    path, route = (part.rstrip("/").lower() for part in (address.path, address.route))
    return address.host, path, address.query, route


def _split_scheme(text: str) -> tuple[str | None, str]:
    if http := _HTTP.match(text):
        return http[1].lower(), text[http.end() :]
    if other := _OTHER_SCHEME.match(text):
        raise UsageError(
            f"Only http and https addresses can be watched, not {other[1] or other[2]}:. "
            "Write one such as https://example.com/."
        )
    return None, text.removeprefix("//")


def _refuse_unusable(rest: str, authority: str) -> None:
    """None of these messages shows the address, which may hold a password."""
    if "@" in authority or (":" in authority and "@" in rest and not _has_port(authority)):
        raise UsageError(
            "The address holds a user name or password, which would be stored and shown. Take it "
            'out, and give the site headers = { Authorization = "Basic ${NAME}" } in its place.'
        )
    if "${" in rest:
        raise UsageError(
            "${NAME} is not filled in within a page's address, because addresses are stored and "
            "shown. Send the secret through the site's `headers`."
        )
    if re.search(r"[\x00-\x1f\x7f]", rest):
        raise UsageError("The address holds a line break or control character. Give one URL.")
    if len(rest) > MAX_TYPED_URL_LENGTH:
        raise UsageError(f"The address is over {MAX_TYPED_URL_LENGTH} characters. Give one URL.")


def _has_port(authority: str) -> bool:
    return _HOST_AND_PORT.fullmatch(authority) is not None


def _host_and_port(authority: str) -> tuple[str, int | None]:
    parts = _HOST_AND_PORT.fullmatch(authority)
    if not parts or (parts[2] and not 0 < int(parts[2]) <= HIGHEST_PORT):
        raise UsageError(f"{authority!r} has no valid port. A port is a number from 1 to 65535.")
    try:
        return _ascii_host(parts[1].lower()), int(parts[2]) if parts[2] else None
    except ValueError:
        problem = f"{parts[1]!r} is not a host name" if parts[1] else "The address has no host"
        raise UsageError(f"{problem}. Write a URL such as https://example.com/.") from None


def _ascii_host(host: str) -> str:
    if host.startswith("["):
        return f"[{ipaddress.IPv6Address(host[1:-1])}]"
    if not host.isascii():
        import idna

        host = idna.encode(host, uts46=True).decode()
    if not _HOST_NAME.fullmatch(host):
        raise ValueError(host)
    return host


def _likely_scheme(host: str, port: int | None) -> str:
    for scheme, default_port in DEFAULT_PORTS.items():
        if port == default_port:
            return scheme
    if host == "localhost" or host.endswith(".localhost"):
        return "http"
    try:
        return "http" if ipaddress.ip_address(host.strip("[]")).is_private else "https"
    except ValueError:
        if port or re.search(r"\.[^.]*[a-z]", host):
            return "https"
    # A lone word is far more often a mistyped site name than a host.
    raise UsageError(f"{host!r} is not a web address. If it is a host, write https://{host}/.")
