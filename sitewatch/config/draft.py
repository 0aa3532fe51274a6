"""Writes the configuration's files: one process at a time, and only what is valid."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sitewatch.config import starter
from sitewatch.config.files import read_text, replace_text
from sitewatch.config.layout import Block, Layout
from sitewatch.config.load import parse_config
from sitewatch.config.model import Config
from sitewatch.errors import ConfigError, SitewatchError

LOCK_WAIT_SECONDS = 60


class Draft:
    """The configuration as it was read, and its text as it is being changed."""

    def __init__(self, path: Path) -> None:
        self.text = read_text(path) if path.exists() else starter.CONFIG
        self.config = parse_config(self.text, path)
        self.layout = Layout(self.text)
        if len(self.layout.sites()) != len(self.config.sites):
            raise ConfigError(
                f"{path} lists its sites as `site = [...]`, which can only be edited by hand. "
                "Give each site a [[site]] table."
            )

    def blocks(self, site_name: str) -> list[Block]:
        return self.layout.sites()[self.config.sites.index(self.config.site(site_name))]

    def result(self) -> Config:
        return parse_config(str(self.layout), self.config.path)


@contextmanager
def editing(path: Path) -> Iterator[Draft]:
    """A draft that is saved at the end, if it is valid. One process edits at a time."""
    data = path.parent / "data"
    with _explaining(path):
        data.mkdir(parents=True, exist_ok=True)
        with FileLock(data / "config.lock", timeout=LOCK_WAIT_SECONDS):
            draft = Draft(path)
            unedited = str(draft.layout)
            yield draft
            if str(draft.layout) != unedited:
                draft.result()
                replace_text(path, str(draft.layout))


def init_folder(path: Path) -> list[Path]:
    """Make what is missing around the configuration `path`. Returns the files made or extended."""
    texts = {path: starter.CONFIG, path.with_name("scrapy.cfg"): starter.SCRAPY_CFG}
    texts = {file: text for file, text in texts.items() if not file.exists()}
    gitignore = path.with_name(".gitignore")
    text = read_text(gitignore) if gitignore.exists() else ""
    ignored = {line.strip().removesuffix("*").strip("/") for line in text.splitlines()}
    if missing := [entry for entry in starter.IGNORED_BY_GIT if entry.strip("/") not in ignored]:
        newline = "\r\n" if "\r\n" in text else "\n"
        ended = text if text[-1:] in "\n" else text + newline
        texts[gitignore] = ended + "".join(entry + newline for entry in missing)
    with _explaining(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        for file, text in texts.items():
            replace_text(file, text)
    return list(texts)


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise SitewatchError(f"Another process is still editing {path}. Try again.") from None
    except OSError as error:
        raise SitewatchError(
            f"Cannot write {error.filename or path}: {error.strerror}. "
            "Check its permissions and the free space."
        ) from None
