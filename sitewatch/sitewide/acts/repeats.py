"""One edit that is shown more than once: on many pages, or in a page's text and its metadata."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import islice
from urllib.parse import unquote, urlsplit

from sitewatch.content.addresses import addresses_in, swap_of
from sitewatch.sitewide.acts.evidence import Evidence, Finding, PageText
from sitewatch.sitewide.acts.stamps import stamp_line, without_stamps
from sitewatch.sitewide.acts.template import TEMPLATE
from sitewatch.sitewide.acts.words import prices, replacements, words
from sitewatch.sitewide.events import MANY_PAGES

SAME_EDIT = "the same edit as on other pages"
METADATA = "repeats an edit of the page's text"
RENAMED = "the page's new address says the same"

# These can take a page out of search, so their own words are the ones to show.
FOR_SEARCH = ("robots", "canonical")
_OFFER = re.compile(r"(?:price|availability)\"?:", re.IGNORECASE)  # in JSON-LD
_TAGS = ("og:", "Open Graph", "h1")
_CUT = re.compile(r"…|\.\.\.")
_MOST_COMPARED = 200  # edits of one page that an excerpt is set against


def repeated_edit(copy: Finding, edits: Iterable[Finding], page: PageText) -> Finding | None:
    """The edit of a page that `copy` repeats, if all that is new in the copy is on that page.

    Any edit may move the end of an excerpt, and the date or length that stands beside it.
    """
    event, came, went = copy.event, copy.came, copy.went
    since = event.previous_observed_at or ""
    if event.availability:
        alike = (each for each in edits if each.event.availability == event.availability)
        own = (each for each in alike if not (each.change and each.change.product))
        return next((each for each in own if each.origin.event.observed_at >= since), None)
    new_prices = prices(event.current_value) - prices(event.previous_value)
    if not all(_is_cut_short(word, copy, page) for word in came - page.words):
        return None
    is_cut = not new_prices and went <= page.words and _is_excerpt(copy, page)
    fits_any = is_cut or stamp_line(copy) is not None
    for edit in islice(edits, _MOST_COMPARED):
        is_alike = _overlap(came, edit.came) or (_overlap(went, edit.went) and not new_prices)
        may_be_cause = edit.origin is not copy and edit.origin.event.observed_at >= since
        has_its_prices = new_prices <= prices(edit.event.current_value)
        if may_be_cause and has_its_prices and (fits_any or is_alike):
            return edit
    return None


def _is_cut_short(word: str, copy: Finding, page: PageText) -> bool:
    """Whether the copy ends in the first letters of a word of the page."""
    is_last = (copy.event.current_value or "").casefold().endswith(word) and word.isalpha()
    return is_last and any(each.startswith(word) for each in page.words)


def _is_excerpt(copy: Finding, page: PageText) -> bool:
    """Whether it was and is cut off, and differs only at its end or as the page does."""
    old, new = map(_CUT.split, copy.texts)
    if not (old[1:] and new[1:]):
        return False
    was, now = words(old[0])[:-1], words(new[0])[:-1]
    return was[: len(now)] == now[: len(was)] or page.quotes(new[0])


def _overlap(some: set[str], others: set[str]) -> bool:
    """Whether most of the smaller set is in the larger: one common word is chance."""
    return 2 * len(some & others) > min(len(some), len(others))


def follow_metadata(edits: list[Finding], evidence: Evidence) -> None:
    """Mutes each title, description and JSON-LD value that repeats an edit of its page's text."""
    of_text: dict[str, list[Finding]] = defaultdict(list)
    for edit in edits:
        if edit.event.aspect in ("text", "state") and not edit.origin.muted:
            of_text[edit.page].append(edit)
    for edit in edits:
        event = edit.event
        is_copy = event.aspect == "metadata" and event.region not in FOR_SEARCH
        if is_copy and edit.is_open and not edit.pages and event.kind == "changed":
            shown = evidence.text(edit.page, "after") if of_text[edit.page] else None
            if shown and (cause := repeated_edit(edit, of_text[edit.page], shown.without_metadata)):
                edit.follow(cause, METADATA)


def follow_renames(edits: list[Finding], pages: list[Finding], evidence: Evidence) -> None:
    """Mutes a moved page's new heading, title and permalink, if its new address spells them."""
    moves = {
        target.doc_id: each
        for each in pages
        if each.event.kind == "page_moved"
        and (target := evidence.find(each.event.current_value or ""))
    }
    for edit in edits:
        move = moves.get(edit.page)
        if move and edit.is_open and edit.event.kind == "changed":
            old, new = (set(words(unquote(url))) for url in move.texts)
            value = edit.event.current_value or ""
            page = evidence.text(edit.page, "after")
            is_name = (
                edit.event.region in ("title", "og:title")
                or value == page.headline
                or not page.outline  # a source file has its title among its lines
            )
            is_address = urlsplit(edit.event.source_url).netloc in value
            was, now = (set(words(without_stamps(unquote(each)))) for each in edit.texts)
            if (is_name or is_address) and was != now and now - was <= new and was - now <= old:
                edit.follow(move, RENAMED)


def fold(edits: list[Finding], recent: list[Finding]) -> list[Finding]:
    """The edits, with one event for each that is on many pages.

    Those that read exactly like that event are only among its `pages`. The others follow it.
    """
    earlier = {_shape(each): each for each in recent if each.event.aspect and each.event.pages}
    alike: dict[Hashable, list[Finding]] = defaultdict(list)
    for edit in edits:
        shape = _shape(edit) if edit.is_open else (_wording(edit), edit.muted, edit.follows)
        alike[shape].append(edit)
    merged: set[Finding] = set()
    for shape, group in alike.items():
        urls = dict.fromkeys(each.event.source_url for each in group)
        cause = earlier.get(shape)
        if cause and all(_is_the_rest_of(cause, each) for each in group):
            for each in group:
                each.follow(cause, SAME_EDIT)
        elif len(urls) >= MANY_PAGES:
            first = min(group, key=_rank)
            first.pages = tuple({first.event.source_url: None} | urls)
            is_template = all(each.is_peripheral for each in group)
            first.muted = first.muted or (TEMPLATE if is_template else None)
            for each in group:
                if each is not first:
                    each.follow(first, SAME_EDIT)
                    if _wording(each) == _wording(first):
                        merged.add(each)
    return [edit for edit in edits if edit not in merged]


def _is_the_rest_of(earlier: Finding, edit: Finding) -> bool:
    """Whether an earlier run's edit of many pages was on this one too, unread.

    A price or an availability is each page's own, and the template does not explain the content.
    """
    event = edit.event
    is_offer = event.currency or event.aspect == "state"
    if is_offer or (earlier.origin.muted and not edit.is_peripheral):
        return False
    return (event.previous_observed_at or "") < earlier.event.observed_at


def _wording(edit: Finding) -> Hashable:
    event = edit.event
    return event.kind, edit.change and edit.change.place, event.previous_value, event.current_value


def _shape(edit: Finding) -> Hashable:
    """What was replaced by what, without the rest of the sentence or the page's own address."""
    event = edit.event
    if event.aspect == "state":
        return event.availability, edit.change and edit.change.product, edit.texts
    was, now = map(addresses_in, edit.texts)
    is_address = event.aspect in ("link", "picture") or event.region == "og:image"
    if is_address and was and len(was) == len(now):
        return frozenset(map(swap_of, was, now))
    if event.kind == "added" and event.region.startswith(_TAGS):
        return event.kind, event.region  # a theme or a plug-in writes them for every page
    if event.kind == "changed":
        old, new = (sorted(prices(each)) for each in edit.texts)
        offers = (event.currency, *old, None, *new) if old != new else None
        swaps = replacements(event.previous_value, event.current_value)
        # What is indented or struck out is the edit, and not the spaces or marks that show it.
        is_worded = any(phrase.strip("~ ") for swap in swaps for phrase in swap)
        return swaps if is_worded else edit.texts, offers
    value = event.previous_value or event.current_value or ""
    if event.aspect != "metadata":
        return event.kind, value
    if event.kind == "removed":
        # Each page loses a description of its own, but a price or a directive is the news itself.
        is_news = event.region == "robots" or event.layer == "product" or _OFFER.search(value)
        return event.kind, event.region, value if is_news else None
    path = urlsplit(event.source_url).path
    return event.kind, event.region, value.removesuffix(path)


def _rank(edit: Finding) -> tuple[bool, bool, bool, int]:
    """The edit that shows a group best: one in the content, with the least around it."""
    event = edit.event
    return (
        event.region not in FOR_SEARCH,
        edit.is_peripheral,
        event.aspect != "text",
        len(event.current_value or ""),
    )
