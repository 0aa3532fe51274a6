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
from sitewatch.notify.page_texts import PageTexts
from sitewatch.notify.targets import parcel_for, targets_of, wanted
from sitewatch.store import model_records
from sitewatch.store.database import Store
from sitewatch.wording.alerts import weight
from sitewatch.wording.text import count

_REASON = 200  # characters
# The reason comes first, so that the model has named the topic before it decides.
_TASK = (
    f'{PREAMBLE} "focus" says what the reader cares about. For each change, give a reason: say in'
    " a few plain words, in the language of the focus, what its topic is. Then say whether that"
    " topic clearly fits the focus. Most changes do not. Answer with JSON alone:"
    ' {"verdicts": [{"id": <number>, "reason": <text>, "fits": <true or false>}]}.'
)


class _Verdict(Struct):
    id: int
    fits: bool
    reason: str = ""


class _Answer(Struct):
    verdicts: list[_Verdict]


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
    verdict = record(
        id={"type": "integer", "enum": numbers},
        reason={"type": "string", "maxLength": _REASON},
        fits={"type": "boolean"},
    )
    size = {"minItems": len(numbers), "maxItems": len(numbers)}
    return record(verdicts={"type": "array", "items": verdict, **size})


def _read(question: Question, content: str) -> list[tuple[Event, str]]:
    """The events that fit, each with its reason."""
    return [
        (numbered(question.events, verdict.id), plain(verdict.reason, question.text, _REASON))
        for verdict in decoded(content, _Answer).verdicts
        if verdict.fits
    ]


def _raise(
    store: Store, config: Config, site: Site, reasons: list[tuple[Event, str]], now: datetime
) -> None:
    """Raises each event, and owes it to the targets that only now want it. None loses it."""
    by_run = defaultdict(list)
    for event, reason in reasons:
        if run_id := model_records.raise_priority(store, event, reason):
            by_run[run_id].append(event)
    targets, texts = targets_of(config.routes), PageTexts(store, config)
    for run_id, events in by_run.items():
        served = {
            (target.fingerprint, target.route.when, event.id)
            for target in targets
            for event in wanted(target.route, site, events, texts)
        }
        raised = [replace(event, priority="high", model_verdict="raised") for event in events]
        for target in targets:
            if new := [
                event
                for event in wanted(target.route, site, raised, texts)
                if (target.fingerprint, target.route.when, event.id) not in served
            ]:
                queries.save(store, [parcel_for(target, run_id, new, now)])
