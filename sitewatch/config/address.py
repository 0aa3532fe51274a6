"""From a URL as someone typed it to one that can be fetched, and to a name for its site."""

import ipaddress
import re
import zlib
from urllib.parse import quote, unquote, urljoin, urlsplit

from sitewatch.errors import UsageError

# What copying from a mail, a chat or a spreadsheet leaves around an address.
_PADDING = ' \t\r\n\u00a0\u3000\u200b\u200e\u200f\u2060\ufeff<>"“”'
_HTTP = re.compile(r"(https?)\s*(?::\s*[/\\]*|//)\s*", re.IGNORECASE)
_OTHER_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):/|(mailto|tel|data|javascript|about):", re.I)
_AUTHORITY_END = re.compile(r"[/?#]|$")
_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*)(?::([0-9]{0,5}))?")
_HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?")
_LEFT_AS_TYPED = "%/?#:@!$&'()*+,;=[]|"
_DEFAULT_PORTS = {"http": 80, "https": 443}
MAX_URL_LENGTH = 8000


def complete_url(typed: str) -> str:
    """An absolute, ASCII, http(s) URL. Raises UsageError if `typed` cannot be one."""
    scheme, rest = _split_scheme(typed.strip(_PADDING))
    authority = _AUTHORITY_END.split(rest, maxsplit=1)[0]
    _refuse_unusable(rest, authority)
    host, port = _host_and_port(authority.strip())
    scheme = scheme or _likely_scheme(host, port)
    origin = host if port in (None, _DEFAULT_PORTS[scheme]) else f"{host}:{port}"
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


def default_name(url: str) -> str:
    """`https://www.acme.example/docs/api/` gives `acme.example_docs_api`.

    The store is keyed by name, so this depends on the URL alone and must never change.
    Where the name cannot spell the URL out, a checksum keeps it distinct.
    """
    parts = urlsplit(url)
    host, path = bare_host(url), unquote(parts.path).strip("/")
    whole = f"{host}/{path}?{unquote(parts.query)}"
    name = re.sub(r"[^\w.-]+", "-", whole.rstrip("/?").replace("/", "_")).strip("-").lower()
    if not parts.query and len(name) <= 60 and re.fullmatch(r"[a-z0-9./-]*", path):
        return name
    return f"{name[:60]}-{zlib.crc32(whole.encode()):08x}"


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
    if len(rest) > MAX_URL_LENGTH:
        raise UsageError(f"The address is over {MAX_URL_LENGTH} characters. Give one URL.")


def _has_port(authority: str) -> bool:
    return _HOST_AND_PORT.fullmatch(authority) is not None


def _host_and_port(authority: str) -> tuple[str, int | None]:
    parts = _HOST_AND_PORT.fullmatch(authority)
    if not parts or (parts[2] and not 0 < int(parts[2]) < 65536):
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
    if port in (80, 443):
        return "http" if port == 80 else "https"
    if host == "localhost" or host.endswith(".localhost"):
        return "http"
    try:
        return "http" if ipaddress.ip_address(host.strip("[]")).is_private else "https"
    except ValueError:
        if port or re.search(r"\.[^.]*[a-z]", host):
            return "https"
    # A lone word is far more often a mistyped site name than a host.
    raise UsageError(f"{host!r} is not a web address. If it is a host, write https://{host}/.")
