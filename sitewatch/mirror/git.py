"""Runs git in one folder, with no hook and no question, whatever the user's own settings are."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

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


class GitFailed(SitewatchError):
    """The text is what git said."""


class Git:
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
        """For the commands that fail in order to say no."""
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
