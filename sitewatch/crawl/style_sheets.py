"""Fetches the style sheets of the pages that a run has read, and attaches them.

It comes after every check, so that a sheet which hangs or fails cannot cost a page.
"""

import time
from collections import Counter
from collections.abc import Mapping
from datetime import timedelta
from http import HTTPStatus
from urllib.parse import unquote

from sitewatch.clock import stamp
from sitewatch.content.css import DEEPEST_IMPORT, MOST_SHEETS, css_text, imports_of
from sitewatch.content.sniffing import is_html
from sitewatch.crawl.clues import Styled
from sitewatch.fetch.answers import Answer
from sitewatch.fetch.client import Client
from sitewatch.sitewide.outcome import Attachment, Failure
from sitewatch.sitewide.style_sheets import KnownSheets, StyleSheet, shape_of
from sitewatch.store import style_sheets
from sitewatch.store.staging import Staging
from sitewatch.urls import address_of

LARGEST = 2_000_000  # bytes
TIMEOUT_SECONDS = 10
# For a site in a run:
MOST_FETCHED = 200
MOST_BYTES = 20_000_000
MOST_SECONDS = 60
_MOST_OUTAGES = 2  # of one host
# A sheet may be edited under its old address. After this, a page's edit is reason to look.
_TRUSTED_FOR = timedelta(days=7)


class StyleSheets:
    """One site's sheets in one run."""

    def __init__(self, client: Client, staging: Staging) -> None:
        self._client, self._staging = client, staging
        self._known = KnownSheets(style_sheets.of_site(staging.store, staging.site))
        self._tried: dict[str, StyleSheet] = {}
        self._outages: Counter[str] = Counter()
        self._bytes, self._began = 0, time.monotonic()

    async def attach_all(self, pages: Mapping[str, Styled]) -> list[StyleSheet]:
        """Gives the staged outcomes of `pages` their sheets. Returns those that were asked for."""
        # Edits are what people look at, so their pages come before any limit.
        for key in sorted(pages, key=lambda key: (not pages[key][1], key)):
            await self._attach(key, *pages[key])
        return list(self._tried.values())

    async def _attach(self, key: str, urls: tuple[str, ...], is_news: bool) -> None:
        if not (urls or self._known.by_url):
            return
        found: dict[str, StyleSheet | None] = {}
        for _ in range(DEEPEST_IMPORT + 1):
            wanted = [url for url in dict.fromkeys(urls) if url not in found]
            wanted = wanted[: MOST_SHEETS - len(found)]
            shapes = Counter(map(shape_of, wanted))
            for url in wanted:
                # Addresses that stand side by side are no spellings of one sheet.
                found[url] = await self._sheet(url, is_news, shapes[shape_of(url)] == 1)
            urls = tuple(url for sheet in filter(None, found.values()) for url in sheet.imports)
        files = [
            Attachment(s.digest, s.url, s.source_url) for s in found.values() if s and s.digest
        ]
        self._staging.attach(key, "style", tuple(files))

    async def _sheet(self, url: str, is_news: bool, may_be_busted: bool) -> StyleSheet | None:
        known = self._known.by_url.get(url)
        if known and not (is_news and self._is_due(known)):
            return known
        like = self._known.latest_like(url) if may_be_busted and not known else None
        if like and self._stands_in(like, url, is_news):
            return like
        fetched = await self._fetched(url)
        if fetched and (fetched.digest or not (known and known.digest)):
            self._known.add(fetched)
            self._tried[url] = fetched
            return fetched
        if known:  # it stays, and is not asked for again in this run
            self._tried[url] = known
        return known

    def _is_due(self, sheet: StyleSheet) -> bool:
        is_old = sheet.tried_at < stamp(self._client.environment.clock() - _TRUSTED_FOR)
        return sheet.url not in self._tried and (is_old or not sheet.digest)

    def _stands_in(self, like: StyleSheet, url: str, is_news: bool) -> bool:
        """Whether a new address is to be taken for the sheet `like` under another cache-buster."""
        # An edit is reason to look again, once in a run.
        return self._known.only_busts_caches(url) and (not is_news or like.url in self._tried)

    async def _fetched(self, url: str) -> StyleSheet | None:
        """None if it was not asked for, because the run has spent enough on sheets."""
        is_spent = (
            len(self._tried) >= MOST_FETCHED
            or self._bytes >= MOST_BYTES
            or time.monotonic() - self._began > MOST_SECONDS
        )
        if is_spent:
            return None
        answer, now = await self._answer(url), stamp(self._client.environment.clock())
        if not (isinstance(answer, Answer) and _is_sheet(answer)):
            return StyleSheet(url=url, tried_at=now)
        self._bytes += len(answer.body)
        return StyleSheet(
            url=url,
            tried_at=now,
            digest=self._staging.keep(answer.body, answer.content_type or "text/css"),
            source_url=answer.url if answer.url != url else "",
            imports=tuple(imports_of(css_text(answer.body), answer.url)),
        )

    async def _answer(self, url: str) -> Answer | Failure | None:
        client, host = self._client, address_of(url).host
        if loaded := client.scripts_and_styles.get(url):  # by a rendered page
            return client.answer_of(loaded)
        # An address that held a secret is known only without it.
        if "${" in unquote(url) or self._outages[host] >= _MOST_OUTAGES:
            return None
        answer = await client.fetch(
            url,
            "style",
            dont_retry=True,
            download_timeout=min(TIMEOUT_SECONDS, client.site.timeout),
            download_maxsize=min(LARGEST, client.site.max_size),
        )
        if answer.status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
            self._outages[host] = _MOST_OUTAGES
        elif isinstance(answer, Failure) and answer.cause in ("timeout", "network"):
            self._outages[host] += 1
        return answer


def _is_sheet(answer: Answer) -> bool:
    """Many servers answer with a page for whatever they lack."""
    kind = answer.content_type.lower()
    is_text = kind.startswith(("text/css", "text/plain")) or not kind
    is_whole = answer.status == HTTPStatus.OK and len(answer.body) <= LARGEST
    return is_whole and is_text and not is_html(kind, answer.body)
