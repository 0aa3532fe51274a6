"""What a site's requests say about their sender: user agent, configured headers, cookies."""

import re
from base64 import b64encode
from collections.abc import Callable

from msgspec.structs import replace
from scrapy.http import Response

from sitewatch.config.conceal import SHORTEST_SECRET, Concealer, with_parts
from sitewatch.config.model import Site
from sitewatch.config.secrets import REFERENCE
from sitewatch.errors import ConfigError
from sitewatch.fetch.cookies import Cookies, merged
from sitewatch.fetch.decompress import ACCEPT_ENCODING
from sitewatch.fetch.guard import named_addresses
from sitewatch.fetch.hop import Hop
from sitewatch.sitewide.answers import Answer, Redirect
from sitewatch.urls import DEFAULT_PORTS, Url

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")


def is_spelling_of(home: Url, other: Url) -> bool:
    """The same origin, give or take `www.` and a step up from http to https."""
    if home.host.removeprefix("www.") != other.host.removeprefix("www."):
        return False
    if home.scheme == other.scheme:
        return home.port == other.port
    return (home.port, other.port) == (DEFAULT_PORTS["http"], DEFAULT_PORTS["https"]) and (
        other.scheme == "https"
    )


class Identity:
    def __init__(self, site: Site, home: Url, resolve: Callable[[str], str]) -> None:
        self.user_agent = site.user_agent
        self._homes = [home]
        self._general = {
            "user-agent": site.user_agent,
            "accept": _ACCEPT,
            "accept-encoding": ACCEPT_ENCODING,
        }
        self._configured = _resolved_headers(site, resolve)
        self._concealer = Concealer(secrets) if (secrets := _secrets_of(site, resolve)) else None
        self._logins = {a.origin: a.login for a in named_addresses(site) if a.login}
        self._cookies = Cookies()

    def trust(self, address: Url) -> None:
        """A site that sends its http visitors to https may do so on any port of its host."""
        home = self._homes[0]
        same_host = home.host.removeprefix("www.") == address.host.removeprefix("www.")
        if same_host and (home.scheme, address.scheme) == ("http", "https"):
            self._homes.append(address)

    def own_headers(self, address: Url) -> dict[str, str]:
        """The credentials and configured headers that this address may see."""
        at_home = any(is_spelling_of(home, address) for home in self._homes)
        login = address.login or self._logins.get(address.origin)
        login = login or (self._homes[0].login if at_home else None)
        basic = {"authorization": "Basic " + b64encode(login.encode()).decode()} if login else {}
        return basic | self._configured if at_home else basic

    def headers_for(self, hop: Hop) -> dict[str, str]:
        own = self.own_headers(hop.address)
        headers = self._general | own | hop.headers
        kept, by_script = self.cookies_for(hop.address), hop.headers.get("cookie")
        if kept or by_script:
            # A page's script has the last word.
            headers["cookie"] = merged(own.get("cookie"), kept, by_script)
        return headers

    def concealed(self, answer: Answer) -> Answer:
        """The answer with `${NAME}` wherever it repeats a secret, as signed-in pages often do."""
        if self._concealer is None:
            return answer
        conceal = self._concealer.text

        def unless_secret(validator: str | None) -> str | None:
            return validator if validator and conceal(validator) == validator else None

        # An address with a secret cannot be stored and asked for again. So the redirect to it goes
        # unrecorded, and the content is that of the page that led there.
        redirects = tuple(
            Redirect(to, redirect.permanent)
            for redirect in answer.redirects
            if (to := conceal(redirect.to)) == redirect.to or answer.stopped
        )
        return replace(
            answer,
            url=conceal(answer.url),
            body=self._concealer.body(answer.body),
            content_type=conceal(answer.content_type),
            etag=unless_secret(answer.etag),
            last_modified=unless_secret(answer.last_modified),
            robots_header=conceal(answer.robots_header),
            redirects=redirects,
        )

    def cookies_for(self, address: Url) -> str:
        return self._cookies.header_for(address.href)

    def script_cookies(self, address: Url) -> list[str]:
        """Set-Cookie lines that give a page the cookies which its scripts may read."""
        return [f"{pair}; Path=/" for pair in self._cookies.for_scripts(address.href)]

    def keep_cookies(self, address: Url, response: Response) -> None:
        self._cookies.keep(address.href, response.headers.getlist("Set-Cookie"))


def _secrets_of(site: Site, resolve: Callable[[str], str]) -> dict[str, str]:
    """The reference to each. A value that is part of the site's address is no secret."""
    return {
        secret: reference
        for text in site.headers.values()
        for found in REFERENCE.finditer(text)
        for secret, reference in with_parts(found[1], resolve(found[0])).items()
        if len(secret) >= SHORTEST_SECRET and secret not in site.url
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
