import pytest

from sitewatch.config.load import load_config
from sitewatch.importers.merge import import_file, summary


class Folder:
    """Imports files into one configuration."""

    def __init__(self, path):
        self.path = path
        self.config_path = path / "watch" / "sitewatch.toml"

    def bring(self, name, content=None, crawl=False, dry_run=False, encoding=None):
        if content is not None:
            (self.path / name).write_bytes(content.encode() if type(content) is str else content)
        self.imported = import_file(
            self.config_path, self.path / name, crawl=crawl, dry_run=dry_run, encoding=encoding
        )
        self.said = "\n".join(summary(self.imported, self.config_path, dry_run=dry_run))
        return self.config.sites if self.config_path.exists() else ()

    @property
    def config(self):
        return load_config(self.config_path)

    @property
    def all_that_shows(self):
        return self.said + self.config_path.read_text()


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
