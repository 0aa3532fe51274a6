"""What went wrong, as a cause and a sentence that ends with the next step."""

from datetime import datetime
from http.client import responses

from scrapy.http import Response

from sitewatch.fetch.hop import header, is_html
from sitewatch.sitewide.outcome import Failure
from sitewatch.vocabulary import Cause

_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_BLOCKING_STATUSES = (451, 999)
_SHOWN_CHARACTERS = 200
_ASK_THE_OWNER = "Ask the site's owner to let sitewatch in, or `exclude` the page."
_IF_IT_NEEDS_A_LOGIN = (
    "If the page needs a login, give a read-only account's cookie or token in `headers`. "
    "Otherwise ask the site's owner to let sitewatch in, or `exclude` the page."
)
TRY_AGAIN = "The next run tries again; if it lasts, open the page in a browser."


class FetchFailed(Exception):
    """Ends a fetch. The client turns it into the outcome."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


def failed(cause: Cause, message: str, *, sent: bool = True) -> FetchFailed:
    return FetchFailed(Failure(cause=cause, message=message, sent=sent))


def is_challenge(response: Response) -> bool:
    if response.status == 503 and is_html(response):
        from sitewatch.content.walls import is_bot_check

        if is_bot_check(response.body):
            return True
    return any(header(response, name) for name in _CHALLENGE_HEADERS)


def status_failure(response: Response, *, conditional: bool = False) -> Failure | None:
    """None if the status is one that an `Answer` can have."""
    status = response.status
    whole = (200 <= status < 300 and status != 206) or status in (404, 410)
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
            ". Give the site working credentials in `headers`, of a read-only account.",
        )
    if status == 403:
        return "blocked", f". {_IF_IT_NEEDS_A_LOGIN}"
    if status in _BLOCKING_STATUSES:
        return "blocked", f". {_ASK_THE_OWNER}"
    if status == 407:
        return "network", ". Put the proxy's user and password in HTTP_PROXY and HTTPS_PROXY."
    if status == 429:
        return "rate_limited", ". Raise the site's `delay`, or lower its `concurrency`."
    if status in (206, 304):
        return "http_error", f" to a request for the whole page. {TRY_AGAIN}"
    if 300 <= status < 400:
        return "http_error", f" without an address that can be followed. {TRY_AGAIN}"
    return "http_error", f". {TRY_AGAIN}"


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


def held_back(server: str, until: datetime) -> Failure:
    message = (
        f"{server} asked not to be visited before {until:%Y-%m-%d %H:%M} UTC. "
        "Checks resume by themselves after that; if it recurs, raise the site's `delay`."
    )
    return Failure(cause="rate_limited", message=message, sent=False)


def unusable_url(url: str) -> FetchFailed:
    # A secret that is cut in two is not concealed, and the query is where one would be.
    shown = url if len(url) <= _SHOWN_CHARACTERS else url.partition("?")[0][:_SHOWN_CHARACTERS]
    return failed(
        "http_error",
        f"{shown!r} is not a well-formed http or https address. "
        "Mend the link or redirect that gives it, or `exclude` the page.",
        sent=False,
    )
