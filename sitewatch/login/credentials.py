"""A login's values, resolved, and the one origin that they may be sent to."""

import hashlib
from base64 import b32decode
from collections.abc import Callable
from urllib.parse import parse_qs, urlsplit

from scrapy import Request

from sitewatch.clock import Clock
from sitewatch.config.conceal import Concealer
from sitewatch.config.login import CODE, Login
from sitewatch.config.secrets import Secrets
from sitewatch.errors import ConfigError
from sitewatch.fetch.answers import failed
from sitewatch.fetch.client import is_spelling_of, url_of
from sitewatch.urls import Url, parse_url


class Credentials:
    """Raises `ConfigError` for a `${NAME}` without a value, or a `totp` that is no secret."""

    def __init__(self, login: Login, secrets: Secrets, clock: Clock) -> None:
        self._resolve, self._clock = secrets.resolve, clock
        self._all = [login.url, *login.fields, *map(secrets.resolve, login.texts)]
        self._all += [step.selector for step in login.steps]
        self._code_at = _generator(secrets.resolve(login.totp)) if login.totp else None
        self._secrets = {secrets.resolve(text): "${PASSWORD}" for text in login.secrets}
        self._finder = Concealer(self._secrets)
        home = parse_url(login.url)
        assert home
        self.home: Url = home
        self.user = secrets.resolve(login.user)
        self._user_text = login.user
        # Unresolved. A form that asks for the code gets it, whether or not `fields` names it.
        has_no_place = login.totp and CODE not in login.fields.values()
        self.fields = login.fields | ({"totp": CODE} if has_no_place else {})

    def value(self, text: str) -> str:
        """What to enter for a value of the configuration."""
        if self._code_at and CODE in text:
            text = text.replace(CODE, self._code_at(self._clock().timestamp()))
        return self._resolve(text)

    def is_name(self, text: str) -> bool:
        """Whether this value of the configuration is the account's name, which locks nothing."""
        return text == self._user_text

    def mark(self, salt: str) -> str:
        """A slow hash that changes with any of the values. Only the session's file has it all."""
        text = repr(self._all).encode()
        return hashlib.scrypt(text, salt=salt.encode(), n=2**14, r=8, p=1, dklen=16).hex()

    def may_go_to(self, url: str) -> bool:
        """Whether the URL is on the login's own origin, its `www.` spelling or its https form."""
        target = parse_url(url)
        return target is not None and is_spelling_of(self.home, target)

    def admit(self, url: str) -> None:
        """Raises `FetchFailed` unless they may go there."""
        if not self.may_go_to(url):
            target = parse_url(url)
            message = (
                f"The sign-in leads to {target.origin if target else 'no web address'}, and"
                f" credentials go only to {self.home.origin}. If the form is there, set the"
                " login's `url` to it. Otherwise sign in with `sitewatch login`."
            )
            raise failed("blocked", message, sent=False)

    def are_in(self, request: Request) -> bool:
        """Whether the request carries a secret, however it is escaped."""
        target = url_of(request).target.encode()
        carried = b"\n".join([target, request.body, request.headers.to_string()])
        return self._finder.body(carried) != carried

    def without_secrets(self, text: str) -> str:
        """Also without a password that is short, or written out in the configuration."""
        return self._finder.text(text)


def _generator(secret: str) -> Callable[[float], str]:
    """From a time to its code, for a Base32 secret or an `otpauth://` address."""
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.twofactor.totp import TOTP

    algorithms = {"SHA1": hashes.SHA1(), "SHA256": hashes.SHA256(), "SHA512": hashes.SHA512()}
    try:
        query = parse_qs(urlsplit(secret).query) if secret.startswith("otpauth:") else {}
        given = {name: values[0] for name, values in query.items()}
        letters = given.get("secret", secret).replace(" ", "").replace("-", "").rstrip("=")
        totp = TOTP(
            b32decode(letters + "=" * (-len(letters) % 8), casefold=True),
            int(given.get("digits", 6)),
            algorithms[given.get("algorithm", "SHA1").upper()],  # type: ignore[arg-type]
            max(int(given.get("period", 30)), 1),
            enforce_key_length=False,
        )
    except (ValueError, KeyError):
        raise ConfigError(
            "The login's `totp` is not the secret of a time-based code. Give the letters and digits"
            " that the site shows beside its QR code, or the code's otpauth:// address."
        ) from None
    return lambda moment: totp.generate(int(moment)).decode()
