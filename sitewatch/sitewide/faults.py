"""The life of a fault: listed at once, told once, and closed with one `recovered`."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.config.model import Site
from sitewatch.content.values import Wall
from sitewatch.events import Event
from sitewatch.sitewide import health
from sitewatch.sitewide.events import MANY_PAGES
from sitewatch.sitewide.outcome import Failure, Outcome, Tally
from sitewatch.sitewide.state import Baseline, Page
from sitewatch.vocabulary import Cause

WHOLE_SITE = "site"
LOGIN = "login"  # the subject of the fault of a site that is not signed in
_FRAME = "frame"  # in place of a region's name
_TOLD_AT_ONCE = ("region_empty", "robots", "degraded")
_IN_OUTAGE = (
    "The page is gone, or shows the same text as most others, while the site is degraded. It is"
    " compared again once the site reads normally."
)
_TO_ACCEPT = " If that is its real content, run: "
_LONGEST_LIST = 400  # characters of URLs in one command, which a message must show whole
_PARTICULAR = re.compile(r"(?<!\S)\S*[\d/]\S*")  # ids, times and paths


def how_to_accept(site: str, urls: Sequence[str]) -> str:
    """The sentence that ends the message of a wall on these pages."""
    if len(urls) > 1 and len(" ".join(urls)) > _LONGEST_LIST:
        return _TO_ACCEPT + shlex.join(["sitewatch", "resume", site, "--accept"])
    return _TO_ACCEPT + shlex.join(["sitewatch", "accept", "--site", site, *urls])


def can_be_accepted(message: str) -> bool:
    """Whether a fault's message offers to take what the site shows as its real state."""
    return _TO_ACCEPT in message or message.endswith(" --accept")


def _without_command(message: str) -> str:
    return message.rsplit(_TO_ACCEPT, 1)[0]


def _wall_in(message: str) -> str | None:
    """What a message quotes of a wall, less what differs for each request. None for no wall."""
    _, is_quoted, quote = _without_command(message).partition(Wall.SHOWS)
    return _PARTICULAR.sub("", quote) if is_quoted else None


class Fault(Struct, frozen=True, kw_only=True):
    """Something that could not be read, for as long as that lasts."""

    site: str
    subject: str  # a page's doc_id, a sitemap's or feed's URL, WHOLE_SITE or LOGIN
    region: str = ""  # a named region; for the whole site, the cause
    url: str
    doc_id: str | None = None
    title: str | None = None
    cause: Cause
    message: str
    evidence_ref: str | None = None
    run_id: str
    since: str
    last_at: str
    checks: int = 0
    announced: bool = False
    frames_unread: bool = False  # last seen by a release that read no frames

    @property
    def is_wall(self) -> bool:
        """Whether its message shows a text that can be accepted as content."""
        return _wall_in(self.message) is not None


class FaultBook:
    """A site's open faults, as one run changes them."""

    def __init__(self, open_faults: Iterable[Fault], fail_after: int) -> None:
        self._open: dict[str, dict[str, Fault]] = {}
        self._fail_after = fail_after
        self._events: list[Event] = []
        for fault in open_faults:
            self._open.setdefault(fault.subject, {})[fault.region] = fault

    @property
    def faults(self) -> list[Fault]:
        return [fault for regions in self._open.values() for fault in regions.values()]

    @property
    def events(self) -> list[Event]:
        """What there is to tell. The same fault, or its end, on many pages is one event."""
        alike: dict[tuple[str | None, ...], list[Event]] = {}
        for event in self._events:
            message = event.current_value or event.previous_value or ""
            wording = _wall_in(message) or message.replace(event.source_url, "")
            alike.setdefault((event.kind, event.region, event.cause, wording), []).append(event)
        told = []
        for group in alike.values():
            told += _merged(group)
        return told

    def regions(self, subject: str) -> list[str]:
        return list(self._open.get(subject, ()))

    def get(self, subject: str, region: str) -> Fault | None:
        return self._open.get(subject, {}).get(region)

    def note(self, seen: Fault) -> Fault:
        """Lists a fault, and returns it with the history of the one that it continues.

        Without `count` it is never told, as when one for the whole site speaks for it.
        """
        regions = self._open.setdefault(seen.subject, {})
        if known := regions.get(seen.region):
            # A take-down may follow an outage that was told already, so its text is told anew.
            is_new_text = seen.is_wall and _wall_in(seen.message) != _wall_in(known.message)
            checks = 0 if is_new_text and known.announced else known.checks
            seen = replace(seen, since=known.since, checks=checks, announced=known.announced)
        regions[seen.region] = seen
        return seen

    def count(self, seen: Fault, pages: tuple[str, ...] | None = None) -> None:
        """Lists a fault, counts one more check of it, and tells of it once that is due."""
        fault = self.note(seen)
        checks = fault.checks + 1
        is_shut_out = (fault.subject, fault.cause) == (LOGIN, "blocked")
        limit = 1 if fault.cause in _TOLD_AT_ONCE or is_shut_out else self._fail_after
        due = checks >= limit
        if (due and not fault.announced) or (fault.is_wall and checks == limit):
            event = _event(fault, fault.last_at)
            self._events.append(
                replace(
                    event, current_value=fault.message, evidence_ref=fault.evidence_ref, pages=pages
                )
            )
        self._open[fault.subject][fault.region] = replace(
            fault, checks=checks, announced=fault.announced or due
        )

    def recover(self, subject: str, region: str, at: str, evidence_ref: str | None = None) -> None:
        """Closes a fault, with an event if it had been told."""
        fault = self._open.get(subject, {}).pop(region, None)
        if fault and fault.announced:
            self._events.append(
                replace(
                    _event(fault, at),
                    kind="recovered",
                    previous_value=fault.message,
                    previous_observed_at=fault.last_at,
                    previous_evidence_ref=fault.evidence_ref,
                    evidence_ref=evidence_ref,
                )
            )

    def drop(self, subject: str, region: str | None = None) -> None:
        """Close without a word: what had failed is no longer watched, or is told as missing."""
        if region is None:
            self._open.pop(subject, None)
        else:
            self._open.get(subject, {}).pop(region, None)


class SiteFaults:
    """Enters what one run could not read in the site's `book`, and closes what has recovered."""

    def __init__(self, site: Site, open_faults: Iterable[Fault], run_id: str, now: str) -> None:
        self._site, self._run_id, self._now = site, run_id, now
        self.book = FaultBook(open_faults, site.fail_after)

    def after_check(self, page: Page, outcome: Outcome) -> None:
        is_expected = page.state in ("live", "unread") or page.orphan or page.named
        if outcome.baseline:
            known = self.book.get(page.doc_id, "")
            if known and known.frames_unread and outcome.baseline.frames:
                self.book.drop(page.doc_id, "")  # the page is as it was, and only now read whole
            self.book.recover(page.doc_id, "", outcome.at, outcome.baseline.capture)
            self._frames(page, outcome, outcome.baseline)
            self._regions(page, outcome, outcome.baseline)
        elif outcome.failure and is_expected:
            self._enter(self._of_page(page, outcome, outcome.failure))
        elif page.state == "unread":
            self._enter(self._of_page(page, outcome, _never_there(outcome)))
        else:
            self.book.drop(page.doc_id)

    def after_listings(
        self, earlier: set[str], current: set[str], failures: dict[str, Failure]
    ) -> None:
        """Takes the URLs of the sitemaps and feeds before and after the run."""
        for url in earlier - current:
            self.book.drop(url)
        for url in sorted(current):
            if failure := failures.get(url):
                self._enter(self._fault(url, url, failure.cause, failure.message))
            else:
                self.book.recover(url, "", self._now)

    def after_login(self, problem: Failure | None) -> None:
        """A refusal is told also where an outage has been, since it asks for something else."""
        cause = problem.cause if problem else None
        for region in self.book.regions(LOGIN):
            if self._site.login and not problem:
                self.book.recover(LOGIN, region, self._now)
            elif not problem or (region == "blocked") != (cause == "blocked"):
                self.book.drop(LOGIN, region)
        if problem:
            region = "blocked" if cause == "blocked" else "down"
            self.book.count(
                self._fault(LOGIN, self._site.url, problem.cause, problem.message, region)
            )

    def site_is_healthy(self) -> None:
        """Closes an outage, and keeps one fault for all that robots.txt bars."""
        self.book.recover(WHOLE_SITE, "degraded", self._now)
        barred = [f for f in self.book.faults if f.cause == "robots" and f.subject != WHOLE_SITE]
        if not barred:
            self.book.recover(WHOLE_SITE, "robots", self._now)
        elif any(fault.run_id == self._run_id for fault in barred):
            more = f" This holds for {len(barred)} pages." if len(barred) > 1 else ""
            fault = self._of_site("robots", barred[0].message + more)
            self.book.count(fault, pages=tuple(each.url for each in barred))

    def site_is_degraded(
        self, tally: Tally, checks: Iterable[tuple[Page, Outcome]], start_key: str
    ) -> None:
        """One fault speaks for the site. Its pages are listed, and not counted."""
        notice = health.common_text(tally)
        symptoms: Counter[str] = Counter()
        examples: dict[str, Outcome] = {}
        for page, outcome in checks:
            is_replaced_start = outcome.key == start_key and outcome.is_edited and tally.gone > 0
            shows_notice = health.text_of(outcome) == notice or is_replaced_start
            if page.state == "live" and (outcome.baseline is None or shows_notice):
                failure = outcome.failure or Failure(cause="degraded", message=_IN_OUTAGE)
                # No page can be accepted by itself while the site is degraded.
                failure = replace(failure, message=_without_command(failure.message))
                self.book.note(self._of_page(page, outcome, failure))
                symptom = _wall_in(failure.message) or _symptom(outcome)
                symptoms[symptom] += 1
                examples.setdefault(symptom, outcome)
        if health.troubled(tally):
            example = examples[symptoms.most_common(1)[0][0]]
            if tally.start_walled and not example.failure:  # the others only lead to its wall
                example = next((o for o in examples.values() if o.key == start_key), example)
            message = health.describe(tally, self._site.name, _symptom(example))
            fault = self._of_site("degraded", message)
            self.book.count(replace(fault, evidence_ref=example.evidence_ref))

    def _enter(self, fault: Fault) -> None:
        if fault.cause == "robots":
            self.book.note(fault)
        else:
            self.book.count(fault)

    def _frames(self, page: Page, outcome: Outcome, baseline: Baseline) -> None:
        """One fault speaks for all the frames of a page that could not be read."""
        for frame in baseline.frames:
            if frame.cause:
                failure = Failure(cause=frame.cause, message=frame.problem)
                return self._enter(self._of_page(page, outcome, failure, _FRAME))
        if any(frame.read_at for frame in baseline.frames):
            self.book.recover(page.doc_id, _FRAME, outcome.at, baseline.capture)
        return self.book.drop(page.doc_id, _FRAME)

    def _regions(self, page: Page, outcome: Outcome, baseline: Baseline) -> None:
        for name in baseline.empty_regions:
            message = (
                f"The region {name!r} matches nothing on this page. Run `sitewatch doctor` on the"
                " page to see what it holds now, and mend the region's locator."
            )
            failure = Failure(cause="region_empty", message=message)
            self.book.count(self._of_page(page, outcome, failure, name))
        for name in set(self.book.regions(page.doc_id)) - {*baseline.empty_regions, _FRAME}:
            if any(region.name == name for region in page.rules(self._site).regions):
                self.book.recover(page.doc_id, name, outcome.at, baseline.capture)
            else:
                self.book.drop(page.doc_id, name)

    def _of_page(self, page: Page, outcome: Outcome, failure: Failure, region: str = "") -> Fault:
        proof = outcome.baseline.capture if region and outcome.baseline else outcome.evidence_ref
        return Fault(
            site=page.site,
            subject=page.doc_id,
            region=region,
            url=page.url,
            doc_id=page.doc_id,
            title=page.title,
            cause=failure.cause,
            message=failure.message,
            evidence_ref=proof,
            run_id=self._run_id,
            since=outcome.at,
            last_at=outcome.at,
        )

    def _of_site(self, cause: Cause, message: str) -> Fault:
        return self._fault(WHOLE_SITE, self._site.url, cause, message, region=cause)

    def _fault(self, subject: str, url: str, cause: Cause, message: str, region: str = "") -> Fault:
        return Fault(
            site=self._site.name,
            subject=subject,
            region=region,
            url=url,
            cause=cause,
            message=message,
            run_id=self._run_id,
            since=self._now,
            last_at=self._now,
        )


def _merged(alike: list[Event]) -> list[Event]:
    """One event with `pages` in place of many, or of two that show the same wall."""
    first, urls = alike[0], tuple(each.source_url for each in alike)
    is_wall = _wall_in(first.current_value or first.previous_value or "") is not None
    if len(alike) < (2 if is_wall else MANY_PAGES):
        return alike
    if is_wall and first.current_value:
        message = _without_command(first.current_value) + how_to_accept(first.site, urls)
        first = replace(first, current_value=message)
    return [replace(first, pages=urls)]


def _symptom(outcome: Outcome) -> str:
    if outcome.failure:
        return _without_command(outcome.failure.message)
    if outcome.baseline:
        return f'They show one and the same text: "{outcome.baseline.title[:100]}".'
    if outcome.reason in ("404", "410"):
        return "They are gone, and so is the start page."
    return "They lead to one and the same page."


def _never_there(outcome: Outcome) -> Failure:
    answer = f"HTTP {outcome.status}"
    if outcome.reason == "soft_404":
        answer = 'it says "not found", or leads to the home page'
    message = (
        f"There is no page at this address ({answer}). Check its spelling in the configuration."
    )
    return Failure(cause="http_error", message=message)


def _event(fault: Fault, at: str) -> Event:
    whole_site = fault.subject in (WHOLE_SITE, LOGIN)
    return Event(
        site=fault.site,
        kind="fault",
        source_url=fault.url,
        region="site" if whole_site else fault.region or ("page" if fault.doc_id else "listing"),
        observed_at=at,
        cause=fault.cause,
        doc_id=fault.doc_id,
    )
