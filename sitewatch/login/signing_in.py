"""One sign-in, from a visitor's first request to the verdict: a session, a refusal, or neither."""

from collections.abc import Iterator
from contextlib import suppress

from sitewatch.fetch.answers import FetchFailed, failed
from sitewatch.fetch.client import Client
from sitewatch.fetch.session import Session
from sitewatch.login import plain
from sitewatch.login.attempt import Attempt
from sitewatch.login.credentials import Credentials
from sitewatch.login.files import Witness
from sitewatch.login.views import NO_FORM, OPEN, best_witness, is_firm, view
from sitewatch.urls import address_of

_NAMED_PAGES_TRIED = 3


class Refused(Exception):
    """The site has had the credentials, and kept us out. To try again may lock the account."""


class SignIn:
    """`earlier` is the witness of the last session, if it had one."""

    def __init__(
        self, client: Client, visitor: Client, credentials: Credentials, earlier: Witness | None
    ) -> None:
        self._client, self._visitor = client, visitor
        self._credentials, self._earlier = credentials, earlier
        self.attempt = self._new_attempt()

    async def run(self) -> Witness | None:
        """Returns what proves the session of `attempt`, or None if nothing proves or refutes it.

        Raises `Refused`, or `FetchFailed` if the site has not judged the credentials.
        """
        try:
            await self._submit()
        except FetchFailed as error:
            # The page that a sign-in leads to need not be one that can be read.
            if not self.attempt.was_sent:
                raise FetchFailed(self.attempt.trouble or error.failure) from None
            self.attempt.note_failure(error.failure)
            is_only_unread = error.failure.forbidden or self.attempt.has_stopped
            if not (self.attempt.trouble or is_only_unread):
                self.attempt.trouble = error.failure
        return await self._judge()

    async def _submit(self) -> None:
        login = self._client.site.login
        assert login
        if login.steps:
            return await self._submit_in_browser()
        try:
            return await plain.sign_in(self.attempt)
        except plain.NeedsScripts as need:
            first, is_certain = self.attempt, need.is_certain
        # It may have worked all the same, with a session that was opened before.
        if first.was_sent and (witness := await self._witness()) and is_firm(witness):
            return None
        self.attempt = self._new_attempt()
        try:
            return await self._submit_in_browser()
        except FetchFailed as error:
            if is_certain or self.attempt.has_entered_secret or error.failure.cause != "needs_js":
                raise
        # There is no browser to be had, and the form may do without.
        self.attempt = first if first.was_sent else self._new_attempt()
        if not first.was_sent:
            with suppress(plain.NeedsScripts):
                await plain.sign_in(self.attempt, despite_scripts=True)
        return None

    async def _submit_in_browser(self) -> None:
        from sitewatch.login import scripted

        await scripted.sign_in(self.attempt)

    def _new_attempt(self) -> Attempt:
        attempt = Attempt(self._client.helper(Session()), self._credentials)
        attempt.client.extra_meta = {"attempt": attempt}
        attempt.client.may_send = attempt.may_send
        return attempt

    async def _witness(self) -> Witness | None:
        member = self._client.helper(self.attempt.client.session)
        places = places_to_look(member, self._earlier, self.attempt.landing)
        return await best_witness(member, self._visitor, places)

    async def _judge(self) -> Witness | None:
        attempt, objection = self.attempt, self._objection()
        try:
            witness = await self._witness()
        except FetchFailed:
            if attempt.outage or not (objection and attempt.was_sent):
                raise
            witness = None
        if witness and (is_firm(witness) or not (objection or attempt.outage)):
            return witness
        if attempt.outage:
            raise FetchFailed(attempt.outage)
        if not objection:
            member = self._client.helper(attempt.client.session)
            if await view(member, member.site.url, False) >= {OPEN, NO_FORM}:
                return None
            objection = f"The site still does not show its pages.{self._quote()}"
        if attempt.was_sent:
            raise Refused(objection)
        if attempt.trouble:
            raise FetchFailed(attempt.trouble)
        raise failed("blocked", f"No credentials were sent. {objection} Check the login's keys.")

    def _objection(self) -> str:
        """What in the site's answer shows that it has not let us in. Empty if nothing does."""
        attempt, page = self.attempt, self.attempt.after
        if attempt.trouble:
            return attempt.trouble.message
        forms = [f for f in page.forms if f.asks_for_password or f.asks_for_code] if page else []
        is_held_up = bool(forms) or attempt.status >= 400 or not (page and page.targets())
        shows_captcha = page and is_held_up and page.has_captcha(forms[0] if forms else None)
        if attempt.is_bot_check or shows_captcha:
            return attempt.captcha().failure.message
        login = attempt.client.site.login
        if forms and not forms[0].asks_for_password and not (login and login.totp):
            return "It asks for a one-time code. Give the login that code's secret in `totp`."
        if forms:
            return f"It shows its form again.{self._quote()}"
        return f"It answered {attempt.status}.{self._quote()}" if attempt.status >= 400 else ""

    def _quote(self) -> str:
        return f' It says: "{self.attempt.answer}"' if self.attempt.answer else ""


def places_to_look(
    member: Client, earlier: Witness | None, landing: str = ""
) -> Iterator[tuple[str, bool]]:
    """The URLs that may show the member something of their own, each with whether to render it."""
    site, link = member.site, address_of(landing or member.site.url)
    is_own = link.host == address_of(site.url).host
    is_page = landing and is_own and not (link.query or member.actions.acts(link))
    urls = [site.url, *([landing] if is_page else []), *site.pages[:_NAMED_PAGES_TRIED]]
    if earlier:
        yield earlier.url, earlier.rendered
    # A token that scripts hold can end while the cookies last, and only a browser shows that.
    if site.render != "never" and Session(storage=member.session.storage).secrets():
        yield from ((url, True) for url in urls[:2])
    yield from ((url, False) for url in urls)
    if site.render == "always" or (site.render == "auto" and member.session.storage):
        yield site.url, True
