"""Finds the form that signs in, and works out which of the user's values goes in which control."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.config.login import CODE, is_password, is_user
from sitewatch.sitewide.verbs import LEAVING, words

# In a browser each control is given its number, and those that do not show are marked.
NUMBER, UNSEEN = "data-sitewatch-number", "data-sitewatch-unseen"
CONTROLS = "input, select, textarea, button"

_TEXT_TYPES = ("text", "email", "tel", "number", "url")
_BUTTON_TYPES = ("submit", "image", "button", "reset")
_SECOND_FACTOR = re.compile(r"otp|2fa|mfa|two.?factor|one.?time|oath|verif|authenticat", re.I)
_CODE = re.compile(rf"{_SECOND_FACTOR.pattern}|(?:\b|_|auth)code", re.I)
_SIGNING_IN = re.compile(r"logg?a?.?[io]n|sign.?[io]n|session|auth(?!or)|anmeld|connexion", re.I)
_OTHER_PURPOSE = re.compile(
    r"regist(?!ry)|sign.?up|create|join|subscri(?!ber)|newsletter|(?<!re)search|forgot|lost"
    r"|(?<!p)reset|cancel",
    re.I,
)
# As in "Sign in with Google", or "Email me a sign-in link".
_OTHER_WAY = re.compile(r"\b(?:with|via|using|as|link|guest|passkey|sso)\b", re.I)
_MAY_NAME_CAPTCHA = ("class", "id", "name", "src", "alt", "title", "placeholder", "aria-label")
_CAPTCHA = ", ".join(
    [f'[{attribute}*="captcha" i]' for attribute in _MAY_NAME_CAPTCHA]
    + [".cf-turnstile", "[data-sitekey]", "altcha-widget"]
)
_QUOTED_SENTENCE = re.compile(r"""(["'])([^\W\d_]+(?:[ ,.!?]+[^\W\d_]+)+[.!?]?)\1""")
_LONGEST_LABEL = 30  # characters of a link that signs out
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_TOKEN = re.compile(r"[cx]srf|token|nonce|hash|challenge|signature", re.I)
_TAKES_OVER = re.compile(r"""onsubmit|["']submit["']\s*,|\.submit\(\s*(?:function|\()""")
_REFUSING = ("false", "no", "off", "0", "")


@dataclass(frozen=True, eq=False)
class Control:
    node: LexborNode

    def __getitem__(self, attribute: str) -> str:
        return self.node.attributes.get(attribute) or ""

    def has(self, attribute: str) -> bool:
        return attribute in self.node.attributes

    @property
    def type(self) -> str:
        """An input's or a button's type, or else the tag."""
        default = {"input": "text", "button": "submit"}.get(self.node.tag or "")
        return (self["type"].lower() or default) if default else self.node.tag or ""

    @property
    def words(self) -> str:
        """All that it says of itself."""
        said = [self[name] for name in ("name", "id", "autocomplete", "placeholder", "aria-label")]
        label = [self["value"], self.node.text()] if self.type in _BUTTON_TYPES else []
        return " ".join(said + label)

    @property
    def is_shown(self) -> bool:
        """False also for a trap: a field that people do not see, and only robots fill."""
        is_hidden = self.has(UNSEEN) or self.has("hidden") or _HIDING.search(self["style"])
        return not is_hidden and self.type != "hidden"

    @property
    def is_in_hidden_box(self) -> bool:
        """Of its form. It is a trap, or else a later screen that a script reveals."""
        boxes = takewhile(lambda node: node.tag not in ("form", "body"), _above(self.node))
        return not all(Control(box).is_shown for box in boxes)

    @property
    def is_open(self) -> bool:
        """Whether a person would type in it."""
        is_text = self.type in (*_TEXT_TYPES, "password")
        return is_text and self.is_shown and not self.has("readonly")

    def answers_to(self, name: str) -> bool:
        is_enterable = self.type not in _BUTTON_TYPES and not self.has(UNSEEN)
        return is_enterable and name.lower() in (self["name"].lower(), self["id"].lower())

    def default(self) -> str | None:
        """What a browser sends for it if it is left alone. None for nothing."""
        if self.type in ("checkbox", "radio"):
            return (self["value"] or "on") if self.has("checked") else None
        if self.type == "select":
            option = self.node.css_first("option[selected]") or self.node.css_first("option")
            return _value_of(option) if option else None
        if self.type == "textarea":
            return self.node.text()
        return None if self.type in (*_BUTTON_TYPES, "file") else self["value"]

    def sent_for(self, value: str) -> str | None:
        """What a browser sends for it once the user's value is entered."""
        if self.type == "checkbox":
            return (self["value"] or "on") if is_yes(value) else None
        options = self.node.css("option")
        return next((_value_of(o) for o in options if o.text().strip() == value), value)


@dataclass(frozen=True, eq=False)
class Form:
    """A `<form>` with its controls, or with no `element` all the controls that stand in none."""

    element: Control | None
    controls: list[Control]

    @property
    def passwords(self) -> list[Control]:
        return _without_traps([c for c in self.controls if c.type == "password" and c.is_open])

    @property
    def code(self) -> Control | None:
        """The field for a one-time code."""
        fields = [each for each in self.controls if each.is_open]
        # Before a password, a "customer code" is the account's name.
        if self.passwords and not _SECOND_FACTOR.search(fields[0].words):
            del fields[0]
        return next((c for c in fields if c.type != "email" and _CODE.search(c.words)), None)

    @property
    def asks_for_password(self) -> bool:
        """A form that registers, or changes a password, has a new one, and mostly twice."""
        passwords = self.passwords
        return len(passwords) == 1 and self._likeness() >= 0

    @property
    def asks_for_code(self) -> bool:
        """A code and nothing else, and not such a code as a postcode or a voucher's."""
        typed = [each for each in self.controls if each.is_open]
        said = f"{self._words} {typed[0].words}" if len(typed) == 1 and self.code else ""
        return bool(said) and (bool(_SECOND_FACTOR.search(said)) or self._likeness() > 0)

    @property
    def is_for_signing_in(self) -> bool:
        return self.asks_for_password or self.asks_for_code or self._likeness() > 0

    @property
    def button(self) -> Control | None:
        """The one that submits it. "Cancel", a search's or another way in may stand before it."""
        shown = [each for each in self.controls if each.is_shown]
        buttons = [each for each in shown if each.type in ("submit", "image")]
        buttons = buttons or [each for each in shown if each.type == "button"]
        place = self.controls.index
        last_password = max(map(place, self.passwords), default=-1)

        def rank(button: Control) -> tuple[bool, ...]:
            purpose = _purpose(button.words)
            signs_in = purpose > 0 and not _OTHER_WAY.search(button.words)
            return purpose >= 0, signs_in, place(button) > last_password

        return max(buttons, key=rank, default=None)

    def action(self, base: str, url: str) -> str:
        given = self._of_submission("action").strip()
        return urljoin(base, given) if given else url

    @property
    def is_multipart(self) -> bool:
        return self._of_submission("enctype").lower() == "multipart/form-data"

    def can_be_posted(self, entries: "Entries") -> bool:
        """Whether it says how to send these entries without its scripts."""
        is_posted = self._of_submission("method").lower() == "post"
        is_scripted = self._of_submission("action").strip().lower().startswith("javascript:")
        return is_posted and not is_scripted and all(each["name"] for each in entries.values())

    def leans_on(self, scripts: str) -> bool:
        """Whether scripts seem to have a part in what it sends. `scripts` are the inline ones."""
        button = self.button
        has_handler = (self.element and self.element.has("onsubmit")) or (
            button and (button.has("onclick") or button.type == "button")
        )
        blanks = [each for each in self.controls if each.type == "hidden" and not each["value"]]
        names = filter(None, (each[name] for each in blanks for name in ("name", "id")))
        is_filled_in = any(
            _TOKEN.search(name) or re.search(rf"""["'#.]{re.escape(name)}\b""", scripts)
            for name in names
        )
        return bool(has_handler or is_filled_in or _TAKES_OVER.search(scripts))

    def entries(self, fields: Mapping[str, str]) -> "Entries":
        """The control for each of `fields` that has one: by its name, else by its role."""
        found: Entries = {}
        for name in fields:
            named = [each for each in self.controls if each.answers_to(name)]
            # A checkbox often has a hidden twin, which sends its "no".
            if control := max(named, key=lambda each: each.is_shown, default=None):
                found[name] = control
        for name in fields:
            # A hidden `password` is filled by a script, from the one that is typed.
            is_placed = name in found and (found[name].is_shown or found[name]["value"])
            if not is_placed and (control := self._control_for(name, fields[name], found)):
                found[name] = control
        return found

    def data(self, values: Mapping[Control, str]) -> list[tuple[str, str]]:
        """What a browser would send: the user's values, the form's own, and the button's."""
        entered = {each["name"] for each in values if each.type == "radio"}
        pairs: list[tuple[str, str | None]] = []
        for control in self.controls:
            name = control["name"]
            if control in values:
                pairs.append((name, control.sent_for(values[control])))
            elif control is self.button and control.type == "image":
                pairs += [(f"{name}.{axis}".lstrip("."), "1") for axis in "xy"]
            elif control is self.button and control.type == "submit":
                pairs.append((name, control["value"]))
            elif name not in entered and not control.has("disabled"):
                pairs.append((name, control.default()))
        return [(name, value) for name, value in pairs if name and value is not None]

    def fit(self, fields: Mapping[str, str]) -> tuple[int, ...] | None:
        """How well it suits the fields, to compare with other forms. None if it is not for them."""
        entries, likeness = self.entries(fields), self._likeness()
        typed = [each for each in entries.values() if each.is_open]
        if not typed or likeness < 0 or len(self.passwords) > len(typed):
            return None
        # A lone field for an address, down there, subscribes to something.
        is_aside = any(node.tag in ("footer", "aside") for node in _above(typed[0].node))
        if is_aside and not (self.passwords or likeness):
            return None
        unfilled = sum(each.is_open and each not in typed for each in self.controls)
        return any(each in typed for each in self.passwords), likeness, len(typed), -unfilled

    @property
    def _words(self) -> str:
        element = self.element
        return (
            " ".join(element[name] for name in ("action", "id", "name", "class")) if element else ""
        )

    def _likeness(self) -> int:
        """Above 0 if it says that it signs in, and below if it says that it does something else."""
        button = self.button
        # A way back in the query names another page, and the button is the more particular.
        action = re.sub(r"(?i)(?:return|redirect|next)\w*=[^&\s]*", "", self._words)
        return (_purpose(button.words) if button else 0) or _purpose(action)

    def _of_submission(self, attribute: str) -> str:
        button = self.button
        own = button[f"form{attribute}"] if button else ""
        return own or (self.element[attribute] if self.element else "")

    def _control_for(self, name: str, value: str, taken: "Entries") -> Control | None:
        """The control whose role the field's name describes, such as `log` for `username`."""
        free = [each for each in self.controls if each.is_open and each not in taken.values()]
        if value == CODE:
            return self.code if self.code in free else None
        if is_password(name):
            return next((each for each in self.passwords if each in free), None)
        if not is_user(name):
            return None
        texts = [each for each in free if each.type != "password" and each is not self.code]
        texts = _without_traps(texts)
        if self.passwords:
            place = self.controls.index
            before = [each for each in texts if place(each) < place(self.passwords[0])]
            texts = before[::-1] or texts
        said = [each for each in texts if is_user(each.words) or each.type == "email"]
        is_alone = self.passwords or (len(texts) == 1 and self._likeness() > 0)
        return next(iter(said or (texts if is_alone else ())), None)


Entries = dict[str, Control]  # by the user's name for the field


class Page:
    """An HTML document, as far as signing in goes."""

    def __init__(self, html: str, url: str) -> None:
        self.url, self._tree = url, LexborHTMLParser(html)
        base = self._tree.css_first("base[href]")
        self.base = urljoin(url, Control(base)["href"]) if base else url
        self.forms = list(self._forms())
        scripts = [Control(node) for node in self._tree.css("script")]
        self.has_scripts = bool(scripts or self._tree.css_first("[onsubmit], [onclick]"))
        self.inline_scripts = "\n".join(each.node.text() for each in scripts)
        self._tree.strip_tags(["script", "style", "template"])

    @property
    def asks_to_sign_in(self) -> bool:
        return any(form.asks_for_password or form.asks_for_code for form in self.forms)

    def form_for(self, fields: Mapping[str, str]) -> Form | None:
        fits = [(fit, form) for form in self.forms if (fit := form.fit(fields))]
        return max(fits, key=lambda pair: pair[0])[1] if fits else None

    def has_captcha(self, form: Form | None) -> bool:
        """In that form, or with none given anywhere. Another form's is no obstacle."""
        within = form.element.node if form and form.element else self._tree.body
        found = map(Control, within.css(_CAPTCHA) if within else ())
        # Many forms hold an empty place for the one that comes after some failures.
        return any(each.is_shown and not _is_empty_place(each) for each in found)

    def lines(self) -> list[str]:
        text = self._tree.body.text(separator="\n") if self._tree.body else ""
        return [line for raw in text.split("\n") if (line := " ".join(raw.split()))]

    def targets(self) -> list[str]:
        """Where its links and forms lead, as written."""
        nodes = map(Control, self._tree.css("a[href], form[action]"))
        return [each["href"] or each["action"] for each in nodes]

    def ways_out(self) -> set[str]:
        """Where its links that only say "Sign out" lead, as written. No other link leads there."""
        links = [(Control(a)["href"], _says_sign_out(a)) for a in self._tree.css("a[href]")]
        others = {href for href, signs_out in links if not signs_out}
        return {href for href, signs_out in links if signs_out} - others

    def sentences_of_scripts(self) -> set[str]:
        """Such as the message of `alert("Wrong password")`."""
        return {found[2] for found in _QUOTED_SENTENCE.finditer(self.inline_scripts)}

    def _forms(self) -> Iterator[Form]:
        elements = {node.mem_id: Control(node) for node in self._tree.css("form")}
        by_id = {each["id"]: key for key, each in elements.items() if each["id"]}
        owned: dict[int | None, list[Control]] = {}
        for control in map(Control, self._tree.css(CONTROLS)):
            around = (node.mem_id for node in _above(control.node) if node.mem_id in elements)
            owner = by_id.get(control["form"], next(around, None))
            owned.setdefault(owner, []).append(control)
        for owner, controls in owned.items():
            yield Form(elements[owner] if owner else None, controls)


def is_yes(value: str) -> bool:
    """Whether the value ticks a checkbox."""
    return value.lower() not in _REFUSING


def _above(node: LexborNode) -> Iterator[LexborNode]:
    while (parent := node.parent) is not None:
        yield (node := parent)


def _without_traps(controls: list[Control]) -> list[Control]:
    return [each for each in controls if not each.is_in_hidden_box] or controls


def _purpose(words: str) -> int:
    """1 if the words say "sign in", -1 if they name another purpose, and 0 for both or neither."""
    is_sign_in, is_other = _SIGNING_IN.search(words), _OTHER_PURPOSE.search(words)
    return bool(is_sign_in) - bool(is_other)


def _says_sign_out(link: LexborNode) -> bool:
    label = link.text().strip() or Control(link)["aria-label"] or Control(link)["title"]
    said = words(label) if len(label) <= _LONGEST_LABEL else ()
    return len(said) == 1 and said[0] in LEAVING


def _is_empty_place(found: Control) -> bool:
    """Whether it is only the box in which a captcha would be put."""
    is_widget = found.has("data-sitekey") or re.search(
        "recaptcha|h-captcha|turnstile", found["class"]
    )
    is_box = found.node.tag in ("div", "span", "p")
    return is_box and not (is_widget or found.node.text(strip=True) or found.node.css("* > *")[1:])


def _value_of(option: LexborNode) -> str:
    has_value = "value" in option.attributes
    return Control(option)["value"] if has_value else option.text().strip()
