"""Whether a short page as a whole says something, or only mentions it."""

import re

from sitewatch.content.amounts import find_prices
from sitewatch.content.walls import failures
from sitewatch.content.walls.glance import BRIEF, TERSE, Glance
from sitewatch.content.walls.wording import Wording, any_of, folded

_TOPIC = re.compile(
    r"\b(how|why|what|when|fix\w*|means?|explained|guide|errors|pages|codes|handling|troubleshoot\w*)\b"
)
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|„[^“]*“|«[^»]*»|「[^」]*」|(?<!\w)[\'‘].*?\'(?!\w)')
_BETWEEN_PARTS = re.compile(r"\s[-–—·•»/]\s|::|[|｜]|:\s|(?<=\w)[.!]\s")


def says(page: Glance, wording: Wording) -> bool:
    """Whether the page as a whole says this, rather than mentions it."""
    titles = headlines(page)
    is_named = any(map(any_of(wording.name).fullmatch, titles))
    is_hinted = any(map(any_of(wording.hint).fullmatch, titles))
    leads = speaks([page.title, *page.headings[:1]], wording, whole=True)
    # The search is slow, and decides nothing on a longer page whose headlines give no sign.
    is_said = (is_named or is_hinted or page.size < BRIEF) and speaks(page.lines, wording)
    if leads or (is_named and is_said):
        return page.is_bare or page.size < (BRIEF if page.has_code else 2 * BRIEF)
    is_headed = any(map(any_of(wording.name).fullmatch, _parts(page.headings[:1])))
    if is_headed and not page.has_code and (page.is_bare or wording is failures.NOT_FOUND):
        return True
    if is_named:
        return page.size < (TERSE if page.has_code else BRIEF)
    if is_hinted and is_said:
        return page.size < 2 * BRIEF and not page.has_code
    if is_hinted:
        return page.size < TERSE / 2 and (len(page.lines) < 2 or not page.has_furniture)
    is_a_listing = len(page.controls) > 15 and wording is not failures.NOT_FOUND
    return is_said and page.size < BRIEF and not (is_a_listing or _has_own_subject(page))


def _has_own_subject(page: Glance) -> bool:
    """A heading within the site's usual menus, or one that is more than the site's name."""
    heading = bare(folded(page.headings[0])) if page.headings else ""
    if not heading:
        return False
    is_priced = any(map(find_prices, page.lines))
    return (
        page.has_furniture
        or is_priced
        or len(heading.split()) > 3
        or "status" in page.title.lower()
    )


def headlines(page: Glance) -> list[str]:
    """The title and the first headings, whole and in their parts, without filler."""
    lines = page.headings[:1] or [line for line in page.lines[:1] if not line.isdigit()]
    if page.headings:
        lines += [line for line in page.lines[:1] if line == "404"]
        if not any(map(str.isalpha, page.headings[0])):
            lines += page.headings[1:2]
    return _parts([page.title], is_title=True) + _parts(lines)


def _parts(lines: list[str], is_title: bool = False) -> list[str]:
    parts = []
    for line in map(folded, lines):
        first, *rest = _BETWEEN_PARTS.split(line)
        parts.append(line)
        # "Access denied: what it means for you" is an article's headline, and "Room: 404" a room.
        if not any(is_topic(part) or (len(part.split()) > 4 and not is_title) for part in rest):
            parts += [first, *(part for part in rest if not part.strip().isdigit())]
    return list(filter(None, map(bare, parts)))


def bare(headline: str) -> str:
    words = " ".join(re.sub(r"[^\w'-]+|\B-\B", " ", headline).split())
    return " ".join(any_of(failures.FILLER).sub("", words).split())


def speaks(lines: list[str], wording: Wording, whole: bool = False) -> bool:
    """`whole` asks that a line says little else."""
    for line in lines:
        said = _QUOTED.sub("", folded(line))
        match = any_of(wording.speech).search(said)
        if match and not (whole and _is_about(said, match)):
            return True
    return False


def is_topic(line: str) -> bool:
    return bool(_TOPIC.search(line))


def _is_about(line: str, match: re.Match[str]) -> bool:
    return (
        is_topic(line[: match.start()] + line[match.end() :])
        or len(line[: match.start()].split()) > 4
    )
