"""One edit or fault on many pages, and the small runs that meet it."""

import pytest

from tests.server import Reply
from tests.sites import html, numbered, paths, publish, told, urlset

PAGES = numbered(12)


@pytest.fixture
def site(server, user):
    publish(server, *PAGES)
    server["/sitemap.xml"] = urlset(server, {"/00": "2026-01-01"})
    user.configure(server.url(), confirm=False, fail_after=1)
    user.check()
    server["/sitemap.xml"] = urlset(server, {"/00": "2026-01-02"})
    server.log.clear()
    return server


@pytest.mark.parametrize(
    "edit", [" - Orbit</title>", '</title><meta name="robots" content="noindex">']
)
def test_a_small_run_reads_every_page_for_a_site_wide_edit(site, user, edit):
    for path in PAGES:
        site[path] = html(path).replace("</title>", edit)
    user.check("discover")
    assert set(PAGES) <= set(site.paths())
    assert told(user.check()) == []


def test_an_edit_that_comes_with_a_new_robots_txt_is_told_of_every_page(site, user):
    site["/sitemap.xml"] = urlset(site, {"/00": "2026-01-01"})
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /cart", type="text/plain")
    for path in PAGES:
        site[path] = html(path).replace(
            "</title>", '</title><meta name="robots" content="noindex">'
        )
    (event,) = [e for e in user.check("discover")["events"] if e["region"] == "robots"]
    assert sorted(event["pages"]) == list(map(site.url, PAGES))


def test_one_new_title_costs_only_the_sample(site, user):
    site["/00"] = html("/00").replace("</title>", " and more</title>")
    assert paths(user.check("discover")["changed"]) == ["/00"]
    assert 1 < len(set(PAGES).intersection(site.paths())) <= 6


def test_the_same_fault_on_many_pages_is_one_event_and_so_is_its_end(site, user):
    def events():
        return sorted((e["kind"], e["pages"] or [e["source_url"]]) for e in user.check()["events"])

    for path, status in zip(PAGES, (403, 403, 403, 400), strict=False):
        site[path] = Reply(status=status)
    groups = [list(map(site.url, PAGES[:3])), [site.url(PAGES[3])]]
    assert events() == [("fault", group) for group in groups]
    publish(site, *PAGES)
    assert events() == [("recovered", group) for group in groups]
