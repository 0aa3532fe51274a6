"""Keeping a job's secrets out of the configuration."""

import re
from urllib.parse import parse_qsl

from sitewatch.config.edit import free_name
from sitewatch.config.secrets import REFERENCE

_HARMLESS_HEADER = re.compile(r"accept.*|user-agent|content-type|origin|sec-.*", re.IGNORECASE)
_SECRET_HEADER = re.compile(r"auth|token|key|secret|cookie|sess|pass|sign|cred|jwt|srf", re.I)
_SECRET_VALUE = re.compile(
    r"^(?:bearer|basic|token) |://[^/]*@|(?<![\w+=-])(?=[\w+=-]*\d)[\w+=-]{16}", re.IGNORECASE
)
_SECRET_PARAMETER = re.compile(r"api.?key|(?:.*[_-]|access|auth)?(?:token|secret|password)", re.I)
_CREDENTIALS = re.compile(r"^(\s*https?://)([^/?#]*)@", re.IGNORECASE)


class References:
    """The `${NAME}`s that an import introduces: one for each distinct secret."""

    def __init__(self, config_text: str) -> None:
        self.to_set: dict[str, str] = {}  # what each name's value is to be, in words
        self._taken = set(REFERENCE.findall(config_text))
        self._names: dict[str, str] = {}

    def standing_for(self, secret: str, words: str, value_hint: str) -> str:
        if secret not in self._names:
            stem = re.sub(r"[^A-Z0-9]+", "_", words.upper()).strip("_")
            stem = stem if stem[:1].isalpha() else f"SITE_{stem}"
            name = self._names[secret] = free_name(stem, self._taken, "_")
            self._taken.add(name)
            self.to_set[name] = value_hint
        return f"${{{self._names[secret]}}}"


def is_secret(header: str, value: str) -> bool:
    if "${" in value:  # left as it is, it would read one of the user's variables
        return True
    if _HARMLESS_HEADER.fullmatch(header):
        return False
    return bool(_SECRET_HEADER.search(header) or _SECRET_VALUE.search(value))


def split_credentials(url: str) -> tuple[str, str]:
    """The URL without its `user:password@`, and that part."""
    found = _CREDENTIALS.match(url)
    return (found[1] + url[found.end() :], found[2]) if found else (url, "")


def secret_parameter(url: str) -> str | None:
    names = (name for name, _ in parse_qsl(url.partition("?")[2]))
    return next(filter(_SECRET_PARAMETER.fullmatch, names), None)
