"""The git mirror's part in a run."""

import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from sitewatch.clock import Clock
from sitewatch.config.model import Config, Mirror
from sitewatch.config.secrets import Secrets
from sitewatch.errors import ConfigError
from sitewatch.store.database import Store
from sitewatch.whole_files import is_url

if TYPE_CHECKING:
    from sitewatch.mirror.update import Destination

# They give a remote to a mirror that has none, as the GitHub workflow does.
REMOTE_VARIABLE = "SITEWATCH_MIRROR_REMOTE"
BRANCH_VARIABLE = "SITEWATCH_MIRROR_BRANCH"


def folder_of(config: Config, mirror: Mirror) -> Path:
    """The mirror's folder, as an absolute path."""
    return (config.folder / Path(mirror.path).expanduser()).resolve()


def refuse_unusable(config: Config, secrets: Secrets) -> None:
    """Raises `ConfigError` if the configuration has a mirror that cannot work."""
    if config.mirror is None:
        return
    if is_url(config.mirror.path):
        raise ConfigError(
            "[mirror] path takes a folder on this machine, not a URL. Give the URL as `remote`."
        )
    folder = _destination(config, config.mirror, secrets).folder
    if shutil.which("git") is None:
        raise ConfigError(
            "[mirror] needs git, which is not on the PATH. Install git, or take [mirror] out of"
            f" {config.path}."
        )
    if folder.is_file():
        raise ConfigError(f"[mirror] path: {folder} is a file. Name a folder.")
    if (folder / "HEAD").is_file() and (folder / "objects").is_dir():
        raise ConfigError(
            f"[mirror] path: {folder} is a bare repository. Give it as `remote`, and name an"
            " ordinary folder as `path`."
        )


def update(store: Store, config: Config, secrets: Secrets, clock: Clock) -> list[str]:
    """Commits and pushes what the mirror lacks. Returns what went wrong, as sentences."""
    if config.mirror is None:
        return []
    from sitewatch.mirror.git import GitFailed
    from sitewatch.mirror.update import NotPushed, bring_up_to_date

    to = _destination(config, config.mirror, secrets)
    try:
        bring_up_to_date(store, list(config.sites), to, clock())
    except NotPushed as failure:
        return [
            f"The mirror was not pushed: {secrets.redact(str(failure))}. Check `remote` and its"
            f" access rights. The commits are safe in {to.folder}, and the next run tries again."
        ]
    except (GitFailed, OSError) as failure:
        return [
            f"The mirror in {to.folder} was not updated: {secrets.redact(str(failure))}. The"
            " changes are safe in the store, and the next run tries again."
        ]
    return []


def _destination(config: Config, mirror: Mirror, secrets: Secrets) -> "Destination":
    from sitewatch.mirror.git import remote_of
    from sitewatch.mirror.update import Destination

    written, branch = mirror.remote, mirror.branch
    if written is None and os.environ.get(REMOTE_VARIABLE):
        written, branch = f"${{{REMOTE_VARIABLE}}}", os.environ.get(BRANCH_VARIABLE) or branch
    remote = remote_of(written, secrets, config.folder) if written else None
    return Destination(folder_of(config, mirror), branch, remote)
