"""What the crawl and the commit know of a site's login."""

from datetime import datetime, timedelta

from msgspec import Struct

from sitewatch.config.login import Login
from sitewatch.config.model import Site
from sitewatch.urls import Address, address_of

PAUSE_AFTER_REFUSAL = timedelta(days=1)
# Merely opening one may write: WordPress's dashboard stores a draft, and checks for updates.
_CONSOLES = frozenset({"wp-admin", "admin", "administrator"})


class Refusal(Struct, frozen=True, kw_only=True):
    """A sign-in that the site turned down."""

    at: str
    message: str
    layout: str  # of the login that was tried
    resumes: int  # how often `resume` had been run for the site by then
    # The first byte of the credentials' salted, slow hash: too little to confirm a guess, and
    # enough for a machine without the session's file to see, 255 times in 256, that they changed.
    hint: str = ""

    def holds(self, login: Login, now: datetime, resumes: int) -> bool:
        """Whether the same values must not be tried yet."""
        is_recent = abs(now - datetime.fromisoformat(self.at)) < PAUSE_AFTER_REFUSAL
        return is_recent and (login.layout, resumes) == (self.layout, self.resumes)


def account_of(site: Site) -> str:
    """Whose view the site's pages are read in. Empty for a visitor's."""
    return site.login.account if site.login else ""


def is_login_page(site: Site, link: Address) -> bool:
    """Whether the link leads to the login's `url`, with any way back that it adds to the query."""
    if site.login is None:
        return False
    login = address_of(site.login.url)
    if login.key == address_of(site.url).key:
        return False
    if (link.host, link.path, link.route) != (login.host, login.path, login.route):
        return False
    # `/?p=12` and `/index.php?title=Plans` are other pages than a form at `/` or `/index.php`.
    serves_all = login.path == "/" or login.path.startswith("/index.")
    if serves_all and not login.query:
        return not link.query
    names = ("title", "action", "do", "page", "r", "route", "view")
    return {pair for pair in login.parameters if pair[0] in names} <= set(link.parameters)


def is_console(site: Site, link: Address) -> bool:
    """Whether the link leads into an administration area that the site's `url` is not in."""
    consoles = _CONSOLES.intersection(link.path.split("/")[1:3])
    return bool(consoles.difference(address_of(site.url).path.split("/")))
