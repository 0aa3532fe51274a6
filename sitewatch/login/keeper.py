"""Keeps one site signed in for the length of a run, and its session between runs."""

import asyncio
import logging
import shlex
from datetime import timedelta
from typing import Literal

from msgspec.structs import replace

from sitewatch.clock import stamp
from sitewatch.errors import ConfigError
from sitewatch.fetch.answers import FetchFailed
from sitewatch.fetch.client import Client
from sitewatch.fetch.cookies import Cookies
from sitewatch.fetch.session import Session
from sitewatch.login.attempt import Attempt
from sitewatch.login.credentials import Credentials
from sitewatch.login.files import Kept, SessionFiles, Witness
from sitewatch.login.signing_in import Refused, SignIn, places_to_look
from sitewatch.login.views import WAY_OUT, best_witness, is_firm, links_to_login, view, witness_at
from sitewatch.sitewide.logins import Refusal
from sitewatch.sitewide.outcome import Failure, LoginResult
from sitewatch.sitewide.state import SiteState

logger = logging.getLogger(__name__)

MAX_SIGN_INS = 10  # in one run
MAX_FRUITLESS = 3  # sessions in a row that end before they have served a page
_TRUSTED_UNSEEN = timedelta(days=1)  # a session without a witness, whose end would not show
_HINT_DIGITS = 2
_NO_WITNESS = (
    "No page has shown anything that it does not show to a visitor, so the login may not work."
    " Name a members' page under `pages`."
)

# Why a response is in doubt: it is not what was there before, or it leads to the login.
Doubt = Literal["differs", "sent_to_login"]


class Keeper:
    """Has `client`'s requests checked against the session. It may raise `ConfigError`.

    Once there is a `problem`, the site is not signed in for the rest of the run.
    """

    def __init__(self, client: Client, state: SiteState) -> None:
        site, environment = client.site, client.environment
        assert site.login
        if not client.crawler.settings.getbool("COOKIES_ENABLED"):
            raise ConfigError(
                f"The login of {site.name} needs cookies. Take COOKIES_ENABLED out of the Scrapy"
                " settings."
            )
        self._client, self._login, self._state = client, site.login, state
        self._credentials = Credentials(site.login, environment.secrets, environment.clock)
        self.files = SessionFiles(environment.secrets.folder, client.configured_site)
        self._saved = self.files.load()
        self._kept = kept = replace(self._saved)
        if kept.user != self._credentials.user:
            kept.user, kept.cookies, kept.storage = self._credentials.user, [], {}
        if kept.refusal and kept.refusal.resumes != state.resumes and not kept.cookies:
            kept.witness = None  # after `resume`, nothing is expected of the next session
        client.session = Session(Cookies(kept.cookies), kept.storage)
        client.extra_meta = {"keeper": self}
        self._visitor = client.helper(Session())
        self._lock = asyncio.Lock()
        self._doubts = 0  # how many have been raised
        self._settled = 0  # those up to this one were raised before the session was last proved
        self._last_to_serve = 0  # the number of that session
        self._has_compared = False  # the witness has been shown to a visitor in this run
        # Without a witness in the end, either of these makes the sign-in a refusal.
        self._is_shut_out = False  # from a page that members are known to get
        self._looks_signed_out = False  # by the site's answer to the sign-in
        self._refusal = state.refusal
        self.sign_ins = 0
        self.attempt: Attempt | None = None  # the last
        self.problem: Failure | None = None

    async def begin(self) -> None:
        """Signs in, unless the session that was kept still lasts."""
        session, kept = self._client.session, self._kept
        try:
            lasts = self._lasts if kept.witness else self._may_last
            if not (session.values() and await lasts()):
                await self._sign_in()
        except FetchFailed:
            return  # the site is down, as its pages will show

    def end(self, *, has_crawled: bool = True) -> LoginResult:
        """Keeps the session for the next run. Short of a crawl, a members' page may be unseen."""
        if self.seeks_witness and (has_crawled or self._is_shut_out):
            self._refuse("No page showed anything that it does not show to a visitor.")
        self._save()
        return LoginResult(self.problem, self._refusal)

    def notes(self) -> list[str]:
        """For the run's report."""
        return [] if self._kept.witness or self.problem else [_NO_WITNESS]

    async def ready(self) -> int:
        """The session's number, once no sign-in is under way. Raises `FetchFailed` without one."""
        if self._lock.locked():
            async with self._lock:
                pass
        self._raise_problem()
        return self.sign_ins

    @property
    def witness(self) -> Witness | None:
        return self._kept.witness

    @property
    def seeks_witness(self) -> bool:
        """Whether the sign-in counts as refused, unless a page turns out to be a witness."""
        is_doubtful = self._is_shut_out or self._looks_signed_out
        return is_doubtful and not (self._kept.witness or self.problem)

    @property
    def knows_way_out(self) -> bool:
        """Whether the site is known to show a link that signs out to members alone."""
        witness = self._kept.witness
        return witness is not None and WAY_OUT in witness.marks

    def note_served(self) -> None:
        self._last_to_serve = self.sign_ins

    async def vouches_for(self, number: int, url: str, rendered: bool, doubt: Doubt) -> bool:
        """Whether the response that session `number` has just got from `url` is a member's.

        A session that lasts now lasted then, so one proof settles all the doubts that wait for it.
        After False there is a new session, with which to ask again. Raises `FetchFailed`.
        """
        self._doubts += 1
        own = self._doubts
        async with self._lock:
            self._raise_problem()
            if number != self.sign_ins:
                return False
            if own <= self._settled or await self._proves(url, rendered, doubt):
                self.note_served()
                return True
            await self._sign_in()
            self._raise_problem()
            return False

    async def _proves(self, url: str, rendered: bool, doubt: Doubt) -> bool:
        kept, raised = self._kept, self._doubts
        is_new = self.sign_ins > 0 or not self._can_sign_in
        if kept.witness is None:
            kept.witness = await witness_at(self._member(), self._visitor, url, rendered)
            # A page that is the same for all says nothing. Then only a new session can be trusted.
            has_ended = doubt == "sent_to_login" and not self._can_sign_in
            self._is_shut_out |= doubt == "sent_to_login" and self.sign_ins > 0
            return kept.witness is not None or (is_new and not has_ended)
        # A greeting by name can outlast the session.
        if doubt == "sent_to_login" and not (is_firm(kept.witness) or is_new):
            return False
        try:
            if not await self._lasts():
                return False
        except FetchFailed:
            # That one page may be out of order.
            if not await witness_at(self._member(), self._visitor, url, rendered):
                raise
        self._settled = raised
        return True

    async def _may_last(self) -> bool:
        """Looks for a witness. Without one, the session is trusted for a while."""
        kept, member = self._kept, self._member()
        kept.witness = await best_witness(member, self._visitor, places_to_look(member, None))
        is_recent = kept.opened_at > stamp(self._client.environment.clock() - _TRUSTED_UNSEEN)
        return bool(kept.witness) or is_recent or not self._can_sign_in

    async def _lasts(self) -> bool:
        witness = self._kept.witness
        assert witness
        marks = witness.marks & await view(self._member(), witness.url, witness.rendered)
        # The site may have come to show its visitors what only members saw.
        if marks and not (self._has_compared and marks == witness.marks):
            marks -= await view(self._visitor, witness.url, witness.rendered)
        if marks:
            self._kept.witness, self._has_compared = replace(witness, marks=marks), True
            return True
        # The members' part may have been edited. Where nothing rotates, any difference is theirs.
        if witness.is_steady:
            anew = await witness_at(self._member(), self._visitor, witness.url, witness.rendered)
            if anew and anew.is_steady:
                self._kept.witness = anew
                return True
        return False

    def _member(self) -> Client:
        return self._client.helper(self._client.session)

    @property
    def _can_sign_in(self) -> bool:
        return bool(self._login.fields or self._login.steps)

    async def _sign_in(self) -> None:
        """Ends with a new session, or with a `problem`."""
        name = shlex.quote(self._client.site.name)
        if not self._can_sign_in:
            what = "has ended" if self._client.session.values() else "is missing"
            return self._fail(f"The session {what}. To sign in, run: sitewatch login {name}")
        self._client.session = Session()
        if refusal := self._standing_refusal():
            self._refusal = refusal
            return self._fail(refusal.message)
        if self.sign_ins >= MAX_SIGN_INS or self.sign_ins - self._last_to_serve >= MAX_FRUITLESS:
            return self._fail(
                f"The site ended {self.sign_ins} sessions within one run. `exclude` any page that"
                " signs out, and see that nobody else uses the account."
            )
        kept = self._kept
        sign_in = SignIn(self._client, self._visitor, self._credentials, kept.witness)
        try:
            witness = await sign_in.run()
        except Refused as refused:
            self._refuse(str(refused))
        except FetchFailed as error:
            reason = error.failure.message
            if error.failure.forbidden == "robots":
                reason = f"{reason.partition(', or `exclude`')[0]}. {sign_in.attempt.by_hand}"
            message = sign_in.attempt.redact(f"Signing in failed. {reason}")
            self.problem = Failure(cause=error.failure.cause, message=message)
        else:
            attempt, client = sign_in.attempt, self._client
            client.session = attempt.client.session
            client.scripts_and_styles = {}  # to a session that had ended, some may have been "gone"
            kept.opened_at = stamp(client.environment.clock())
            self._is_shut_out = bool(kept.witness)
            self._looks_signed_out = not attempt.has_new_values or bool(
                attempt.after and links_to_login(attempt.after, client.site)
            )
            self._has_compared, self._refusal = True, None
            kept.witness, kept.refusal, kept.refused_mark = witness, None, ""
            self.sign_ins += 1
            logger.info("Signed in to %s", name)
        self.attempt = sign_in.attempt
        self.files.keep_picture(self.attempt.picture if self.problem else None)
        return self._save()

    def _standing_refusal(self) -> Refusal | None:
        """The refusal that these credentials have had, if it is too recent to try them again."""
        kept, now = self._kept, self._client.environment.clock()
        for refusal in filter(None, (self._state.refusal, kept.refusal)):
            known = kept.refused_mark if refusal == kept.refusal else refusal.hint
            is_recent = refusal.holds(self._login, now, self._state.resumes)
            if is_recent and self._credentials.mark(refusal.at).startswith(known):
                return refusal
        return None

    def _refuse(self, reason: str) -> None:
        client, kept = self._client, self._kept
        message = (
            f"The login was refused. {self._credentials.without_secrets(reason)} So as not to lock"
            " the account, it is not tried again for a day, or until its credentials change or you"
            f" run: sitewatch resume {shlex.quote(client.site.name)}"
        )
        at = stamp(client.environment.clock())
        kept.refused_mark = self._credentials.mark(at)
        self._refusal = kept.refusal = Refusal(
            at=at,
            hint=kept.refused_mark[:_HINT_DIGITS],
            message=client.environment.redact(message),
            layout=self._login.layout,
            resumes=self._state.resumes,
        )
        kept.witness = kept.witness or self._saved.witness
        client.session = Session()
        self._fail(kept.refusal.message)

    def _fail(self, message: str) -> None:
        self.problem = Failure(cause="blocked", message=message)

    def _raise_problem(self) -> None:
        if self.problem:
            raise FetchFailed(replace(self.problem, sent=False))

    def _save(self) -> None:
        session = self._client.session
        kept: Kept = replace(self._kept, cookies=session.cookies.kept(), storage=session.storage)
        # `sitewatch login`, or another run, may have left a newer session meanwhile.
        is_outdated = self.files.load() != self._saved and not (self.sign_ins or self.attempt)
        if kept == self._saved or is_outdated:
            return
        try:
            self.files.save(kept)
            self._saved = kept
        except OSError as error:
            logger.warning(
                "Cannot keep the session in %s (%s), so each run signs in. Make it writable.",
                self.files.file.parent,
                error.strerror,
            )
