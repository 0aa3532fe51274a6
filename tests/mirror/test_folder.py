"""The mirror in a folder that a person also uses, on a machine that is set up in their way."""

import shutil
import signal

import pytest

from tests.sites import html

PAGES = ["a.md", "b.md", "index.md"]


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def edit(server, text="A first edit."):
    server["/a"] = html("/a", f"<p>{text}</p>")


@pytest.mark.parametrize("part", ["", ".git"])
def test_a_deleted_mirror_is_written_again(user, mirror, part):
    user.check()
    shutil.rmtree(mirror.folder / part)
    user.run("check", "--due")
    assert mirror.files() == PAGES and mirror.git("status", "--short") == ""


def test_the_users_own_files_stay_as_they_are(user, server, mirror):
    user.check()
    mirror.commit("acme/notes.md", "Committed")
    (mirror.folder / "acme/notes.md").write_text("Edited since")
    (mirror.folder / "staged").write_text("Staged")
    mirror.git("add", "staged")
    (mirror.folder / "loose").write_text("Loose")
    before = mirror.git("status", "--short")
    edit(server)
    user.check()
    assert mirror.git("show", "--format=", "--name-only").endswith("/a.md")
    assert mirror.git("status", "--short") == before
    assert (mirror.folder / "acme/notes.md").read_text() == "Edited since"


def test_an_unsaved_edit_to_a_page_is_not_overwritten(user, server, mirror):
    user.check()
    mirror.file("a.md").write_text("My remark")
    edit(server)
    assert "a.md" in user.run("check", status=1).err
    assert mirror.file("a.md").read_text() == "My remark"
    mirror.git("restore", ".")
    user.run("check", "--due")
    assert "A first edit." in mirror.subjects()[-1]


def test_an_old_commit_that_is_checked_out_stays_checked_out(user, server, mirror):
    user.check()
    mirror.git("switch", "--detach")
    edit(server)
    user.check()
    assert len(mirror.subjects()) == 2 and "first edit" not in mirror.file("a.md").read_text()


def test_a_repository_without_the_branch_is_left_alone(user, mirror):
    user.program("git", "init", "--initial-branch=trunk", mirror.folder)
    mirror.commit("README", "Mine")
    assert "Set `branch`" in user.run("check", status=1).err
    assert mirror.git("branch") == "* trunk"


def test_a_repository_around_the_mirror_is_left_alone(user, mirror):
    user.program("git", "init")
    user.env["GIT_DIR"] = str(user.folder / ".git")  # as in one of its hooks
    user.check()
    assert user.program("git", "count-objects").stdout.startswith("0 objects")
    del user.env["GIT_DIR"]
    assert mirror.files() == PAGES


def test_the_users_name_is_used_but_not_their_hooks_or_signing(user, mirror, remote, tmp_path):
    for hook in ("pre-commit", "pre-push", "reference-transaction", "post-index-change"):
        script(tmp_path / "hooks" / hook, "exit 1")
    remote.git("config", "core.hooksPath", "hooks")
    (tmp_path / "gitconfig").write_text(
        f"[core]\nhooksPath = {tmp_path}/hooks\nautocrlf = true\n[gpg]\nprogram = false\n"
        "[commit]\ngpgSign = true\n[push]\ngpgSign = true\n"
        "[user]\nname = Pricing desk\nemail = desk@acme.example\n"
    )
    user.check()
    assert remote.git("log", "--format=%an") == "Pricing desk"


@pytest.mark.parametrize("step", ["fast-import", "read-tree --reset", "update-ref", "push"])
def test_a_run_that_is_killed_is_made_good_by_the_next(
    user, server, mirror, remote, tmp_path, step
):
    user.check()
    edit(server)
    # A git that kills the run that started it. Where git takes the index's lock, it is left behind.
    leftover = "touch .git/index.lock;" if "read-tree" in step else ""
    dying = f'case "$*" in "{step}"*) {leftover} kill -9 $PPID; exit 1;; esac'
    script(tmp_path / "bin/git", f'{dying}\nexec {shutil.which("git")} "$@"')
    usual = user.env["PATH"]
    user.env["PATH"] = f"{tmp_path / 'bin'}:{usual}"
    user.run("check", status=-signal.SIGKILL)
    user.env["PATH"] = usual
    user.run("check", "--due")
    assert len(remote.subjects()) == 2 and "A first edit." in remote.subjects()[-1]
    assert "A first edit." in mirror.file("a.md").read_text()
    assert mirror.git("status", "--short") == ""


def test_what_cannot_work_is_refused_before_any_request(user, server, remote, configure, tmp_path):
    for keys, words in [
        ({"path": "sitewatch.toml"}, "is a file"),
        ({"path": str(remote.folder)}, "is a bare repository"),
        ({"remote": "https://bot:${UNSET_TOKEN}@git.example/a"}, "${UNSET_TOKEN} has no value"),
    ]:
        configure(**keys)
        assert words in user.run("check", status=2).err
    configure()
    user.env["PATH"] = str(tmp_path)
    assert "Install git" in user.run("check", status=2).err
    assert not server.log
