"""Browser steps: what one is, and the ways to write it.

A value may be a password, so no message shows one.
"""

import re
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any, Literal, get_args

from msgspec import Struct

from sitewatch.config import syntax
from sitewatch.config.keys import Kind, check_references, nearest, seconds, text, whole
from sitewatch.config.units import DURATION_PATTERN
from sitewatch.errors import UsageError

Action = Literal[
    "click", "click_if_present", "click_until_gone", "fill", "select", "press", "scroll", "wait_for"
]
ACTIONS: tuple[Action, ...] = get_args(Action)
MAX_STEPS = 100
MOST_SCROLLS = 99  # whoever writes a larger number means pixels

_SPELLINGS = {
    spelling: word
    for word, spellings in {
        "click_if_present": "click_if_exists click_if_visible",
        "fill": "type",
        "select": "select_option",
        "wait_for": "wait wait_for_selector",
        "selector": "css on in into field target element",
        "value": "text with option label key",
        "limit": "max times max_clicks count",
    }.items()
    for spelling in spellings.split()
}
# What may stand beside each action, besides `timeout`.
_OPTIONS: dict[str, tuple[str, ...]] = {
    "click_until_gone": ("selector", "limit"),
    "fill": ("selector", "value"),
    "select": ("selector", "value"),
    "press": ("selector", "value"),
    "scroll": ("selector", "limit"),
}
_KEY_NAMES = """
    Enter Tab Escape Space Backspace Delete Insert Home End PageUp PageDown ArrowUp ArrowDown
    ArrowLeft ArrowRight Shift Control Alt Meta ControlOrMeta F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
"""
_KEYS = {name.lower().removeprefix("arrow"): name for name in _KEY_NAMES.split()}
_KEYS |= {"return": "Enter", "esc": "Escape", "ctrl": "Control", "cmd": "Meta"}
_ENGINES = ("css", "text", "xpath", "role", "id", "nth", "visible", "data-testid", "data-test-id")
_QUOTED = re.compile(r"\\.|\"(?:\\.|[^\"\\])*\"|'(?:\\.|[^'\\])*'")
_SECONDS = seconds(0.001, 3600)


class Step(Struct, frozen=True, omit_defaults=True):
    """One thing to do on a page in the browser. `${NAME}` in `value` is left unresolved."""

    action: Action
    selector: str = ""  # as Playwright reads it; empty for the page as a whole
    value: str = ""  # the text to fill in, the option to select, or the key to press
    limit: int | None = None  # of clicks or scrolls
    pixels: int | None = None  # how far to scroll
    timeout: float | None = None  # for a `wait_for` without a selector, how long to wait

    def __str__(self) -> str:
        """Such as `click "text=Yearly"`. It never shows what is filled in or selected."""
        words = [self.action, self.value if self.action == "press" else ""]
        if self.selector:
            words.append(f'"{self.selector}"')
        elif self.action == "wait_for":
            words.append(f"{self.timeout:g} s")
        return " ".join(filter(None, words))


def digest_of(steps: Sequence[Step]) -> str:
    """A hash of what the steps do, whatever time they are given. Empty for none."""
    done = [(step.action, step.selector, step.value, step.limit, step.pixels) for step in steps]
    return sha256(repr(done).encode()).hexdigest()[:16] if steps else ""


def read_steps(value: Any) -> tuple[Step, ...]:
    """The steps of a list of tables. Raises UsageError, which names the step."""
    tables = [value] if isinstance(value, dict) else value
    if not isinstance(tables, list):
        raise UsageError('Write a list such as [{ click = "text=Yearly" }].')
    if len(tables) > MAX_STEPS:
        raise UsageError(f"There are more than {MAX_STEPS} steps. Take some out.")
    steps: list[Step] = []
    for number, table in enumerate(tables, 1):
        try:
            steps += _steps_of(table)
        except UsageError as error:
            raise UsageError(f"Step {number}: {error}") from None
    return tuple(steps)


def _steps_of(table: Any) -> Iterator[Step]:
    """One step, or one for each field of `fill = { "#from" = "Oslo", "#to" = "Rome" }`."""
    if not isinstance(table, dict) or not table:
        raise UsageError('Write it as a table, such as { click = "text=Yearly" }.')
    keys = _respelled(table)
    action = _action_of(keys)
    given = keys.pop(action)
    if isinstance(given, dict) and {"selector", "value"}.isdisjoint(map(_word, given)):
        if action not in ("fill", "select", "press") or not given:
            raise UsageError(f'Write it as {{ {action} = "#selector" }}.')
        for selector, value in given.items():
            yield _step(action, keys | {"selector": selector, "value": value})
    else:
        yield _step(action, keys | _arguments(action, given, keys))


def _word(key: str) -> str:
    word = re.sub(r"[ -]|(?<=[a-z])(?=[A-Z])", "_", key).lower()
    return _SPELLINGS.get(word, word)


def _respelled(table: dict[str, Any]) -> dict[str, Any]:
    keys = {_word(key): value for key, value in table.items()}
    if len(keys) < len(table):
        raise UsageError("Two of its keys mean the same. Keep one.")
    return keys


def _action_of(keys: dict[str, Any]) -> Action:
    actions = [action for action in ACTIONS if action in keys]
    if len(actions) > 1:
        raise UsageError(f"It has {' and '.join(actions)}. Give each a step of its own.")
    if not actions:
        written = next(iter(keys))
        near = nearest(written, ACTIONS)
        advice = f"Did you mean `{near}`?" if near else f"The steps are: {', '.join(ACTIONS)}."
        raise UsageError(f"{written!r} is not a step. {advice}")
    return actions[0]


def _arguments(action: Action, given: Any, beside: dict[str, Any]) -> dict[str, Any]:
    """What the action's own value stands for."""
    if isinstance(given, dict):
        return _respelled(given)
    if isinstance(given, list):
        if len(given) != 2 or action not in ("fill", "select", "press"):
            raise UsageError(f"`{action}` does not take this list. Give each selector a step.")
        return {"selector": given[0], "value": given[1]}
    if "value" in _OPTIONS.get(action, ()):
        is_value = "selector" in beside or (action == "press" and "value" not in beside)
        return {"value" if is_value else "selector": given}
    word = str(given).strip().lower()
    if action == "wait_for" and (type(given) in (int, float) or re.match(DURATION_PATTERN, word)):
        return {"selector": None, "timeout": given}
    if action == "scroll" and word in ("true", "bottom", "end", "down"):
        return {}
    if action == "scroll" and (amount := re.fullmatch(r"([0-9]{1,9}) *(px)?", word)):
        is_distance = amount[2] or int(amount[1]) > MOST_SCROLLS
        return {"pixels" if is_distance else "limit": int(amount[1])}
    return {"selector": given}


def _step(action: Action, keys: dict[str, Any]) -> Step:
    known = (*_OPTIONS.get(action, ("selector",)), "timeout")
    for key in keys:
        if key not in known and (action, key) != ("scroll", "pixels"):
            raise UsageError(f"`{action}` takes no {key!r}. It takes: {', '.join(known)}.")
    if "selector" not in keys and action not in ("press", "scroll"):
        raise UsageError(f"`{action}` needs a selector.")
    if "value" in known and "value" not in keys:
        raise UsageError(f'`{action}` needs a value: {{ {action} = "#field", value = "…" }}.')
    readers = {
        "selector": text(check_selector).read,
        "value": _key if action == "press" else _value,
        "limit": whole(1, 1000).read,
        "pixels": whole(1, 1_000_000).read,
        "timeout": _SECONDS.read,
    }
    return Step(action, **{k: readers[k](given) for k, given in keys.items() if given is not None})


def _value(given: Any) -> str:
    if type(given) not in (str, int, float):
        raise UsageError("Write its value as text in quotes.")
    check_references(str(given))
    return str(given)


def _key(given: Any) -> str:
    """A key or a chord, such as `Control+a`, in Playwright's spelling."""
    names = []
    for name in re.split(r"(?<=[^+])\+", _value(given)):
        word = re.sub(r"^arrow|[ _-]", "", name.lower())
        is_character = len(name) == 1 and name.isascii()
        if not is_character and word not in _KEYS:
            raise UsageError(
                '`press` takes a key such as "Enter" or "Control+a". Use `fill` for text.'
            )
        names.append(name if is_character else _KEYS[word])
    return "+".join(names)


def check_selector(selector: str) -> None:
    """Refuses what is plainly no selector. Only Playwright knows all that it adds to CSS."""
    if "${" in selector:
        raise UsageError("${NAME} is filled in within a value only, since selectors are shown.")
    for part in map(str.strip, _QUOTED.sub('"a"', selector).split(">>")):
        named = re.match(r"([\w-]+) *=(.*)", part)
        engine, rest = named.groups() if named else ("css", part)
        if engine not in _ENGINES:
            raise UsageError(
                f'{selector!r} is not a selector. Write "[{engine}=…]", or "text=Yearly".'
            )
        is_unclosed = any(rest.count(one) != rest.count(other) for one, other in ("()", "[]"))
        try:
            if not rest.strip() or (is_unclosed and engine != "text"):
                raise UsageError
            # Playwright takes `[name=a.b]` unquoted, and has pseudo-classes of its own.
            if engine == "css" and not re.match(r"[(\"/>]|\.\.", rest) and ":" not in rest:
                syntax.check_css(re.sub(r"\[[^\]]+\]", "[a]", rest).replace('"a"', "a"))
        except UsageError:
            raise UsageError(
                f'{selector!r} is not a selector. Write one such as "#more" or "text=Yearly".'
            ) from None


_TABLE = {
    "type": "object",
    "oneOf": [
        {"required": [word]}
        for word in (*ACTIONS, *(other for other, word in _SPELLINGS.items() if word in ACTIONS))
    ],
}
STEPS = Kind(read_steps, {"anyOf": [{"type": "array", "items": _TABLE}, _TABLE]})
