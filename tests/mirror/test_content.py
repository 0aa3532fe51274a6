"""What the mirror holds, and when it commits."""

import yaml

from tests.server import Reply
from tests.sites import html, numbered, publish, urlset


def robots(text):
    return Reply(f"User-agent: *\n{text}\n", type="text/plain")


def test_a_page_is_a_readable_file_and_an_edit_is_a_commit_that_names_it(user, server, mirror):
    head = '<meta name="description" content="Plans: &quot;Team&quot; #1">'
    server["/a"] = html("Pricing", "<p>Team costs $249.</p>", head=head)
    user.check()
    _, header, text = mirror.file("a.md").read_text().split("---\n", 2)
    assert yaml.safe_load(header) == {
        "url": server.url("/a"),
        "title": "Pricing",
        "description": 'Plans: "Team" #1',
    }
    assert "Team costs $249." in text and "<" not in text
    server["/a"] = html("Pricing", "<p>Team costs $299.</p>", head=head)
    user.check("quick")
    first, second = mirror.subjects()
    assert first == "acme: baseline of 3 pages" and "$249" in second and "$299" in second
    assert mirror.git("show", "--format=", "--name-only").endswith("/a.md")
    assert "+Team costs $299." in mirror.last_change()
    assert mirror.git("status", "--short") == ""


def test_a_region_shows_even_if_the_text_does_not_hold_it(user, server, mirror):
    region = {"name": "Seats", "css": "#plan", "attr": "data-seats"}
    user.configure(server.url(), region=[region], tables={"mirror": {"path": "mirror"}})
    for seats in (5, 8):
        server["/"] = html("Home", f'<p id="plan" data-seats="{seats}">Team</p>')
        user.check()
    assert '-  "Seats": "5"\n+  "Seats": "8"' in mirror.last_change()


def test_noise_commits_nothing(user, server, mirror):
    for day in (1, 2):
        server["/a"] = html("A", f"<p>Updated {day + 1} hours ago</p>", footer=f"© 202{day}")
        server["/robots.txt"] = robots(f"Disallow: /tmp # written on day {day}")
        server["/sitemap.xml"] = urlset(server, {"/b": f"2026-01-0{day}", "/a": "2026-01-01"})
        user.check()
    assert len(mirror.subjects()) == 1


def test_faults_and_degraded_runs_commit_nothing(user, server, mirror):
    paths = publish(server, *numbered(6))
    user.check()
    server["/00"] = Reply(status=500)
    user.check()
    for path in ["/", *paths]:
        server[path] = Reply(status=404)
    assert user.check(status=1)["scrape_sessions"][0]["health"] == "degraded"
    assert len(mirror.subjects()) == 1


def test_robots_and_sitemaps_are_mirrored_as_lines(user, server, mirror):
    server["/robots.txt"] = robots("Disallow: /tmp")
    server["/sitemap.xml"] = urlset(server, {"/b": "2026-01-01", "/a": "2026-01-01"})
    user.check()
    listed = mirror.file("sitemap.xml.txt").read_text().splitlines()[1:]
    assert listed == [server.url("/a"), server.url("/b")]
    del server["/robots.txt"]
    server["/sitemap.xml"] = urlset(server, {"/b": "2026-01-01"})
    user.check("discover")
    assert mirror.subjects()[-1] == "acme: sitemap changed, robots.txt changed"
    assert f"\n-{server.url('/a')}\n" in mirror.last_change()
    assert "robots.txt" not in mirror.files()


def test_a_rule_that_robots_txt_already_had_for_another_crawler_is_a_change(user, server, mirror):
    theirs = "User-agent: BadBot\nDisallow: /shop\n\nUser-agent: *\nDisallow: /tmp\n"
    for text in (theirs, f"{theirs}Disallow: /shop\n"):
        server["/robots.txt"] = Reply(text, type="text/plain")
        user.check()
    assert mirror.subjects()[-1] == "acme: robots.txt changed"
    assert "+Disallow: /shop" in mirror.last_change()


def test_pages_that_go_move_come_back_or_are_forgotten(user, server, mirror):
    user.check()
    del server["/a"]
    server["/c"] = server["/b"]
    server.redirect("/b", "/c")
    user.check()
    assert mirror.files() == ["c.md", "index.md"]
    assert "rename to" in mirror.last_change() and "Missing page: /a" in mirror.last_change()
    server["/a"] = html("/a")
    user.run("forget", server.url("/c"))
    user.check()
    assert mirror.files() == ["a.md", "index.md"]


def test_a_page_that_nothing_links_to_keeps_its_file_and_says_so(user, server, mirror):
    user.check()
    server["/"] = html("Home", links=["/a"])
    user.check()
    assert 'missing: "not_discovered"' in mirror.file("b.md").read_text()


def test_page_text_does_nothing_in_a_commit_message(user, server, mirror):
    user.check()
    server["/a"] = html("/a", "<p>Fixes #12 for @admin [skip ci] &#27;[2J</p>")
    user.check()
    message = mirror.git("log", "-1", "--format=%B")
    assert "admin" in message
    assert not any(active in message for active in ("#12", "@admin", "[skip", "\x1b"))


def test_a_mirror_that_is_switched_on_later_catches_up(user, server, mirror, configure):
    user.configure(server.url())
    user.check()
    configure()
    assert user.json("check", "--due")["scrape_sessions"] == []
    assert mirror.files() == ["a.md", "b.md", "index.md"]
    user.configure(server.url())
    server["/a"] = html("/a", "<p>An edit that is old news by the time the mirror is back.</p>")
    user.check()
    user.query("DELETE FROM news")
    configure()
    user.run("check", "--due")
    assert "old news" in mirror.file("a.md").read_text()


def test_a_run_with_nothing_to_mirror_starts_no_git(user, mirror, tmp_path):
    user.check()
    (tmp_path / "git").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "git").chmod(0o755)
    user.env["PATH"] = str(tmp_path)
    assert user.check()["unchanged"]
