"""What one check makes of a page: its next state, and what there is to tell."""

from http import HTTPStatus

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.events import Event, EventKind
from sitewatch.sitewide.events import introduction
from sitewatch.sitewide.outcome import Outcome
from sitewatch.sitewide.state import NewsKind, Page, PageState
from sitewatch.vocabulary import MissingReason


class RunFacts(Struct, frozen=True, kw_only=True):
    """What the rest of the run says about the page."""

    moved_to: str | None = None  # its content has turned up at this URL
    is_move_target: bool = False
    target_is_new: bool = False  # the page that it redirects to has not been reported yet
    is_unreached: bool = False  # by any link, sitemap or feed, in a crawl that saw them all
    is_reached_again: bool = False


class Step(Struct, frozen=True):
    """A page's next state, and the kinds of news and of event that it makes."""

    page: Page
    news: NewsKind | None = None
    event: EventKind | None = None


_NO_FACTS = RunFacts()


def advance(page: Page, outcome: Outcome, facts: RunFacts = _NO_FACTS) -> Step:
    """The page after the check, with its line for the journal and its event, if it has any.

    The crawl calls this too, to look ahead. Only the commit's call raises the event. Edits are no
    part of a step: their events come from `read_run` in acts/.
    """
    page = replace(page, checked_at=outcome.at, status=outcome.status, result=outcome.result)
    if outcome.was_stub:
        page = never_read(page)
    if page.accepted and not outcome.failure:
        page = replace(page, accepted=False)
    if outcome.duplicate_of:
        return _duplicate(page, outcome)
    if outcome.result == "content":
        return _with_content(page, outcome, facts)
    if page.state == "duplicate":
        return _former_duplicate(page, outcome)
    if page.baseline is None:
        return _without_baseline(page, outcome)
    if outcome.result == "redirected":
        # An address that has moved by its canonical still has content.
        page = replace(page, baseline=outcome.baseline or page.baseline)
        return _moved(page, outcome.target, facts.target_is_new)
    if outcome.result == "gone":
        return _gone(replace(page, orphan=False), outcome.reason, facts)
    return Step(replace(page, state="live") if page.state == "unwatched" else page)


def moved_by_content(page: Page, url: str) -> Step:
    """The step of a page whose content has turned up at `url`."""
    return Step(
        replace(page, state="missing", reason="moved", moved_to=url), "missing", "page_moved"
    )


def in_another_view(step: Step) -> Step:
    """The step without its news: another account sees other pages, though none has come or gone."""
    page = step.page
    if page.state == "missing" and step.news:
        return Step(unwatched(page))
    return Step(replace(page, fresh=False), "baselined" if page.result == "content" else None)


def unwatched(page: Page) -> Page:
    """The page in the state `unwatched`.

    It keeps its baseline, so that no edit is lost if the rule that left it out is taken back.
    """
    return replace(
        page, state="unwatched", alias_key=None, reason=None, moved_to=None, orphan=False
    )


def forgotten(page: Page, state: PageState = "forgotten") -> Page:
    """The page without its baseline, so that it starts afresh if watched again. Versions stay."""
    return replace(unwatched(page), state=state, baseline=None)


def never_read(page: Page) -> Page:
    """The page as one that was there all along, and whose first answer is no news."""
    return replace(forgotten(page, "unread"), fresh=False)


def is_broken_link(outcome: Outcome) -> bool:
    """Whether the link is at fault, rather than our way of reading it."""
    failure = outcome.failure
    is_error = failure is not None and failure.sent and failure.cause == "http_error"
    return outcome.result == "gone" or (
        is_error and (outcome.status or 0) >= HTTPStatus.BAD_REQUEST
    )


def event_of(step: Step, before: Page, at: str) -> Event:
    """The event of a step that has one. `before` is the page as it was.

    A kind without a branch here gets the values of a page that has gone: the old title and
    capture, and no new ones.
    """
    page, kind = step.page, step.event
    assert kind
    event = Event(
        site=page.site,
        kind=kind,
        source_url=page.url,
        region="page",
        observed_at=at,
        doc_id=page.doc_id,
    )
    if kind == "link_broken":
        holder = f", linked from {page.found_on[0]}" if page.found_on else ""
        return replace(event, region="link", current_value=_answer(page) + holder)
    if page.baseline is None:
        return replace(event, current_value="Not watched, because the site has reached max_pages.")
    if kind in ("page_new", "page_restored"):
        return replace(
            event,
            current_value=introduction(page.baseline),
            evidence_ref=page.baseline.capture,
            screenshot_ref=page.baseline.screenshot or None,
            previous_observed_at=before.checked_at,
        )
    last = before.baseline or page.baseline
    return replace(
        event,
        previous_value=page.url if kind == "page_moved" else introduction(last),
        current_value=page.moved_to,
        reason=page.reason,
        previous_observed_at=last.confirmed_at,
        previous_evidence_ref=last.capture,
    )


def _with_content(page: Page, outcome: Outcome, facts: RunFacts) -> Step:
    """The step of a page that was read. `page` still has its earlier baseline."""
    assert outcome.baseline
    was_read = page.baseline is not None
    is_heir = page.state == "duplicate" and facts.is_move_target
    is_elsewhere = outcome.alias_key != page.alias_key and outcome.target is not None
    read = replace(
        page,
        url=outcome.url,
        baseline=outcome.baseline,
        title=outcome.baseline.title,
        alias_key=outcome.alias_key,
        excused=False,
    )
    live = replace(read, state="live", reason=None, moved_to=None, orphan=False, found_on=())
    if not was_read:
        if facts.is_move_target:
            return Step(live, "arrived")
        return Step(live, "new", "page_new") if is_new(page) else Step(live, "baselined")
    # A page that the configuration names is told as moved, and still read where it now is.
    if is_elsewhere or (outcome.target and page.reason == "moved"):
        return _moved(read, outcome.target, target_is_new=is_elsewhere)
    if page.state in ("unwatched", "duplicate"):
        return Step(live, "arrived" if is_heir else "baselined")
    if page.orphan and not (facts.is_reached_again or page.named):
        return Step(read)
    if page.state == "missing":
        return Step(live, "restored", "page_restored")
    if facts.is_unreached:
        return _gone(replace(read, orphan=True), "not_discovered", facts)
    return Step(live, "baselined" if outcome.is_widened else None)


def _duplicate(page: Page, outcome: Outcome) -> Step:
    if baseline := outcome.baseline:
        page = replace(page, url=outcome.url, baseline=baseline, title=baseline.title)
    return Step(replace(unwatched(page), state="duplicate", moved_to=outcome.duplicate_of))


def _former_duplicate(page: Page, outcome: Outcome) -> Step:
    """It was no page, so it does not go missing or move."""
    if outcome.result == "gone":
        return Step(forgotten(page, "broken"), None, "link_broken")
    return Step(page if outcome.failure else forgotten(page, "unwatched"))


def _without_baseline(page: Page, outcome: Outcome) -> Step:
    if outcome.result == "no_room":
        waiting = replace(page, state="unwatched")
        return Step(waiting, "new", "page_new") if is_new(page) else Step(waiting)
    # Once it is seen to be absent, its arrival is news, whenever its link appeared.
    fresh = page.fresh or outcome.result == "gone"
    if page.named:
        return Step(replace(page, state="unread", fresh=fresh))
    if outcome.result in ("redirected", "no_document"):
        return Step(replace(page, state="skipped", moved_to=outcome.target))
    # A page that was there all along, as far as anything shows, and that the server cannot serve.
    is_expected = page.state in ("unread", "unwatched") and not page.fresh
    is_down = is_expected and (outcome.status or 0) >= HTTPStatus.INTERNAL_SERVER_ERROR
    if is_broken_link(outcome) and not is_down:
        is_news = page.fresh and page.state not in ("broken", "unwatched")
        led_to = page.moved_to if outcome.result == "failed" else None
        broken = replace(page, state="broken", fresh=fresh, moved_to=led_to)
        return Step(broken, None, "link_broken" if is_news else None)
    if page.state in ("broken", "skipped") and outcome.status is None:
        return Step(page)
    return Step(replace(page, state="unread", fresh=page.fresh and page.state != "unwatched"))


def is_new(page: Page) -> bool:
    """Whether its first answer is news. One that waited for room was told of then, or is old."""
    return page.state == "skipped" or (page.fresh and page.state in ("broken", "unread"))


def _moved(page: Page, target: str | None, target_is_new: bool) -> Step:
    moved = replace(page, state="missing", reason="moved", moved_to=target, orphan=False)
    if page.state == "missing" and (target == page.moved_to or not target_is_new):
        return Step(moved)
    return Step(moved, "missing", "page_moved")


def _gone(page: Page, reason: MissingReason | None, facts: RunFacts) -> Step:
    if facts.moved_to:
        return moved_by_content(page, facts.moved_to)
    if page.state != "missing":
        return Step(replace(page, state="missing", reason=reason), "missing", "page_missing")
    return Step(page if page.reason == "moved" else replace(page, reason=reason))


def _answer(page: Page) -> str:
    is_error = (page.status or 0) >= HTTPStatus.BAD_REQUEST
    return f"HTTP {page.status}" if is_error else 'A page that says "not found"'
