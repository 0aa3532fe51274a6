"""What a site's requests say about their sender: user agent, configured headers, cookies."""

import re
from base64 import b64encode
from collections.abc import Callable

from aiohttp import CookieJar
from scrapy.http import Response
from yarl import URL

from sitewatch.config.model import Site
from sitewatch.config.secrets import REFERENCE
from sitewatch.errors import ConfigError
from sitewatch.fetch.address import DEFAULT_PORTS, Address
from sitewatch.fetch.decompress import ACCEPT_ENCODING
from sitewatch.fetch.guard import named_addresses
from sitewatch.fetch.hop import Hop

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
# A shorter value, such as a language or a version, would be found in pages by chance.
_SHORTEST_SECRET = 12
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


def is_spelling_of(home: Address, other: Address) -> bool:
    """The same origin, give or take `www.` and a step up from http to https."""
    if home.host.removeprefix("www.") != other.host.removeprefix("www."):
        return False
    if home.scheme == other.scheme:
        return home.port == other.port
    return (home.port, other.port) == (DEFAULT_PORTS["http"], DEFAULT_PORTS["https"]) and (
        other.scheme == "https"
    )


class Identity:
    def __init__(self, site: Site, home: Address, resolve: Callable[[str], str]) -> None:
        self.user_agent = site.user_agent
        self._homes = [home]
        self._general = {
            "user-agent": site.user_agent,
            "accept": _ACCEPT,
            "accept-encoding": ACCEPT_ENCODING,
        }
        self._configured = _resolved_headers(site, resolve)
        self._secrets = _secrets_of(site, resolve)
        self._logins = {a.origin: a.login for a in named_addresses(site) if a.login}
        self._jar: CookieJar | None = None

    def trust(self, address: Address) -> None:
        """A site that sends its http visitors to https may do so on any port of its host."""
        home = self._homes[0]
        same_host = home.host.removeprefix("www.") == address.host.removeprefix("www.")
        if same_host and (home.scheme, address.scheme) == ("http", "https"):
            self._homes.append(address)

    def own_headers(self, address: Address) -> dict[str, str]:
        """The credentials and configured headers that this address may see."""
        at_home = any(is_spelling_of(home, address) for home in self._homes)
        login = address.login or self._logins.get(address.origin)
        login = login or (self._homes[0].login if at_home else None)
        basic = {"authorization": "Basic " + b64encode(login.encode()).decode()} if login else {}
        return basic | self._configured if at_home else basic

    def headers_for(self, hop: Hop) -> dict[str, str]:
        own = self.own_headers(hop.address)
        headers = self._general | hop.headers | own
        if self._jar or "cookie" in hop.headers:
            # Of two cookies with one name the later wins: a page's script has the last word.
            lines = own.get("cookie"), self.cookies_for(hop.address), hop.headers.get("cookie")
            pairs = (pair.strip() for line in lines if line for pair in line.split(";"))
            if cookies := {pair.partition("=")[0]: pair for pair in pairs if pair}:
                headers["cookie"] = "; ".join(cookies.values())
        return headers

    def concealed(self, body: bytes) -> bytes:
        """A page for a signed-in visitor often repeats the token. It is stored as `${NAME}`."""
        for secret, reference in self._secrets.items():
            body = body.replace(secret, reference)
        return body

    def cookies_for(self, address: Address) -> str:
        if not self._jar:
            return ""
        cookies = self._jar.filter_cookies(URL(address.url, encoded=True))
        return "; ".join(f"{name}={cookie.coded_value}" for name, cookie in cookies.items())

    def script_cookies(self, address: Address) -> list[str]:
        """Set-Cookie lines that give a page the cookies which its scripts may read."""
        hidden = {cookie.key for cookie in self._jar or () if cookie["httponly"]}
        pairs = filter(None, self.cookies_for(address).split("; "))
        return [f"{pair}; Path=/" for pair in pairs if pair.partition("=")[0] not in hidden]

    def keep_cookies(self, address: Address, response: Response) -> None:
        if lines := response.headers.getlist("Set-Cookie"):
            # "Unsafe" only means that a site at a bare IP address may set cookies too.
            self._jar = self._jar or CookieJar(unsafe=True, quote_cookie=False)
            texts = [line.decode(errors="replace") for line in lines]
            self._jar.update_cookies_from_headers(texts, URL(address.url, encoded=True))


def _secrets_of(site: Site, resolve: Callable[[str], str]) -> dict[bytes, bytes]:
    """The reference to each. A value that is part of the site's address is no secret."""
    references = (found[0] for text in site.headers.values() for found in REFERENCE.finditer(text))
    values = {resolve(reference): reference for reference in references}
    return {
        value.encode(): reference.encode()
        for value, reference in values.items()
        if len(value) >= _SHORTEST_SECRET and value not in site.url
    }


def _resolved_headers(site: Site, resolve: Callable[[str], str]) -> dict[str, str]:
    headers = {name.lower(): resolve(value).strip() for name, value in site.headers.items()}
    for name, value in headers.items():
        if _CONTROL.search(value):
            raise ConfigError(
                f"The header {name!r} of site {site.name!r} holds a line break or another "
                "control character. Take it out of the value, or of the variable that it names."
            )
    return headers
