"""Runs git in a folder and against a remote, with no hook and no question."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from msgspec import Struct

from sitewatch.config.secrets import Secrets
from sitewatch.errors import SitewatchError

Settings = Sequence[tuple[str, str]]

MAX_SECONDS = 900
_SETTINGS = (
    ("core.hooksPath", os.devnull),
    ("core.fsmonitor", "false"),
    ("core.splitIndex", "false"),
    ("core.longpaths", "true"),
    ("i18n.commitEncoding", "UTF-8"),
    ("user.useConfigOnly", "true"),
    ("push.gpgSign", "false"),
    ("gc.autoDetach", "false"),
    ("maintenance.auto", "false"),
    ("http.lowSpeedLimit", "1"),
    ("http.lowSpeedTime", "60"),
)
# A hook that runs sitewatch passes on its own repository in these. Traces would show passwords.
_NOT_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
    *("GIT_TRACE", "GIT_CURL_VERBOSE"),
)
_SHORTEST_TOKEN = 20  # characters, as GitLab has them
_NAME = "sitewatch-mirror-remote"
_WITH_LOGIN = re.compile(r"(https?://)([^/]*)@(.*)", re.IGNORECASE)
_WITH_RAW_PASSWORD = re.compile(r"(https?://)([^/:]*:(?!\d+/).*)@(.*)", re.IGNORECASE)
_HELPER = (
    r"""!answer() { printf 'username=%s\npassword=%s\n' "$SITEWATCH_GIT_USER" """
    r""""$SITEWATCH_GIT_PASSWORD"; }; answer"""
)


class GitFailed(SitewatchError):
    """The text is what git said."""


class Git:
    """Runs git in one folder, whatever the user's own settings are."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(
        self,
        *arguments: str,
        feed: bytes | IO[bytes] = b"",
        settings: Settings = (),
        env: Mapping[str, str] = {},
    ) -> str:
        """What git prints. `settings` travel in the environment, so no other user sees them."""
        try:
            done = subprocess.run(
                ["git", *arguments],
                cwd=self.folder,
                env={**self._environment([*_SETTINGS, *settings]), **env},
                input=feed if isinstance(feed, bytes) else None,
                stdin=None if isinstance(feed, bytes) else feed,
                capture_output=True,
                timeout=MAX_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise GitFailed(f"git {arguments[0]} took over {MAX_SECONDS // 60} minutes") from None
        if done.returncode:
            lines = done.stderr.decode(errors="replace").splitlines()
            said = " ".join(" ".join(n for n in lines if not n.startswith("hint:")).split())
            raise GitFailed(said.rstrip(".") or f"git {arguments[0]} ended with {done.returncode}")
        return done.stdout.decode(errors="surrogateescape").removesuffix("\n")

    def ask(self, *arguments: str) -> str | None:
        """What git prints, or None if it fails: for the commands that fail in order to say no."""
        try:
            return self.run(*arguments)
        except GitFailed:
            return None

    def _environment(self, settings: Settings) -> dict[str, str]:
        env = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
        # The ceiling keeps git from ever taking a repository around the folder for this one.
        env |= {"GIT_CEILING_DIRECTORIES": str(self.folder.parent), "GIT_TERMINAL_PROMPT": "0"}
        first = int(env.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(settings, first):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return env | {"GIT_CONFIG_COUNT": str(first + len(settings))}


class Remote(Struct, frozen=True):
    """A remote, with its password kept apart: git shows an address on command lines."""

    address: str
    user: str = ""
    password: str = ""

    def fetch(self, git: Git, branch: str) -> str | None:
        """The remote's commit on the branch, if it has the branch."""
        ref = f"refs/heads/{branch}"
        listed = [line.split("\t") for line in self._run(git, "ls-remote", _NAME, ref).splitlines()]
        commit = next((commit for commit, name in listed if name == ref), None)
        if commit and commit != git.ask("rev-parse", "--verify", "--quiet", ref):
            options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
            self._run(git, "fetch", *options, _NAME, ref)
        return commit

    def push(self, git: Git, branch: str) -> None:
        ref = f"refs/heads/{branch}"
        self._run(git, "push", "--quiet", "--no-follow-tags", _NAME, f"{ref}:{ref}")

    def call(self, git: Git, command: str, ref: str, *options: str) -> str:
        """What `git COMMAND OPTIONS REMOTE REF` prints."""
        return self._run(git, command, *options, _NAME, ref)

    def _run(self, git: Git, *arguments: str) -> str:
        settings = [(f"remote.{_NAME}.url", self.address)]
        if self.user or self.password:
            # The empty helper sets the user's own aside, which might save the password. Ours
            # answers for this origin alone, wherever it may redirect to.
            origin = "/".join(self.address.split("/")[:3])
            settings += [("credential.helper", ""), (f"credential.{origin}.helper", _HELPER)]
        login = {"SITEWATCH_GIT_USER": self.user, "SITEWATCH_GIT_PASSWORD": self.password}
        try:
            return git.run(*arguments, settings=settings, env=login)
        except GitFailed as failure:
            secret = self.password or self.user
            raise GitFailed(str(failure).replace(secret, "***") if secret else failure) from None


def remote_of(written: str, secrets: Secrets, folder: Path) -> Remote:
    """The remote that the configuration's text names. A relative path is taken from `folder`."""
    if login := _WITH_LOGIN.fullmatch(written):
        scheme, (user, colon, password), rest = login[1], login[2].partition(":"), login[3]
        if colon:
            user, password = (secrets.resolve(unquote(part)) for part in (user, password))
            return Remote(scheme + secrets.resolve(rest), user, password)
        if secrets.resolve(user) == user and len(user) < _SHORTEST_TOKEN:
            # A name, too short for a token: the user's own credential helper has its password.
            return Remote(secrets.resolve(written))
    address = secrets.resolve(written)
    if login := _WITH_LOGIN.fullmatch(address) or _WITH_RAW_PASSWORD.fullmatch(address):
        user, _, password = login[2].partition(":")
        return Remote(login[1] + login[3], unquote(user), unquote(password))
    is_path = ":" not in address.partition("/")[0]
    return Remote(str(folder / Path(address).expanduser()) if is_path else address)
