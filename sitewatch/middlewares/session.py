"""Lets no signed-out view through: it has the site signed in to again, and asks once more."""

from http import HTTPStatus
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from sitewatch.fetch.answers import GONE_STATUSES, NOT_FOLLOWED, RENDERED, FetchFailed, has_html
from sitewatch.fetch.client import current_url, purpose_of
from sitewatch.middlewares import Middleware
from sitewatch.sitewide.logins import is_login_page
from sitewatch.sitewide.outcome import Failure
from sitewatch.store.captures import digest_of
from sitewatch.urls import address_of, parse_url

if TYPE_CHECKING:
    from sitewatch.login.keeper import Doubt, Keeper

MAX_RENEWALS = 2  # for one request, which may be the very one that ends each session

_SENT_TO_LOGIN = Failure(
    cause="blocked",
    message=(
        "The page leads to the login, although the session lasts. Give the account access to it, or"
        " `exclude` the page."
    ),
    forbidden="action",
)
_ENDS_SESSIONS = Failure(
    cause="blocked",
    message=(
        "The session ended each time that this page was asked for. If it signs out, or another with"
        " this fault does, `exclude` that one."
    ),
)


class SessionMiddleware(Middleware):
    """For requests with a `meta["keeper"]`. What is known to be as before needs no proof."""

    async def process_request(self, request: Request) -> Request | None:
        keeper: Keeper | None = request.meta.get("keeper")
        if keeper is None:
            return None
        meta, client, link = request.meta, self.client(request), address_of(request.url)
        is_led_on = "redirects" in meta or purpose_of(request) == "navigation"
        # The login's page is not asked for: on many sites that ends the session.
        is_sent_to_login = is_led_on and is_login_page(client.site, link)
        if is_sent_to_login and not client.actions.is_chosen(link):
            return await renewed(request, FetchFailed(_SENT_TO_LOGIN), "sent_to_login")
        if "first_request" not in meta and self._is_for_members(request):
            first = request.replace(meta=dict(meta), dont_filter=True)
            meta["session_number"], meta["first_request"] = await keeper.ready(), first
        return None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        keeper: Keeper | None = request.meta.get("keeper")
        if keeper is None or "first_request" not in request.meta:
            return response
        if self._needs_no_proof(request, response, keeper):
            keeper.note_served()
            return response
        is_stopped = NOT_FOLLOWED in response.flags
        is_sent_to_login = response.status == HTTPStatus.UNAUTHORIZED or (
            is_stopped
            and is_login_page(self.client(request).site, address_of(current_url(request)))
        )
        doubt: Doubt = "sent_to_login" if is_sent_to_login else "differs"
        return await _again(request, doubt, RENDERED in response.flags) or response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        """As when the way to a single sign-on is barred by its robots.txt, or holds a nonce."""
        failure = exception.failure if isinstance(exception, FetchFailed) else None
        is_barred = failure and failure.forbidden and failure is not _SENT_TO_LOGIN
        if is_barred and {"first_request", "redirects"} <= request.meta.keys():
            return await _again(request, "differs", False)
        return None

    def _is_for_members(self, request: Request) -> bool:
        url = parse_url(request.meta["asked_url"])
        is_document = purpose_of(request) in ("page", "frame", "listing", "picture")
        return is_document and url is not None and self.client(request).is_own(url)

    def _needs_no_proof(self, request: Request, response: Response, keeper: "Keeper") -> bool:
        from sitewatch.login.views import NO_FORM, NO_WAY_IN, WAY_OUT, marks_of

        meta, client = request.meta, self.client(request)

        def has_body(digest: str | None) -> bool:
            return digest_of(client.conceal_body(response.body)) == digest

        if keeper.seeks_witness:
            return False
        # A HEAD can only confirm the baseline. Whatever else it says, a GET follows.
        if request.method == "HEAD" or response.status == HTTPStatus.NOT_MODIFIED:
            return True
        if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return True
        if source := meta.get("source"):  # a sitemap or a feed, as it is stored
            if response.status in GONE_STATUSES:
                return source.capture is None or bool(source.absent)
            return has_body(source.capture)
        check = meta.get("check")
        if check is None or response.status != HTTPStatus.OK:
            return False
        baseline = check.page.baseline
        is_same_account = baseline and baseline.account == client.account
        if is_same_account and has_body(baseline.body_digest):
            return True
        # An edit is confirmed by a second fetch, which has no check, and so gets its proof.
        if keeper.knows_way_out and client.site.confirm and has_html(response):
            return marks_of(response, client.site) >= {WAY_OUT, NO_WAY_IN, NO_FORM}
        return False


async def renewed(request: Request, error: FetchFailed, doubt: "Doubt" = "differs") -> Request:
    """The request to send in place of one that lacked a session. For any other, raises `error`."""
    again = None
    if "first_request" in request.meta:
        again = await _again(request, doubt, bool(request.meta.get("render")))
    if again is None:
        raise error
    return again


async def _again(request: Request, doubt: "Doubt", rendered: bool) -> Request | None:
    """The request as it began, if its session had ended. Raises `FetchFailed` without a new one."""
    meta = request.meta
    keeper: Keeper = meta["keeper"]
    if await keeper.vouches_for(meta["session_number"], meta["asked_url"], rendered, doubt):
        return None
    first: Request = meta["first_request"]
    renewals = first.meta.get("renewals", 0)
    if renewals >= MAX_RENEWALS:
        raise FetchFailed(_ENDS_SESSIONS)
    return first.replace(meta=first.meta | {"renewals": renewals + 1})
