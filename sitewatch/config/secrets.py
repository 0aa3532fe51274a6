"""`${NAME}` references: filled in just before use, and taken out of anything that is shown."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from sitewatch.config.conceal import Concealer, with_parts
from sitewatch.errors import ConfigError
from sitewatch.whole_files import read_text

REFERENCE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")


class Secrets:
    """The values of `${NAME}`: from the environment, or else from the `.env` in `folder`."""

    def __init__(self, folder: Path, unsaved: Mapping[str, str] | None = None) -> None:
        self._unsaved = unsaved or {}  # what is about to be added to the file
        self.folder, self._file = folder, folder / ".env"
        self._references: dict[str, str] = {}  # by each value, and each part of one
        self._concealer: Concealer | None = None

    def resolve(self, text: str) -> str:
        """The text with each `${NAME}` filled in. Raises ConfigError for one without a value."""
        return REFERENCE.sub(lambda reference: self._value(reference[1]), text)

    def redact(self, text: str) -> str:
        """Put `${NAME}` back in place of every value that has been resolved, however escaped."""
        self._concealer = self._concealer or Concealer(dict(self._references))
        return self._concealer.text(text)

    def has(self, name: str) -> bool:
        return bool(self._given(name))

    def is_in_file(self, name: str) -> bool:
        return bool(self._in_file.get(name))

    def in_file(self) -> dict[str, str]:
        return {name: value for name, value in self._in_file.items() if value}

    def _given(self, name: str) -> str:
        if name in self._unsaved:
            return self._unsaved[name]
        # CI systems pass a secret that does not exist as an empty variable.
        return os.environ.get(name, "").strip() or (self._in_file.get(name) or "").strip()

    def _value(self, name: str) -> str:
        value = self._given(name)
        if not value:
            raise ConfigError(
                f"${{{name}}} has no value. Set {name} in the environment, "
                f"or add a line {name}=... to {self._file}."
            )
        if "\n" in value or "\r" in value:
            raise ConfigError(f"The value of ${{{name}}} has a line break. Put it on one line.")
        if value not in self._references:
            self._references = with_parts(name, value) | self._references
            self._concealer = None
        return value

    @cached_property
    def _in_file(self) -> dict[str, str | None]:
        if not self._file.is_file():
            return {}
        from io import StringIO

        from dotenv import dotenv_values

        # Without interpolation, a password may hold "${".
        return dotenv_values(stream=StringIO(read_text(self._file), None), interpolate=False)
