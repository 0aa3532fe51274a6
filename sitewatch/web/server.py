"""Listening: on loopback unless there is a password."""

import errno
import logging
import socket
from collections.abc import Sequence
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from waitress.server import create_server

from sitewatch.clock import Clock
from sitewatch.config.load import load_config
from sitewatch.config.secrets import Secrets
from sitewatch.errors import SitewatchError, UsageError
from sitewatch.web.app import compile_templates, create_app
from sitewatch.web.safety import PASSWORD_VARIABLE, Access, is_loopback

MAX_BODY = 1_000_000
# Requests that write wait for a run's commit, and must leave threads for those that read.
_THREADS = 16


class ReviewServer:
    """It listens from the moment that it is made, and answers during `run`."""

    def __init__(
        self, config: Path, host: str, port: int, names: Sequence[str], clock: Clock
    ) -> None:
        host = host.strip("[]").lower() or "0.0.0.0"
        self.access = _access(config, host, names)
        listener = _listen(host, port)
        app = create_app(config, self.access, clock)
        compile_templates(app)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = create_server(
            app,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=MAX_BODY,
            ident="sitewatch",
        )
        shown = socket.gethostname() if self.access.all_interfaces else host
        self.url = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}/"

    def run(self) -> None:
        """Answer requests until Ctrl-C."""
        self._server.run()


def _access(config: Path, host: str, allowed: Sequence[str]) -> Access:
    """Who may use the page. It is a UsageError to be reachable from outside with no password."""
    names = {host, *(name.lower().rstrip(".") for name in allowed)}
    for name in allowed:
        if not name or any(sign in name for sign in "/:*"):
            raise UsageError(f"--allow-host takes a name, such as watch.example.org, not {name!r}.")
    password = _password(config.parent)
    if not password and not all(map(is_loopback, names)):
        raise UsageError(
            "Other machines could reach the page, so it needs a password. Set"
            f" {PASSWORD_VARIABLE} in the environment, or add a line {PASSWORD_VARIABLE}=... to"
            f" {config.with_name('.env')}."
        )
    if password and config.exists() and (url := load_config(config).review_url):
        names.add(urlsplit(url).hostname or host)
    all_interfaces = _means_all_interfaces(host)
    if all_interfaces:
        names.add(socket.gethostname().lower())
    return Access(names=frozenset(names), all_interfaces=all_interfaces, password=password)


def _password(folder: Path) -> str | None:
    secrets = Secrets(folder)
    return secrets.resolve(f"${{{PASSWORD_VARIABLE}}}") if secrets.has(PASSWORD_VARIABLE) else None


def _means_all_interfaces(host: str) -> bool:
    try:
        return ip_address(host).is_unspecified
    except ValueError:
        return False


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise SitewatchError(
                f"Port {port} is in use, perhaps by another `sitewatch serve`. Stop that one, or"
                " choose another port with --port."
            ) from None
        raise UsageError(
            f"Cannot listen on {host}, port {port}: {error}. Check --host and --port."
        ) from None
