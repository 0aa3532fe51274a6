"""A commit's message: what changed in words, then the files."""

import re
from collections import Counter

from msgspec import Struct

from sitewatch.events import Event
from sitewatch.mirror.repository import FileChange
from sitewatch.wording.events import headline, where
from sitewatch.wording.text import count, one_line

MAX_LISTED = 100
_SUBJECT_LENGTH = 100
_VERBS = {"A": "added", "D": "removed"}
# Git hosts act on these: they notify a person, close an issue, or skip a build.
_ACTIVE = re.compile(
    r"(@(?=\w)|#(?=\d)|\bGH-(?=\d)|/(?:issues|pull)/(?=\d)|\[(?=skip|ci |no ci|actions ))", re.I
)


class SiteChanges(Struct, frozen=True):
    """What one commit changes of one site."""

    site: str
    differences: list[FileChange]
    events: list[Event]  # the first of them, one more than are listed if there are more
    is_whole: bool  # the mirror knew nothing of the site, so every page was written

    @property
    def is_first(self) -> bool:
        return self.is_whole and all(status == "A" for status, _ in self.differences)


def commit_message(sites: list[SiteChanges]) -> str:
    """A subject, then each site's events and files, with nothing that a git host would act on."""
    subject = "; ".join(f"{changes.site}: {_subject(changes)}" for changes in sites)
    if len(sites) > 1 and len(subject) > _SUBJECT_LENGTH:
        subject = f"{len(sites)} sites changed: {', '.join(changes.site for changes in sites)}"
    paragraphs = [one_line(subject, _SUBJECT_LENGTH)]
    for changes in sites:
        paragraphs += filter(None, (_events(changes), _files(changes)))
    return _ACTIVE.sub("\\1\u2060", "\n\n".join(paragraphs)) + "\n"


def _subject(changes: SiteChanges) -> str:
    if len(changes.events) == 1 and changes.events[0].region not in ("robots.txt", "sitemap"):
        return headline(changes.events[0], 40)
    pages = Counter(_verb(d) for d in changes.differences if d.entry.name.endswith(".md"))
    if changes.is_first:
        return f"baseline of {count(pages.total(), 'page')}"
    parts = ["new baseline"] if changes.is_whole else []
    parts += [f"{count(number, 'page')} {verb}" for verb, number in sorted(pages.items())]
    for difference in changes.differences:
        if difference.entry.name.endswith(".txt"):
            is_robots = difference.entry.name.count("/") == 1
            parts.append("robots.txt changed" if is_robots else "sitemap changed")
    return ", ".join(dict.fromkeys(parts))


def _events(changes: SiteChanges) -> str:
    lines = [f"- {headline(e)}\n  {one_line(where(e), 300)}" for e in changes.events[:MAX_LISTED]]
    if len(changes.events) > MAX_LISTED:
        lines.append("- …and more, which `sitewatch events` lists")
    return "\n".join(lines)


def _files(changes: SiteChanges) -> str:
    lines = [f"{_verb(d):8}{d.entry.name}" for d in changes.differences[:MAX_LISTED]]
    if (others := len(changes.differences) - MAX_LISTED) > 0:
        lines.append(f"…and {count(others, 'other file')}")
    return "\n".join(lines)


def _verb(difference: FileChange) -> str:
    return _VERBS.get(difference.status, "changed")
