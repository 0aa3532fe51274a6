"""Proxy and certificate settings, which count from `.env` as they do from the environment."""

import os
from pathlib import Path

from sitewatch.config.secrets import Secrets
from sitewatch.errors import ConfigError

PROXY_VARIABLES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
# OpenSSL reads the first two, and requests and curl the others. Here each counts for everything.
CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def use_network_settings(folder: Path) -> None:
    """Put the settings in `folder`'s `.env` into the environment, unless it has its own.

    That is where OpenSSL, requests and git look. Call it only in the process that connects: a
    parent would pass the values on, and its children would miss an edit of the file.
    """
    given = settings_in_environment()
    for name, value in settings_in_file(folder).items():
        if name in given:
            continue
        if name in PROXY_VARIABLES:
            os.environ[name.lower()] = value  # git reads `http_proxy` in lower case only
        elif not any(Path(path).exists() for path in value.split(os.pathsep)):
            raise ConfigError(
                f"{name} in {folder / '.env'} names {value}, which does not exist. Correct the"
                " path, or take the line out."
            )
        os.environ[name] = value


def settings_in_file(folder: Path) -> dict[str, str]:
    """The settings in `.env`, by upper-case name. A relative path is taken from `folder`."""
    return _settings(Secrets(folder).in_file(), folder)


def settings_in_environment() -> dict[str, str]:
    """The environment's settings, by upper-case name, with absolute paths."""
    return _settings(dict(os.environ), Path())


def _settings(variables: dict[str, str], folder: Path) -> dict[str, str]:
    found = {}
    for name in PROXY_VARIABLES:
        if value := (variables.get(name.lower()) or variables.get(name, "")).strip():
            found[name] = value
    for name in CERTIFICATE_VARIABLES:
        if value := variables.get(name, "").strip():
            paths = (folder / Path(path).expanduser() for path in value.split(os.pathsep))
            found[name] = os.pathsep.join(str(path.absolute()) for path in paths)
    return found
