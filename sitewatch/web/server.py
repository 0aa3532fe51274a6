"""Listening: on loopback unless there is a password or a token."""

import errno
import logging
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import msgspec
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from sitewatch.clock import Clock
from sitewatch.config.model import Config
from sitewatch.errors import SitewatchError, UsageError
from sitewatch.schedule.loop import LoopState, run_for_ever, stop_on_signals
from sitewatch.schedule.plan import Plan
from sitewatch.store.locks import start_mark
from sitewatch.web.api.app import MOUNT, TOO_LARGE
from sitewatch.web.api.endpoints import Problem
from sitewatch.web.app import compile_templates, create_app
from sitewatch.web.context import AppState
from sitewatch.web.importing import MAX_UPLOAD
from sitewatch.web.safety import PASSWORD_VARIABLE, TOKEN_VARIABLE, Access, password_in, token_in

# Requests that write wait for a run's commit, and must leave threads for those that read.
_THREADS = 16


class _Refusal(ErrorTask):
    """What waitress refuses before the application sees it. The API's callers get it as JSON."""

    def execute(self) -> None:
        parser: Any = self.request
        error = parser.error
        if error is None or not (getattr(parser, "path", None) or "").startswith(f"{MOUNT}/"):
            super().execute()
            return
        reason = TOO_LARGE if error.code == 413 else f"{error.body}. Send a valid HTTP request."
        body = msgspec.json.encode(Problem(reason))
        self.status, self.content_length = f"{error.code} {error.reason}", len(body)
        self.response_headers = [("Content-Type", "application/json")]
        self.set_close_on_finish()
        self.write(body)


class _Channel(HTTPChannel):
    error_task_class = _Refusal


class ReviewServer:
    """It listens from the moment that it is made, and answers during `run`."""

    def __init__(
        self, config: Path, host: str, port: int, names: Sequence[str], clock: Clock
    ) -> None:
        host = host.strip("[]").lower() or "0.0.0.0"
        self.access = _access(config, host, names)
        listener = _listen(host, port)
        app = create_app(config, self.access, clock)
        self._state: AppState = app.extensions["sitewatch"]
        self.has_password = bool(password_in(config.parent))
        self.has_token = bool(token_in(config.parent))
        compile_templates(app)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = create_server(
            app,
            sockets=[listener],
            threads=_THREADS,
            max_request_body_size=MAX_UPLOAD,
            ident="sitewatch",
        )
        self._server.channel_class = _Channel  # type: ignore[union-attr]
        shown = socket.gethostname() if self.access.all_interfaces else host
        self.url = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}/"

    def run(self, plan: Plan | None, tell: Callable[[str], None]) -> None:
        """Answer requests, and keep to `plan` if there is one, until SIGTERM or Ctrl-C."""
        state = self._state
        with suppress(SystemExit):
            stop_on_signals()
            if plan:
                state.schedule = LoopState()
                threading.Thread(target=self._server.run, daemon=True).start()
                run_for_ever(plan, state.clock, tell, state=state.schedule)
            self._server.run()
        self._server.task_dispatcher.shutdown()  # lets a change that is being saved finish
        state.checks.close()
        if plan:  # or the page would next take these runs for another scheduler's
            start_mark(Config(path=state.config_path).data, "due").unlink(missing_ok=True)


def _access(config: Path, host: str, allowed: Sequence[str]) -> Access:
    """Who may use the page. It is a UsageError to be reachable from outside with no secret."""
    names = {host, *(name.lower().rstrip(".") for name in allowed)}
    for name in allowed:
        if not name or any(sign in name for sign in "/:*"):
            raise UsageError(f"--allow-host takes a name, such as watch.example.org, not {name!r}.")
    all_interfaces = _means_all_interfaces(host)
    if all_interfaces:
        names.add(socket.gethostname().lower())
    access = Access(names=frozenset(names), all_interfaces=all_interfaces)
    if access.needs_password and not (password_in(config.parent) or token_in(config.parent)):
        raise UsageError(
            "Other machines could reach the page, so it needs a password. Set"
            f" {PASSWORD_VARIABLE} in the environment, or add a line {PASSWORD_VARIABLE}=... to"
            f" {config.with_name('.env')}. To offer only the API, set {TOKEN_VARIABLE} instead."
        )
    return access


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
