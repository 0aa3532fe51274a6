"""Calls to an OpenAI-compatible API, within the budget and one allowance of time for them all."""

from collections.abc import Callable
from http import HTTPStatus
from time import monotonic
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct
from requests import PreparedRequest

from sitewatch.clock import Clock
from sitewatch.config.model import Config
from sitewatch.config.network import use_network_settings
from sitewatch.config.secrets import Secrets
from sitewatch.errors import ConfigError
from sitewatch.language_model.answers import Unanswered
from sitewatch.language_model.material import concealer_for
from sitewatch.notify.transport import NotDelivered, failure_for_status, new_session, with_deadline
from sitewatch.store import model_records
from sitewatch.store.database import Store

T = TypeVar("T")

_ENDPOINT = "/chat/completions"
_MOST_BYTES = 1_000_000  # of an answer
_ABOUT_THE_QUESTION = (400, 413, 422)  # another question may still be taken
_HINTS = {
    400: "check its `name`, and the server's log",
    401: "check its `key`",
    403: "check its `key`",
    404: "check its `name`, and its `url`, which mostly ends in /v1",
    429: "its rate limit or quota is reached",
}


class _Message(Struct):
    content: str


class _Choice(Struct):
    message: _Message


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]


class _Refused(Unanswered):
    """The server works, but did not take this request."""


def record(**properties: object) -> dict[str, object]:
    """The JSON Schema of an object with just these properties, as strict servers want it."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


class Client:
    """The calls of one run or digest. Once the server has failed, it gets no further one.

    Use it outside any transaction, and without the store's turn.
    """

    def __init__(self, store: Store, config: Config, clock: Clock) -> None:
        assert config.model
        use_network_settings(config.folder)
        self._store, self._model, self._clock = store, config.model, clock
        self._secrets = Secrets(config.folder)
        self.concealer = concealer_for(config, self._secrets)
        self.stopped: str | None = None  # why no further call is made
        self._seconds_left = self._model.timeout
        self._takes_options = True

    def ask(self, task: str, question: str, schema: object, read: Callable[[str], T]) -> T:
        """What `read` makes of the answer. Raises `Unanswered`, as `read` may."""
        messages = [{"role": "system", "content": task}, {"role": "user", "content": question}]
        request = {"model": self._model.name, "messages": messages}
        if self._takes_options:
            form = {"name": "answer", "strict": True, "schema": schema}
            options = {
                "temperature": 0,
                "response_format": {"type": "json_schema", "json_schema": form},
            }
            try:
                return self._call(request | options, read)
            except _Refused:  # some servers take no schema, and some models no temperature
                self._takes_options = False
        return self._call(request, read)

    def _call(self, request: dict[str, Any], read: Callable[[str], T]) -> T:
        if self.stopped:
            raise Unanswered(self.stopped)
        try:
            url, key = map(self._secrets.resolve, (self._model.url, self._model.key or ""))
        except ConfigError as error:
            raise self._stop(str(error).rstrip(".")) from None
        if self._seconds_left <= 0:
            raise self._stop(self._too_slow)
        number = model_records.begin_call(self._store, self._model.budget, self._clock())
        if number is None:
            raise self._stop(f"its `budget` of {self._model.budget:,} in 24 hours is used up")
        try:
            # A server may repeat the key.
            answer = read(self.concealer.text(self._complete(url, key, request)))
        except Unanswered as failure:
            model_records.end_call(self._store, number, str(failure))
            raise
        model_records.end_call(self._store, number, None)
        return answer

    def _complete(self, url: str, key: str, request: dict[str, Any]) -> str:
        """The text of the model's answer."""
        seconds, started = self._seconds_left, monotonic()
        answers: list[tuple[int, bytes]] = []
        try:
            with_deadline(lambda: answers.append(_post(url, key, request, seconds)), seconds)
        except NotDelivered as failure:
            is_late = monotonic() - started >= seconds
            raise self._stop(self._too_slow if is_late else str(failure)) from None
        self._seconds_left -= monotonic() - started
        status, body = answers[0]
        if status != HTTPStatus.OK:
            reason = "; ".join(filter(None, [str(failure_for_status(status)), _HINTS.get(status)]))
            raise _Refused(reason) if status in _ABOUT_THE_QUESTION else self._stop(reason)
        try:
            return msgspec.json.decode(body, type=_Completion).choices[0].message.content
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise Unanswered("its answer was no chat completion; check its `url`") from None

    @property
    def _too_slow(self) -> str:
        return f"it took longer than its `timeout` of {self._model.timeout:g} s"

    def _stop(self, reason: str) -> Unanswered:
        self.stopped = reason
        return Unanswered(reason)


def _post(url: str, key: str, request: dict[str, Any], seconds: float) -> tuple[int, bytes]:
    """The answer's status and body. A redirect is not followed: the key and text go to `url`."""

    def with_key(prepared: PreparedRequest) -> PreparedRequest:
        prepared.headers["Authorization"] = f"Bearer {key}"
        return prepared

    parts = urlsplit(url)
    path = parts.path.rstrip("/").removesuffix(_ENDPOINT) + _ENDPOINT
    with (
        new_session() as session,
        session.post(
            parts._replace(path=path).geturl(),
            json=request,
            auth=with_key if key else None,  # as a header, it would give way to a .netrc
            timeout=seconds,
            allow_redirects=False,
            stream=True,
        ) as answer,
    ):
        body = b""
        for piece in answer.iter_content(65_536):
            body += piece
            if len(body) > _MOST_BYTES:
                raise NotDelivered("its answer was longer than 1 MB")
        return answer.status_code, body
