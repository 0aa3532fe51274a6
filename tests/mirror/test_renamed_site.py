"""The folders that are named after a site follow it to a new name."""

import shutil


def test_the_mirror_and_a_markdown_export_leave_nothing_under_the_old_name(user, server, mirror):
    def folders_with_pages(top):
        return {file.relative_to(top).parts[0] for file in top.glob("*/*/**/*.md")}

    user.check()
    mirror.commit("acme/README.md", "Mine")
    user.run("export", "markdown", "kb")
    shutil.copytree(user.folder / "kb" / "acme", user.folder / "kb" / "my-copy")
    user.configure(server.url(), name="shop", tables={"mirror": {"path": "mirror"}})
    user.check()
    assert mirror.files() == ["README.md", "a.md", "b.md", "index.md"]
    assert folders_with_pages(mirror.folder) == {"shop"}
    user.run("export", "markdown", "kb")
    assert folders_with_pages(user.folder / "kb") == {"shop", "my-copy"}
