"""Files whose text is not read: they are watched by size and hash, if `pages` names them."""

from hashlib import sha256

from sitewatch.config.model import PageRules
from sitewatch.content.diff.lines import value_change
from sitewatch.content.sniffing import Body
from sitewatch.content.values import Change, Data, Unreadable
from sitewatch.vocabulary import Cause


class Opaque(Unreadable):
    """A sound file that is encrypted or past a limit, so that only its bytes can be watched."""

    def __init__(self, cause: Cause, reason: str) -> None:
        next_step = "Name it under `pages` to watch its bytes, or leave it out with `exclude`."
        super().__init__(cause, f"{reason} {next_step}")
        self.reason = reason


def read(body: Body, rules: PageRules, reason: str = "") -> Data:
    """`reason` says why a document is read in this way."""
    text = f"{len(body.raw):,} bytes, SHA-256 {sha256(body.raw).hexdigest()}"
    if reason:
        text += f". {reason} Only its bytes are watched."
    return Data(format="bytes", title=body.name, summary=text, text=text, name=body.name)


def changes(before: Data, after: Data, rules: PageRules) -> list[Change]:
    return [value_change(after.title, before.text, after.text, "site")]
