"""What an import did, job by job, in words."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from sitewatch.importers.merge import Imported

_RESULTS = {"added": "added", "present": "already there", "left_out": "left out"}


def summary(imported: Imported, config_path: Path, *, dry_run: bool) -> Iterator[str]:
    yield f"Read {imported.format}."
    yield from imported.notes
    yield ""
    for outcome in imported.outcomes:
        yield f"{_RESULTS[outcome.result]:<14} {outcome.label}  {outcome.url}".rstrip()
        yield from (f"{'':<16} {note}" for note in outcome.notes)
    if dry_run and imported.toml:
        yield from ("", f"# This would be added to {config_path}:", *imported.toml.splitlines())
    if imported.to_set:
        yield from ("", f"Set these in {config_path.with_name('.env')}, or in the environment:")
        yield from (f"  {name}=  # {hint}" for name, hint in imported.to_set.items())
    counts = Counter[str](outcome.result for outcome in imported.outcomes)
    yield ""
    yield (
        ", ".join(f"{counts[key]} {words}" for key, words in _RESULTS.items() if counts[key]) + "."
    )
    if dry_run:
        yield "This was a dry run: nothing was written."
    elif counts["added"]:
        yield "Next, `sitewatch check` takes a baseline."
