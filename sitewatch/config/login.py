"""The `[site.login]` table."""

import re
from collections.abc import Callable
from hashlib import sha256
from typing import Annotated, Any

from msgspec import Struct

from sitewatch.config.conceal import SHORTEST_SECRET
from sitewatch.config.keys import Key, Kind, always, check_references, keys_of, text
from sitewatch.config.secrets import REFERENCE
from sitewatch.config.steps import STEPS, Step
from sitewatch.errors import UsageError

CODE = "{totp}"  # in the value of a field or a step, it stands for the time-based code

_PASSWORD = re.compile(
    r"pass|pwd|(?<![a-z])(?:pw|pin)\b|secret|kennwort|senha|contrase|wachtwoord", re.IGNORECASE
)
_SHORT_PASSWORD = re.compile(r"(?=.*[A-Za-z])(?=.*[^A-Za-z]).{6,}")  # neither word nor number
_USER = re.compile(r"user|login|mail|account|^(?:name|log|id|uid)$", re.IGNORECASE)


def _read_fields(value: Any) -> dict[str, str]:
    if not isinstance(value, dict) or not value:
        raise UsageError('Write a table such as { username = "watcher", password = "${NAME}" }.')
    for name, content in value.items():
        if not name:
            raise UsageError("A field has no name. Give it one, or take it out.")
        if type(content) not in (str, int, bool):
            raise UsageError(f"Write the value of {name} in quotes.")
        check_references(str(content))
    return {
        name: str(content).lower() if type(content) is bool else str(content)
        for name, content in value.items()
    }


def _opens_account(name: str, value: str) -> bool:
    return not is_user(name) and value not in ("true", "false", CODE)


_FIELDS = Kind(
    _read_fields,
    {"type": "object", "additionalProperties": {"type": ["string", "integer", "boolean"]}},
)


class Login(Struct, frozen=True, kw_only=True):
    """With neither `fields` nor `steps`, a person signs in through `sitewatch login`."""

    url: Annotated[
        str, Key(text(), "The page to sign in on. By default, the site's.", derived=True)
    ]
    fields: Annotated[
        dict[str, str],
        Key(_FIELDS, "What to enter in its form. Values may hold ${NAME}.", secret=_opens_account),
    ] = {}
    steps: Annotated[
        tuple[Step, ...], Key(STEPS, "What to do on that page in a browser, in place of `fields`.")
    ] = ()
    totp: Annotated[
        str | None,
        Key(
            text(check_references),
            "The secret of a time-based code. May hold ${NAME}.",
            secret=always,
        ),
    ] = None

    @property
    def texts(self) -> list[str]:
        """Every value that may hold a `${NAME}`."""
        return [*self.fields.values(), *(step.value for step in self.steps), self.totp or ""]

    @property
    def user(self) -> str:
        """The account's name as the configuration writes it, or "" if that cannot be told."""
        named = [value for name, value in self.fields.items() if is_user(name)]
        filled = [step for step in self.steps if step.action == "fill" and CODE not in step.value]
        # The name comes first, and a lone value is a password.
        is_name = len(filled) > 1 and not is_password(filled[0].selector)
        return filled[0].value if is_name else next(iter(named), "")

    @property
    def account(self) -> str:
        """A hash that tells whose view a capture is. No password has a part in it."""
        return sha256(self.user.encode()).hexdigest()[:8]

    @property
    def layout(self) -> str:
        """A hash of all that the table says, but for the values that are written out in it."""
        places = [*self.fields, *map(str, self.steps)]
        names = [REFERENCE.findall(value) for value in self.texts]
        return sha256(repr((self.url, self.user, places, names)).encode()).hexdigest()[:8]

    @property
    def secrets(self) -> list[str]:
        """The values that open the account, unresolved: passwords, and whatever is a `${NAME}`."""
        typed = [*self.fields.items(), *((step.selector, step.value) for step in self.steps)]
        return [
            value
            for name, value in typed
            if value and value != self.user and (is_password(name) or REFERENCE.search(value))
        ]

    def passwords(self, resolve: Callable[[str], str]) -> dict[str, str]:
        """The reference for each of `secrets` that no page would hold by chance."""
        references = {
            resolve(text): text if REFERENCE.fullmatch(text) else "${PASSWORD}"
            for text in self.secrets
        }
        return {
            value: reference
            for value, reference in references.items()
            if len(value) >= SHORTEST_SECRET or _SHORT_PASSWORD.fullmatch(value)
        }


def is_password(name: str) -> bool:
    """Whether a field's name says that it takes a password."""
    return bool(_PASSWORD.search(name))


def is_user(name: str) -> bool:
    """Whether a field's name says that it takes the account's name."""
    return bool(_USER.search(name)) and not is_password(name)


LOGIN_KEYS = keys_of(Login)
