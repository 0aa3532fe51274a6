"""Watches the requests of a sign-in: where its secrets go, and what becomes of them."""

from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from sitewatch.fetch.answers import FetchFailed, status_failure
from sitewatch.middlewares import Middleware

if TYPE_CHECKING:
    from sitewatch.login.attempt import Attempt


class LoginMiddleware(Middleware):
    """For requests with a `meta["attempt"]`: each hop, and whatever the form's scripts send."""

    def process_request(self, request: Request) -> None:
        attempt: Attempt | None = request.meta.get("attempt")
        if attempt and attempt.note_request(request):
            request.meta["submits"] = attempt

    def process_response(self, request: Request, response: Response) -> Response:
        attempt: Attempt | None = request.meta.get("submits")
        if attempt and (failure := status_failure(response)):
            attempt.note_failure(failure)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        attempt: Attempt | None = request.meta.get("submits")
        if attempt and isinstance(exception, FetchFailed):
            attempt.note_failure(exception.failure)
