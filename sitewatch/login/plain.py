"""Signs in without a browser: reads the form, and posts it as a browser would."""

from http import HTTPStatus
from secrets import token_hex
from urllib.parse import urlencode

from scrapy.http import Response, TextResponse

from sitewatch.fetch.answers import (
    NOT_FOLLOWED,
    FetchFailed,
    has_html,
    is_challenge,
    status_failure,
)
from sitewatch.login.attempt import MAX_SCREENS, Attempt
from sitewatch.login.forms import Entries, Form, Page
from sitewatch.login.views import DENYING_STATUSES, page_of

_NOT_UNDERSTOOD = (404, 405, 415, 501)


class NeedsScripts(Exception):
    """The form does not work, or may not, without its scripts."""

    def __init__(self, *, is_certain: bool) -> None:
        self.is_certain = is_certain


async def sign_in(attempt: Attempt, *, despite_scripts: bool = False) -> None:
    """Goes through the screens, and leaves the last in `attempt`. Raises `FetchFailed`."""
    response = await _open_login(attempt)
    page = attempt.after = page_of(response)
    for _ in range(MAX_SCREENS):
        found = attempt.next_form(page)
        if found is None:
            break
        form, entries = found
        if not form.can_be_posted(entries):
            raise NeedsScripts(is_certain=True)
        if page.has_scripts and not despite_scripts and form.leans_on(page.inline_scripts):
            raise NeedsScripts(is_certain=False)
        response = await _post(attempt, response, page, form, entries)
        attempt.status, attempt.landing = response.status, response.url
        attempt.is_bot_check = is_challenge(response)
        if NOT_FOLLOWED in response.flags:
            return
        attempt.after = page_of(response)
        if page.has_scripts and not despite_scripts and _was_ignored(attempt, response):
            raise NeedsScripts(is_certain=False)
        page = attempt.after
    if not attempt.was_sent:
        if page.has_scripts and not page.has_captcha(None):
            raise NeedsScripts(is_certain=True)
        raise attempt.no_form()


def _was_ignored(attempt: Attempt, response: Response) -> bool:
    """Whether the server took the post for no sign-in, or answered as if to a script."""
    if response.meta.get("redirects") or attempt.outage:
        return False
    if response.status in _NOT_UNDERSTOOD:
        return True
    if has_html(response):
        assert attempt.before and attempt.after
        shown_by_script = (
            attempt.after.sentences_of_scripts() - attempt.before.sentences_of_scripts()
        )
        has_answered = attempt.answer or shown_by_script or attempt.has_new_values
        return response.status == HTTPStatus.OK and not has_answered
    return response.status not in DENYING_STATUSES and not attempt.has_new_values


async def _open_login(attempt: Attempt) -> Response:
    """The login's page. Many are served with a 401 or a 403."""
    client = attempt.client
    assert client.site.login
    response = await client.download(client.request(client.site.login.url, "login"))
    failure = status_failure(response)
    has_form = response.status in DENYING_STATUSES and bool(page_of(response).forms)
    if failure and not has_form:
        raise FetchFailed(failure)
    return response


async def _post(
    attempt: Attempt, shown: Response, page: Page, form: Form, entries: Entries
) -> Response:
    """The answer at the end of its redirects, which stop short of an administration area."""
    client, credentials = attempt.client, attempt.credentials
    action = form.action(page.base, page.url)
    credentials.admit(action)
    values = {each: attempt.value(credentials.fields[name]) for name, each in entries.items()}
    encoding = shown.encoding if isinstance(shown, TextResponse) else "utf-8"
    content_type, body = _encoded(form.data(values), encoding, is_multipart=form.is_multipart)
    origin = "/".join(page.url.split("/")[:3])
    request = client.request(action, "login", stop_at=attempt.ends_at)
    headers = {"Content-Type": content_type, "Origin": origin, "Referer": page.url}
    attempt.note_entry(page, entries)
    return await client.download(request.replace(method="POST", headers=headers, body=body))


def _encoded(
    data: list[tuple[str, str]], encoding: str, *, is_multipart: bool
) -> tuple[str, bytes]:
    """The content type and the body, in the encoding of the form's page."""
    if not is_multipart:
        text = urlencode(data, encoding=encoding, errors="xmlcharrefreplace")
        return "application/x-www-form-urlencoded", text.encode()
    boundary = token_hex(16)
    parts = (
        f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n'
        for name, value in data
    )
    body = f"{''.join(parts)}--{boundary}--\r\n".encode(encoding, "xmlcharrefreplace")
    return f"multipart/form-data; boundary={boundary}", body
