"""What the checks of one site's run learn from each other, and what they share."""

from collections import Counter
from functools import lru_cache

from sitewatch.crawl.home_page import HomePage
from sitewatch.crawl.pictures import Pictures
from sitewatch.fetch.client import Client
from sitewatch.fetch.frames import SharedFrames
from sitewatch.sitewide.scope import Scope
from sitewatch.sitewide.trials import Trials
from sitewatch.store import pages, sites
from sitewatch.store.database import Store

_FEWEST_HEADS = 8  # to judge the others by

# The addresses of a page's style sheets, and whether the page is new or edited.
Styled = tuple[tuple[str, ...], bool]


class SiteClues:
    def __init__(self, client: Client, scope: Scope, store: Store) -> None:
        name = client.site.name
        # Once a page has changed behind a 304, no validators of the site are sent.
        self.doubts_validators = pages.any_with_stuck_validators(store, name)
        self.accepts_walls = sites.state_of(store, name).accepting
        self.home = HomePage(client, scope, store)
        self.pictures = Pictures(client)
        self.frames: SharedFrames = {}
        self.trials = Trials()
        self.heads: Counter[bool] = Counter()  # by whether they confirmed their page
        self.styled: dict[str, Styled] = {}  # by key, for each page that was read

    @property
    def heads_pay_off(self) -> bool:
        """False once most have needed a GET after them, as they do after a static redeploy."""
        return self.heads.total() < _FEWEST_HEADS or self.heads[True] >= self.heads[False]

    def note_sheets(self, key: str, urls: tuple[str, ...], *, is_news: bool) -> None:
        self.styled[key] = _interned((urls, is_news))


@lru_cache(maxsize=256)
def _interned(styled: Styled) -> Styled:
    """One copy for all the pages that have the same sheets."""
    return styled
