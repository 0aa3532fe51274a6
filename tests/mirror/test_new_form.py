"""A mirror from before the files had link targets gets them in a commit of its own."""

import re

import pytest

from tests.sites import html


def offer(name, price):
    return html(name, f'<p>{name} costs ${price}. See <a href="/">the plans</a>.</p>')


@pytest.fixture
def old_mirror(user, server, mirror):
    """As an earlier release left it, with an edit and a removal that it has yet to show."""
    server["/a"], server["/b"] = offer("Team", 249), offer("Solo", 9)
    user.check()
    for file in (mirror.file("a.md"), mirror.file("b.md")):
        file.write_text(re.sub(r"\[(.*)\]\(.*\)", r"\1", file.read_text()))
    mirror.git("commit", "--all", "--amend", "--no-edit")
    sql = "UPDATE mirror_progress SET tip = ?, sites = json_remove(sites, '$.acme.form')"
    user.query(sql, mirror.git("rev-parse", "main"))
    configured = user.config.read_text()
    user.configure(server.url())
    server["/a"] = offer("Team", 299)
    del server["/b"]
    user.check()
    user.config.write_text(configured)
    return mirror


def changed_lines(mirror, commit):
    lines = mirror.git("show", "--format=", commit).splitlines()
    return [line for line in lines if re.match(r"[-+]\w+ costs", line)]


@pytest.mark.parametrize("is_pruned", [False, True])
def test_the_new_form_comes_before_what_is_waiting(user, server, old_mirror, is_pruned):
    if is_pruned:
        user.query("DELETE FROM news")
    user.check()
    _, form, _ = old_mirror.subjects()
    link = f"[the plans]({server.url()})"
    assert form == "New form of 2 pages, with no change of content"
    assert changed_lines(old_mirror, "main~") == [
        *("-Team costs $249. See the plans.", f"+Team costs $249. See {link}."),
        *("-Solo costs $9. See the plans.", f"+Solo costs $9. See {link}."),
    ]
    assert changed_lines(old_mirror, "main") == [
        *(f"-Team costs $249. See {link}.", f"+Team costs $299. See {link}."),
        f"-Solo costs $9. See {link}.",
    ]
    user.check()
    assert len(old_mirror.subjects()) == 3
