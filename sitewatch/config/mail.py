"""A mail target as the fields that a provider lists, and as the Apprise URL that a route holds."""

import re
from typing import Literal, Self
from urllib.parse import quote, unquote

from msgspec import Struct

from sitewatch.config.secrets import REFERENCE
from sitewatch.errors import UsageError
from sitewatch.urls import HIGHEST_PORT

Security = Literal["starttls", "ssl", "none"]

_PORTS: dict[Security, int] = {"starttls": 587, "ssl": 465, "none": 25}
_URL = re.compile(
    r"mailto(s?)://(?:([^/?#:@]+):([^/?#@]+)@)?([\w.-]+):(\d+)"
    r"\?smtp=\4&from=([^&;]+)&to=([^&;]+)(&mode=ssl)?"
)
_SERVER = re.compile(r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?", re.IGNORECASE | re.ASCII)
_ADDRESS = re.compile(r"[^\s@,;<>%]+@[^\s@,;<>%]+")


class Mail(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    server: str
    port: int | None = None  # by default, the usual one for `security`
    security: Security = "starttls"
    user: str = ""
    password: str = ""
    sender: str = ""  # by default, `user`
    to: tuple[str, ...] = ()

    @classmethod
    def of(cls, url: str) -> Self | None:
        """The fields of a URL in the form that `url` writes. None for any other."""
        if not (parts := _URL.fullmatch(url)):
            return None
        secure, user, password, server, port, sender, to, is_ssl = parts.groups("")
        if REFERENCE.search(unquote(user + sender + to)) or (is_ssl and not secure):
            return None
        security: Security = "ssl" if is_ssl else "starttls" if secure else "none"
        return cls(
            server=server,
            port=None if int(port) == _PORTS[security] else int(port),
            security=security,
            user=unquote(user),
            password=unquote(password),
            sender=unquote(sender),
            to=tuple(unquote(to).split(",")),
        )

    @property
    def url(self) -> str:
        is_reference = REFERENCE.fullmatch(self.password)
        password = self.password if is_reference else quote(self.password, "")
        login = f"{quote(self.user, '')}:{password}@" if self.user else ""
        # Without `smtp`, Apprise picks the server by the user's domain.
        return (
            f"mailto{'s' * (self.security != 'none')}://{login}{self.server}"
            f":{self.port or _PORTS[self.security]}?smtp={self.server}"
            f"&from={quote(self.sender or self.user, '@')}&to={quote(','.join(self.to), '@,')}"
            + "&mode=ssl"
            * (self.security == "ssl")
        )

    def check(self) -> None:
        """Raises UsageError, which names the field."""
        if not _SERVER.fullmatch(self.server):
            raise UsageError("Server: write its name alone, such as smtp.example.org.")
        if self.port is not None and not 0 < self.port <= HIGHEST_PORT:
            raise UsageError("Port: write a number such as 587, or leave it empty.")
        if bool(self.user) != bool(self.password):
            raise UsageError(
                "User and password: give both, or neither if the server asks for none."
            )
        if not (self.user + self.password).isascii():
            raise UsageError("User and password: a mail login must be ASCII. Use an app password.")
        if not _ADDRESS.fullmatch(self.sender or self.user):
            raise UsageError("From: write the sender's address, such as watch@example.org.")
        if not self.to or not all(map(_ADDRESS.fullmatch, self.to)):
            raise UsageError("To: write addresses such as ann@example.org, with commas between.")
