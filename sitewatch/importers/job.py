"""What every format is read into."""

from decimal import Decimal
from typing import Any

from msgspec import Struct

from sitewatch.config.keys import Key
from sitewatch.config.model import REGION_KEYS, ROUTE_KEYS, SITE_KEYS
from sitewatch.errors import UsageError


class Target(Struct, frozen=True):
    """Somewhere that notifications went. Its URL is a secret, so only a reference is written."""

    service: str
    identity: str  # tells two targets apart; never shown
    value_hint: str  # completes "Set NAME to ..."


class Job(Struct, kw_only=True):
    """One address to watch, filled in by a reader. A value that is not valid becomes a note."""

    place: str  # where the file has it, such as "line 3"
    url: str = ""
    name: str = ""
    # For a feed: the site that it belongs to, where a crawl would start.
    home_url: str = ""
    keys: dict[str, Any] = {}
    headers: dict[str, str] = {}
    # These three may hold secrets, as headers may.
    body: str = ""
    steps: list[dict[str, Any]] = []
    proxy: str = ""
    proxy_name: str = ""  # of a proxy whose URL the file does not give
    regions: list[dict[str, str]] = []
    price_css: str = ""  # where the number is that its triggers test
    targets: list[Target] = []
    triggers: list[dict[str, Any]] = []  # any one of them sends, so each is a route's conditions
    route_keys: dict[str, Any] = {}  # for all of its routes
    notes: list[str] = []
    left_out: str = ""  # why the whole job cannot be imported

    def set(self, key: str, value: object) -> None:
        if self._is_valid(key, value):
            self.keys[key] = value

    def add(self, key: str, item: str) -> None:
        """Add to a site key that is a list."""
        if item.strip() and self._is_valid(key, [item]) and item not in self.keys.get(key, ()):
            self.keys.setdefault(key, []).append(item)

    def add_region(self, locator: str, expression: str) -> None:
        try:
            REGION_KEYS[locator].kind.read(expression)
        except UsageError as error:
            self.lose("a filter", str(error))
            return
        if {locator: expression} not in self.regions:
            self.regions.append({locator: expression})
            self.note(f"{expression} became a region; the rest of the page is watched too.")

    def add_triggers(self, triggers: list[dict[str, Any]]) -> bool:
        """All of them, or none if one is not valid: the rest alone would hide its news."""
        for keys in triggers:
            if not all(self._is_valid(key, value, ROUTE_KEYS) for key, value in keys.items()):
                self.lose("the triggers", "Every change is sent.")
                return False
            if Decimal(keys.get("above", "-Infinity")) >= Decimal(keys.get("below", "Infinity")):
                self.lose("conditions that no number meets", "Every change is sent.")
                return False
        self.triggers += triggers
        return bool(triggers)

    def set_for_routes(self, key: str, value: object) -> None:
        if self._is_valid(key, value, ROUTE_KEYS):
            self.route_keys[key] = value

    def lose(self, what: str, why: str = "") -> None:
        """Note that `what` is not carried over."""
        self.note(f"Not carried over: {what}. {why}".strip())

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def _is_valid(self, key: str, value: object, known: dict[str, Key] = SITE_KEYS) -> bool:
        try:
            known[key].kind.read(value)
        except UsageError as error:
            self.lose(f"a value for `{key}`", str(error))
            return False
        return True


class JobList(Struct, frozen=True):
    """What was read from one file."""

    jobs: list[Job]
    notes: tuple[str, ...] = ()  # about the file as a whole
