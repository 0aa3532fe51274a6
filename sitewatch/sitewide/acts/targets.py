"""The watched page that a teaser leads to, and whether a page is only a listing of such."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote, urljoin, urlsplit

from sitewatch.content.values import Link, Teaser
from sitewatch.sitewide.acts.evidence import OTHER, Evidence, Known, Side
from sitewatch.sitewide.acts.words import is_sentence, prices, without_numbers, words

_MOST_OWN_WORDS = 30  # beside its teasers, a listing has a title, a count and its pagination
_SITE_NAME = re.compile(r" [-|–—·•»:]+ ")  # what sets it off in a title
_MOST_ABOVE = 4  # folders
_MOST_LINES = 8  # of a page down to the end of its only card


def target_of(links: Iterable[Link], listing: str, evidence: Evidence) -> str | None:
    """The `doc_id` of the first page that a teaser both links to and names.

    A card without a heading may name its tag too, so there the longest name counts.
    """
    best, longest = None, 0
    own = None
    for link in links:
        page = evidence.find(link.url)
        length = _name_length(page, link, evidence) if page and link.name != own else 0
        if page and page.doc_id == listing:
            # The page's own article, whose other links bear its title too.
            own = link.name if length else own
            continue
        if page and length > longest:
            best, longest = page.doc_id, length
        if best and not link.card:
            break
    return best


def _name_length(page: Known, link: Link, evidence: Evidence) -> int:
    """In words: of a name that is part of the page's title, or of a title within the item."""
    said = set(without_numbers(link.name) or words(link.name))  # a tag shows its count
    shown = f" {' '.join(words(link.card or link.name))} "
    for whole, title in _titles(page, evidence):
        if title and f" {' '.join(title)} " in shown:
            return len(title)
        if said and said <= whole:
            return len(said)
    return 0


def _titles(page: Known, evidence: Evidence) -> Iterator[tuple[set[str], list[str]]]:
    """The words that may name a page, and its very name. A headline costs a parse, so is last."""
    yield {*words(page.title), *words(unquote(page.url))}, words(_SITE_NAME.split(page.title)[0])
    for side in OTHER:
        headline = words(evidence.text(page.doc_id, side).headline)
        yield set(headline), headline


def series_of(url: str, evidence: Evidence) -> str:
    """What the numbered pages of one listing share: their address and title, less the digits."""
    page = evidence.find(url)
    return re.sub(r"\d+", "", f"{url} {page.title if page else ''}")


def is_listing(doc_id: str, side: Side, evidence: Evidence) -> bool:
    """Whether a page has teasers, and beside them few words and no price."""
    return bool(_split(doc_id, side, evidence)[0])


def listed_on(doc_id: str, side: Side, evidence: Evidence) -> list[tuple[Teaser, str]]:
    """A listing's teasers, each with its target. There are none if it has a sentence of its own.

    That makes it a short post, however many others it recommends.
    """
    found, own = _split(doc_id, side, evidence)
    return [] if any(map(is_sentence, own)) else found


def _split(
    doc_id: str, side: Side, evidence: Evidence
) -> tuple[list[tuple[Teaser, str]], list[str]]:
    """A listing's teasers and its own lines. Any other page has neither."""
    text = evidence.text(doc_id, side)
    found, own = [], []
    for teaser in text.teasers:
        if target := target_of(teaser.links, doc_id, evidence):
            found.append((teaser, target))
        elif teaser.text != text.headline:
            own += teaser.text.splitlines()
    found = found or _lone_card(doc_id, text.teasers, evidence)
    if not (found and text.version):
        return [], []
    # The lines of a card that stands alone are not known as one item, but by their link or words.
    first, first_page = found[0][0], evidence.text(found[0][1], side)
    linked = dict.fromkeys(each.text for each in text.teasers if _is_in_link(each, first))
    if len(found) == 1 and len(linked) > 1 and first.text in linked:
        found = [(Teaser("\n".join(linked), first.links, is_card=True), found[0][1])]
    own = [
        line
        for line in own
        if line not in linked and not (is_sentence(line) and first_page.quotes(line))
    ]
    # A line that one of its pages has too is the template's. So is one of the listing's first
    # page, unless that shows it in a teaser.
    shared = set(first_page.text.splitlines())
    own = [line for line in own if line not in shared or prices(line)]
    for above in _pages_above(text.version.base_url, evidence) if own else ():
        teasers = evidence.text(above, side).teasers if above != doc_id else ()
        lines = {without_numbers(each.text) for each in teasers if not each.is_card}
        own = [line for line in own if without_numbers(line) not in lines]
    is_short = sum(len(without_numbers(line)) for line in own) <= _MOST_OWN_WORDS
    return (found, own) if is_short and not any(map(prices, own)) else ([], [])


def _lone_card(doc_id: str, teasers: list[Teaser], evidence: Evidence) -> list[tuple[Teaser, str]]:
    """A title over a link that says only "Read more", where no other card shows them to be one."""
    top = [teaser for teaser in teasers[:_MOST_LINES] if not teaser.is_heading]
    urls = [link.url for teaser in top for link in teaser.links]
    for teaser in top:
        if target := target_of((Link("", url, teaser.text) for url in urls), doc_id, evidence):
            return [] if is_sentence(teaser.text) else [(teaser, target)]
    return []


def _is_in_link(line: Teaser, title: Teaser) -> bool:
    link = line.bare_link
    return bool(link and any(link.url == each.url for each in title.links))


def _pages_above(url: str, evidence: Evidence) -> Iterator[str]:
    """Those at an address without its query, and at its folders."""
    parts = urlsplit(url).path.rstrip("/").split("/")
    for end in range(len(parts), max(len(parts) - _MOST_ABOVE, 0), -1):
        path = "/".join(parts[:end])
        pages = (evidence.find(urljoin(url, each)) for each in (f"{path}/", path or "/"))
        if page := next(filter(None, pages), None):
            yield page.doc_id
