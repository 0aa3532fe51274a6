"""Raises the events that fit their site's `focus`.

They are already stored and in the outbox, so nothing that happens here can lose one.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from sitewatch.clock import Clock
from sitewatch.config.model import Config, Site
from sitewatch.events import Event
from sitewatch.language_model.answers import Unanswered, decoded, numbered, plain
from sitewatch.language_model.client import Client, record
from sitewatch.language_model.material import PREAMBLE, Question, questions
from sitewatch.notify import queries
from sitewatch.notify.targets import parcel_for, targets_of, wanted
from sitewatch.store import model_records
from sitewatch.store.database import Store
from sitewatch.wording.alerts import weight
from sitewatch.wording.text import count

_REASON = 200  # characters
_TASK = (
    f'{PREAMBLE} "focus" says what the reader cares about. List only the changes that are clearly'
    " about that; often there is none. Give each a reason of one short sentence, in the language"
    " of the focus, as plain text without links. Answer with JSON alone:"
    ' {"matches": [{"id": <number>, "reason": <text>}]}, or {"matches": []}.'
)


class _Match(Struct):
    id: int
    reason: str


class _Answer(Struct):
    matches: list[_Match]


def judge(store: Store, config: Config, clock: Clock) -> list[str]:
    """Gives each pending event its verdict. Returns a sentence if any went unanswered."""
    client, waiting = Client(store, config, clock), model_records.pending(store)
    failure, answered = None, 0
    for site, question in _in_turns(store, config, client, waiting):
        try:
            reasons = client.ask(_TASK, question.text, _schema(question), partial(_read, question))
        except Unanswered as error:
            failure = error
            if client.stopped:
                break
            continue
        with store.transaction():
            _raise(store, config, site, reasons, clock())
            model_records.settle(store, question.events, is_answered=True)
        answered += len(question.events)
    model_records.settle(store, waiting, is_answered=False)
    if not failure:
        return []
    events = count(len(waiting) - answered, "event")
    return [f"The model gave no verdict on {events}: {failure}. The news goes out without it."]


def _in_turns(
    store: Store, config: Config, client: Client, waiting: list[Event]
) -> Iterator[tuple[Site, Question]]:
    """A question of each site in turn, so that a busy site leaves the others time and budget."""
    ranked = sorted(waiting, key=weight)
    turns = [
        (site, questions(site, model_records.sendable(store, site, ranked), client.concealer))
        for site in config.sites
        if site.focus
    ]
    while turns:
        site, rest = turns.pop(0)
        if question := next(rest, None):
            turns.append((site, rest))
            yield site, question


def _schema(question: Question) -> object:
    numbers = list(range(1, len(question.events) + 1))
    match = record(
        id={"type": "integer", "enum": numbers}, reason={"type": "string", "maxLength": _REASON}
    )
    return record(matches={"type": "array", "items": match, "maxItems": len(numbers)})


def _read(question: Question, content: str) -> list[tuple[Event, str]]:
    return [
        (numbered(question.events, match.id), plain(match.reason, question.text, _REASON))
        for match in decoded(content, _Answer).matches
    ]


def _raise(
    store: Store, config: Config, site: Site, reasons: list[tuple[Event, str]], now: datetime
) -> None:
    """Raises each event, and owes it to the targets that only now want it. None loses it."""
    by_run = defaultdict(list)
    for event, reason in reasons:
        if run_id := model_records.raise_priority(store, event, reason):
            by_run[run_id].append(event)
    targets = targets_of(config.routes)
    for run_id, events in by_run.items():
        served = {
            (target.fingerprint, target.route.when, event.id)
            for target in targets
            for event in wanted(target.route, site, events)
        }
        raised = [replace(event, priority="high") for event in events]
        for target in targets:
            if new := [
                event
                for event in wanted(target.route, site, raised)
                if (target.fingerprint, target.route.when, event.id) not in served
            ]:
                queries.save(store, [parcel_for(target, run_id, new, now)])
