"""Tells a member's view of a page from a visitor's, by asking for both.

No phrase could: a signed-out page may be whole, and merely lack the members' part. So a view is
reduced to marks, and a session is proved by marks that the same page does not show to a visitor.
"""

import re
from collections.abc import Iterable
from zlib import crc32

from scrapy.http import Response, TextResponse

from sitewatch.config.model import Site
from sitewatch.config.rules import post_for
from sitewatch.fetch.answers import NOT_FOLLOWED, FetchFailed, answer_of, has_html, is_challenge
from sitewatch.fetch.client import Client, is_spelling_of
from sitewatch.fetch.posts import as_post
from sitewatch.fetch.refresh import joined
from sitewatch.login.files import Witness
from sitewatch.login.forms import Page
from sitewatch.sitewide.logins import is_console, is_login_page
from sitewatch.sitewide.outcome import Failure
from sitewatch.urls import address_of, identify, parse_url

OPEN = "open"  # it was served, and not refused or sent on to the login
NO_FORM = "no sign-in form"
NO_WAY_IN = "no link to the login"
WAY_OUT = "a link that signs out"
# These are the site's own doing. Any other mark is a line of text, which may be edited or rotate.
FIRM = frozenset({OPEN, NO_FORM, NO_WAY_IN, WAY_OUT})

DENYING_STATUSES = (401, 403)
_SIGNS_OUT = re.compile(r"(?:log|sign)[-_]?(?:out|off)", re.IGNORECASE)
_MAX_MARKS = 200


def page_of(response: Response) -> Page:
    """The response as a page, which is empty unless it is text."""
    return Page(response.text if isinstance(response, TextResponse) else "", response.url)


def marks_of(response: Response, site: Site) -> frozenset[str]:
    """What the response shows. Nothing if it is no page."""
    if NOT_FOLLOWED in response.flags or response.status >= 300:
        return frozenset()
    page = page_of(response)
    is_html = has_html(response)
    holds = {
        OPEN: True,
        NO_FORM: not page.asks_to_sign_in,
        NO_WAY_IN: not (is_html and links_to_login(page, site)),
        WAY_OUT: is_html and any(map(_SIGNS_OUT.search, page.targets())),
    }
    lines = (f"{crc32(line.encode(errors='replace')):08x}" for line in page.lines())
    return frozenset([*(mark for mark, is_so in holds.items() if is_so), *lines])


def links_to_login(page: Page, site: Site) -> bool:
    # WordPress signs out through its login's own address.
    targets = (target for target in page.targets() if not _SIGNS_OUT.search(target))
    links = filter(None, (identify(joined(page.base, target)) for target in targets))
    return any(is_login_page(site, link) for link in links)


def _note_ways_out(client: Client, response: Response) -> None:
    """Keeps the crawl from a link that signs out, although its address does not say so."""
    page, ignored = page_of(response), client.site.ignore_params
    links = filter(None, (identify(joined(page.base, href), ignored) for href in page.ways_out()))
    # A link to `#` leaves it to a script.
    client.actions.ways_out |= {link.key for link in links} - {address_of(page.url, ignored).key}


def is_firm(witness: Witness) -> bool:
    return not FIRM.isdisjoint(witness.marks)


async def view(client: Client, url: str, rendered: bool) -> frozenset[str]:
    """The marks of the page as this client sees it. Raises `FetchFailed` if it cannot be known."""
    site, asked = client.site, parse_url(url)

    def leads_away(to: str) -> bool:
        link, target = address_of(to), parse_url(to)
        is_own = asked and target and (is_spelling_of(asked, target) or asked.host == target.host)
        is_sign_on = target and site.login and site.login.url.startswith(f"{target.origin}/")
        # Single sign-on names the way back in a query, which a site that has moved does not.
        is_sent_off = not is_own and (is_sign_on or "?" in to)
        return bool(is_sent_off) or is_login_page(site, link) or is_console(site, link)

    try:
        request = client.request(url, render=rendered, thorough=False, stop_at=leads_away)
        response = await client.download(as_post(request, post_for(site, url), client))
    except FetchFailed as error:
        # A rendered page whose data is refused, or a redirect to a login with a nonce.
        if error.failure.cause == "blocked":
            return frozenset()
        raise
    answer = answer_of(response)
    is_denied = response.status in DENYING_STATUSES and not is_challenge(response)
    if isinstance(answer, Failure) and not is_denied:
        raise FetchFailed(answer)
    if has_html(response):
        _note_ways_out(client, response)
    return marks_of(response, site)


async def witness_at(member: Client, visitor: Client, url: str, rendered: bool) -> Witness | None:
    """The page as a witness, or None if the member sees nothing there that a visitor does not."""
    own = [await view(member, url, rendered)]
    if not own[0]:
        return None
    public = [await view(visitor, url, rendered)]
    marks = own[0] - public[0]
    if not marks or marks & FIRM:
        return Witness(url, rendered, marks & FIRM) if marks else None
    # In an order that neither a clock nor texts that take turns would keep to.
    public.append(await view(visitor, url, rendered))
    own += [await view(member, url, rendered) for _ in range(2)]
    marks = marks.intersection(*own).difference(*public)
    is_steady = len(set(own)) == len(set(public)) == 1
    kept = frozenset(sorted(marks)[:_MAX_MARKS])
    return Witness(url, rendered, kept, is_steady) if kept else None


async def best_witness(
    member: Client, visitor: Client, places: Iterable[tuple[str, bool]]
) -> Witness | None:
    """The first firm one among these URLs, each with whether to render it, or else any.

    Raises `FetchFailed` if the first could not be read, and no other is one.
    """
    best, trouble = None, None
    for number, (url, rendered) in enumerate(dict.fromkeys(places)):
        try:
            witness = await witness_at(member, visitor, url, rendered)
        except FetchFailed as error:
            trouble = trouble if number else error
            continue
        if witness and is_firm(witness):
            return witness
        best = best or witness
    if trouble and not best:
        raise trouble
    return best
