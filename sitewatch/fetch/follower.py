"""Follows a request through its redirects, with every rule applied afresh at each hop."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace
from scrapy.http import Response

from sitewatch.config.model import Site
from sitewatch.fetch.body import NOT_A_DOCUMENT, OVERSIZE
from sitewatch.fetch.failures import TRY_AGAIN, FetchFailed, status_failure, too_large, unusable_url
from sitewatch.fetch.guard import Guard
from sitewatch.fetch.hop import Hop, header, is_html
from sitewatch.fetch.identity import Identity
from sitewatch.fetch.redirects import redirect_of
from sitewatch.fetch.robots import MAX_ROBOTS_BYTES, MAX_ROBOTS_REDIRECTS, Robots
from sitewatch.fetch.sender import Sender
from sitewatch.fetch.shared import Shared
from sitewatch.sitewide.actions import Actions
from sitewatch.sitewide.answers import Answer, Redirect
from sitewatch.sitewide.outcome import Failure
from sitewatch.sitewide.state import Validators
from sitewatch.urls import Url, address_of, parse_url

MAX_REDIRECTS = 20


class EndlessRedirects(FetchFailed):
    def __init__(self, how: str, status: int) -> None:
        message = f"The page redirects {how}. {TRY_AGAIN}"
        super().__init__(Failure(cause="http_error", message=message, status=status))


class Trail(Struct, frozen=True):
    """The last hop, its response, and the way there."""

    hop: Hop
    response: Response
    redirects: tuple[Redirect, ...]
    elapsed_ms: int
    conditional: bool
    stopped: bool = False

    def outcome(self) -> Answer | Failure:
        failure = None if self.stopped else self._failure()
        return replace(failure, elapsed_ms=self.elapsed_ms) if failure else self.answer()

    def is_page(self) -> bool:
        """Whether it ends in a whole HTML document, which a browser could render."""
        whole = not self.stopped and not self._failure() and self.response.status < 300
        return whole and bool(self.response.body) and is_html(self.response)

    def answer(self) -> Answer:
        response = self.response
        answer = Answer(
            url=response.url,
            status=response.status,
            redirects=self.redirects,
            elapsed_ms=self.elapsed_ms,
        )
        if self.stopped:
            return replace(answer, stopped=True)
        return replace(
            answer,
            body=response.body,
            content_type=header(response, "Content-Type"),
            etag=_validator(response, "ETag"),
            last_modified=_validator(response, "Last-Modified"),
            robots_header=header(response, "X-Robots-Tag"),
            not_a_document=NOT_A_DOCUMENT in response.flags,
        )

    def _failure(self) -> Failure | None:
        failure = status_failure(self.response, conditional=self.conditional)
        if not failure and OVERSIZE in self.response.flags and self.response.status < 300:
            return too_large(self.hop.max_size, self.response.status)
        return failure


class Follower:
    def __init__(
        self, shared: Shared, site: Site, guard: Guard, identity: Identity, sender: Sender
    ) -> None:
        self._shared = shared
        self._site = site
        self._guard = guard
        self._identity = identity
        self._sender = sender
        self._actions = Actions(site)

    async def follow(
        self,
        hop: Hop,
        validators: Validators | None = None,
        stop_at: Callable[[str], bool] | None = None,
        *,
        for_robots: bool = False,
    ) -> Trail:
        redirects: tuple[Redirect, ...] = ()
        # A page may redirect to itself to set a cookie. With the same cookies, that is a loop.
        visits: list[tuple[str, str]] = []
        most = MAX_ROBOTS_REDIRECTS if for_robots else MAX_REDIRECTS
        elapsed_ms, first = 0, hop
        while True:
            if not hop.part_of:
                self._refuse_action(hop, first)
            if not for_robots:
                await self._obey_robots(hop)
            visits.append((hop.address.href, self._identity.cookies_for(hop.address)))
            conditions = _conditions(validators, hop.address)
            sent = replace(hop, headers=hop.headers | conditions) if conditions else hop
            received = await self._sender.send(sent)
            response, elapsed_ms = received.response, elapsed_ms + received.elapsed_ms
            redirect = redirect_of(response)
            # Only a page is redirected by a refresh.
            if not redirect or (response.status == 200 and (for_robots or hop.part_of)):
                return Trail(hop, response, redirects, elapsed_ms, bool(conditions))
            target = parse_url(redirect.to)
            if target is None:
                unusable = unusable_url(redirect.to).failure
                raise FetchFailed(replace(unusable, sent=True, status=response.status))
            redirects += (Redirect(target.href, redirect.permanent),)
            is_new = all(url != target.href for url, _ in visits)
            if stop_at and is_new and stop_at(target.href):
                return Trail(hop, response, redirects, elapsed_ms, False, stopped=True)
            if (target.href, self._identity.cookies_for(target)) in visits:
                raise EndlessRedirects("in a loop", response.status)
            if len(redirects) > most:
                raise EndlessRedirects(f"more than {most} times", response.status)
            hop = _next_hop(hop, response.status, target)

    async def robots(self, address: Url, may_be_private: bool) -> Robots:
        """Sites share a reading when the server could not tell their requests apart."""
        site, own = self._site, self._identity.own_headers(address)
        key = address.origin, site.user_agent, site.verify_tls, may_be_private, *own.items()
        return await self._shared.robots.get(
            key, lambda: self._read_robots(address, may_be_private)
        )

    def _refuse_action(self, hop: Hop, first: Hop) -> None:
        """A URL that the user chose may lead to a signed address, as downloads often do."""
        link, asked = address_of(hop.address.href), address_of(first.address.href)
        is_chosen = self._actions.is_chosen(asked)
        is_unproven = link.key != asked.key and not is_chosen and self._actions.is_unproven(link)
        if is_unproven or self._actions.acts(link, allow_nonce=is_chosen):
            message = (
                f"This leads to a link that may act ({hop.address.target.partition('?')[0][:200]}),"
                " such as sign out or delete, so it was not followed. If the site's"
                " credentials have expired, renew them; if it is a page, name it under `pages`."
            )
            raise FetchFailed(Failure(cause="blocked", message=message, sent=False, forbidden=True))

    async def _obey_robots(self, hop: Hop) -> None:
        pace = self._shared.pace_of(hop.address)
        pace.refuse_if_closed()
        robots = await self.robots(hop.address, hop.may_be_private)
        pace.refuse_if_closed()
        if refusal := robots.refusal(hop.address):
            raise FetchFailed(refusal)

    async def _read_robots(self, address: Url, may_be_private: bool) -> Robots:
        hop = Hop(
            address=address._replace(target="/robots.txt"),
            max_size=MAX_ROBOTS_BYTES,
            keeps_start=True,
            timeout=self._site.timeout,
            may_be_private=may_be_private,
        )
        try:
            outcome = _whole_lines(await self.follow(hop, for_robots=True)).outcome()
        except EndlessRedirects:
            # The RFC lets a crawler take this for a file that does not exist.
            outcome = Answer(url=hop.address.href, status=404)
        except FetchFailed as error:
            leads_to_action = error.failure.forbidden
            outcome = Answer(url=hop.address.href, status=404) if leads_to_action else error.failure
        robots = Robots(address.origin, outcome, self._site.user_agent)
        self._shared.pace_of(address).limit(robots.crawl_delay)
        return robots


def _whole_lines(trail: Trail) -> Trail:
    """A robots.txt past the limit is read up to it. Half a rule would be another rule."""
    if OVERSIZE not in trail.response.flags:
        return trail
    body = trail.response.body.rpartition(b"\n")[0]
    return replace(trail, response=trail.response.replace(body=body, flags=[]))


def _next_hop(hop: Hop, status: int, target: Url) -> Hop:
    headers = {name: value for name, value in hop.headers.items() if name != "cookie"}
    if target.origin == hop.address.origin:
        target = target._replace(login=target.login or hop.address.login)
    else:
        headers.pop("authorization", None)
    if hop.method in ("GET", "HEAD") or status in (307, 308):
        return replace(hop, address=target, headers=headers)
    return replace(hop, address=target, headers=headers, method="GET", body=b"")


def _conditions(validators: Validators | None, address: Url) -> dict[str, str]:
    if validators is None:
        return {}
    if validators.url != address.href:
        owner = parse_url(validators.url)
        if owner is None or owner.href != address.href:
            return {}
    given = {"if-none-match": validators.etag, "if-modified-since": validators.last_modified}
    return {name: value for name, value in given.items() if value}


def _validator(response: Response, name: str) -> str | None:
    """None also for one that could not be sent back as it came."""
    value = (response.headers.get(name) or b"").decode(errors="replace")
    return value if value and value.isprintable() and "\ufffd" not in value else None
