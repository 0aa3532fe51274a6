"""A form for the keys of a table, made from their declarations.

Each field carries the value that it was drawn with, so only what a person changed is saved. After
a refusal, the form has the file's present values with those changes on top.
"""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any, Literal

import msgspec
from msgspec import Struct
from werkzeug.datastructures import MultiDict

from sitewatch.config.keys import SIZE, Key
from sitewatch.config.limits import Refused
from sitewatch.config.mail import Mail
from sitewatch.config.steps import ACTIONS
from sitewatch.config.tables import STAND_IN, Secret
from sitewatch.config.units import format_duration
from sitewatch.errors import UsageError

Control = Literal[
    "text", "number", "prose", "choice", "choices", "lines", "secret", "pairs", "steps", "targets"
]
Inputs = MultiDict[str, str]

_FLAGS = {"yes": True, "no": False}
_ABOUT_REFERENCES = re.compile(r" [^.]*\$\{NAME\}\.")
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")
_MAIL_TEXTS = ("server", "security", "user", "sender")


class Field(Struct, frozen=True, kw_only=True):
    name: str  # the key, after `login.` for one of the login
    label: str
    about: str
    control: Control
    key: Key
    options: tuple[str, ...] = ()
    default: str = ""  # what holds while it is empty

    @classmethod
    def of(cls, name: str, key: Key, label: str = "", about: str = "", **more: Any) -> "Field":
        control, options = _control_for(name, key)
        return cls(
            name=name,
            label=label or name.replace("_", " ").capitalize(),
            about=about or _ABOUT_REFERENCES.sub("", key.meaning),
            key=key,
            **{"control": control, "options": options, **more},
        )


class Section(Struct, frozen=True):
    title: str
    fields: list[Field]
    is_open: bool = False


class Form:
    """`values` are the table's own keys as `Tables.shown` gives them, and `sent` is the request."""

    def __init__(self, sections: list[Section], values: Mapping[str, Any], sent: Inputs) -> None:
        self.sections, self.inputs = sections, Inputs()
        self.changed: dict[str, Any] = {}
        self.problem = self.blamed = self.label = ""
        for field in (field for section in sections for field in section.fields):
            present = _inputs(field, values.get(field.name))
            typed, was = _value(field, sent), sent.get(f"was.{field.name}")
            if was is not None and _mark(typed) != was:
                self.changed[field.name] = typed
            self.inputs.update(_inputs(field, typed) if field.name in self.changed else present)
            self.inputs[f"was.{field.name}"] = _mark(_value(field, present))

    def refuse(self, error: UsageError) -> None:
        """Show the error, at its field if it names one."""
        labels = {field.name: field.label for each in self.sections for field in each.fields}
        self.problem = str(error)
        if isinstance(error, Refused) and error.key in labels:
            self.blamed, self.label = error.key, labels[error.key]
            self.problem = error.problem.replace(", not text in quotes", "")

    def rows(self, name: str) -> list[str]:
        return _rows(self.inputs, name)

    def is_set(self, field: Field) -> bool:
        return _value(field, self.inputs) is not None


def in_words(value: object, key: Key) -> str:
    """A default, as a field's placeholder."""
    if isinstance(value, timedelta):
        return format_duration(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if key.kind is SIZE and isinstance(value, int):
        return f"{value / 1e6:g}MB"
    if isinstance(value, list | tuple | dict):
        return ", ".join(each for each in value if isinstance(each, str))
    return str(value) if isinstance(value, str | int | float) else ""


def _control_for(name: str, key: Key) -> tuple[Control, tuple[str, ...]]:
    schema = key.kind.schema
    first = schema.get("anyOf", [schema])[0]
    if name.endswith("steps"):
        return "steps", ACTIONS
    if name == "to":
        return "targets", ()
    if first.get("type") == "object":
        return "pairs", ()
    if key.secret:
        return "secret", ()
    if first.get("type") == "boolean":
        return "choice", tuple(_FLAGS)
    if first.get("type") == "array":
        options = tuple(first["items"].get("enum", ()))
        return "choices" if options else "lines", options
    if "enum" in first:
        return "choice", tuple(first["enum"])
    return "number" if first.get("type") in ("integer", "number") else "text", ()


def _mark(value: object) -> str:
    return json.dumps(value, default=str)


def _rows(inputs: Inputs, name: str) -> list[str]:
    """The prefix of each row of inputs, such as `headers.0`."""
    found = (re.match(rf"{re.escape(name)}\.\d+(?=\.)", each) for each in inputs)
    return list(dict.fromkeys(prefix[0] for prefix in found if prefix))


# From a value to the inputs that show it.


def _inputs(field: Field, value: Any) -> Inputs:
    if value is None:
        return Inputs()
    name = field.name
    if field.control in ("choices", "lines"):
        items = [value] if isinstance(value, str) else value
        if field.control == "lines":
            return Inputs({name: "\n".join(items)})
        spelled = {option.lower(): option for option in field.options}
        return Inputs({name: [spelled.get(item.strip().lower(), item) for item in items]})
    if field.control == "pairs":
        rows = ({"name": label} | _secret_inputs(text) for label, text in value.items())
        return _numbered(name, rows)
    if field.control == "steps":
        return _numbered(name, map(_step_inputs, value))
    if field.control == "targets":
        inputs = _numbered("mail", (_mail_inputs(each) for each in value if not _is_text(each)))
        inputs.update(_numbered("service", map(_secret_inputs, filter(_is_text, value))))
        return inputs
    if field.control == "secret":
        return _numbered(name, [_secret_inputs("none" if value is False else value)])
    text = in_words(value, field.key) if isinstance(value, bool) else str(value)
    return Inputs({name: text.strip().lower() if field.control == "choice" else text})


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _numbered(name: str, rows: Iterable[dict[str, str]]) -> Inputs:
    return Inputs(
        {f"{name}.{n}.{part}": text for n, row in enumerate(rows) for part, text in row.items()}
    )


def _secret_inputs(value: object) -> dict[str, str]:
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if STAND_IN.fullmatch(text):
        return {"value": "", "stored": text}
    return {"value": text} | ({"secret": "yes"} if isinstance(value, Secret) else {})


def _step_inputs(step: dict[str, Any]) -> dict[str, str]:
    (action, selector), *rest = step.items()
    options = dict(rest)
    if action == "press" and "value" not in options:
        selector, options["value"] = "", selector
    if "pixels" in options:
        selector = f"{options.pop('pixels')}px"
    value = options.pop("value", options.pop("limit", ""))
    timeout = str(options.get("timeout", ""))
    return {"action": action, "selector": str(selector), "timeout": timeout} | _secret_inputs(value)


def _mail_inputs(mail: Mail | dict[str, Any]) -> dict[str, str]:
    keys = msgspec.to_builtins(mail)
    texts = {"port": str(keys["port"] or ""), "to": ", ".join(keys["to"])}
    return {part: keys[part] for part in _MAIL_TEXTS} | texts | _secret_inputs(keys["password"])


# From inputs to a value. Nothing is refused here, so a mistake is shown again as it was typed.


def _value(field: Field, inputs: Inputs) -> Any:
    """None for an empty field."""
    name = field.name
    text = inputs.get(name, "").replace("\r\n", "\n").strip()
    rows = _rows(inputs, name)
    match field.control:
        case "choices":
            return sorted(inputs.getlist(name)) or None
        case "lines":
            return [line.strip() for line in text.split("\n") if line.strip()] or None
        case "pairs":
            pairs = {inputs.get(f"{row}.name", "").strip(): _secret(inputs, row) for row in rows}
            return {label: value for label, value in pairs.items() if value} or None
        case "steps":
            return list(filter(None, (_step(inputs, row) for row in rows))) or None
        case "targets":
            mails = (_mail(inputs, row) for row in _rows(inputs, "mail"))
            services = (_secret(inputs, row) for row in _rows(inputs, "service"))
            return list(filter(None, [*mails, *services])) or None
        case "secret":
            return _secret(inputs, f"{name}.0") or None
        case "number":
            return _number(text) if text else None
    return _FLAGS.get(text) if field.options == tuple(_FLAGS) else _sized(field, text) or None


def _sized(field: Field, text: str) -> object:
    return _number(text) if field.key.kind is SIZE else text


def _number(text: str) -> int | float | str:
    number = _NUMBER.fullmatch(text)
    return text if not number else float(text) if number[1] else int(text)


def _secret(inputs: Inputs, row: str) -> str:
    if inputs.get(f"{row}.remove"):
        return ""
    if typed := inputs.get(f"{row}.value", "").strip():
        return Secret(typed) if inputs.get(f"{row}.secret") else typed
    return inputs.get(f"{row}.stored", "")


def _step(inputs: Inputs, row: str) -> dict[str, Any] | None:
    selector, value = inputs.get(f"{row}.selector", "").strip(), _secret(inputs, row)
    action = inputs.get(f"{row}.action") or ("fill" if value else "click" if selector else None)
    if not action or action == "remove":
        return None
    step: dict[str, Any] = {action: selector}
    if action == "press" and not selector:
        step[action] = value
    elif action in ("fill", "select", "press"):
        step["value"] = value
    elif value:
        step["limit"] = _number(value)
    if action == "scroll" and not selector:
        step[action] = "bottom"
    if action == "wait_for":
        step[action] = _number(selector)
    if timeout := inputs.get(f"{row}.timeout", "").strip():
        step["timeout"] = _number(timeout)
    return step


def _mail(inputs: Inputs, row: str) -> dict[str, Any] | None:
    texts = {part: inputs.get(f"{row}.{part}", "").strip() for part in (*_MAIL_TEXTS, "port", "to")}
    if inputs.get(f"{row}.remove") or not any(texts[part] for part in ("server", "to", "user")):
        return None
    is_login_dropped = not texts["user"] and not inputs.get(f"{row}.value")
    return texts | {
        "port": _number(texts["port"]) if texts["port"] else None,
        "password": "" if is_login_dropped else _secret(inputs, row),
        "to": re.findall(r"[^\s,;]+", texts["to"]),
    }
