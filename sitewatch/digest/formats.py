"""The digest as Markdown, JSON, one HTML file, or an e-mail."""

import re
from base64 import b64encode
from collections.abc import Collection
from datetime import datetime
from functools import cache
from urllib.parse import unquote

from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec.structs import replace

from sitewatch.config.model import Config
from sitewatch.content.diff.words import Piece, word_diff
from sitewatch.digest import pictures
from sitewatch.digest.abridged import AbridgedDigest, abridge
from sitewatch.digest.capture_links import readable_copies, review_links, with_file_links
from sitewatch.digest.contents import Digest, DigestEvent
from sitewatch.digest.summaries import model_gaps, with_summaries
from sitewatch.events import KINDS
from sitewatch.history.chart import chart
from sitewatch.history.series import Series, percent
from sitewatch.store.database import Store
from sitewatch.wording import events as wording
from sitewatch.wording import verdicts
from sitewatch.wording.alerts import Alert
from sitewatch.wording.terminal import as_json
from sitewatch.wording.text import count, inert_url, markdown_text, moment, one_line

_VALUE = 700  # characters shown of each value
_MAX_EMBEDDED = 100  # captures in an HTML file
_MAX_PICTURES = 30  # in an HTML file
_SHORT_VALUE = 20  # characters; a longer value is a sentence around its amount
_REWRITTEN = 1 / 3  # with less kept, the words that stay are chance, and only break the passage up
_BLOCK_MARK = re.compile(r"^(\d*)([#+.)-])(?=[ #])")  # would start a heading or a list
_STEPS = 8  # values shown of a series


def digest_document(store: Store, config: Config, digest: Digest, form: str) -> str:
    """The digest in one of the `FORMATS`, with its links and any summaries that are stored."""
    digest = with_summaries(store, config, digest)
    return FORMATS[form](store, replace(digest, captures=review_links(config, digest.entries)))


def _html_file(store: Store, digest: Digest) -> str:
    """It gets forwarded, so without a review page it carries its captures along."""
    abridged = abridge(digest)
    copies = {} if digest.captures else readable_copies(store, abridged, _MAX_EMBEDDED)
    template = _templates().get_template("digest.html")
    crops = pictures.crops_of(store, abridged.lines, _MAX_PICTURES)
    sources = {id: f"data:image/jpeg;base64,{b64encode(c).decode()}" for id, c in crops.items()}
    return template.render(
        abridged=abridged, embedded=copies, attached=(), pictures=sources, is_mail=False
    )


def _json_file(store: Store, digest: Digest) -> str:
    return as_json(with_file_links(store, digest)).decode()


def _markdown_file(store: Store, digest: Digest) -> str:
    return as_markdown(abridge(digest))


# One for each `DigestFormat`. The digest comes with its links to the review page, if there is one.
FORMATS = {"html": _html_file, "json": _json_file, "md": _markdown_file}


def as_markdown(abridged: AbridgedDigest) -> str:
    return _templates().get_template("digest.md").render(abridged=abridged).rstrip()


def as_mail(
    abridged: AbridgedDigest, attached: Collection[str], cropped: Collection[str] = ()
) -> str:
    """The HTML of a mail. `attached` are the captures that go with it, each as `file_name`.

    `cropped` are the ids of the events whose crops go with it.
    """
    template = _templates().get_template("digest.html")
    sources = {id: f"cid:{pictures.file_name(id)}" for id in cropped}
    return template.render(
        abridged=abridged, embedded={}, attached=attached, pictures=sources, is_mail=True
    )


def file_name(ref: str) -> str:
    """The name of a capture's readable copy."""
    return f"capture-{ref[:12]}.txt"


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("sitewatch.digest"),
        autoescape=lambda name: bool(name and name.endswith(".html")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        both_values=lambda entry: wording.both_values(entry, _VALUE),
        chart=chart,
        count=count,
        file_name=file_name,
        kinds=KINDS,
        label=lambda entry: KINDS[entry.kind].short_label or KINDS[entry.kind].label,
        marked=_marked,
        model_gaps=model_gaps,
        percent=percent,
        raised=verdicts.raised,
        steps=_steps,
        sightings=_sightings,
        summary=_summary,
        when=wording.when,
    )
    environment.filters.update(
        base64=lambda text: b64encode(text.encode()).decode(),
        day=_day,
        href=inert_url,
        item=lambda text: _BLOCK_MARK.sub(r"\1\\\2", text),
        line=lambda text, limit=_VALUE: one_line(text, limit),
        md=lambda text, limit=_VALUE: markdown_text(one_line(text, limit)),
        moment=moment,
        place=lambda url: one_line(unquote(url.partition("://")[2] or url), 90),
    )
    return environment


def _day(stamp: str) -> str:
    date = datetime.fromisoformat(stamp)
    return f"{date.day} {date:%B %Y}"


def _marked(before: str, after: str) -> list[Piece]:
    """The word diff of two values, or both whole if the passage was rewritten."""
    pieces = word_diff(before, after)
    kept = sum(len(piece.text) for piece in pieces if piece.kind == "same")
    if kept < _REWRITTEN * min(len(before), len(after)):
        return [Piece("removed", before), Piece("added", after)]
    return pieces


def _steps(series: Series, earlier: list[DigestEvent]) -> str:
    """Such as "$249 → $279 → $299". Values that stand in sentences show as their amounts."""
    if not series.has_amounts and len(earlier) + 2 == len(series.points):
        return ""  # The earlier moves, which are listed, already show each text.
    points = series.points[-_STEPS:]
    if series.has_amounts and any(len(point.value) > _SHORT_VALUE for point in points):
        values = [f"{point.amount} {series.currency or ''}".strip() for point in points]
    else:
        values = [one_line(point.value, 60) for point in points]
    return " → ".join(["…"] * (len(series.points) > _STEPS) + values)


def _sightings(alert: Alert[DigestEvent]) -> list[DigestEvent]:
    """An event for each pair of captures. There is one, unless an old value dates further back."""
    pairs = {(entry.previous_evidence_ref, entry.evidence_ref): entry for entry in alert.lines}
    return list(pairs.values())


def _summary(entry: DigestEvent) -> str:
    """The words after the label of an event that is no edit."""
    if summary := KINDS[entry.kind].summary:
        return wording.fill(summary, entry)
    return wording.headline(entry).partition(": ")[2]
