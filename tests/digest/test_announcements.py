"""The digest tells of a new banner or menu item, which no instant message does."""

import pytest

from tests.desks import apprise_url, bodies
from tests.sites import html

PATHS = ("/", "/a", "/b", "/c")


def publish(server, banner="", menu=""):
    bar = f'<div class="announcement">{banner} <a href="/a">More</a></div>' if banner else ""
    item = f'<li><a href="/b">{menu}</a></li>' if menu else ""
    for path in PATHS:
        page = html(f"Page {path}", links=PATHS).replace("</ul>", f"{item}</ul>")
        server[path] = page.replace("<body>", f"<body>{bar}")


def test_what_is_new_and_still_there_is_told_once(user, server, desk):
    routes = [
        {"name": "now", "to": [apprise_url(desk, "/now")]},
        {"name": "weekly", "when": "digest", "to": [apprise_url(desk, "/weekly")]},
        {"name": "prices", "when": "digest", "layers": ["product"], "webhook": desk.url("/no")},
    ]
    user.configure(server.url(), tables={"route": routes})
    for banner, menu in (("", ""), ("Meet us in Oslo.", "Jobs"), ("40% off Team.", "Enterprise")):
        publish(server, banner, menu)
        user.check()
    text = user.run("digest").out
    assert (text.count("40% off Team"), text.count("“Enterprise”")) == (1, 1)
    assert "Oslo" not in text and "Jobs" not in text
    for _ in range(2):
        user.run("digest", "--send")
    (message,) = bodies(desk, "/weekly")
    assert len(desk.log) == 1
    assert "40% off Team" in message["title"] and "“Enterprise”" in message["message"]


@pytest.mark.parametrize(
    "bar", ["<div>{}</div>", '<header><p>{}</p><a href="/">Acme</a> <a href="/a">Docs</a></header>']
)
def test_a_line_above_the_content_is_a_banner_without_being_named_one(user, server, bar):
    user.configure(server.url())
    for text in ("Backups for teams of every size", "Take 40% off Team until Monday"):
        for path in PATHS:
            server[path] = html(path, links=PATHS).replace("<body>", "<body>" + bar.format(text))
        assert user.check()["events"] == []
    assert "New banner: “Take 40% off Team until Monday”" in user.run("digest").out


def test_a_banner_that_only_returns_or_is_ignored_is_no_news(user, server):
    user.configure(server.url(), ignore_text=["Visitor \\d+"])
    for banner, menu in (("Free shipping.", ""), ("Meet us.", ""), ("Free shipping.", "Visitor 7")):
        publish(server, banner, menu)
        user.check()
    assert '"announcements": []' in user.run("digest", "--format", "json").out
