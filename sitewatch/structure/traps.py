"""Links that only lead to one more view of the same content, without end."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from sitewatch.structure.urls import Address

_DATE = r"(?:19|[2-9]\d)\d\d(?:[-/]?(?:0?[1-9]|1[0-2]|[wW]\d\d?)(?:[-/]?[0-3]?\d)?)"
_DATED_PATH = re.compile(r"(.*?[/_-])(?:19|2\d)\d\d[-/]\d\d?(?:[-/]\d\d?)?(?:/|\.\w+)?")
_DATE_VALUE = re.compile(rf"(?=.*[-/]){_DATE}(?:T.*)?")
_DATE_NAME = re.compile(r"(?:.*[_-])?(?:year|month|week|day|date|ym)", re.IGNORECASE)
_CALENDAR = re.compile(r"[ck]alend|(?<![a-z])(?:cal|agenda)(?![a-z])", re.IGNORECASE)
_ARRANGING = re.compile(
    r"sort.*|order(?:_?by)?|dir(?:ection)?|(?:filter|facet).*|per_?page|page_?size|limit"
    r"|(?:min|max)_?price|price_?(?:min|max)|layout|print|replytocom|add[-_]to[-_].*",
    re.IGNORECASE,
)
_PAGING = re.compile(r"p|pg|paged?|page_?(?:no|num|number)|start|offset", re.IGNORECASE)


class Traps:
    """Tells calendars, facets and loops from pages. It learns a site's facets as it sees links."""

    def __init__(self, facets: Iterable[tuple[str, str]] = ()) -> None:
        self.facets = set(facets)  # (path, parameter)
        self._offered_alone: dict[str, set[str]] = defaultdict(set)

    def notice(self, link: Address) -> None:
        """Parameters that a path takes both alone and together are facets: any mix is a URL."""
        names = _narrowing(link)
        alone = self._offered_alone[link.path]
        if len(names) == 1:
            alone.update(names)
        elif len(mixed := alone.intersection(names)) > 1 or len(set(names)) < len(names):
            self.facets.update((link.path, name) for name in mixed)

    def is_facet(self, link: Address) -> bool:
        return any((link.path, name) in self.facets for name, _ in link.parameters)

    def is_trap(self, link: Address, found_on: Address) -> bool:
        return (
            _loops(link)
            or _is_calendar_path(link, found_on)
            or (bool(link.query) and self._is_view(link, found_on))
        )

    def _is_view(self, link: Address, found_on: Address) -> bool:
        same_path = link.path.rstrip("/") == found_on.path.rstrip("/")
        on_calendar = bool(_CALENDAR.search(link.path))
        names = _narrowing(link)
        dated = any(_DATE_NAME.fullmatch(n) or _DATE_VALUE.fullmatch(v) for n, v in link.parameters)
        return (
            (dated and (same_path or on_calendar))
            or (same_path and on_calendar)
            or (same_path and any(_ARRANGING.fullmatch(name) for name in names))
            or (same_path and len(names) > 3 and set(_narrowing(found_on)) < set(names))
            or len(set(names)) < len(names)
            or self.is_facet(link)
        )


def _narrowing(link: Address) -> list[str]:
    return [name for name, _ in link.parameters if not _PAGING.fullmatch(name)]


def _loops(link: Address) -> bool:
    """A relative link on a server that answers every path gives /a/b/a/b/a/b."""
    if link.key.count("/") < 3:
        return False
    segments = Counter(part for part in link.path.split("/") if part and not part.isdigit())
    return max(segments.values(), default=0) > 2


def _is_calendar_path(link: Address, found_on: Address) -> bool:
    """A dated page is a page, unless its path says calendar or only its neighbours link to it."""
    dated = _DATED_PATH.fullmatch(link.path)
    if not dated:
        return False
    neighbour = _DATED_PATH.fullmatch(found_on.path)
    return bool(_CALENDAR.search(dated[1]) or (neighbour and neighbour[1] == dated[1]))
