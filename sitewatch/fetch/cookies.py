"""One site's cookies. Each goes back byte for byte as it came."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from email.message import Message
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote, unquote
from urllib.request import Request

MAX_COOKIES = 180  # of a domain, as in browsers: a server refuses a request with many more

# Browsers ignore any other attribute, where the standard library may drop the cookie for it.
_ATTRIBUTE = re.compile(
    r"expires\s*=.+|max-age\s*=\s*-?\d{1,18}|domain\s*=.+|path\s*=\s*/.*|secure|httponly",
    re.IGNORECASE,
)
_CONTROL = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
# What the jar calls a cookie that has no name. No real name has a control character.
_NAMELESS = "\x01"

KeptCookie = dict[str, Any]  # the arguments of a `Cookie`


class Cookies:
    def __init__(self, kept: Iterable[KeptCookie] = ()) -> None:
        policy = DefaultCookiePolicy(
            strict_domain=True, strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain
        )
        self._jar = CookieJar(policy)
        self.changes = 0  # how many Set-Cookie lines it has taken
        for cookie in kept:
            with suppress(TypeError, ValueError):  # the file was edited
                self._jar.set_cookie(Cookie(**cookie))
        self._jar.clear_expired_cookies()

    def kept(self) -> list[KeptCookie]:
        """All of them, also those that a browser would drop when it is closed."""
        return [{name.lstrip("_"): value for name, value in vars(c).items()} for c in self._jar]

    def pairs(self) -> list[tuple[str, str]]:
        """The name and value of each."""
        return [(unquote(cookie.name), unquote(cookie.value or "")) for cookie in self._jar]

    def keep(self, url: str, lines: Iterable[bytes]) -> None:
        """Takes in the Set-Cookie lines of the answer from `url`."""
        for line in lines:
            if not _CONTROL.search(line):
                self.changes += 1
                headers = Message()
                headers["Set-Cookie"] = _for_the_jar(line)
                answer = SimpleNamespace(info=lambda headers=headers: headers)
                self._jar.extract_cookies(answer, Request(url))  # type: ignore[arg-type]
        if len(self._jar) > MAX_COOKIES:
            self._drop_oldest()

    def _drop_oldest(self) -> None:
        """Those that are HttpOnly go last, since a session mostly is."""
        by_domain: dict[str, list[Cookie]] = defaultdict(list)
        for cookie in sorted(self._jar, key=lambda each: each.has_nonstandard_attr("httponly")):
            by_domain[cookie.domain].append(cookie)
        for cookies in by_domain.values():
            for cookie in cookies[:-MAX_COOKIES]:
                self._jar.clear(cookie.domain, cookie.path, cookie.name)

    def header_for(self, url: str) -> str:
        """The Cookie header, or "". Bytes that are not UTF-8 are in it as surrogates."""
        if not self._jar:
            return ""
        request = Request(url)
        self._jar.add_cookie_header(request)
        escaped = request.get_header("Cookie", "").replace(f"{_NAMELESS}=", "")
        return unquote(escaped, errors="surrogateescape")

    def for_scripts(self, url: str) -> list[str]:
        """The `name=value` pairs that are not HttpOnly, and that a browser can be given as text."""
        hidden = {unquote(c.name) for c in self._jar if c.has_nonstandard_attr("httponly")}
        pairs = _pairs(self.header_for(url))
        return [pair for pair in pairs if _name(pair) not in hidden and pair.isprintable()]


def merged(*headers: str | None) -> str:
    """One Cookie header out of several. A later one replaces the cookies of the names it has."""
    pairs: list[str] = []
    for header in filter(None, headers):
        later = _pairs(header)
        names = set(map(_name, later))
        pairs = [pair for pair in pairs if _name(pair) not in names] + later
    return "; ".join(pairs)


def _pairs(header: str) -> list[str]:
    return [pair for part in header.split(";") if (pair := part.strip(" \t"))]


def _name(pair: str) -> str:
    return pair.partition("=")[0] if "=" in pair else ""


def _for_the_jar(line: bytes) -> str:
    """The line with its name and value percent-encoded, so that the jar leaves them alone."""
    pair, _, rest = line.partition(b";")
    name, _, value = pair.partition(b"=") if b"=" in pair else (b"", b"", pair)
    attributes = (part.strip() for part in rest.decode(errors="replace").split(";"))
    known = [a if "=" in a else a.lower() for a in attributes if _ATTRIBUTE.fullmatch(a)]
    return "; ".join([f"{quote(name.strip()) or _NAMELESS}={quote(value.strip())}", *known])
