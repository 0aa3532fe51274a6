"""One attempt to sign in: what it has come to, and the ways in which it can fail."""

from dataclasses import dataclass, field
from shlex import quote

from scrapy import Request

from sitewatch.config.login import CODE, is_password
from sitewatch.fetch.answers import FetchFailed, failed
from sitewatch.fetch.client import Client
from sitewatch.fetch.play import StepResult
from sitewatch.login.credentials import Credentials
from sitewatch.login.forms import Entries, Form, Page
from sitewatch.sitewide.logins import is_console, is_login_page
from sitewatch.sitewide.outcome import Failure
from sitewatch.urls import address_of

MAX_SCREENS = 4  # a name, a password, a code, and one to spare
_QUOTE = 200  # characters of the site's answer that a fault shows


def is_outage(failure: Failure) -> bool:
    """Whether the server was down or busy, which says nothing of the credentials."""
    is_unreachable = failure.cause in ("timeout", "network", "tls", "rate_limited")
    return is_unreachable or (failure.cause == "http_error" and (failure.status or 0) >= 500)


@dataclass(eq=False)
class Attempt:
    """`client` starts as a visitor, and ends with the session."""

    client: Client
    credentials: Credentials
    in_browser: bool = False
    entered: dict[str, str] = field(default_factory=dict)  # for each field, its control's name
    before: Page | None = None  # the last page on which something was entered
    after: Page | None = None  # the page that it has come to, if that was read
    status: int = 0  # of that page
    landing: str = ""  # its address
    is_bot_check: bool = False  # that page is one
    trouble: Failure | None = None  # why it was not read
    held_before: set[tuple[str, str]] = field(default_factory=set)  # by the session, until then
    has_entered_secret: bool = False
    was_sent: bool = False  # a secret has reached the site, which may count that against it
    outage: Failure | None = None  # why the site could not judge it
    has_stopped: bool = False  # short of the page that it leads to
    steps: list[StepResult] = field(default_factory=list)
    picture: bytes | None = None

    def next_form(self, page: Page) -> tuple[Form, Entries] | None:
        """The form to fill on this page, or None if there is none, or it has been filled before.

        Raises `FetchFailed` for a captcha, or a page on another origin.
        """
        fields = self.credentials.fields
        left = {name: value for name, value in fields.items() if name not in self.entered}
        form = page.form_for(left)
        # Past the password, any other form is one of the site's own, and would change something.
        if form is None or (self.was_sent and not form.is_for_signing_in):
            return None
        entries = form.entries(fields)
        # A password is entered once, however often the form comes back.
        if any(name in self.entered and entries[name].type == "password" for name in entries):
            return None
        self.credentials.admit(page.url)
        if page.has_captcha(form):
            raise self.captcha()
        if form.passwords and not set(form.passwords) & set(entries.values()):
            raise self._misfit("No field is for the form's password", form)
        unplaced = [name for name in left if name not in entries and left[name] != CODE]
        if form.passwords and (unknown := [name for name in unplaced if not is_password(name)]):
            raise self._misfit(f"The form has no field for {unknown[0]!r}", form)
        return form, entries

    def value(self, text: str) -> str:
        """What to enter now, for a value of the configuration."""
        self.has_entered_secret |= not self.credentials.is_name(text)
        self.held_before = self.client.session.values()
        return self.credentials.value(text)

    def note_request(self, request: Request) -> bool:
        """Returns whether it submits a secret. Raises `FetchFailed` if it takes one elsewhere."""
        is_repeated = request.method == "POST" and "submits" in request.meta  # after a 307
        carries_one = is_repeated or (self.has_entered_secret and self.credentials.are_in(request))
        if carries_one:
            try:
                self.credentials.admit(request.url)
            except FetchFailed as error:
                self.trouble = error.failure
                raise
        # A script may have hashed the password.
        is_posted = self.has_entered_secret and request.method == "POST"
        submits = carries_one or (is_posted and self.credentials.may_go_to(request.url))
        self.was_sent |= submits
        return submits

    def ends_at(self, url: str) -> bool:
        """Whether the sign-in has gone far enough, once it leads there."""
        site = self.client.site
        is_sent_on = self.was_sent and not is_login_page(site, address_of(url))
        is_end = is_sent_on and is_console(site, address_of(url))
        self.has_stopped |= is_end
        return is_end

    def may_send(self, request: Request) -> bool:
        """For the requests of the form's page in a browser."""
        return request.meta.get("purpose") != "navigation" or not self.ends_at(request.url)

    def note_failure(self, failure: Failure) -> None:
        """Of a request that submitted a secret, or that such a one led to."""
        if is_outage(failure):
            self.outage = failure

    def note_entry(self, page: Page, entries: Entries) -> None:
        """The entries are about to be submitted."""
        self.before, self.after = page, None
        self.entered |= {name: each["name"] or each["id"] for name, each in entries.items()}

    @property
    def has_new_values(self) -> bool:
        """Whether the site gave a cookie or a token for what was entered last."""
        return not self.client.session.values() <= self.held_before

    @property
    def answer(self) -> str:
        """What the page says that it did not say before, such as "Wrong password"."""
        known = set(self.before.lines()) if self.before else set()
        new = [line for line in self.after.lines() if line not in known] if self.after else []
        text = self.redact(" ".join(new))
        return text if len(text) <= _QUOTE else f"{text[:_QUOTE]}…"

    def redact(self, text: str) -> str:
        return self.credentials.without_secrets(self.client.environment.redact(text))

    def captcha(self) -> FetchFailed:
        return failed("blocked", f"The login asks for a captcha. {self.by_hand}")

    def no_form(self) -> FetchFailed:
        if self.after and self.after.has_captcha(None):
            return self.captcha()
        message = (
            f"{self.credentials.home.href} has no form for the login's `fields`. Check its `url`,"
            " or spell out the way in `steps`."
        )
        return failed("blocked", message)

    @property
    def by_hand(self) -> str:
        return f"To sign in yourself, run `sitewatch login {quote(self.client.site.name)}`."

    def _misfit(self, problem: str, form: Form) -> FetchFailed:
        names = [each["name"] or each["id"] for each in form.controls if each.is_open]
        return failed(
            "blocked",
            f"{problem}. Give `fields` its names: {', '.join(filter(None, names))[:200]}.",
        )
