"""Enters what a run could not read in the site's book of faults."""

from collections import Counter

from sitewatch.sitewide import health
from sitewatch.sitewide.faults import WHOLE_SITE, Fault, FaultBook
from sitewatch.sitewide.outcome import Failure, Outcome, Tally
from sitewatch.sitewide.state import Baseline, Page
from sitewatch.store import sites
from sitewatch.store.ruling import Ruling
from sitewatch.vocabulary import Cause

_IN_OUTAGE = (
    "The page is gone, or shows the same text as most others, while the site is degraded. It is"
    " compared again once the site reads normally."
)


class SiteFaults:
    def __init__(self, ruling: Ruling) -> None:
        self._ruling = ruling
        known = sites.faults_of(ruling.store, ruling.site.name)
        self.book = FaultBook(known, ruling.site.fail_after)

    def after_check(self, page: Page, outcome: Outcome) -> None:
        is_read = page.state in ("live", "unread") or page.orphan or page.named
        if outcome.baseline:
            self.book.recover(page.doc_id, "", outcome.at, outcome.baseline.capture)
            self._regions(page, outcome, outcome.baseline)
        elif outcome.failure and is_read:
            self._enter(self._of_page(page, outcome, outcome.failure))
        elif page.state == "unread":
            self._enter(self._of_page(page, outcome, _never_there(outcome)))
        else:
            self.book.drop(page.doc_id)

    def after_listings(self) -> None:
        ruling = self._ruling
        if ruling.findings.sources is None:
            return
        current = {source.url for source in ruling.findings.sources}
        for source in sites.listings_of(ruling.store, ruling.site.name):
            if source.url not in current:
                self.book.drop(source.url)
        for url in sorted(current):
            if failure := ruling.findings.source_failures.get(url):
                self._enter(self._fault(url, url, failure.cause, failure.message))
            else:
                self.book.recover(url, "", ruling.now)

    def site_is_healthy(self) -> None:
        """Closes an outage, and keeps one fault for all that robots.txt bars."""
        ruling = self._ruling
        self.book.recover(WHOLE_SITE, "degraded", ruling.now)
        barred = [f for f in self.book.faults if f.cause == "robots" and f.subject != WHOLE_SITE]
        if not barred:
            self.book.recover(WHOLE_SITE, "robots", ruling.now)
        elif any(fault.run_id == ruling.run_id for fault in barred):
            more = f" This holds for {len(barred)} pages." if len(barred) > 1 else ""
            fault = self._of_site("robots", barred[0].message + more)
            self.book.count(fault, pages=tuple(each.url for each in barred))

    def site_is_degraded(self, tally: Tally) -> None:
        """One fault speaks for the site. Its pages are listed, and not counted."""
        ruling, notice = self._ruling, health.common_text(tally)
        symptoms: Counter[str] = Counter()
        for outcome in ruling.staging.outcomes(with_plain=False):
            page = ruling.stored(outcome.key)
            shows_notice = outcome.baseline is not None and (
                health.text_of(outcome) == notice
                or (outcome.key == ruling.scope.start.key and outcome.is_edited and tally.gone > 0)
            )
            if page and page.state == "live" and (outcome.baseline is None or shows_notice):
                failure = outcome.failure or Failure(cause="degraded", message=_IN_OUTAGE)
                self.book.note(self._of_page(page, outcome, failure))
                symptoms[_symptom(outcome)] += 1
        if health.troubled(tally):
            message = health.describe(tally, ruling.site.name, symptoms.most_common(1)[0][0])
            self.book.count(self._of_site("degraded", message))

    def save(self) -> None:
        ruling, faults = self._ruling, self.book.faults
        for fault in faults:
            ruling.staging.commit_capture(fault.evidence_ref)
        sites.replace_faults(ruling.store, ruling.site.name, faults)

    def _enter(self, fault: Fault) -> None:
        if fault.cause == "robots":
            self.book.note(fault)
        else:
            self.book.count(fault)

    def _regions(self, page: Page, outcome: Outcome, baseline: Baseline) -> None:
        for name in baseline.empty_regions:
            message = (
                f"The region {name!r} matches nothing on this page. Run `sitewatch doctor` on the"
                " page to see what it holds now, and mend the region's locator."
            )
            failure = Failure(cause="region_empty", message=message)
            self.book.count(self._of_page(page, outcome, failure, name))
        for name in set(self.book.regions(page.doc_id)).difference(baseline.empty_regions):
            if any(region.name == name for region in page.rules(self._ruling.site).regions):
                self.book.recover(page.doc_id, name, outcome.at, baseline.capture)
            else:
                self.book.drop(page.doc_id, name)

    def _of_page(self, page: Page, outcome: Outcome, failure: Failure, region: str = "") -> Fault:
        return Fault(
            site=page.site,
            subject=page.doc_id,
            region=region,
            url=page.url,
            doc_id=page.doc_id,
            title=page.title,
            cause=failure.cause,
            message=failure.message,
            evidence_ref=outcome.baseline.capture
            if region and outcome.baseline
            else outcome.evidence_ref,
            run_id=self._ruling.run_id,
            since=outcome.at,
            last_at=outcome.at,
        )

    def _of_site(self, cause: Cause, message: str) -> Fault:
        return self._fault(WHOLE_SITE, self._ruling.site.url, cause, message, region=cause)

    def _fault(self, subject: str, url: str, cause: Cause, message: str, region: str = "") -> Fault:
        ruling = self._ruling
        return Fault(
            site=ruling.site.name,
            subject=subject,
            region=region,
            url=url,
            cause=cause,
            message=message,
            run_id=ruling.run_id,
            since=ruling.now,
            last_at=ruling.now,
        )


def _symptom(outcome: Outcome) -> str:
    if outcome.failure:
        return outcome.failure.message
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
