"""A message for a person: its subject carries the news, and its body fits the channel."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from msgspec import Struct

from sitewatch.digest.contents import Digest, DigestEvent, newest_first, noted_first
from sitewatch.digest.overview import overviews
from sitewatch.digest.summaries import model_gaps
from sitewatch.history.series import percent
from sitewatch.wording.alerts import Alert, alerts_of, trimmed
from sitewatch.wording.text import Markup, count, inert, inert_url, one_line
from sitewatch.wording.verdicts import raised, unanswered

MAX_EVENTS = 50
_SUBJECT = 140  # characters
# Characters of each value, tried in turn. At the last, an event loses its link, time and capture.
_TERSE = 40
_VALUE_LIMITS = (400, 120, _TERSE)
_SITES_NAMED = 3  # in the line on what was left out
_EVENTS_NAMED = 3  # after a sentence of a model's summary
_SLACK = 16  # what Apprise puts between a subject and a body


def utf8_size(text: str) -> int:
    return len(text.encode())


class Channel(Struct, frozen=True, kw_only=True):
    """What a service can show, and how much."""

    markup: Markup
    room: int  # for the subject and the body together
    size: Callable[[str], int] = utf8_size  # how much of the room a text takes
    subject_room: int  # 0: the subject becomes the body's first line
    max_lines: int = 0  # 0: any number
    takes_html: bool = False


class Text(Struct, frozen=True):
    subject: str
    body: str
    # For each block of the body that is an alert: the events that it shows.
    blocks: dict[str, list[DigestEvent]] = {}
    is_html: bool = False


def alert(
    entries: Sequence[DigestEvent],
    channel: Channel,
    links: Mapping[str, str],
    subject: str | None = None,
    closing: str = "",
) -> Text:
    """The message for a run's events. `links` lead to their captures, by `evidence_ref`."""
    closing = " ".join(filter(None, [closing, unanswered(entries)]))
    return _fitted(subject or alert_subject(entries), closing, [], entries, channel, links)


def digest_message(digest: Digest, channel: Channel, subject: str | None = None) -> Text:
    """The digest for a channel that takes no HTML."""
    sites = overviews(digest)
    # The alerts follow, so the opening does not name them. If it is cut, the totals go first.
    opening = [f"Note on {on}: {one_line(note.text, 300)}" for on, note in digest.opening_notes]
    opening += [f"On {each.site}: {line}" for each in sites for line in each.announcements]
    opening += [f"On {each.site}: {each.totals}" for each in sites]
    opening += _summary_lines(digest)
    closing = model_gaps(digest)
    if gaps := gaps_named(digest):
        named = "Could not be checked: " + one_line(", ".join(gaps), 300)
        closing = f"{named}. {closing}" if closing else named
    subject = subject or digest_subject(digest)
    return _fitted(
        subject, closing, opening, newest_first(digest.entries), channel, digest.captures
    )


def _summary_lines(digest: Digest) -> Iterator[str]:
    """Each sentence has its own mark, since the opening may be cut anywhere."""
    for summary in digest.summaries:
        site = one_line(summary.site, 60)
        yield from (
            f"Note on {site}: {one_line(n.text, 300)}" for n in digest.notes_on(summary.site)
        )
        for sentence in summary.sentences:
            events = [digest.event_links.get(id, f"event {id[:8]}") for id in sentence.event_ids]
            named = ", ".join(events[:_EVENTS_NAMED]) + ", …" * (len(events) > _EVENTS_NAMED)
            yield f"A model on {site}: {sentence.text} ({named})"


def gaps_named(digest: Digest) -> list[str]:
    """What could not be checked, such as "acme (blocked)"."""
    return list(dict.fromkeys(f"{gap.site} ({gap.label})" for gap in digest.unchecked))


def digest_subject(digest: Digest) -> str:
    news = "no changes, but not all could be checked"
    if digest.entries:
        news = alert_subject(digest.standing)
    elif digest.announcements:
        first = digest.announcements[0]
        news = subject_line(f"{first.site}: new in the {first.place}: {first.text}")
    return _cut(f"Digest: {news}", _SUBJECT + 20)


def alert_subject(entries: Sequence[DigestEvent]) -> str:
    """Such as "acme: Team plan price $249 → $299 (+2 more)"."""
    alerts = alerts_of(entries, noted_first)
    others = sum(len(each.lines) for each in alerts) - 1
    more = f" (+{others:,} more)" if others else ""
    return subject_line(f"{alerts[0].lead.site}: {alerts[0].gist(50)}", more)


def subject_line(news: str, more: str = "") -> str:
    """The news as a mail's header can hold it, with `more` uncut at its end."""
    # Some mail libraries pass "=?…?=" on as an encoded word, which can hold a line break.
    return one_line(news, _SUBJECT - len(more)).replace("=?", "= ?") + more


def fitted_subject(subject: str, channel: Channel) -> str:
    """The subject as text, at the length that the channel allows."""
    subject = _cut(inert(subject, channel.markup), channel.subject_room or 999)
    return _cut(subject, channel.room * 3 // 5, channel.size)


def room_beside(subject: str, channel: Channel) -> int:
    """What a fitted subject leaves for the body."""
    return channel.room - channel.size(subject) - _SLACK


def _fitted(
    subject: str,
    closing: str,
    opening: list[str],
    entries: Sequence[DigestEvent],
    channel: Channel,
    links: Mapping[str, str],
) -> Text:
    """As many events as the channel has room for, weightiest first, and a count of the rest."""
    markup, size = channel.markup, channel.size
    subject = fitted_subject(subject, channel)
    room = room_beside(subject, channel)
    alerts, by_site = alerts_of(entries, noted_first), Counter(entry.site for entry in entries)
    endings = [_cut(inert(closing, markup), room // 3, size)] if closing else []
    head = _cut(_joined((inert(line, markup) for line in opening), markup), room // 2, size)
    most = trimmed(alerts, MAX_EVENTS)
    # Fewer events before shorter ones, as long as some are left.
    for limit in _VALUE_LIMITS:
        start = [head] if head and limit > _TERSE else []
        for lines in range(sum(len(each.lines) for each in most) or 1, 0, -1):
            shown = trimmed(most, lines)
            blocks = [_block(each, limit, markup, links) for each in shown]
            rest = by_site - Counter(entry.site for each in shown for entry in each.events)
            body = "\n\n".join([*start, *blocks, *left_out(rest, markup), *endings])
            has_few_lines = body.count("\n") + 1 < (channel.max_lines or room)
            if size(body) <= room and has_few_lines:
                lines_of = {block: each.lines for block, each in zip(blocks, shown, strict=True)}
                return Text(subject, body, lines_of)
    total = f"{count(len(entries), 'event')}: see sitewatch events." if entries else ""
    return Text(subject, _cut(" ".join([total, *endings]).strip(), room, size))


def _block(alert: Alert[DigestEvent], limit: int, markup: Markup, links: Mapping[str, str]) -> str:
    """One alert's lines, with each value cut to `limit`."""
    site = inert(one_line(alert.lead.site, 60), markup)
    lines = []
    for entry in alert.lines:
        first, *more = (inert(line, markup) for line in _event_lines(alert, entry, limit))
        lines.append(f"• {first}" if limit > _TERSE else f"• {site}: {first}")
        lines += [f"  {line}" for line in more]
    if limit > _TERSE:
        lines.insert(0, f"On {site}: {inert_url(alert.lead.source_url)}{alert.other_pages}")
        lines.append(f"Seen {alert.when}")
        if ref := alert.capture:
            lines.append(f"Capture: {links.get(ref) or f'no. {ref[:12]}'}")
    return _joined(lines, markup)


def _event_lines(alert: Alert[DigestEvent], entry: DigestEvent, limit: int) -> Iterator[str]:
    trend = entry.series.trend if entry.series else None
    remarks = ", ".join(filter(None, [percent(entry), trend]))
    news = alert.headline(entry, limit) + (f" ({remarks})" if remarks else "")
    if entry.conclusion:
        yield one_line(entry.conclusion, 2 * limit)
    # A page's own text could format at the start of a line.
    yield f"In {news}" if entry.conclusion else news
    if entry.decision:
        yield f"Touches: {one_line(entry.decision, limit)}"
    for each in alert.events if alert.moves else [entry]:
        yield from (f"Note: {one_line(note.text, limit)}" for note in each.notes)
    if reason := raised(entry, limit):
        yield reason


def _joined(lines: Iterable[str], markup: Markup) -> str:
    return ("  \n" if markup == "markdown" else "\n").join(lines)


def left_out(sites: Counter[str], markup: Markup) -> Iterator[str]:
    """A line that counts each site's events that had no room, if there are any."""
    if sites:
        named = ", ".join(
            f"{one_line(site, 30)} {n:,}" for site, n in sites.most_common(_SITES_NAMED)
        )
        which = f" ({named}{', …' if len(sites) > _SITES_NAMED else ''})" if len(sites) > 1 else ""
        more = count(sites.total(), "more event")
        yield f"…and {more}{inert(which, markup)}. List all with: sitewatch events"


def _cut(text: str, room: int, size: Callable[[str], int] = utf8_size) -> str:
    """The text, ended with an ellipsis if its `size` is over `room`."""
    if size(text) <= room:
        return text
    too_long = bisect(range(len(text)), room, key=lambda end: size(text[:end] + "…"))
    return text[: max(too_long - 1, 0)].rstrip("\\ ") + "…"
