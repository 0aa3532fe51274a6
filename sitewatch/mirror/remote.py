"""The remote, with its password kept apart: git shows a remote's address on command lines."""

import re
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct

from sitewatch.config.secrets import Secrets
from sitewatch.mirror.git import Git, GitFailed

_NAME = "sitewatch-mirror-remote"
_WITH_LOGIN = re.compile(r"(https?://)([^/]*)@(.*)", re.IGNORECASE)
_WITH_RAW_PASSWORD = re.compile(r"(https?://)([^/:]*:(?!\d+/).*)@(.*)", re.IGNORECASE)
_HELPER = (
    r"""!answer() { printf 'username=%s\npassword=%s\n' "$SITEWATCH_GIT_USER" """
    r""""$SITEWATCH_GIT_PASSWORD"; }; answer"""
)


class Remote(Struct, frozen=True):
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
    """`written` is the configuration's text. A relative path is taken from `folder`."""
    if login := _WITH_LOGIN.fullmatch(written):
        scheme, (user, colon, password), rest = login[1], login[2].partition(":"), login[3]
        if colon:
            user, password = (secrets.resolve(unquote(part)) for part in (user, password))
            return Remote(scheme + secrets.resolve(rest), user, password)
        if secrets.resolve(user) == user and len(user) < 20:
            # A name, too short for a token: the user's own credential helper has its password.
            return Remote(secrets.resolve(written))
    address = secrets.resolve(written)
    if login := _WITH_LOGIN.fullmatch(address) or _WITH_RAW_PASSWORD.fullmatch(address):
        user, _, password = login[2].partition(":")
        return Remote(login[1] + login[3], unquote(user), unquote(password))
    is_path = ":" not in address.partition("/")[0]
    return Remote(str(folder / Path(address).expanduser()) if is_path else address)
