"""The certificate authorities that pages, webhooks and heartbeats all trust."""

import os
import ssl
from contextlib import suppress
from pathlib import Path

from sitewatch.config.network import CERTIFICATE_VARIABLES


def trusted_context() -> ssl.SSLContext:
    """A new context that trusts OpenSSL's default authorities and those that the variables name.

    Where no variable is set it trusts certifi's too, since some Pythons come with none.
    """
    context = ssl.create_default_context()
    # Python 3.13 turns this on, and then refuses many an office's own authority that browsers take.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    # As on 3.13, an intermediate authority that the user names is enough.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    named = _named_paths()
    if not named:
        import certifi

        context.load_verify_locations(certifi.where())
    for _, path in named:
        # A stale variable must not stop the sites that need no private authority.
        with suppress(OSError):
            _load(context, path)
    return context


def unreadable_variables() -> list[str]:
    """The variables that name something from which no certificate can be loaded."""
    unreadable = []
    for variable, path in _named_paths():
        try:
            _load(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), path)
        except OSError:
            unreadable.append(variable)
    return unreadable


def _named_paths() -> list[tuple[str, Path]]:
    return [
        (variable, Path(path))
        for variable in CERTIFICATE_VARIABLES
        for path in os.environ.get(variable, "").split(os.pathsep)
        if path
    ]


def _load(context: ssl.SSLContext, path: Path) -> None:
    if path.is_dir():
        context.load_verify_locations(capath=path)
    else:
        context.load_verify_locations(cafile=path)
