"""Three days of a made-up site, served from a folder on loopback, each with a real run."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

from jinja2 import Environment, PackageLoader
from msgspec import Struct

from sitewatch.config.edit import init_folder
from sitewatch.errors import UsageError
from sitewatch.runs.child import run_in_child
from sitewatch.runs.run import RunRequest, RunResult

_DAYS = (
    "Two days ago: the first run crawls Acme's site and takes its baseline.",
    "Yesterday: a banner, a clock, a counter and a price changed. A new post shows on five pages.",
    "Today: Acme edited, added, moved and removed pages, amid the same noise.",
)
_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, keep_trailing_newline=True
)
_GUIDES = {
    "install": (
        "Installing the agent",
        "Download the agent for your system and unpack it in a folder of its own. Start it with"
        " the key from your account page. The first backup begins within a minute.",
    ),
    "restore": (
        "Restoring files",
        "Pick a snapshot by its date and tick the folders that you want back. Files return to"
        " their old place unless you name another. Nothing is overwritten without a question.",
    ),
    "tape": (
        "Exporting to tape",
        "Attach the drive before the nightly job runs. Each cartridge gets a printed label and an"
        " entry in the catalogue.",
    ),
    "sso": (
        "Single sign-on",
        "Connect any SAML provider under Settings. People who leave your directory lose access"
        " the same hour.",
    ),
}
_POSTS = {  # the newest first; it appears on the second day
    "blog/frankfurt.html": (
        "A second region: Frankfurt",
        "Backups can now stay within the European Union. Choose the region when you add a server,"
        " or ask us to move the snapshots that you have.",
    ),
    "blog/restore-drills.html": (
        "Why we restore every copy",
        "A backup that nobody has restored is only a hope. Each night we boot last night's copy"
        " on a spare machine, and tell you if it would not start.",
    ),
    "blog/faster-uploads.html": (
        "Uploads that skip what we have",
        "The agent now sends only the blocks that differ from the last snapshot. Most nightly"
        " jobs finish in a quarter of the time.",
    ),
}


class Day(Struct, frozen=True):
    caption: str
    port: int
    result: RunResult


def free_folder() -> Path:
    """`sitewatch-demo`, with a number if that exists."""
    names = ("sitewatch-demo" + (f"-{number}" if number > 1 else "") for number in count(1))
    return next(path for path in map(Path, names) if not path.exists())


def play(folder: Path, now: datetime) -> Iterator[Day]:
    """Set up the folder, and yield each day's run. Earlier days have their clock set back."""
    if folder.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty. Name a new folder for the demo.")
    config, root = folder.absolute() / "sitewatch.toml", folder.absolute() / "site"
    init_folder(config)
    with _serving(root) as port:
        origin = f"http://127.0.0.1:{port}"
        _write_config(config, origin, with_mirror=shutil.which("git") is not None)
        for day, caption in enumerate(_DAYS, 1):
            ago = timedelta(days=len(_DAYS) - day)
            _publish(root, origin, day, now - ago)
            yield Day(caption, port, run_in_child(config, RunRequest(), at=now - ago))


def _write_config(path: Path, origin: str, *, with_mirror: bool) -> None:
    template = _TEMPLATES.get_template("sitewatch.toml")
    path.write_text(template.render(origin=origin, with_mirror=with_mirror), encoding="utf-8")


def _publish(root: Path, origin: str, day: int, now: datetime) -> None:
    """Make the folder hold the site as it is on that day."""
    files = _files(origin, day, now)
    for file in [path for path in root.rglob("*") if path.is_file()]:
        if file.relative_to(root).as_posix() not in files:
            file.unlink()
    for name, text in files.items():
        file = root / name
        if not file.exists() or file.read_text(encoding="utf-8") != text:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
            os.utime(file, (now.timestamp(), now.timestamp()))


@contextmanager
def _serving(root: Path) -> Iterator[int]:
    """Serve the folder on loopback, and give the port."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def _files(origin: str, day: int, now: datetime) -> dict[str, str]:
    places = {"install": "install", "restore": "restore", "tape": "tape"}
    if day == 3:
        places = {"install": "install", "recovery": "restore", "sso": "sso"}
    guides = {f"docs/{place}.html": _GUIDES[name] for place, name in places.items()}
    posts = dict(list(_POSTS.items())[1:]) if day == 1 else _POSTS
    pages = ["pricing.html", "terms.html", "blog.html", *guides, *posts]
    common = {"origin": origin, "day": day, "now": now, "guides": guides}
    common |= {"posts": posts, "pages": pages}
    fixed = ("index.html", "pricing.html", "terms.html", "blog.html", "robots.txt", "sitemap.xml")
    files = {name: _TEMPLATES.get_template(name).render(common) for name in fixed}
    for template, articles in (("guide.html", guides), ("post.html", posts)):
        for path, (title, text) in articles.items():
            files[path] = _TEMPLATES.get_template(template).render(common, title=title, text=text)
    return files
