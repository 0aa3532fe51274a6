"""Reads and sets the keys of one table in a draft, for someone who may see no secret.

A stored secret reads as a stand-in, which keeps it when it is given back. A new one becomes a
reference, and waits in `secrets` until the change is saved.
"""

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from difflib import SequenceMatcher
from functools import partial
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import replace
from tomlkit.items import Array

from sitewatch.config import env_file
from sitewatch.config.edit import Draft, spelling
from sitewatch.config.keys import Key, nearest
from sitewatch.config.layout import Block, toml_value
from sitewatch.config.limits import Refused, is_secret, refuse_local_target
from sitewatch.config.login import LOGIN_KEYS
from sitewatch.config.mail import Mail
from sitewatch.config.model import PAGE_KEYS, REGION_KEYS, ROUTE_KEYS, SITE_KEYS
from sitewatch.config.secrets import REFERENCE
from sitewatch.config.steps import Step, read_steps
from sitewatch.errors import ConfigError, UsageError

TableKind = Literal["site", "login", "page", "region", "route"]
KEYS: dict[TableKind, dict[str, Key]] = {
    "site": SITE_KEYS,
    "login": LOGIN_KEYS,
    "page": PAGE_KEYS,
    "region": REGION_KEYS,
    "route": ROUTE_KEYS,
}
STAND_IN = re.compile(r"\(stored secret \d+\)")

NO_REFERENCE = "${…} is not accepted here. Enter the value itself: a secret is put in .env for you."

# Takes a text's label and the text, and returns what is to take its place.
_Swap = Callable[[str, str], str]
_Stored = dict[tuple[str, str], str]  # each secret, by its label and its stand-in


class Place(NamedTuple):
    """Which table. `name` is that of the site or the route."""

    kind: TableKind
    name: str
    number: int = 0  # of a page rule in `Site.overrides`, or of a region in `Site.regions`


class Secret(str):
    """A text that is to be kept as a secret, though its key and label do not say so."""


class Tables:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.secrets: dict[str, str] = {}  # by their new names
        config = draft.config
        self._names = {
            "site": [site.name for site in config.sites],
            "route": [route.name for route in config.routes],
        }

    def shown(self, place: Place) -> dict[str, Any]:
        """The table's own keys, with stand-ins. Steps are in one spelling, and mail is a `Mail`."""
        return {
            key: self._concealed(place, key, value)[0] for key, value in self._own(place).items()
        }

    def defaults(self) -> dict[str, Any]:
        """The keys of `[defaults]`, as `shown` gives a site's."""
        own = _lowered(_lowered(tomllib.loads(str(self.draft.layout))).get("defaults", {}))
        return {key: self._concealed(Place("site", ""), key, own[key])[0] for key in own}

    def set(self, place: Place, keys: Mapping[str, Any]) -> None:
        """Give these keys their values, as the file would have them. None takes a key out."""
        own = self._own(place)
        values = {key: self._to_write(place, key, value, own) for key, value in keys.items()}
        if place.kind == "site" and values.get("name", place.name) != place.name:
            raise Refused("Rename the site, so that it keeps its history.", "name")
        if place.kind == "site" and "url" in values and "name" not in own:
            values["name"] = place.name  # or it would follow the address
        blocks = self._blocks(place)
        if not blocks:
            self._set_inline(place, own | values)
            return
        for block in blocks[1:]:
            path = block.name.removeprefix(f"{blocks[0].name}.")
            if isinstance(values.get(path), dict):  # such as [site.headers]
                with self.draft.layout.editing(block) as table:
                    _update_table(table, values.pop(path))
            elif path.partition(".")[0] in values:
                self.draft.layout.remove(block)
        with self.draft.layout.editing(blocks[0]) as table:
            for key, value in values.items():
                _assign(table, spelling(table, key), value)

    def add(self, kind: TableKind, name: str, keys: Mapping[str, Any]) -> None:
        """Add a site or a route of this name, or a table under the site of this name."""
        place, is_entry = Place(kind, name), kind in self._names
        given = {"name": name, **keys} if is_entry else keys
        written = {key: self._to_write(place, key, value, {}) for key, value in given.items()}
        values = {key: value for key, value in written.items() if value is not None}
        if is_entry:
            self.draft.layout.add(kind, values)
            self._names[kind].append(name)
            return
        blocks = self._entry(place)
        with self.draft.layout.editing(blocks[0]) as table:
            if isinstance(inline := table.get(spelling(table, kind)), Array):
                inline.append(toml_value(values))
                return
        self.draft.layout.add(f"site.{kind}", values, blocks[-1], is_single=kind == "login")

    def remove(self, place: Place) -> None:
        """Take the table out. Those after it move up by one `number`."""
        self._own(place)
        blocks = self._blocks(place)
        for block in blocks:
            self.draft.layout.remove(block)
        if not blocks:
            self._set_inline(place, None)
        if place.kind in self._names:
            self._names[place.kind].remove(place.name)

    def reference_to(self, secret: str, words: str, key: str = "") -> str:
        """A new `${NAME}` for the secret, named after `words`."""
        if REFERENCE.search(secret):
            raise Refused(NO_REFERENCE, key)
        if not (secret := secret.strip()) or "\n" in secret or "\r" in secret or "\0" in secret:
            raise Refused("A secret is one line of text. Enter it without a line break.", key)
        if key == "to":
            refuse_local_target(secret)
        self.secrets[name := env_file.new_name(words)] = secret
        return f"${{{name}}}"

    def _entry(self, place: Place) -> list[Block]:
        """The blocks of the site or route that the place is in."""
        kind = "route" if place.kind == "route" else "site"
        names, entries = self._names[kind], self.draft.layout.entries(kind)
        if len(names) != len(entries):
            raise ConfigError(
                f"{self.draft.config.path} has `{kind} = [...]`, which can only be edited by hand."
                f" Give each {kind} a [[{kind}]] table."
            )
        if place.name not in names:
            raise Refused(f"The configuration has no {kind} named {place.name!r}.")
        return entries[names.index(place.name)]

    def _blocks(self, place: Place) -> list[Block]:
        """The table's block and those under it. None if it is written within its site's."""
        blocks = self._entry(place)
        if place.kind in self._names:
            return blocks
        header, number, found = f"site.{place.kind}", -1, []
        for block in blocks:
            number += block.name == header
            if number == place.number and f"{block.name}.".startswith(f"{header}."):
                found.append(block)
        return found

    def _own(self, place: Place) -> dict[str, Any]:
        (entries,) = tomllib.loads("".join(block.body for block in self._entry(place))).values()
        table = _lowered(entries[0])
        if place.kind not in self._names:
            inner = table.get(place.kind, [])
            tables = inner if isinstance(inner, list) else [inner]
            if not 0 <= place.number < len(tables):
                raise Refused(f"{place.name!r} no longer has that {place.kind}. Reload the page.")
            table = _lowered(tables[place.number])
        return {key: value for key, value in table.items() if key in KEYS[place.kind]}

    def _set_inline(self, place: Place, keys: dict[str, Any] | None) -> None:
        blocks = self._entry(place)
        for block in blocks:
            if block.name.startswith(f"site.{place.kind}."):
                self.draft.layout.remove(block)
        given = keys and {key: value for key, value in keys.items() if value is not None}
        with self.draft.layout.editing(blocks[0]) as table:
            key = spelling(table, place.kind)
            if place.kind == "login":
                _assign(table, key, given)
            elif given is None:
                del table[key][place.number]
            else:
                table[key][place.number] = toml_value(given)

    def _concealed(self, place: Place, key: str, value: Any) -> tuple[Any, _Stored]:
        """The value with stand-ins, and the secrets that they stand for."""
        stored: _Stored = {}

        def conceal(label: str, text: str) -> str:
            if not is_secret(KEYS[place.kind], key, label, text):
                return text
            stand_in = f"(stored secret {len(stored) + 1})"
            stored[label, stand_in] = text
            return stand_in

        if key == "steps":
            value = _respelled(value)
        elif key == "to":
            value = [Mail.of(url) or url for url in ROUTE_KEYS["to"].kind.read(value)]
        return _swapped(key, value, conceal), stored

    def _to_write(self, place: Place, key: str, value: Any, own: Mapping[str, Any]) -> Any:
        known = KEYS[place.kind]
        if key not in known:
            guess = f" Did you mean `{near}`?" if (near := nearest(key, known)) else ""
            raise Refused(f"A {place.kind} has no such key.{guess}", key)
        if value is None:
            return None
        stored = self._concealed(place, key, own[key])[1] if key in own else {}
        with blaming(f"login.{key}" if place.kind == "login" else key):
            if REFERENCE.search(repr(value)):
                raise UsageError(NO_REFERENCE)
            if key == "steps":
                value = _respelled(value)
            elif key == "to":
                value = list(map(_checked_target, value if isinstance(value, list) else [value]))
            value = _swapped(key, value, partial(self._text_to_write, place, key, stored))
            if key == "steps":
                value = _as_written(value, own.get(key))
            elif key == "to":
                value = [each.url if isinstance(each, Mail) else each for each in value]
            known[key].kind.read(list(value) if isinstance(value, tuple) else value)
        return value

    def _text_to_write(self, place: Place, key: str, stored: _Stored, label: str, text: str) -> str:
        known = KEYS[place.kind]
        if STAND_IN.fullmatch(text):
            # Under another label, a secret that the file has written out might be shown.
            if (label, text) not in stored:
                raise UsageError(f"No secret is stored for {label or 'it'}. Enter it again.")
            return stored[label, text]
        if not is_secret(known, key, label, text) and not (text and isinstance(text, Secret)):
            return text
        if key == "body" or not (key == "steps" or known[key].secret):
            raise UsageError("It seems to hold a key. Write it in the configuration file.")
        is_part = label or key == "steps" or known[key].kind.schema.get("type") == "object"
        if not is_part:
            known[key].kind.read(str(text))  # once it is a reference, nothing checks it
        return self.reference_to(text, f"{place.name} {label or key}", key)


def _swapped(key: str, value: Any, swap: _Swap, label: str = "") -> Any:
    """The value, with each text that could be a secret put through `swap`."""
    if value is None:
        raise UsageError("It holds a null, which TOML has no way to write. Leave that out.")
    if isinstance(value, str):
        return str(swap(label, value))
    if isinstance(value, Mail):
        return replace(value, password=swap("mail password", value.password))
    if isinstance(value, list | tuple):
        return [_swapped(key, each, swap, label) for each in value]
    if isinstance(value, dict) and key == "steps":
        if "value" not in value:
            return value
        return value | {"value": str(swap(value.get("fill", ""), value["value"]))}
    if isinstance(value, dict):
        return {name: _swapped(key, each, swap, name) for name, each in value.items()}
    if type(value) is int and label:  # a PIN
        swapped = swap(label, str(value))
        return value if swapped == str(value) else swapped
    return value


def _respelled(steps: Any) -> list[dict[str, Any]]:
    """Each step as `{action: selector, ...}`. A value that was a Secret stays one."""
    marked: list[str] = []

    def plain(label: str, text: str) -> str:
        if isinstance(text, Secret):
            marked.append(text)
        return str(text)

    tables = map(_table_of, read_steps(_swapped("", steps, plain)))
    return [
        table | {"value": Secret(table["value"])} if table.get("value") in marked else table
        for table in tables
    ]


def _as_written(steps: list[dict[str, Any]], written: object) -> list[Any]:
    """The steps, with each that the file already has in the file's own spelling."""
    own = [(_respelled([each]), each) for each in written] if isinstance(written, list) else []
    return [next((each for meant, each in own if meant == [step]), step) for step in steps]


def _table_of(step: Step) -> dict[str, Any]:
    keys: dict[str, Any] = msgspec.to_builtins(step)
    action, selector = keys.pop("action"), keys.pop("selector", "")
    if action in ("fill", "select"):
        keys["value"] = step.value
    if selector:
        return {action: selector, **keys}
    alone = {"press": "value", "wait_for": "timeout"}.get(action)
    return {action: keys.pop(alone) if alone else "bottom", **keys}


def _checked_target(target: Any) -> Any:
    try:
        target = msgspec.convert(target, Mail) if isinstance(target, dict) else target
    except msgspec.ValidationError as error:
        raise UsageError(f"It is no mail target: {error}. Correct that field.") from None
    if isinstance(target, Mail):
        target.check()
    return target


@contextmanager
def blaming(key: str) -> Iterator[None]:
    """Turns a UsageError into a refusal of this key."""
    try:
        yield
    except UsageError as error:
        problem = error.problem if isinstance(error, Refused) else str(error)
        raise Refused(problem.replace(", or a ${NAME} that holds one", ""), key) from None


def _lowered(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}


def _assign(table: Any, key: str, value: Any) -> None:
    old = table.get(key)
    if isinstance(old, Array) and isinstance(value, list):
        _update_list(old, value)
        return
    if value is None or (isinstance(old, dict) and not getattr(old, "is_inline_table", bool)()):
        table.pop(key, None)  # dotted keys cannot be assigned to as one
    if value is not None:
        table[key] = toml_value(value)


def _update_table(table: Any, values: dict[str, Any]) -> None:
    """In place, since its lines may have comments."""
    for name in dict(table) | values:
        if table.get(name) != values.get(name):
            _assign(table, name, values.get(name))


def _update_list(array: Array, items: list[Any]) -> None:
    """In place, since its items may have comments."""
    old, new = (list(map(repr, each)) for each in (array.unwrap(), items))
    for tag, start, end, first, last in reversed(SequenceMatcher(None, old, new).get_opcodes()):
        if tag == "equal":
            continue
        wanted = items[first:last]
        for index in reversed(range(start + len(wanted), end)):
            del array[index]
        for index, item in enumerate(map(toml_value, wanted), start):
            if index < end:
                array[index] = item
            else:
                array.insert(index, item)
