"""Has each site's part of a digest summarised. digest/summaries.py reads what is stored here."""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec import Struct

from sitewatch.clock import Clock
from sitewatch.config.model import Config
from sitewatch.events import Event
from sitewatch.language_model.answers import Unanswered, decoded, numbered, plain
from sitewatch.language_model.client import Client, record
from sitewatch.language_model.material import PREAMBLE, Question, questions
from sitewatch.store import model_records
from sitewatch.store.database import Store
from sitewatch.store.model_records import Sentence, Summary
from sitewatch.wording.alerts import weight
from sitewatch.wording.text import count

_SENTENCES = 3
_SENTENCE = 300  # characters
_TASK = (
    f"{PREAMBLE} Sum up for a busy reader what changed, in one to three short sentences, the most"
    ' important first. A "focus" says what the reader cares about, and in which language. State'
    " only what the changes show, as plain text without links. With each sentence, give the ids"
    " of the changes that it tells of. Answer with JSON alone:"
    ' {"sentences": [{"ids": [<number>], "text": <text>}]}.'
)


class _Sentence(Struct):
    ids: list[int]
    text: str


class _Answer(Struct):
    sentences: list[_Sentence]


def summarize(config: Config, clock: Clock, digests: Iterable[Sequence[Event]]) -> list[str]:
    """Stores the summaries that digests of these events lack. Returns a sentence if any failed."""
    assert config.model
    failure, failed = None, set()
    with Store(config.data) as store:
        client = Client(store, config, clock)
        for events in digests:
            newest = sorted(events, key=lambda event: event.observed_at, reverse=True)
            ranked = sorted(newest, key=weight)
            for site in config.sites:
                own = model_records.sendable(store, site, ranked)
                if not own or model_records.summary_of(store, site.name, own):
                    continue
                question = next(questions(site, own, client.concealer))
                read = partial(_read, question)
                try:
                    sentences = client.ask(_TASK, question.text, _schema(question), read)
                except Unanswered as error:
                    failure = error
                    failed.add(site.name)
                    continue
                summary = Summary(
                    site=site.name,
                    model=config.model.name,
                    sentences=sentences,
                    events_left_out=len(own) - len(question.events),
                )
                model_records.save_summary(store, summary, own)
    if not failed:
        return []
    return [f"The model gave no summary of {count(len(failed), 'site')}: {failure}."]


def _schema(question: Question) -> object:
    numbers = list(range(1, len(question.events) + 1))
    number = {"type": "integer", "enum": numbers}
    sentence = record(
        ids={"type": "array", "items": number, "minItems": 1, "maxItems": len(numbers)},
        text={"type": "string", "maxLength": _SENTENCE},
    )
    most = min(_SENTENCES, len(numbers))
    return record(sentences={"type": "array", "items": sentence, "minItems": 1, "maxItems": most})


def _read(question: Question, content: str) -> tuple[Sentence, ...]:
    sentences = decoded(content, _Answer).sentences[:_SENTENCES]
    if not sentences or not all(sentence.ids for sentence in sentences):
        raise Unanswered("its answer did not say which changes it tells of")
    return tuple(
        Sentence(
            plain(sentence.text, question.text, _SENTENCE),
            tuple(numbered(question.events, number).id for number in dict.fromkeys(sentence.ids)),
        )
        for sentence in sentences
    )
