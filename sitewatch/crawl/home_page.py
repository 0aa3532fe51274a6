"""Knows a site's home page under another address: many servers send it for any unknown path."""

from collections.abc import Awaitable, Callable

from sitewatch.content import Version
from sitewatch.fetch.answers import Answer
from sitewatch.fetch.client import Client
from sitewatch.sitewide.outcome import Failure
from sitewatch.sitewide.scope import Scope
from sitewatch.sitewide.state import Page
from sitewatch.store import pages
from sitewatch.store.database import Store


class HomePage:
    """The start page of one site in one run."""

    def __init__(self, client: Client, scope: Scope, store: Store) -> None:
        self._client, self._scope, self._store = client, scope, store
        # The digests of its text: as stored, and as this run has read it.
        self.stored_text: str | None = None
        self.read_texts: set[str] = set()

    async def stands_in_for(
        self,
        page: Page,
        answer: Answer,
        version: Version,
        read: Callable[[Answer], Awaitable[Version | None]],
    ) -> bool:
        """Whether a known page now shows the home page. `read` reads under the default rules."""
        site, text = self._client.site, version.text_digest
        if page.baseline is None or page.baseline.text_digest in (text, self.stored_text):
            return False
        # Two queries may well have the same answer.
        if self._scope.is_home(page.address) or page.rules(site).post:
            return False
        # What the home page showed until now may have slid to the second page of its listing.
        is_as_stored = text == self.stored_text and (text in self.read_texts or not self.read_texts)
        if is_as_stored or (page.state == "missing" and text in self.read_texts):
            return True
        if version.title == page.baseline.title:
            return False
        # A home page under its old title was edited. Under another, it may be a notice everywhere.
        home = pages.by_key(self._store, site.name, self._scope.start.key)
        if home is None or version.title != home.title or home.rules(site).post:
            return False
        at_home = await self._client.fetch(home.url, render=answer.rendered)
        if isinstance(at_home, Failure):
            return False
        here, there = await read(answer), await read(at_home)
        return here is not None and there is not None and here.text_digest == there.text_digest
