"""The files of a site's session, in `.sessions/` beside the configuration.

That is outside `data/`, so that nothing which copies, caches or publishes the store takes them.
"""

import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sitewatch.config.model import Config, Site
from sitewatch.config.rules import way_of
from sitewatch.fetch.cookies import KeptCookie
from sitewatch.fetch.session import Storage
from sitewatch.sitewide.logins import Refusal
from sitewatch.whole_files import draft_of

FOLDER = ".sessions"


class Witness(Struct, frozen=True):
    """A page that shows whether the session lasts: it has `marks` that a visitor's view lacks."""

    url: str
    rendered: bool
    marks: frozenset[str]
    is_steady: bool = False  # its marks are lines of text, and none of its text rotates


class Kept(Struct, kw_only=True):
    user: str = ""  # whose session it is: another account does not inherit it
    cookies: list[KeptCookie] = []
    storage: dict[str, Storage] = {}
    opened_at: str = ""
    witness: Witness | None = None
    refusal: Refusal | None = None
    refused_mark: str = ""  # of the credentials that were refused
    way: str = ""  # in the file only: a hash of where the session was sent, and how


class SessionFiles:
    def __init__(self, folder: Path, site: Site) -> None:
        self._folder = folder / FOLDER
        # A worker may serve several configurations, each with its own site of this name.
        digest = sha256(f"{site.name} {site.url.split('/')[2]}".encode()).hexdigest()[:8]
        label = re.sub(r"[^a-z0-9]+", "-", site.name.lower())[:60]
        self.file = self._folder / f"{label}-{digest}.json"
        self.picture = self.file.with_suffix(".png")
        # `sitewatch login` keeps a session before it gives the site a login, on the site's own URL.
        origins = [url.split("/")[:3] for url in (site.url, (site.login or site).url)]
        self._way = sha256(repr((origins, site.verify_tls, way_of(site))).encode()).hexdigest()[:8]

    def load(self) -> Kept:
        """What was kept. Without a file that can be read, the site is signed in to anew."""
        try:
            kept = msgspec.json.decode(self.file.read_bytes(), type=Kept)
        except (OSError, msgspec.DecodeError):
            return Kept()
        # A session is a secret, and does not follow its site to another server or proxy.
        is_moved = kept.way != self._way
        return replace(kept, way="", cookies=[], storage={}) if is_moved else replace(kept, way="")

    def save(self, kept: Kept) -> None:
        """Raises `OSError`."""
        self._write(self.file, msgspec.json.encode(replace(kept, way=self._way)))

    def keep_picture(self, png: bytes | None) -> None:
        """Of where the last sign-in failed. With none, an earlier one is deleted."""
        with suppress(OSError):
            if png:
                self._write(self.picture, png)
            else:
                self.picture.unlink()

    def delete(self) -> None:
        self.file.unlink(missing_ok=True)
        self.picture.unlink(missing_ok=True)

    def _write(self, file: Path, content: bytes) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        for path, data in ((self._folder / ".gitignore", b"*\n"), (file, content)):
            with draft_of(path) as draft:
                draft.chmod(0o600)
                draft.write_bytes(data)


def follow_rename(config: Config, old: str, new: str) -> None:
    """Hands a session on to the site's new name. `config` may have the site under either."""
    for site in (site for site in config.sites if site.name in (old, new)):
        was, now = (SessionFiles(config.folder, replace(site, name=name)) for name in (old, new))
        if site.name == old:
            now.delete()  # left by an earlier site of that name
        if was.file.exists() and not now.file.exists():
            was.file.replace(now.file)
            was.delete()
