"""What a redirect means for the page that was asked for."""

from collections.abc import Callable
from typing import Literal
from urllib.parse import unquote

from msgspec import Struct

from sitewatch.fetch.answers import Answer
from sitewatch.sitewide.scope import Scope
from sitewatch.sitewide.state import Page
from sitewatch.urls import Address, respelled

IsWatched = Callable[[str], bool]  # of a key


class Landing(Struct, frozen=True):
    # "here": the answer is the page's content. "elsewhere": it is another page's.
    kind: Literal["here", "elsewhere", "home"]
    url: str  # where to ask for the page next time
    alias_key: str | None = None
    target: str | None = None
    permanent: bool = False


def landing_of(page: Page, answer: Answer, scope: Scope, is_watched: IsWatched) -> Landing:
    """Whose content the answer is: the page's own, another page's, or the home page's."""
    if not answer.redirects:
        stays = page.alias_key and scope.address(answer.url).key == page.alias_key
        return Landing("here", page.url, page.alias_key if stays else None)
    landed = scope.address(answer.redirects[-1].to)
    permanent = all(redirect.permanent for redirect in answer.redirects)
    url = landed.url if permanent and not page.named else page.url
    if landed.key == page.key:
        return Landing("here", url)
    is_expected = page.baseline is not None or (page.named and page.key != scope.start.key)
    if is_expected and landed.key != page.alias_key and scope.falls_back_home(page.address, landed):
        return Landing("home", page.url, permanent=permanent)
    if page.named:
        has_moved = permanent and not respelled(page.address, landed)
        return Landing("here", url, landed.key, landed.url if has_moved else None, permanent)
    if page.baseline and not answer.stopped:
        if respelled(page.address, landed) and not is_watched(landed.key):
            return Landing("here", url, landed.key)
        if not permanent:
            return Landing("here", url)
    return Landing("elsewhere", page.url, target=landed.url)


def needs_no_following(page: Page, target: Address, scope: Scope, is_watched: IsWatched) -> bool:
    """Whether the address of a redirect already tells all that the check needs to know."""
    if page.named or target.key == page.key:
        return False
    if page.moved_to and target.key == scope.address(page.moved_to).key:
        return True
    # A detour to a login or consent page names the way back in its query.
    is_detour = page.address.path in unquote(target.query)
    leaves = not (scope.admits(target) or is_detour)
    return page.baseline is None and (leaves or is_watched(target.key))
