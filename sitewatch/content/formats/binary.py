"""A file without text, watched by its bytes."""

from hashlib import sha256

from sitewatch.config.model import PageRules
from sitewatch.content.formats.lines import value_change
from sitewatch.content.formats.source import Source
from sitewatch.content.readings import Data
from sitewatch.content.values import Change


def read(source: Source, rules: PageRules) -> Data:
    text = f"{len(source.body):,} bytes, SHA-256 {sha256(source.body).hexdigest()}"
    return Data(format="bytes", title=source.name, summary=text, text=text, name=source.name)


def changes(before: Data, after: Data, rules: PageRules) -> list[Change]:
    return [value_change(after.title, before.text, after.text, "site")]
