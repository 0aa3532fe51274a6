import shutil

import pytest

from tests.server import Reply, Server
from tests.sites import html, publish
from tests.user import User

TITLE = '=HYPERLINK("x"): café, "quoted"'


@pytest.fixture(scope="session")
def story(tmp_path_factory):
    """Day 1: a baseline. Day 2: /edited is edited, /gone goes, /new arrives, /down fails."""
    user = User(tmp_path_factory.mktemp("story"))
    with Server() as server:
        paths = publish(server, "/edited", "/gone", "/same", "/down")
        server["/"] = html("Home", links=[*paths, "/never"])
        server["/edited"] = html("Plans", "<p>Support is by mail.</p>")
        server["/robots.txt"] = Reply("User-agent: *\nAllow: /\n", type="text/plain")
        user.configure(server.url(), fail_after=1)
        user.reports = [user.check()]
        user.wait(days=1)
        server["/"] = html("Home", links=[*paths, "/never", "/new"])
        server["/edited"] = html("Plans", "<p>Support is by telephone.</p>")
        server["/new"] = html(TITLE)
        server["/down"] = Reply(status=500)
        del server["/gone"]
        user.reports.append(user.check())
    user.url = server.url
    return user


@pytest.fixture
def watched(story, user):
    """A copy of the story's folder, for one test."""
    shutil.copytree(story.folder, user.folder, dirs_exist_ok=True)
    user.now, user.url = story.now, story.url
    return user
