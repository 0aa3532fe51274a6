"""Builds git trees apart from the folder and its index, where the user's own work may be."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from sitewatch.mirror.git import Git


class Entry(NamedTuple):
    name: str
    mode: str  # zeros for a file that is taken out
    blob: str


class Difference(NamedTuple):
    status: str  # A, D, or another letter for a change
    entry: Entry


def empty_tree(git: Git) -> str:
    return git.run("mktree")


def stored(git: Git, files: Iterable[tuple[str, str | None]]) -> list[Entry]:
    """Stores each file's text. A file without one is to be taken out."""
    names, entries, nothing = [], [], "0" * len(empty_tree(git))
    with tempfile.TemporaryFile() as stream:
        for name, text in files:
            if text is None:
                entries.append(Entry(name, "0", nothing))
                continue
            names.append(name)
            body = text.encode(errors="replace")
            stream.write(b"blob\nmark :1\ndata %d\n%b\nget-mark :1\n" % (len(body), body))
        stream.seek(0)
        blobs = git.run("fast-import", "--quiet", feed=stream).split()
    return entries + [Entry(name, "100644", blob) for name, blob in zip(names, blobs, strict=True)]


def tree_with(git: Git, base: str, entries: Iterable[Entry]) -> str:
    lines = "".join(f"{e.mode} {e.blob}\t{e.name}\0" for e in sorted(entries))
    feed = lines.encode(errors="surrogateescape")
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git.run("read-tree", base, env=env)
        git.run("update-index", "-z", "--index-info", feed=feed, env=env)
        return git.run("write-tree", env=env)


def differences(git: Git, before: str, after: str) -> list[Difference]:
    fields = git.run("diff-tree", "-r", "-z", "--no-renames", before, after).split("\0")
    found = []
    for details, name in zip(fields[::2], fields[1::2], strict=False):
        _, mode, _, blob, status = details.split()
        found.append(Difference(status, Entry(name, mode, blob)))
    return found


def names_under(git: Git, tree: str, folder: str) -> list[str]:
    return git.run("ls-tree", "-r", "-z", "--name-only", tree, f"{folder}/").split("\0")[:-1]
