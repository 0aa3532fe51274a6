"""What crosses the broker. All of it is typed data."""

from datetime import datetime
from functools import cache
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

import sitewatch
from sitewatch.sitewide.outcome import Findings, Job
from sitewatch.store.transfer import Rows


class Order(Struct, frozen=True, kw_only=True):
    """One attempt at one site's run. `${NAME}` references in its rules are still unresolved."""

    attempt: str
    run: str
    job: Job
    hosts: tuple[str, ...]
    holds: dict[str, datetime]
    clock_shift: float  # seconds from the broker's clock to the coordinator's, which alone counts
    pieces: int  # of known state


class Done(Struct, frozen=True, tag=True):
    findings: Findings
    pieces: int
    lacked_browser: bool


class Failed(Struct, frozen=True, tag=True):
    message: str
    is_misconfigured: bool = False  # so that another attempt would end the same way


Result = Rows | Done | Failed


class Worker(Struct, frozen=True, kw_only=True):
    name: str
    version: str
    browser: bool
    capacity: int
    sites: tuple[str, ...] = ()  # that it is at work on


@cache
def version() -> str:
    """With a digest of the code, since two installs from git can differ under one number."""
    digest, root = sha256(), Path(sitewatch.__file__).parent
    # Not rglob, which does not follow the links to spiders/ and pipelines/. Rows travel by the
    # position of their columns, so the SQL counts too.
    patterns = ("*.py", "*/*.py", "*/*/*.py", "store/*/*.sql")
    for file in (file for pattern in patterns for file in sorted(root.glob(pattern))):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return f"{sitewatch.__version__}+{digest.hexdigest()[:8]}"


def queue_name(*, browser: bool) -> str:
    """By version, so that a worker of another is never handed a site."""
    return f"sitewatch:{version()}:{'browser' if browser else 'plain'}"
