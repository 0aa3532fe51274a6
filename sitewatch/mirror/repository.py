"""The mirror's branch, the folder that shows it, and the trees that its commits are made of."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from sitewatch.mirror import files
from sitewatch.mirror.git import Git, GitFailed

_OLDEST_GIT = (2, 31)  # the first to take settings from the environment
_FILES_AT_ONCE = 1000
_STAND_IN = (("user.name", "sitewatch"), ("user.email", "sitewatch@localhost"))


def is_at(folder: Path, branch: str, commit: str | None) -> bool:
    """Whether the branch is at that commit. Git is started only if the branch has no plain file."""
    ref = f"refs/heads/{branch}"
    if (file := folder / ".git" / ref).is_file():
        return file.read_text(errors="replace").strip() == commit
    return Git(folder).ask("rev-parse", "--verify", "--quiet", ref) == commit


class Repository:
    """The mirror's repository. Opening it creates it, or finishes what a killed run had begun."""

    def __init__(self, folder: Path, branch: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.git, self._branch, self._ref = Git(folder), branch, f"refs/heads/{branch}"
        self._refuse_old_git()
        if not (folder / ".git").exists() or not self.git.ask("rev-parse", "--git-dir"):
            self.git.run("init", "--quiet", f"--initial-branch={branch}")
        self._home = Path(self.git.run("rev-parse", "--absolute-git-dir"))
        self._intent = self._home / "sitewatch-intent"
        self.tip = self.git.ask("rev-parse", "--verify", "--quiet", self._ref)
        if self.tip is None:
            self._start_branch()
        if self._intent.exists():
            self._resume()

    @property
    def tree(self) -> str:
        return self.tip or empty_tree(self.git)

    def contains(self, commit: str | None) -> bool:
        """Whether the commit is in the branch's history."""
        return bool(commit and self.tip and self._leads_to(commit, self.tip))

    def altered_since(self, commit: str | None) -> set[str]:
        """The names of the files that differ between that commit and the tip."""
        if commit is None or commit == self.tip:
            return set()
        return {entry.name for _, entry in differences(self.git, commit, self.tree)}

    def commit(self, tree: str, message: str, now: datetime, other: str | None = None) -> None:
        """Commits the tree on the branch. `other` is the second parent of a merge."""
        parents = [word for parent in (self.tip, other) if parent for word in ("-p", parent)]
        has_identity = all(self.git.ask("var", f"GIT_{r}_IDENT") for r in ("AUTHOR", "COMMITTER"))
        date = f"@{int(now.timestamp())} +0000"
        made = self.git.run(
            *("commit-tree", "--no-gpg-sign", *parents, tree),
            feed=message.encode(errors="replace"),
            settings=() if has_identity else _STAND_IN,
            env={"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date},
        )
        self._move_to(made)
        self.git.ask("gc", "--auto", "--quiet")

    def take_in(self, theirs: str, now: datetime) -> bool:
        """Catch up with the remote's commit. False if the two had no history in common.

        Where both have changed a file, ours stands and theirs stays in the history.
        """
        if self.tip is None or self._leads_to(self.tip, theirs):
            self._move_to(theirs)
        elif not self.contains(theirs):
            base = self.git.ask("merge-base", self.tip, theirs)
            ours = differences(self.git, base or empty_tree(self.git), self.tip)
            tree = tree_with(self.git, theirs, (entry for _, entry in ours))
            self.commit(tree, "Merge what the remote has gained\n", now, theirs)
            return base is not None
        return True

    def _leads_to(self, earlier: str, later: str) -> bool:
        question = ("merge-base", "--is-ancestor", earlier, later)
        return earlier == later or self.git.ask(*question) is not None

    def _is_shown(self) -> bool:
        """Whether the branch is checked out, and not another one or an old commit."""
        return self.git.ask("symbolic-ref", "--quiet", "HEAD") == self._ref

    def _move_to(self, commit: str) -> None:
        """Moves the branch and the folder to the commit, in a way that a later run can finish."""
        if commit == self.tip:
            return
        is_shown = self._is_shown()
        if is_shown and self.tip is None:
            self._clear_leftovers(commit)
        if is_shown:
            self._refuse_to_overwrite(commit)
        self._intent.write_text(f"{self.tip} {commit}")
        self._finish_move(commit, is_shown)

    def _finish_move(self, commit: str, is_shown: bool) -> None:
        if is_shown:
            self.git.run("read-tree", "--reset", "-u", self.tree, commit)
        self.git.run("update-ref", self._ref, commit, self.tip or "")
        self.tip = commit
        self._intent.unlink()

    def _resume(self) -> None:
        """Finishes the move that a killed run had begun, and clears its locks."""
        for lock in ("index.lock", "HEAD.lock", f"{self._ref}.lock"):
            (self._home / lock).unlink(missing_ok=True)
        start, _, commit = self._intent.read_text().partition(" ")
        if start == str(self.tip) and self.git.ask("cat-file", "-t", commit):
            self._finish_move(commit, self._is_shown())
        self._intent.unlink(missing_ok=True)

    def _refuse_to_overwrite(self, commit: str) -> None:
        """Raises `GitFailed` if the move would lose someone's edit in the folder."""
        if (lock := self._home / "index.lock").exists():
            raise GitFailed(f"{lock} exists. If no git is at work there, delete it")
        # An intent without a commit says that any lock left by this dry run is ours.
        self._intent.write_text("")
        try:
            self.git.ask("update-index", "-q", "--refresh")
            self.git.run("read-tree", "--dry-run", "-m", "-u", self.tree, commit)
        except GitFailed as failure:
            self._intent.unlink()
            raise GitFailed(f"{failure}. Commit your edit, undo it, or move the file") from None

    def _clear_leftovers(self, commit: str) -> None:
        """Deletes the pages left by a mirror whose `.git` is gone: they are nobody's work."""
        for _, entry in differences(self.git, self.tree, commit):
            if files.is_ours(self.git.folder, entry.name):
                (self.git.folder / entry.name).unlink()

    def _start_branch(self) -> None:
        if self.git.ask("rev-parse", "--verify", "--quiet", "HEAD"):
            raise GitFailed(
                f"the repository there has no branch {self._branch}. Set `branch` under [mirror] to"
                f" one that it has, or run `git switch -c {self._branch}` in it"
            )
        self.git.run("symbolic-ref", "HEAD", self._ref)

    def _refuse_old_git(self) -> None:
        version = self.git.run("version").split()[2]
        if tuple(map(int, version.split(".")[:2])) < _OLDEST_GIT:
            raise GitFailed(f"git {version} is too old. Install git 2.31 or newer")


class TreeEntry(NamedTuple):
    name: str
    mode: str  # zeros for a file that is taken out
    blob: str


class FileChange(NamedTuple):
    status: str  # A, D, or another letter for a change
    entry: TreeEntry


def empty_tree(git: Git) -> str:
    return git.run("mktree")


def store_blobs(git: Git, files: Iterable[tuple[str, str | None]]) -> list[TreeEntry]:
    """Gives git each file's text, and returns the entries. No text means: take the file out."""
    names, entries, nothing = [], [], "0" * len(empty_tree(git))
    with tempfile.TemporaryFile() as stream:
        for name, text in files:
            if text is None:
                entries.append(TreeEntry(name, "0", nothing))
                continue
            names.append(name)
            body = text.encode(errors="replace")
            stream.write(b"blob\nmark :1\ndata %d\n%b\nget-mark :1\n" % (len(body), body))
        stream.seek(0)
        blobs = git.run("fast-import", "--quiet", feed=stream).split()
    return entries + [
        TreeEntry(name, "100644", blob) for name, blob in zip(names, blobs, strict=True)
    ]


def tree_with(git: Git, base: str, entries: Iterable[TreeEntry]) -> str:
    """A new tree: `base` with the entries. It leaves the user's folder and index alone."""
    lines = "".join(f"{e.mode} {e.blob}\t{e.name}\0" for e in sorted(entries))
    feed = lines.encode(errors="surrogateescape")
    with tempfile.TemporaryDirectory() as scratch:
        env = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git.run("read-tree", base, env=env)
        git.run("update-index", "-z", "--index-info", feed=feed, env=env)
        return git.run("write-tree", env=env)


def differences(git: Git, before: str, after: str) -> list[FileChange]:
    """The files that differ between two trees or commits."""
    fields = git.run("diff-tree", "-r", "-z", "--no-renames", before, after).split("\0")
    found = []
    for details, name in zip(fields[::2], fields[1::2], strict=False):
        _, mode, _, blob, status = details.split()
        found.append(FileChange(status, TreeEntry(name, mode, blob)))
    return found


def names_under(git: Git, tree: str, folder: str) -> list[str]:
    """The paths of the files in one folder of a tree."""
    return git.run("ls-tree", "-r", "-z", "--name-only", tree, f"{folder}/").split("\0")[:-1]


def texts_under(git: Git, tree: str, folder: str) -> Iterator[tuple[str, str]]:
    """The path and text of each Markdown file in one folder of a tree."""
    names = [name for name in names_under(git, tree, folder) if re.fullmatch(r".+\.md", name)]
    for start in range(0, len(names), _FILES_AT_ONCE):
        batch = names[start : start + _FILES_AT_ONCE]
        feed = "".join(f"{tree}:{name}\n" for name in batch).encode(errors="surrogateescape")
        output = git.run("cat-file", "--batch=%(objectsize)", feed=feed)
        stream = BytesIO(output.encode(errors="surrogateescape"))
        for name in batch:
            yield name, stream.read(int(stream.readline()) + 1).decode(errors="replace")
