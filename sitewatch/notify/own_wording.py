"""A route's `subject` and `template`, written and sent, or else the reason why they were not."""

import html
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from sitewatch.config.model import Route
from sitewatch.config.templates import Unit, unit_of
from sitewatch.digest.contents import DigestEvent, noted_first
from sitewatch.events import KINDS, Event
from sitewatch.history.series import percent
from sitewatch.notify import escaping
from sitewatch.notify.message import (
    MAX_EVENTS,
    Channel,
    Text,
    alert_subject,
    fitted_subject,
    left_out,
    room_beside,
    subject_line,
)
from sitewatch.notify.sandbox import Rendered, TemplateFailed, Value, render
from sitewatch.notify.targets import Endpoint
from sitewatch.notify.transport import TooLarge, post_body
from sitewatch.wording.alerts import Alert, alerts_of, trimmed
from sitewatch.wording.events import headline
from sitewatch.wording.text import inert, one_line
from sitewatch.wording.verdicts import unanswered

if TYPE_CHECKING:
    from sitewatch.notify.service import Service

# Tried in turn until the message fits: how many lines of alerts, and how long a value may be.
_LINES = (MAX_EVENTS, 20, 8, 3, 1)
_VALUE_LIMITS = (None, 400)


@dataclass
class OwnWording:
    """What a route's templates make of one message's events."""

    route: Route
    entries: Sequence[DigestEvent]
    links: Mapping[str, str]  # to the captures, by `evidence_ref`
    unchecked: Sequence[str] = field(default_factory=list)  # for a digest
    failures: list[str] = field(default_factory=list)  # it adds a sentence for each
    failure: str = ""  # the last of them

    def subject(self) -> str | None:
        """None if the route has none, or it fails."""
        try:
            return self._subject(self.route.subject) if self.route.subject else None
        except TemplateFailed as error:
            self.note_failure("subject", error)
            return None

    def send(self, service: "Service", subject: str | None) -> bool:
        """False if the usual message is still to be sent. Raises `NotDelivered`."""
        if not self.route.template:
            return False
        try:
            service.send(partial(self.text, subject or alert_subject(self.entries)))
        except TemplateFailed as error:
            self.note_failure("template", error)
            return False
        return True

    def post(self, endpoint: Endpoint) -> Iterator[Sequence[DigestEvent]]:
        """Yields the events of each POST that arrived. The rest is still to be sent as usual."""
        try:
            yield from self._post(endpoint) if self.route.template else ()
        except TemplateFailed as error:
            self.note_failure("template", error)

    def beside_events(self) -> dict[str, str]:
        """What the usual body of a webhook gains."""
        more = {"subject": self.subject(), "template_error": self.failure}
        return {name: text for name, text in more.items() if text}

    def _post(self, endpoint: Endpoint) -> Iterator[Sequence[DigestEvent]]:
        for events, body in self.bodies(endpoint.url):
            try:
                post_body(endpoint, body)
            except TooLarge:
                if not (half := len(events) // 2):
                    raise TemplateFailed("even for one event, it got HTTP 413") from None
                for part in (events[:half], events[half:]):
                    yield from replace(self, entries=part)._post(endpoint)
            else:
                yield events

    def note_failure(self, key: str, error: TemplateFailed) -> None:
        reason = one_line(str(error), 200).rstrip(".")
        self.failure = f"The {key} of route {self.route.name!r} failed and was not used: {reason}."
        self.failures.append(self.failure)

    def _subject(self, source: str) -> str:
        """It counts the events that it does not speak of."""
        (rendered,) = self._render(source, "message", self._alerts)
        if not (news := escaping.as_text(rendered, "plain")):
            raise TemplateFailed("the subject came out empty")
        told = self._units(unit_of(source), self._alerts)[0]
        others = len(self.entries) - len(told)
        return subject_line(news, f" (+{others:,} more)" if others else "")

    def text(self, subject: str, channel: Channel) -> Text:
        """As many events as the channel has room for, weightiest first, and a count of the rest.

        Raises `TemplateFailed`, as does `bodies`.
        """
        source = self.route.template or ""
        subject, unit = fitted_subject(subject, channel), unit_of(source)
        is_html = escaping.is_html(source)
        for lines in _LINES:
            shown = trimmed(self._alerts, lines)
            outputs = self._render(source, unit, shown)
            for limit in _VALUE_LIMITS:
                parts = [_written(_cut(each, limit), channel, is_html) for each in outputs]
                if not all(parts):
                    raise TemplateFailed("it came out empty. To leave events out, use a filter")
                ending = self._ending(shown, channel)
                if is_html and channel.takes_html:
                    parts = [f"<div>{part}</div>" for part in parts]
                    ending = [f"<p>{html.escape(line)}</p>" for line in ending]
                body = "\n\n".join([*parts, *ending])
                has_few_lines = not channel.max_lines or body.count("\n") + 1 < channel.max_lines
                if channel.size(body) <= room_beside(subject, channel) and has_few_lines:
                    return Text(subject, body, is_html=is_html and channel.takes_html)
        raise TemplateFailed("even for one event, it is too long for this service")

    def bodies(self, url: str) -> list[tuple[list[DigestEvent], bytes]]:
        """The JSON of each POST to the webhook, after the events that it stands for."""
        source = self.route.template or ""
        unit = unit_of(source)
        bodies = [escaping.as_json(each, url) for each in self._render(source, unit, self._alerts)]
        return list(zip(self._units(unit, self._alerts), bodies, strict=True))

    @property
    def _alerts(self) -> list[Alert[DigestEvent]]:
        return alerts_of(self.entries, noted_first)

    @staticmethod
    def _units(unit: Unit, alerts: list[Alert[DigestEvent]]) -> list[list[DigestEvent]]:
        """The events of each output, in the order of `render`."""
        if unit == "alert":
            return [alert.events for alert in alerts]
        events = [event for alert in alerts for event in alert.events]
        return [events] if unit == "message" else [[event] for event in events]

    def _ending(self, shown: list[Alert[DigestEvent]], channel: Channel) -> list[str]:
        """What a template cannot leave unsaid."""
        rest = Counter(entry.site for entry in self.entries)
        rest -= Counter(entry.site for alert in shown for entry in alert.events)
        lines = list(left_out(rest, channel.markup))
        lines += [inert(self.failure, channel.markup)] if self.failure else []
        lines += filter(None, [unanswered(self.entries)])
        if self.unchecked and "unchecked" not in (self.route.template or ""):
            gaps = one_line(", ".join(self.unchecked), 300)
            lines.append(f"Could not be checked: {inert(gaps, channel.markup)}")
        return lines

    def _render(self, source: str, unit: Unit, alerts: list[Alert[DigestEvent]]) -> list[Rendered]:
        names = {"route": self.route.name, "unchecked": self.unchecked}
        return render(source, unit, {**names, "alerts": [self._alert(each) for each in alerts]})

    def _alert(self, alert: Alert[DigestEvent]) -> dict[str, Any]:
        lead = alert.lead
        return {
            "site": lead.site,
            "url": lead.source_url,
            "pages": lead.pages or list(dict.fromkeys(e.source_url for e in alert.events)),
            "headline": alert.gist(120),
            "priority": lead.priority,
            "when": alert.when,
            "capture_url": self.links.get(alert.capture or ""),
            "events": [self._event(event) for event in alert.events],
        }

    def _event(self, event: Event) -> dict[str, Any]:
        capture = event.evidence_ref or event.previous_evidence_ref
        return {name: getattr(event, name) for name in Event.__struct_fields__} | {
            "headline": headline(event, 400),
            "percent": percent(event),
            "capture_url": self.links.get(capture or ""),
        }


def is_worded(route: Route, event: Event) -> bool:
    """Whether a person gets it in the route's words. "Back in stock!" would misreport a fault."""
    is_trouble = KINDS[event.kind].group == "fault" or event.kind == "page_missing"
    return not is_trouble or event.kind in route.kinds


def _cut(rendered: Rendered, limit: int | None) -> Rendered:
    if limit is None:
        return rendered
    values = [
        value if len(value.text) <= limit else Value(value.text[:limit] + "…", value.json)
        for value in rendered.values
    ]
    return Rendered(rendered.literals, values)


def _written(rendered: Rendered, channel: Channel, is_html: bool) -> str:
    """A service that takes no HTML gets its text."""
    if not is_html:
        return escaping.as_text(rendered, channel.markup)
    if channel.takes_html:
        return escaping.as_html(rendered)
    from apprise.conversion import html_to_text

    text = Value(html_to_text(escaping.as_html(rendered)), "")  # type: ignore[no-untyped-call]
    return escaping.as_text(Rendered(["", ""], [text]), channel.markup)
