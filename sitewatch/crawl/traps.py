"""Links that only lead to one more view of the same content, without end."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from sitewatch.sitewide import wikis
from sitewatch.urls import Address

_MOST_REPEATS = 2  # of one segment in a path: /docs/api/docs/ can be a real page
# A link that adds one more parameter to so many only narrows a list further.
_MOST_PARAMETERS, _MOST_WITH_SUBJECT = 3, 2

_DATE = r"(?:19|[2-9]\d)\d\d(?:[-/]?(?:0?[1-9]|1[0-2]|[wW]\d\d?)(?:[-/]?[0-3]?\d)?)"
_DATED_PATH = re.compile(
    r"(?P<folder>.*?[/_-])(?:19|2\d)\d\d[-/]\d\d?(?P<day>[-/]\d\d?)?(?:/|\.\w+)?"
)
_DATE_VALUE = re.compile(rf"(?=.*[-/]){_DATE}(?:T.*)?")
_DATE_NAME = re.compile(r"(?:.*[_-])?(?:year|yr|month|week|day|date|ym)|y", re.IGNORECASE)
_CALENDAR = re.compile(r"[ck]alend|(?<![a-z])(?:cal|agenda)(?![a-z])", re.IGNORECASE)
_NUMBER = re.compile(r"-?\d+")
_EVENTS = re.compile(r"/events?[/_-]", re.IGNORECASE)
_ARRANGING = re.compile(
    r"(?i:sort.*|order(?:_?by)?|dir(?:ection)?|(?:filter|facet).*|(?:items_)?per_?page|page_?size"
    r"|limit|(?:min|max)_?price|price_?(?:min|max)|layout|print|variant|rating_filter"
    r"|product_list_.*|f\[\d*\]|s[kd])|[CO]"  # the last three: Drupal, phpBB, Apache's file lists
)
_PAGING = re.compile(r"p|pg|paged?|page_?(?:no|num|number)|start|offset", re.IGNORECASE)
# Where one script serves every page, these say which. They are never facets.
_NAMING = re.compile(
    r"id|t|title|slug|sku|route|(?:page|post|article|story|news|topic|thread|doc|document|item"
    r"|product|event|node|content)s?[_-]?id|post|article|topic|showtopic|doc|item|product|event",
    re.IGNORECASE,
)
# Shopify joins any number of a collection's tags with plus signs.
_MIXED_TAGS = re.compile(r"/collections/[^/]+/[^/]+\+[^/]+$")
_TOOL_PARAMETER = re.compile(
    r"(?:^|&)(?:"
    # WordPress
    r"(?:replytocom|like_comment|(?:outlook-)?ical)=[^&]*"
    r"|share=(?:facebook|twitter|x|linkedin|email|reddit|pinterest|tumblr|pocket|jetpack-\w+)"
    # MediaWiki and DokuWiki
    r"|(?:oldid|diff|veaction|redlink|printable|mobileaction|returnto)=[^&]*"
    r"|title=Special%3A[^&]*|redirect=no"
    r"|(?:action|do)=(?:edit|history|info|raw|revisions|backlink|login|register)"
    # phpBB
    r"|view=(?:print|next|previous|unread)|mode=(?:reply|quote|viewprofile)"
    r")(?:&|$)"
)
_WAY_BACK = re.compile(r"(?:^|&)(?:redirect|return|destination|next|continue)[^=&]*=", re.I)
_LOGIN = re.compile(r"log-?(?:in|out)|sign-?(?:in|up)|register|/ucp\.php", re.IGNORECASE)
_FORUM_POST = re.compile(r"(?:^|&)p=\d")


class Traps:
    """Tells calendars, facets and loops from pages. It learns a site's facets as it sees links."""

    def __init__(self, facets: Iterable[tuple[str, str]] = ()) -> None:
        self.facets = set(facets)  # (path, parameter)
        self._offered_alone: dict[str, set[str]] = defaultdict(set)
        self._commands: set[tuple[str, str]] = set()  # (path, parameter)

    def notice_tools(self, links: Iterable[Address]) -> None:
        """The parameter that opens a wiki page's history opens its other tools too."""
        for link in filter(wikis.is_view, links):
            names = (name for name, _ in link.parameters if name in ("action", "do"))
            self._commands.update((link.path, name) for name in names)

    def notice(self, link: Address) -> None:
        """Parameters that a path takes both alone and together are facets: any mix is a URL."""
        if _subject(link) or _is_tool(link):
            return
        names = _narrowing(link)
        alone = self._offered_alone[link.path]
        if len(names) == 1:
            alone.update(names)
        elif len(mixed := alone.intersection(names)) > 1 or len(set(names)) < len(names):
            self.facets.update((link.path, name) for name in mixed)

    def is_facet(self, link: Address) -> bool:
        """Whether the link only narrows a list, by a parameter that is known to do so."""
        is_narrowed = any((link.path, name) in self.facets for name, _ in link.parameters)
        return is_narrowed and not _subject(link)

    def is_trap(self, link: Address, found_on: Address) -> bool:
        """Whether the link is a loop, a tool, a calendar or one more view of the same content."""
        return (
            _loops(link)
            or _is_tool(link)
            or _is_calendar_path(link, found_on)
            or bool(_MIXED_TAGS.search(link.path))
            or any((link.path, name) in self._commands for name, _ in link.parameters)
            or (bool(link.query) and (self.is_facet(link) or _is_view(link, found_on)))
        )


def _is_tool(link: Address) -> bool:
    """Whether it opens an editor, a history, a login or the like. Each page has its own set."""
    if "/Special:" in link.key:
        return True
    return bool(
        link.query
        and (
            _TOOL_PARAMETER.search(link.query)
            or wikis.is_view(link)
            or (_WAY_BACK.search(link.query) and _LOGIN.search(link.path))
            or link.path.endswith("/posting.php")
            # Each reply has an address of its own, which shows the whole topic.
            or (link.path.endswith("/viewtopic.php") and _FORUM_POST.search(link.query))
        )
    )


def _is_view(link: Address, found_on: Address) -> bool:
    """Whether its query only sorts, narrows or dates what the page that links to it shows."""
    names, subject = _narrowing(link), _subject(link)
    if subject and subject != _subject(found_on):
        return False
    if len(set(names)) < len(names):
        return True
    on_calendar, dates = bool(_CALENDAR.search(link.path)), _dates(link)
    if link.path.rstrip("/") != found_on.path.rstrip("/"):
        return on_calendar and bool(dates)
    # A list's own links to its years are an archive. It is a calendar if they lead on to more.
    is_archive = dates == ["year"] and not _dates(found_on)
    is_long = len(names) > (_MOST_WITH_SUBJECT if subject else _MOST_PARAMETERS)
    return (
        on_calendar
        or (bool(dates) and not is_archive)
        or any(_ARRANGING.fullmatch(name) for name in names)
        or (is_long and set(_narrowing(found_on)) < set(names))
    )


def _subject(link: Address) -> list[tuple[str, str]]:
    """The parameters that say which page it is."""
    return [(name, value) for name, value in link.parameters if _NAMING.fullmatch(name)]


def _narrowing(link: Address) -> list[str]:
    """The names of its parameters, but for those that turn a list's pages."""
    return [name for name, _ in link.parameters if not _PAGING.fullmatch(name)]


def _dates(link: Address) -> list[str]:
    return [n for n, v in link.parameters if _DATE_NAME.fullmatch(n) or _DATE_VALUE.fullmatch(v)]


def _loops(link: Address) -> bool:
    """Whether the path repeats a segment too often.

    A relative link on a server that answers every path gives /a/b/a/b/a/b.
    """
    if link.key.count("/") <= _MOST_REPEATS:
        return False
    segments = Counter(part for part in link.path.split("/") if part and not part.isdigit())
    return max(segments.values(), default=0) > _MOST_REPEATS


def _is_calendar_path(link: Address, found_on: Address) -> bool:
    """Whether the link is one more page of a calendar.

    A dated page is a page, unless its path says calendar or only its neighbours link to it.
    """
    dated = _DATED_PATH.fullmatch(link.path)
    if not dated:
        return bool(_CALENDAR.search(link.path)) and _differ_by_number(link.path, found_on.path)
    folder, is_day = dated["folder"], bool(dated["day"])
    if _CALENDAR.search(folder) or (_EVENTS.search(folder) and not is_day):
        return True
    other = _DATED_PATH.fullmatch(found_on.path)
    if not other or other["folder"] != folder:
        return False
    # A month's archive lists the posts of its days.
    return bool(other["day"]) or not is_day or bool(_EVENTS.search(folder))


def _differ_by_number(one: str, other: str) -> bool:
    return one != other and _NUMBER.sub("0", one) == _NUMBER.sub("0", other)
