"""Settles by their bytes whether two addresses show one picture.

Nothing is fetched unless a picture's address has changed, and what cannot be fetched leaves the
verdict of the addresses as it is.
"""

from hashlib import sha256
from http import HTTPStatus
from typing import NamedTuple

from msgspec.structs import replace

from sitewatch.content.addresses import REBUILT, SAME_BYTES, addresses_in
from sitewatch.content.values import Change
from sitewatch.fetch.answers import Answer
from sitewatch.fetch.client import Client

_MOST_FETCHED = 200  # for a site in a run; a new build may rename thousands
_LARGEST = 10_000_000  # bytes


class _Picture(NamedTuple):
    url: str  # after redirects
    digest: bytes


class Pictures:
    """The pictures that one run has fetched for a site."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._fetched: dict[str, _Picture | None] = {}

    async def settled(self, changes: tuple[Change, ...]) -> tuple[Change, ...]:
        """A renamed picture is muted, and one that is new under a build hash is no longer."""
        return tuple([await self._settled(change) for change in changes])

    async def _settled(self, change: Change) -> Change:
        old, new = addresses_in(change.previous_value), addresses_in(change.current_value)
        is_open = change.aspect == "picture" and change.muted in (None, REBUILT)
        if not (is_open and old and len(old) == len(new)):
            return change
        for old_url, new_url in zip(old, new, strict=True):
            was = await self._picture(old_url)
            now = was and await self._picture(new_url)
            # An old address that redirects to the new one no longer shows what it did.
            if not (was and now) or was.url == now.url:
                return change
            if was.digest != now.digest:
                return replace(change, muted=None)
        return replace(change, muted=SAME_BYTES)

    async def _picture(self, url: str) -> _Picture | None:
        if url not in self._fetched and len(self._fetched) < _MOST_FETCHED:
            largest = min(_LARGEST, self._client.site.max_size)
            answer = await self._client.fetch(url, "picture", download_maxsize=largest)
            self._fetched[url] = _as_picture(answer) if isinstance(answer, Answer) else None
        return self._fetched.get(url)


def _as_picture(answer: Answer) -> _Picture | None:
    is_picture = answer.status == HTTPStatus.OK and answer.content_type.startswith("image/")
    return _Picture(answer.url, sha256(answer.body).digest()) if is_picture else None
