"""Where this copy of sitewatch came from, as something that pip can install on another machine."""

import json
import re
from importlib.metadata import distributions
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from sitewatch.mirror.git import Git

_ON_A_HOST = re.compile(r"(?:(https?|ssh|git)://)?(?:[^/]*@)?([^/:@]+)(?::(\d+)(?=/))?[:/]/*(.+)")


def installed_from(repository: Path) -> str | None:
    """`repository` is the one that the workflow checks out."""
    records = (copy.read_text("direct_url.json") for copy in distributions(name="sitewatch"))
    record = next(filter(None, records), None)
    return requirement_of(json.loads(record), repository) if record else None


def requirement_of(record: dict[str, Any], repository: Path) -> str | None:
    """`record` is what pip, uv and pipx leave in `direct_url.json`."""
    url, commit = record["url"], record.get("vcs_info", {}).get("commit_id")
    inner = f"#subdirectory={record['subdirectory']}" if "subdirectory" in record else ""
    if not url.startswith("file:"):
        address = _public(url)
        return address and (f"git+{address}@{commit}" if commit else address) + inner
    path = Path(url2pathname(urlsplit(url).path))
    if path.is_relative_to(repository):
        return f"./{path.relative_to(repository).as_posix()}".removesuffix(".")
    return _from_clone(path, commit) if (path / ".git").exists() else None


def _from_clone(folder: Path, commit: str | None) -> str | None:
    """At the last commit that the clone's origin is known to have."""
    git = Git(folder)
    try:
        address = _public(git.ask("config", "remote.origin.url") or "")
        pushed = git.ask("merge-base", commit or "HEAD", "@{upstream}")
        commit = pushed or commit or git.ask("rev-parse", "HEAD")
    except OSError:
        return None
    return f"git+{address}@{commit}" if address and commit else None


def _public(url: str) -> str | None:
    """Without a login, which must not get into a workflow, and over HTTP, which needs no key."""
    found = _ON_A_HOST.fullmatch(url)
    if not found or url.startswith("file:") or ":" not in url.partition("/")[0]:
        return None
    scheme, host, port, path = found.groups()
    if scheme in ("http", "https"):
        return f"{scheme}://{host}{f':{port}' if port else ''}/{path}"
    return f"https://{host}/{path}"
