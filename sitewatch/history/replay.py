"""What today's rules would have reported over stored history. It only reads."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from sitewatch.config.model import Config, Site
from sitewatch.events import Event
from sitewatch.history.replay_lines import Replay
from sitewatch.history.replay_page import PageReplay
from sitewatch.history.replay_record import Record, urls_of
from sitewatch.history.stepwise import Stepwise, to_the_end
from sitewatch.history.versions import one_page
from sitewatch.sitewide.events import MANY_PAGES, content_events
from sitewatch.sitewide.outcome import Outcome
from sitewatch.sitewide.state import Page
from sitewatch.store import history, journal, pages
from sitewatch.store.database import Store
from sitewatch.store.lookup import looks_like_url
from sitewatch.urls import address_of

_NOT_SEEN = "today's rules leave it out, or report it in another form"


def replay_named(
    config: Config, store: Store, targets: Sequence[str], site: str | None, since: str | None
) -> list[Replay]:
    """Each target is a site's name, a URL or a `doc_id`. With none: `site`, or every site."""
    names = [each.name for each in config.sites]
    found = []
    for text in targets or ([config.site(site).name] if site else names):
        is_page = text not in names and (looks_like_url(text) or pages.by_id(store, text))
        page = one_page(config, store, text, site) if is_page else None
        found.append(
            replay(store, config.site(page.site if page else text), page=page, since=since)
        )
    return found


def replay(
    store: Store, site: Site, *, page: Page | None = None, since: str | None = None
) -> Replay:
    """`site` may hold rules that are not written yet. `since` is a stamp."""
    return to_the_end(replaying(store, site, page=page, since=since or ""))


def replaying(store: Store, site: Site, *, page: Page | None, since: str = "") -> Stepwise[Replay]:
    """A step is one stored change. For one page, no query stays open from one step to the next."""
    result, record = Replay(site=site.name), Record(store, site.name)
    by_run: dict[str, list[Outcome]] = defaultdict(list)
    urls: dict[str, set[str]] = defaultdict(set)  # of the pages asked for, by run
    chosen = (
        _with_peers(store, site, page)
        if page
        else history.pages_with_a_past(store, site.name, since)
    )
    for each in chosen:
        past = PageReplay(store, site, each, record)
        steps = []
        for step in past.steps(since):
            steps.append(step)
            by_run[step.run_id].append(step.outcome)
            yield
        if page is None or each.doc_id == page.doc_id:
            for step in steps:
                urls[step.run_id].add(step.url)
            result.pages += bool(steps)
            result.versions += len(steps)
            result.faults += past.faults.values()
    for run_id, asked in urls.items():
        today = (event for event, _ in content_events(site.name, by_run[run_id]))
        _sort_into(result, record.of_run(run_id), today, asked)
    for events in (result.kept, result.silenced, result.new):
        events.sort(key=lambda event: event.observed_at)
    return result


def _with_peers(store: Store, site: Site, page: Page) -> list[Page]:
    """The page, and enough of those that shared an edit with it to make that one event again."""
    keys = {
        address_of(url, site.ignore_params).key
        for version in journal.versions_of(store, page.doc_id)
        for event in history.edits_in(store, version)
        for url in (event.pages or ())[:MANY_PAGES]
    }
    peers = filter(None, (pages.find(store, site.name, key) for key in keys))
    return sorted({p.key: p for p in (*peers, page)}.values(), key=lambda each: each.key)


def _sort_into(result: Replay, then: list[Event], today: Iterable[Event], urls: set[str]) -> None:
    """Set one run's recorded events against its replayed ones, as far as they concern `urls`."""
    reported: dict[object, list[Event]] = defaultdict(list)
    for event in then:
        if not event.muted and (on := urls.intersection(urls_of(event))):
            reported[_identity(event, on)].append(event)
    muted = []
    for event in today:
        on = urls.intersection(urls_of(event))
        if on and event.muted:
            muted.append(event)
        elif twins := reported.get(_identity(event, on)):
            result.kept.append(twins.pop(0))
        elif on:
            result.new.append(event)
    reasons = {(url, *_values(e)): e.muted for e in muted for url in urls_of(e)}
    for event in (event for twins in reported.values() for event in twins):
        found = filter(None, (reasons.get((url, *_values(event))) for url in urls_of(event)))
        result.silenced.append(replace(event, muted=next(found, _NOT_SEEN)))


def _identity(event: Event, urls: set[str]) -> object:
    return event.region, *_values(event), frozenset(urls)


def _values(event: Event) -> tuple[str | None, str | None]:
    return event.previous_value, event.current_value
