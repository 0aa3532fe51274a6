"""What a site knows its visitor by: cookies, and what its scripts keep in the browser."""

import json
import re
from collections.abc import Iterator

from msgspec import Struct

from sitewatch.config.conceal import SECRET_NAME, SHORTEST_SECRET, Concealer
from sitewatch.fetch.cookies import Cookies

# Whatever its name, this is no word, date or path that a page could show for another reason.
_RANDOM = re.compile(r"(?!/|https?:|\d{4}-\d\d-\d\d)(?=.*\d)(?=.*[A-Za-z])\S{16,}")
_MAX_NESTING = 10
# A page that was under way shows the value before. Some sites give a new one with each answer.
_EARLIER_VALUES = 50


class Storage(Struct, frozen=True):
    """One origin's `localStorage` and `sessionStorage`."""

    local: dict[str, str] = {}
    session: dict[str, str] = {}


class Session:
    def __init__(self, cookies: Cookies | None = None, storage: dict[str, Storage] | None = None):
        self.cookies = cookies or Cookies()
        # By origin. It is replaced and never edited, since the browser has a thread of its own.
        self.storage = storage or {}

    @property
    def version(self) -> tuple[object, ...]:
        """It differs once a value may have."""
        return self.cookies, self.cookies.changes, self.storage

    def values(self) -> set[tuple[str, str]]:
        """The name and value of each cookie and stored item."""
        stored = (area for each in self.storage.values() for area in (each.local, each.session))
        return {*self.cookies.pairs(), *(item for area in stored for item in area.items())}

    def secrets(self) -> dict[str, str]:
        """For each value that may open the session, the reference to show in its place."""
        return {
            text: f"${{SESSION.{re.sub(r'[^A-Za-z0-9]', '_', name)}}}"
            for item in sorted(self.values())
            for name, text in _parts(*item)
            if _RANDOM.fullmatch(text) or _is_named_secret(name, text)
        }


class SessionSecrets:
    """Conceals the values that a client's sessions have had, beside the `configured` secrets."""

    def __init__(self, configured: dict[str, str]) -> None:
        self._configured = configured
        self._references: dict[str, str] = {}
        self._version: tuple[object, ...] = ()
        self._concealer = Concealer(configured)

    def concealer(self, session: Session) -> Concealer:
        if session.version != self._version:
            self._version, found = session.version, session.secrets()
            if not found.keys() <= self._references.keys():
                earlier = list(self._references.items())[-_EARLIER_VALUES:]
                self._references = {
                    text: shown for text, shown in earlier if text not in found
                } | found
                self._concealer = Concealer(self._references | self._configured)
        return self._concealer


def _is_named_secret(name: str, text: str) -> bool:
    """Not so the `author` or `login` that holds a person's name, which pages show as content."""
    is_name = re.search("author(?!i[sz])|login|user", name, re.I) and not re.search(r"\d", text)
    return len(text) >= SHORTEST_SECRET and bool(SECRET_NAME.search(name)) and not is_name


def _parts(name: str, value: object, depth: int = 0) -> Iterator[tuple[str, str]]:
    """The value, or each text within it if it is JSON, under its nearest name."""
    if isinstance(value, str) and value[:1] in ("{", "["):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            yield name, str(value)
            return
    if isinstance(value, str):
        yield name, value.strip('"')
    elif isinstance(value, dict | list) and depth < _MAX_NESTING:
        items = value.items() if isinstance(value, dict) else ((name, each) for each in value)
        for key, inner in items:
            yield from _parts(key, inner, depth + 1)
