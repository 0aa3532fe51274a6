"""What a response says: an `Answer` that can be read, or a `Failure` with its next step."""

from http.client import responses

from msgspec import Struct
from msgspec.structs import replace
from scrapy.http import Response

from sitewatch.content.sniffing import is_html
from sitewatch.content.values import Capture
from sitewatch.sitewide.outcome import Failure
from sitewatch.sitewide.state import Frame, Validators
from sitewatch.urls import without_credentials
from sitewatch.vocabulary import Cause

# A response's flags.
CUT_OFF = "download_stopped"  # as Scrapy calls it: the body is only a start
NOT_A_DOCUMENT = "not_a_document"  # the body was not read, because of `documents_only`
NOT_FOLLOWED = "not_followed"  # a redirect, to an address at which `stop_at` stopped it
RENDERED = "playwright"
THOROUGH = "thorough"  # rendered with what scrolling loads, closed shadow roots and written frames
ENDLESS = "endless"  # it was still growing when the scrolling stopped

GONE_STATUSES = (404, 410)
TRY_AGAIN = "The next run tries again; if it lasts, open the page in a browser."

_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_BLOCKING_STATUSES = (451, 999)
_SHOWN_CHARACTERS = 200
_ASK_THE_OWNER = "Ask the site's owner to let sitewatch in, or `exclude` the page."
_IF_IT_NEEDS_A_LOGIN = (
    "If the page needs a login, give a read-only account in `login`, or its token in `headers`. "
    "Otherwise ask the site's owner to let sitewatch in, or `exclude` the page."
)
_NOT_THE_SERVERS_OWN = (
    "The answer came from a cache, or was stopped before its end, so it says nothing of the page."
    " Take the middleware or extension that does this out of the Scrapy settings."
)


class Redirect(Struct, frozen=True):
    to: str
    permanent: bool


class Answer(Struct, frozen=True, kw_only=True):
    """A whole response: a 2xx, a 304 that was asked for, a 404, a 410, or a stopped redirect."""

    url: str  # the address that gave it
    status: int
    body: bytes = b""
    content_type: str = ""
    etag: str | None = None
    last_modified: str | None = None
    robots_header: str = ""
    redirects: tuple[Redirect, ...] = ()
    stopped: bool = False  # by `stop_at`; the last redirect says where it leads
    not_a_document: bool = False  # dropped by `documents_only`
    rendered: bool = False
    thorough: bool = False
    endless: bool = False
    account: str = ""  # whose view it is, on a site with a login
    frames: tuple[Frame, ...] = ()  # what they show is in `body`, also after a 304 if that is new
    elapsed_ms: int = 0

    @property
    def validators(self) -> Validators | None:
        if self.etag or self.last_modified:
            return Validators(self.url, self.etag, self.last_modified)
        return None

    def capture(self, asked_url: str = "") -> Capture:
        return Capture(self.url, self.body, self.content_type, self.robots_header, asked_url)


class FetchFailed(Exception):
    """Raised by the handler or a middleware, to end a request with this failure."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


class EndlessRedirects(FetchFailed):
    def __init__(self, how: str, status: int) -> None:
        message = f"The page redirects {how}. {TRY_AGAIN}"
        super().__init__(Failure(cause="http_error", message=message, status=status))


def answer_of(response: Response) -> Answer | Failure:
    """Reads the response at the end of a request's redirects. Secrets are not yet concealed."""
    meta, is_stopped = response.meta, NOT_FOLLOWED in response.flags
    elapsed_ms = round(1000 * (meta.get("earlier_latency", 0) + meta.get("download_latency", 0)))
    if not is_stopped and (failure := _failure_of(response)):
        return replace(failure, elapsed_ms=elapsed_ms)
    redirects: tuple[Redirect, ...] = meta.get("redirects", ())
    followed = redirects[:-1] if is_stopped else redirects
    # Not the response's own URL, which a user's middleware may have rewritten.
    url = followed[-1].to if followed else without_credentials(meta.get("asked_url", response.url))
    if is_stopped:
        return Answer(
            url=url,
            status=response.status,
            redirects=redirects,
            stopped=True,
            elapsed_ms=elapsed_ms,
        )
    return Answer(
        url=url,
        status=response.status,
        body=response.body,
        content_type=header(response, "Content-Type"),
        etag=_validator(response, "ETag"),
        last_modified=_validator(response, "Last-Modified"),
        robots_header=header(response, "X-Robots-Tag"),
        redirects=redirects,
        not_a_document=NOT_A_DOCUMENT in response.flags,
        rendered=RENDERED in response.flags,
        thorough=THOROUGH in response.flags,
        endless=ENDLESS in response.flags,
        frames=meta.get("frames_read", ()),
        elapsed_ms=elapsed_ms,
    )


def header(response: Response, name: str) -> str:
    """Every value of a header, as text that is safe to store. Empty if there is none."""
    return b", ".join(_values(response, name)).decode(errors="replace")


def has_html(response: Response) -> bool:
    return is_html(header(response, "Content-Type"), response.body)


def is_renderable(response: Response) -> bool:
    """Whether it is a whole HTML document, which a browser could show."""
    is_whole = NOT_FOLLOWED not in response.flags and not _failure_of(response)
    return is_whole and response.status < 300 and bool(response.body) and has_html(response)


def is_challenge(response: Response) -> bool:
    """Whether a bot wall answered in the server's place."""
    if response.status == 503 and has_html(response):
        from sitewatch.content.walls import is_bot_check

        if is_bot_check(response.body):
            return True
    return any(header(response, name) for name in _CHALLENGE_HEADERS)


def status_failure(response: Response, *, conditional: bool = False) -> Failure | None:
    """None if the status is one that an `Answer` can have."""
    status = response.status
    whole = (200 <= status < 300 and status != 206) or status in GONE_STATUSES
    if is_challenge(response):
        cause: Cause = "blocked"
        advice = f" with a challenge for bots. {_ASK_THE_OWNER}"
    elif whole or (status == 304 and conditional):
        return None
    else:
        cause, advice = _explain(status)
    message = f"The server answered {status} {responses.get(status, '')}".strip() + advice
    return Failure(cause=cause, message=message, status=status, size=len(response.body))


def _explain(status: int) -> tuple[Cause, str]:
    if status == 401:
        return (
            "blocked",
            ". Give the site a `login`, or a read-only account's credentials in `headers`.",
        )
    if status == 403:
        return "blocked", f". {_IF_IT_NEEDS_A_LOGIN}"
    if status in _BLOCKING_STATUSES:
        return "blocked", f". {_ASK_THE_OWNER}"
    if status == 405:
        return "http_error", ". If this is an API, check the page's `method` and `body`."
    if status == 407:
        return (
            "network",
            ". Put the proxy's login in the site's `proxy`, or in HTTP_PROXY and HTTPS_PROXY.",
        )
    if status == 429:
        return "rate_limited", ". Raise the site's `delay`, or lower its `concurrency`."
    if status in (206, 304):
        return "http_error", f" to a request for the whole page. {TRY_AGAIN}"
    if 300 <= status < 400:
        return "http_error", f" without an address that can be followed. {TRY_AGAIN}"
    return "http_error", f". {TRY_AGAIN}"


def failed(cause: Cause, message: str, *, sent: bool = True) -> FetchFailed:
    return FetchFailed(Failure(cause=cause, message=message, sent=sent))


def too_large(limit: int, status: int) -> Failure:
    message = (
        f"The page is larger than the limit of {limit:,} bytes. "
        "Raise the site's `max_size`, or `exclude` the page."
    )
    return Failure(cause="too_large", message=message, status=status)


def timed_out(seconds: float) -> FetchFailed:
    return failed(
        "timeout",
        f"No whole answer came within {seconds:g} s. If the site is just slow, raise `timeout`.",
    )


def unusable_url(url: str) -> FetchFailed:
    # A secret that is cut in two is not concealed, and the query is where one would be.
    shown = url if len(url) <= _SHOWN_CHARACTERS else url.partition("?")[0][:_SHOWN_CHARACTERS]
    return failed(
        "http_error",
        f"{shown!r} is not a well-formed http or https address. "
        "Mend the link or redirect that gives it, or `exclude` the page.",
        sent=False,
    )


def _values(response: Response, name: str) -> list[bytes]:
    # As `Headers.getlist`, which takes five times as long. Each response is asked a dozen times.
    values: list[bytes] = dict.get(response.headers, name.title().encode(), [])
    return values


def _failure_of(response: Response) -> Failure | None:
    # A user's own spider may use the cache, for robots.txt too. Its requests belong to no site.
    is_stale = "cached" in response.flags and getattr(response.meta.get("client"), "home", None)
    if CUT_OFF in response.flags or is_stale:
        return Failure(cause="unreadable", message=_NOT_THE_SERVERS_OWN, status=response.status)
    is_conditional = response.request is not None and response.meta.get("is_conditional", False)
    return status_failure(response, conditional=is_conditional)


def _validator(response: Response, name: str) -> str | None:
    """None also for one that could not be sent back as it came."""
    value = header(response, name)
    return value if value and value.isprintable() and "\ufffd" not in value else None
