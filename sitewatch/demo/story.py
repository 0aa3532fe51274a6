"""Three days of the made-up site, each with a real run."""

import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from msgspec import Struct

from sitewatch.config.edit import init_folder
from sitewatch.demo import site
from sitewatch.errors import UsageError
from sitewatch.runs.check import RunRequest, RunResult
from sitewatch.runs.child import run_in_child

_DAYS = (
    "Two days ago: the first run crawls Acme's site and takes its baseline.",
    "Yesterday: the banner, a clock and a counter changed. So did one price.",
    "Today: Acme edited, added, moved and removed pages, amid the same noise.",
)


class Day(Struct, frozen=True):
    caption: str
    port: int
    result: RunResult


def free_folder() -> Path:
    names = ("sitewatch-demo" + (f"-{number}" if number > 1 else "") for number in count(1))
    return next(path for path in map(Path, names) if not path.exists())


def play(folder: Path, now: datetime) -> Iterator[Day]:
    """The runs of earlier days have their clock set back."""
    if folder.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty. Name a new folder for the demo.")
    config, root = folder.absolute() / "sitewatch.toml", folder.absolute() / "site"
    init_folder(config)
    with site.serving(root) as port:
        origin = f"http://127.0.0.1:{port}"
        site.write_config(config, origin, with_mirror=shutil.which("git") is not None)
        for day, caption in enumerate(_DAYS, 1):
            ago = timedelta(days=len(_DAYS) - day)
            site.publish(root, origin, day, now - ago)
            yield Day(caption, port, run_in_child(config, RunRequest(), at=now - ago))
