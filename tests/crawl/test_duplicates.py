"""One page under several addresses."""

import pytest

from sitewatch.sitewide.duplicates import groups
from tests.server import Reply
from tests.sites import html, news, paths, sentences, told, urlset

BOTH = ("/about", "/about.html")


def about(server, text, *addresses):
    for path in addresses or BOTH:
        server[path] = html("About", f"<p>{text}</p>")


def home(server, *links):
    server["/"] = html("Home", links=links)


def canonical(server, path):
    return f'<link rel="canonical" href="{server.url(path)}">'


@pytest.fixture
def site(server, user):
    home(server, *BOTH)
    about(server, "We are ten people.")
    user.configure(server.url(), confirm=False)
    assert paths(user.check()["baselined"]) == ["/", "/about"]
    return server


def test_addresses_go_together_by_spelling_or_by_canonical():
    alike = ["h/a", "h/A/", "h/a.html", "h/a/index.php", "h/old"]
    keys = dict.fromkeys([*alike, "h/a?p=2", "h/a.pdf", "h/b"], "") | {"h/old": "h/a"}
    assert list(map(sorted, groups(keys))) == [sorted(alike)]


def test_one_edit_is_one_event_in_every_mode(site, user):
    site["/sitemap.xml"] = urlset(site, {"/about.html": "2026-01-01"})
    user.check()
    for day, mode in enumerate(("full", "quick", "discover"), 2):
        site["/sitemap.xml"] = urlset(site, {"/about.html": f"2026-01-0{day}"})
        about(site, f"We are {day}0 people.")
        assert news(user.check(mode)) == {"changed": ["/about"], "events": [("changed", "/about")]}
    assert told(user.check()) == []


def test_links_to_either_address_come_and_go_without_news(site, user):
    about(site, "We are ten people.", "/about/")
    for links in (["/about"], ["/about/", "/index.html"], ["/about.html"], BOTH):
        home(site, *links)
        site["/index.html"] = site["/"]
        report = user.check()
        assert (news(report), paths(report["unchanged"])) == ({}, ["/", "/about"])


def test_an_address_that_is_linked_again_does_not_repeat_the_edits_in_between(site, user):
    home(site, "/about")
    user.check()
    about(site, "We are twelve people.")
    assert told(user.check()) == [("changed", "/about")]
    home(site, *BOTH)
    assert news(user.check()) == {}


@pytest.mark.parametrize("edited", BOTH)
def test_addresses_that_come_to_differ_are_two_pages(site, user, edited):
    about(site, "We are twelve people.", edited)
    assert news(user.check()) == {"changed": [edited], "events": [("changed", edited)]}
    about(site, "We are closed.", "/about")
    about(site, "We are hiring.", "/about.html")
    assert told(user.check()) == [("changed", path) for path in BOTH]


def test_two_watched_pages_with_one_content_become_one_without_an_event(site, user):
    as_stored_earlier = "UPDATE page_states SET state = 'live', moved_to = NULL"
    user.query(as_stored_earlier)
    report = user.check()
    assert (news(report), paths(report["unchanged"])) == ({}, ["/", "/about"])
    user.query(as_stored_earlier)
    about(site, "We are twelve people.")
    assert told(user.check()) == [("changed", "/about")]


def test_a_page_that_turns_into_a_copy_tells_that_edit(site, user):
    about(site, "We are hiring.", "/about.html")
    user.check()
    about(site, "We are ten people.")
    assert told(user.check()) == [("changed", "/about.html")]


@pytest.mark.parametrize(
    ("gone", "links", "events"),
    [
        (["/about.html"], ["/about"], []),
        (["/about.html"], BOTH, [("link_broken", "/about.html")]),
        (["/about"], ["/about.html"], [("page_moved", "/about")]),
        (BOTH, BOTH, [("page_missing", "/about")]),
    ],
)
def test_an_address_that_goes(site, user, gone, links, events):
    home(site, *links)
    for path in gone:
        site[path] = Reply(status=404)
    assert told(user.check()) == events
    assert told(user.check()) == []


def test_like_pages_that_only_share_a_canonical_stay_apart(server, user):
    home(server, "/a", "/b")
    server["/a"] = server["/b"] = html("Soon", head=canonical(server, "/"))
    user.configure(server.url())
    assert paths(user.check()["baselined"]) == ["/", "/a", "/b"]


@pytest.mark.parametrize("mode", ["full", "quick"])
def test_a_renamed_wiki_page_has_moved_and_is_one_page_from_then_on(server, user, mode):
    def article(text, path, *former):
        server[path] = html(path, f"<p>{sentences('rules', 20)}</p><p>{text}</p>")
        for old in former:
            note = f"<div>(Redirected from <a href='?redirect=no'>{old[1:]}</a>)</div>"
            named = server[path].replace("</head>", canonical(server, path) + "</head>")
            server[old] = named.replace("</h1>", "</h1>" + note)

    def told_of_pages(report):
        return [each for each in told(report) if each[0].startswith("page_")]

    home(server, "/VPN")
    article("Ask first.", "/VPN")
    user.configure(server.url(), confirm=False)
    user.check()
    article("Ask first.", "/Remote", "/VPN")
    assert told_of_pages(user.check(mode)) == [("page_moved", "/VPN")]
    assert news(user.check()).keys() <= {"missing_pages"}
    article("Ask your team first.", "/Remote", "/VPN")
    assert told(user.check()) == [("changed", "/Remote")]
    article("Ask your team first.", "/Access", "/Remote", "/VPN")
    assert {kind for kind, _ in told_of_pages(user.check(mode))} == {"page_moved"}
    server["/VPN"] = html("Tunnels")
    assert ("page_restored", "/VPN") in told(user.check())


def test_a_canonical_that_leads_nowhere_is_only_an_edit(site, user):
    site["/"] = html("Home", links=BOTH, head=canonical(site, "/start"))
    for path in BOTH:
        site[path] = html("About", "<p>We are ten people.</p>", head=canonical(site, "/team"))
    report = user.check()
    assert (told(report), report["broken_links"]) == ([("added", "/"), ("added", "/about")], [])
