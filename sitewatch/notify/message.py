"""A message for a person: its subject carries the news, and its body fits the channel."""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec import Struct

from sitewatch.digest.contents import Digest, DigestEvent, by_weight, newest_first
from sitewatch.history.series import percent
from sitewatch.wording.events import both_values, headline, when
from sitewatch.wording.text import Markup, count, inert, inert_url, one_line

MAX_EVENTS = 50
_SUBJECT = 140  # characters
# Characters of each value, tried in turn. At the last, an event loses its link, time and capture.
_TERSE = 40
_VALUE_LIMITS = (400, 120, _TERSE)
_SITES_NAMED = 3  # in the line on what was left out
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


class Text(Struct, frozen=True):
    subject: str
    body: str


def alert(entries: Sequence[DigestEvent], channel: Channel, links: Mapping[str, str]) -> Text:
    """The message for a run's events. `links` lead to their captures, by `evidence_ref`."""
    return _fitted(_news(entries), "", [], entries, channel, links)


def digest_message(digest: Digest, channel: Channel) -> Text:
    """The digest for a channel that takes no HTML."""
    opening = [
        f"Note on {note.layer}: {one_line(note.text, 300)}"
        for layer in digest.layers
        for note in layer.notes
    ]
    closing = ""
    if gaps := digest.unchecked:
        named = (f"{gap.site} ({gap.label})" for gap in gaps)
        closing = "Could not be checked: " + one_line(", ".join(dict.fromkeys(named)), 300)
    subject = digest_subject(digest)
    return _fitted(
        subject, closing, opening, newest_first(digest.entries), channel, digest.captures
    )


def digest_subject(digest: Digest) -> str:
    entries = newest_first(digest.entries)
    news = _news(entries) if entries else "no changes, but not all could be checked"
    return _cut(f"Digest: {news}", _SUBJECT + 20)


def _news(entries: Sequence[DigestEvent]) -> str:
    """Such as "acme: Team plan price $249 → $299 (+2 more)"."""
    first = by_weight(entries)[0]
    if first.kind == "changed":
        news = "{} {} → {}".format(one_line(first.region, 50), *both_values(first, 36))
    else:
        news = headline(first, 50)
    more = f" (+{len(entries) - 1:,} more)" if len(entries) > 1 else ""
    # Some mail libraries pass "=?…?=" on as an encoded word, which can hold a line break.
    return one_line(f"{first.site}: {news}", _SUBJECT - len(more)).replace("=?", "= ?") + more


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
    subject = _cut(inert(subject, markup), channel.subject_room or 999)
    subject = _cut(subject, channel.room * 3 // 5, size)
    room = channel.room - size(subject) - _SLACK
    ranked = by_weight(entries)
    endings = [_cut(inert(closing, markup), room // 3, size)] if closing else []
    # Fewer events before shorter ones, as long as some are left.
    for limit in _VALUE_LIMITS:
        head = [inert(line, markup) for line in opening if limit > _TERSE]
        blocks = [_block(entry, limit, markup, links) for entry in ranked[:MAX_EVENTS]]
        for shown in range(len(blocks), 0, -1):
            body = "\n\n".join(
                [*head, *blocks[:shown], *_left_out(ranked[shown:], markup), *endings]
            )
            has_few_lines = body.count("\n") + 1 < (channel.max_lines or room)
            if size(body) <= room and has_few_lines:
                return Text(subject, body)
    rest = f"{count(len(ranked), 'event')}: see sitewatch events." if ranked else ""
    return Text(subject, _cut(" ".join([rest, *endings]).strip(), room, size))


def _block(entry: DigestEvent, limit: int, markup: Markup, links: Mapping[str, str]) -> str:
    """One event's lines, with each value cut to `limit`."""
    trend = entry.series.trend if entry.series else None
    remarks = ", ".join(filter(None, [percent(entry), trend]))
    lines = [f"Note: {one_line(note.text, limit)}" for note in entry.notes]
    lines.append(f"{one_line(entry.site, 60)}: {headline(entry, limit)}")
    lines[-1] += f" ({remarks})" if remarks else ""
    if entry.decision:
        lines.append(f"Touches: {one_line(entry.decision, limit)}")
    lines = [inert(line, markup) for line in lines]
    if limit > _TERSE:
        others = len(entry.pages or ()) - 1
        url = inert_url(entry.source_url)
        lines.append(url + (f" and {count(others, 'other page')}" if others > 0 else ""))
        lines.append(f"Seen {when(entry)}")
        if ref := entry.evidence_ref or entry.previous_evidence_ref:
            lines.append(f"Capture: {links.get(ref) or f'sitewatch evidence {ref[:12]}'}")
    return "• " + ("  \n" if markup == "markdown" else "\n  ").join(lines)


def _left_out(entries: Sequence[DigestEvent], markup: Markup) -> Iterator[str]:
    """A line that counts the events that had no room, if there are any."""
    if entries:
        sites = Counter(entry.site for entry in entries)
        named = ", ".join(
            f"{one_line(site, 30)} {n:,}" for site, n in sites.most_common(_SITES_NAMED)
        )
        which = f" ({named}{', …' if len(sites) > _SITES_NAMED else ''})" if len(sites) > 1 else ""
        more = count(len(entries), "more event")
        yield f"…and {more}{inert(which, markup)}. List all with: sitewatch events"


def _cut(text: str, room: int, size: Callable[[str], int] = utf8_size) -> str:
    """The text, ended with an ellipsis if its `size` is over `room`."""
    if size(text) <= room:
        return text
    too_long = bisect(range(len(text)), room, key=lambda end: size(text[:end] + "…"))
    return text[: max(too_long - 1, 0)].rstrip("\\ ") + "…"
