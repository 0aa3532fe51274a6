"""What a scheduler on this machine has to run, and when."""

import os
import re
import shutil
import sys
import sysconfig
import zlib
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from sitewatch.config.model import Config
from sitewatch.config.network import PROXY_VARIABLES, settings_in_environment, settings_in_file
from sitewatch.config.secrets import REFERENCE, Secrets
from sitewatch.errors import UsageError
from sitewatch.fetch.render.executable import find_browser
from sitewatch.schedule.timing import DigestTime, minutes_between_checks

CHECK = ("check", "--due")
SEND_DIGEST = ("digest", "--send")
PRINT_DIGEST = ("digest",)
_BARE_PATH = ("/usr/bin", "/bin")  # all that cron has
# A `${NAME}` in these is a pattern's or a person's text. Any other key may take a secret.
_TAKEN_AS_WRITTEN = {"name", "path", "focus", "ignore_text", "regions"}


class Plan(Struct, frozen=True, kw_only=True):
    """The jobs to schedule for one configuration, and the environment that they need."""

    program: tuple[str, ...]
    config: str
    step: int  # minutes between two checks
    digest: DigestTime | None
    digest_job: tuple[str, ...] = SEND_DIGEST
    search_path: str | None = None  # PATH, where a scheduler's own would not do
    network: dict[str, str] = {}  # the shell's proxy and certificate settings

    def __post_init__(self) -> None:
        for word in (*self.program, self.config, *self.variables.values()):
            refuse_unprintable(word)

    @property
    def variables(self) -> dict[str, str]:
        """What an entry has to set."""
        return ({"PATH": self.search_path} if self.search_path else {}) | self.network

    @property
    def seed(self) -> int:
        """A number that is fixed for this configuration, to pick its minute by."""
        return zlib.crc32(self.config.encode())

    @property
    def name(self) -> str:
        """A name made from the configuration's path, so that two folders' entries differ."""
        folder = re.split(r"[/\\]", self.config)[-2].lower()
        words = ["sitewatch", *re.findall(r"[a-z0-9]+", folder[:30]), f"{self.seed >> 16:04x}"]
        return "-".join(words)

    def command(self, job: tuple[str, ...]) -> tuple[str, ...]:
        return (*self.program, *job, "--config", self.config)


def plan_for(config: Config, digest: DigestTime | None, program: tuple[str, ...] = ()) -> Plan:
    """The plan for this machine. `program` defaults to this copy of sitewatch."""
    in_shell = _only_in_shell(config)
    return Plan(
        program=program or _program(),
        config=str(config.path.absolute()),
        step=minutes_between_checks(config),
        digest=digest,
        digest_job=digest_job(config),
        search_path=_search_path(config),
        network={name: value for name, value in in_shell.items() if not _has_login(name, value)},
    )


def digest_job(config: Config) -> tuple[str, ...]:
    """The digest's arguments: it is sent if a route takes it, else printed for cron's mail."""
    return SEND_DIGEST if any(route.when == "digest" for route in config.routes) else PRINT_DIGEST


def refuse_unprintable(word: str) -> None:
    if re.search("[\x00-\x1f\x7f\ud800-\udfff]", word):
        raise UsageError(
            f"A schedule cannot name {word!r}, which has a line break, a control character or a"
            " byte that is not UTF-8. Rename it."
        )


def secret_names(config: Config) -> list[str]:
    """Every `${NAME}` in the keys that take one."""
    return sorted(set(_references(config)))


def secrets_not_in_file(config: Config) -> list[str]:
    """The names of the secrets that only the shell has, and that a scheduled run would lack."""
    secrets = Secrets(config.folder)
    proxies = [name for name, value in _only_in_shell(config).items() if _has_login(name, value)]
    return [name for name in secret_names(config) if not secrets.is_in_file(name)] + proxies


def _references(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield from REFERENCE.findall(value)
    elif isinstance(value, Struct):
        for key, inner in asdict(value).items():
            if key not in _TAKEN_AS_WRITTEN:
                yield from _references(inner)
    elif isinstance(value, dict | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _references(inner)


def _only_in_shell(config: Config) -> dict[str, str]:
    """The proxy and certificate settings that `.env` lacks."""
    in_file = settings_in_file(config.folder)
    return {name: value for name, value in settings_in_environment().items() if name not in in_file}


def _has_login(name: str, value: str) -> bool:
    return name in PROXY_VARIABLES and "@" in value


def _program() -> tuple[str, ...]:
    """The command that starts this sitewatch, with a virtual environment's links unresolved."""
    script = Path(
        sysconfig.get_path("scripts"), "sitewatch.exe" if os.name == "nt" else "sitewatch"
    )
    return (str(script),) if script.is_file() else (sys.executable, "-P", "-m", "sitewatch")


def _search_path(config: Config) -> str | None:
    """A PATH with git and the browser on it, or None if cron's own will do."""
    found = (config.mirror and shutil.which("git"), find_browser(config.browser))
    folders = dict.fromkeys(str(Path(file).absolute().parent) for file in found if file)
    others = [folder for folder in folders if folder not in _BARE_PATH]
    return os.pathsep.join([*others, *_BARE_PATH]) if others else None
