"""The watched page that a teaser leads to, and whether a page is only a listing of such."""

from collections.abc import Iterable
from urllib.parse import unquote

from sitewatch.content.values import Link, Teaser
from sitewatch.sitewide.acts.evidence import OTHER, Evidence, Known, Side
from sitewatch.sitewide.acts.words import is_number, words

_MOST_OWN_WORDS = 30  # beside its teasers, a listing has a title, a count and its pagination


def target_of(links: Iterable[Link], listing: str, evidence: Evidence) -> str | None:
    """The `doc_id` of the first page that a teaser both links to and names."""
    for link in links:
        page = evidence.find(link.url)
        if page and page.doc_id != listing and _is_named(page, link.name, evidence):
            return page.doc_id
    return None


def listed_on(doc_id: str, side: Side, evidence: Evidence) -> list[tuple[Teaser, str]]:
    """A page's teasers, each with its target. There are none unless it has little else to say."""
    text = evidence.text(doc_id, side)
    found, own = [], []
    for teaser in text.teasers:
        if target := target_of(teaser.links, doc_id, evidence):
            found.append((teaser, target))
        elif teaser.text != text.headline:
            own.append(teaser.text)
    if not found:
        return []
    # A line that one of its pages has too is the template's.
    shared = set(evidence.text(found[0][1], side).text.splitlines())
    said = [word for line in own if line not in shared for word in words(line)]
    return found if sum(not is_number(word) for word in said) <= _MOST_OWN_WORDS else []


def _is_named(page: Known, name: str, evidence: Evidence) -> bool:
    said = set(words(name))
    said = {word for word in said if not is_number(word)} or said  # a tag shows its count
    if not said:
        return False
    return said <= {*words(page.title), *words(unquote(page.url))} or any(
        said <= set(words(evidence.text(page.doc_id, side).headline)) for side in OTHER
    )
