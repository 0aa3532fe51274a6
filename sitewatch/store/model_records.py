"""What is stored for the language model: its verdicts, its summaries, and the calls to it."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from sitewatch.clock import stamp
from sitewatch.config.model import Site
from sitewatch.events import KINDS, Event
from sitewatch.sitewide.privacy import is_signed_in, is_withheld
from sitewatch.store.database import Store

BUDGET_PERIOD = timedelta(hours=24)
_AMONG = "id IN (SELECT value FROM json_each(?))"


class Sentence(Struct, frozen=True):
    """A sentence of a model's summary, and the events that it tells of."""

    text: str
    event_ids: tuple[str, ...]


class Summary(Struct, frozen=True, kw_only=True):
    """What a language model made of one site's events in a digest."""

    site: str
    model: str
    sentences: tuple[Sentence, ...]
    events_left_out: int  # the least important, for which the question had no room


class Call(Struct, frozen=True):
    at: str
    failure: str | None


def _ids(events: Iterable[Event]) -> str:
    return json.dumps(sorted(event.id for event in events))


# Events


def mark_new(store: Store, site: Site, events: Sequence[Event], *, has_model: bool) -> None:
    """In the transaction that records them: notes which are private, and which await a verdict."""
    if not events:
        return
    if is_signed_in(site):
        store.execute(f"UPDATE event_log SET signed_in = 1 WHERE {_AMONG}", [_ids(events)])
    if has_model and site.focus:
        raisable = (e for e in sendable(store, site, events) if e.priority != "high")
        sql = f"UPDATE event_log SET model_verdict = 'pending' WHERE {_AMONG}"
        store.execute(sql, [_ids(raisable)])


def sendable(store: Store, site: Site, events: Iterable[Event]) -> list[Event]:
    """Those of the events that are news of this site, and that the model may see.

    What was read while signed in stays private after the login has left the configuration.
    """
    news = [e for e in events if e.site == site.name and KINDS[e.kind].group != "fault"]
    if site.has_own_focus or not news:
        return news
    if is_withheld(site):
        return []
    sql = f"SELECT id FROM event_log WHERE signed_in AND {_AMONG}"
    private = set(store.column(sql, [_ids(news)]))
    return [event for event in news if event.id not in private]


def pending(store: Store) -> list[Event]:
    """The events that await a verdict, also those of a run that was killed."""
    sql = "SELECT * FROM event_log WHERE model_verdict = 'pending' ORDER BY seq"
    return list(store.rows(Event, sql))


def raise_priority(store: Store, event: Event, reason: str) -> str | None:
    """Returns the id of the event's run, or None if the event already had its verdict."""
    sql = """UPDATE event_log SET priority = 'high', model_verdict = 'raised', model_reason = ?
        WHERE id = ? AND model_verdict = 'pending'"""
    if not store.execute(sql, [reason, event.id]).rowcount:
        return None
    return str(store.value("SELECT run_id FROM event_log WHERE id = ?", [event.id]))


def settle(store: Store, events: Iterable[Event], *, is_answered: bool) -> None:
    """Leaves the priority as it is, of those that still await a verdict."""
    sql = f"UPDATE event_log SET model_verdict = ? WHERE {_AMONG} AND model_verdict = 'pending'"
    store.execute(sql, ["not_raised" if is_answered else "unanswered", _ids(events)])


# Summaries


def summary_of(store: Store, site: str, events: Iterable[Event]) -> Summary | None:
    """The summary of just these events, so that it tells a route nothing past its filters."""
    sql = "SELECT * FROM summaries WHERE site = ? AND event_ids = ?"
    return store.row(Summary, sql, [site, _ids(events)])


def save_summary(store: Store, summary: Summary, events: Sequence[Event]) -> None:
    """One that another process has stored meanwhile stays."""
    with store.transaction():
        if not summary_of(store, summary.site, events):
            store.put("summaries", [summary], event_ids=_ids(events))


# Calls


def calls_made(store: Store, now: datetime) -> int:
    """How many count against the budget. One far in the future came from a wrong clock."""
    sql = "SELECT count(*) FROM model_calls WHERE at > ? AND at < ?"
    return int(store.value(sql, [stamp(now - BUDGET_PERIOD), stamp(now + BUDGET_PERIOD)]))


def begin_call(store: Store, budget: int, now: datetime) -> int | None:
    """Counts a call before it is made, so that a crash forgets none. None if there is no room."""
    with store.transaction():
        if calls_made(store, now) >= budget:
            return None
        store.execute("DELETE FROM model_calls WHERE at <= ?", [stamp(now - BUDGET_PERIOD)])
        sql = "INSERT INTO model_calls (at, failure) VALUES (?, 'no answer has come')"
        return store.execute(sql, [stamp(now)]).lastrowid


def end_call(store: Store, number: int, failure: str | None) -> None:
    store.execute("UPDATE model_calls SET failure = ? WHERE id = ?", [failure, number])


def last_call(store: Store, *, failed: bool = False) -> Call | None:
    """The latest call, or the latest that failed."""
    sql = "SELECT * FROM model_calls WHERE failure IS NOT NULL OR NOT ? ORDER BY id DESC LIMIT 1"
    return store.row(Call, sql, [failed])
