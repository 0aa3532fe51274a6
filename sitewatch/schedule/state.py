"""The GitHub workflow's state: `data/` and the mirror, encrypted, under a ref of the repository.

The ref is no branch, so a clone does not fetch it. It holds one commit, whose files are the state's
in small encrypted pieces. Equal pieces encrypt alike, so a run uploads only those that changed.
"""

import hashlib
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from sitewatch.config.model import Config
from sitewatch.config.secrets import Secrets
from sitewatch.errors import ConfigError, SitewatchError, UsageError
from sitewatch.mirror.git import Git, GitFailed, Remote, remote_of
from sitewatch.mirror.mirroring import folder_of
from sitewatch.store import backups, locks
from sitewatch.store.database import FILE_NAME, Store, has_store
from sitewatch.store.sites import site_names

KEY_VARIABLE = "SITEWATCH_STATE_KEY"
REMOTE_VARIABLE = "SITEWATCH_STATE_REMOTE"
MAKE_A_KEY = "openssl rand -hex 32"
_SHORTEST_KEY = 20  # anyone who can read the repository can try keys at leisure
_PIECE = 64 * 1024  # a multiple of SQLite's page, so that an edit stays within its pieces
_INDEX = "index"  # the piece that lists the others
_CLONE = "state.git"  # in data/; its _KNOWN is the state that this machine restored or saved
_KNOWN = "refs/heads/known"
_STORE_FILES = (FILE_NAME, f"{FILE_NAME}-wal", f"{FILE_NAME}-shm")
_NOT_KEPT = {_CLONE, "locks", *_STORE_FILES[1:]}
_PUSHES = 3
_AUTHOR = (("user.name", "sitewatch"), ("user.email", "sitewatch@localhost"))

# For "data" and "mirror": the pieces of each file, by its path. A folder has None.
_Index = dict[str, dict[str, list[str] | None]]


def repository_of(config: Config) -> Path:
    """The root of the git repository that holds the configuration, else its own folder."""
    folder = config.folder.resolve()
    return next((f for f in (folder, *folder.parents) if (f / ".git").exists()), folder)


def path_in_repository(config: Config) -> str:
    path = config.folder.resolve() / config.path.name
    return path.relative_to(repository_of(config)).as_posix()


def seed_of(config: Config) -> int:
    """A number that is the same in every clone, and differs for each configuration in one."""
    return zlib.crc32(path_in_repository(config).encode(errors="surrogateescape"))


def ref_of(config: Config) -> str:
    """The git ref that holds this configuration's state."""
    return f"refs/sitewatch/{seed_of(config):08x}"


def restore(config: Config, *, replace: bool, on_wait: Callable[[], None]) -> bool:
    """Fetch the state into the folder. False only if the repository is seen to hold none."""
    if not replace and has_store(config.data):
        raise UsageError(
            f"{config.data} has a store already. Give --replace to overwrite it, or use a new"
            " clone of the repository."
        )
    cipher, remote, ref = _cipher(config), _remote(config), ref_of(config)
    with locks.turn(config.data, None, on_wait), _clone(config, "restored") as (git, pieces):
        git.run("update-ref", "-d", _KNOWN)
        if not remote.call(git, "ls-remote", ref):
            return False
        # From a shallow clone, git pushes only the files that the fetched commit lacks.
        remote.call(git, "fetch", ref, "--quiet", "--no-tags", "--depth=1")
        git.run("--work-tree", str(pieces), "read-tree", "--reset", "-u", "FETCH_HEAD")
        try:
            _unpack(config, cipher, pieces)
        except InvalidTag:
            raise ConfigError(
                f"{KEY_VARIABLE} does not open the state in {ref}, which is left as it is. Set it"
                " to the key that the state was saved with."
            ) from None
        git.run("update-ref", _KNOWN, "FETCH_HEAD")
    return True


def save(config: Config, on_wait: Callable[[], None]) -> None:
    """Push the state. It replaces only the state that this folder started from."""
    cipher, remote, ref = _cipher(config), _remote(config), ref_of(config)
    with locks.turn(config.data, None, on_wait), _clone(config, "saved") as (git, pieces):
        known = git.ask("rev-parse", "--verify", "--quiet", _KNOWN) or ""
        if (there := remote.call(git, "ls-remote", ref).partition("\t")[0]) not in ("", known):
            raise SitewatchError(
                f"{ref} holds a state that this folder did not start from, so it is left as it is."
                " Run `sitewatch schedule restore` first."
            )
        _pack_store(config, is_replacing=bool(there))
        _pack(config, cipher, pieces)
        git.run("read-tree", "--empty")
        git.run("--work-tree", str(pieces), "add", "--all", "--force")
        commit = git.run("commit-tree", "-m", "State", git.run("write-tree"), settings=_AUTHOR)
        for tries_left in reversed(range(_PUSHES)):
            try:
                remote.call(git, "push", f"{commit}:{ref}", f"--force-with-lease={ref}:{there}")
                break
            except GitFailed:
                if not tries_left:
                    raise
        git.run("update-ref", _KNOWN, commit)


def _cipher(config: Config) -> AESSIV:
    secrets = Secrets(config.folder)
    key = secrets.resolve(f"${{{KEY_VARIABLE}}}") if secrets.has(KEY_VARIABLE) else ""
    if len(key) < _SHORTEST_KEY:
        raise ConfigError(
            f"The state is encrypted with {KEY_VARIABLE}, which is missing or has fewer than"
            f" {_SHORTEST_KEY} characters. Make one with `{MAKE_A_KEY}`, keep a copy, and add it to"
            " the repository under Settings > Secrets and variables > Actions."
        )
    return AESSIV(hashlib.scrypt(key.encode(), salt=b"sitewatch state", n=2**14, r=8, p=1))


def _remote(config: Config) -> Remote:
    secrets, root = Secrets(config.folder), repository_of(config)
    if secrets.has(REMOTE_VARIABLE):
        return remote_of(f"${{{REMOTE_VARIABLE}}}", secrets, root)
    if shutil.which("git") and (origin := Git(root).ask("config", "remote.origin.url")):
        return remote_of(origin, secrets, root)
    raise UsageError(
        f"{root} is no git clone with an origin. Run this in a clone of the workflow's repository,"
        f" or set {REMOTE_VARIABLE} to its address."
    )


@contextmanager
def _clone(config: Config, purpose: str) -> Iterator[tuple[Git, Path]]:
    """The state's own repository, and an empty folder for the pieces."""
    git = Git(config.data.resolve() / _CLONE)
    try:
        git.folder.mkdir(exist_ok=True)
        git.run("init", "--quiet", "--bare")
        # The pieces are binary, whatever they look like, and neither shrink nor resemble another.
        (git.folder / "info").mkdir(exist_ok=True)
        (git.folder / "info" / "attributes").write_text("* -text -delta\n")
        git.run("config", "core.compression", "0")
        with TemporaryDirectory() as pieces:
            yield git, Path(pieces)
    except (GitFailed, OSError) as failure:
        raise SitewatchError(
            f"The state was not {purpose}: {failure}. The repository keeps what it had. Check the"
            " access to it, and try again."
        ) from None


def _folders(config: Config) -> dict[str, Path]:
    mirror = {"mirror": folder_of(config, config.mirror)} if config.mirror else {}
    return {"data": config.data, **mirror}


def _pack_store(config: Config, *, is_replacing: bool) -> None:
    """Bring the whole store into its one file. Raises if it should not be saved."""
    with Store(config.data) as store:
        if not backups.settle(store):
            trouble = "is damaged, or in use"
        elif is_replacing and not site_names(store):
            trouble = "is empty"
        else:
            return
    raise SitewatchError(
        f"{store.path} {trouble}, so it was not saved. The next run starts from the last state."
    )


def _pack(config: Config, cipher: AESSIV, pieces: Path) -> None:
    def seal(plain: bytes, name: str = "") -> str:
        sealed = cipher.encrypt(zlib.compress(plain, 1), None)
        name = name or hashlib.sha256(sealed).hexdigest()[:32]
        (pieces / name).write_bytes(sealed)
        return name

    def pieces_of(file: Path) -> list[str]:
        with file.open("rb") as stream:
            return [seal(piece) for piece in iter(lambda: stream.read(_PIECE), b"")]

    index: _Index = {}
    for name, folder in _folders(config).items():
        index[name] = {
            path.relative_to(folder).as_posix(): pieces_of(path) if path.is_file() else None
            for path in sorted(folder.rglob("*"))
            if not (name == "data" and path.relative_to(folder).parts[0] in _NOT_KEPT)
        }
    seal(msgspec.json.encode(index), _INDEX)


def _unpack(config: Config, cipher: AESSIV, pieces: Path) -> None:
    """Write the state's files. Raises `InvalidTag` for a wrong key, before writing any."""

    def opened(name: str) -> bytes:
        return zlib.decompress(cipher.decrypt((pieces / name).read_bytes(), None))

    index = msgspec.json.decode(opened(_INDEX), type=_Index)
    for name in _STORE_FILES:
        (config.data / name).unlink(missing_ok=True)
    for name, folder in _folders(config).items():
        for path, names in index.get(name, {}).items():
            file = folder / path
            (file if names is None else file.parent).mkdir(parents=True, exist_ok=True)
            if names is not None:
                file.unlink(missing_ok=True)  # git's objects are read-only
                with file.open("wb") as stream:
                    stream.writelines(map(opened, names))
