"""What a report covers, and held pages."""

import json

import pytest

from tests.sites import html, news, paths, publish


@pytest.fixture
def site(server, user):
    publish(server, "/a", "/b")
    user.configure(server.url())
    user.check()
    server["/a"] = html("/a", "<p>Refunds take ten days.</p>")
    return server


def test_the_full_report_covers_what_smaller_runs_found_without_repeating_events(site, user):
    del site["/b"]
    assert len(user.check("quick")["events"]) == 2
    assert news(user.check("quick")) == {}
    assert news(user.check()) == {"changed": ["/a"], "missing_pages": ["/b"]}
    assert news(user.check()) == {}


def test_a_page_stands_in_the_list_of_its_present_state(site, user):
    user.check("quick")
    del site["/a"]
    report = user.check()
    assert (paths(report["changed"]), paths(report["missing_pages"])) == ([], ["/a"])


def test_the_file_the_archive_and_standard_output_agree(site, user):
    report = user.check("full", "--report", "out/week.json")
    newest = max((user.folder / "data" / "reports").iterdir())
    assert json.loads((user.folder / "out" / "week.json").read_text()) == report
    assert json.loads(newest.read_text()) == report
    (changed,) = report["changed"]
    assert changed["scraped_date"] == "2026-03-02T07:00:00.000Z"
    assert report["rescraped"] == [changed["doc_id"]]


def test_a_link_to_the_report_stays_a_link(site, user):
    (user.folder / "latest.json").symlink_to("week.json")
    report = user.check("full", "--report", "latest.json")
    assert json.loads((user.folder / "week.json").read_text()) == report


def test_news_waits_for_the_next_report_when_the_file_cannot_be_written(site, user):
    done = user.run("check", "--report", "sitewatch.toml/week.json", status=1)
    assert "Cannot write the report" in done.err
    assert news(user.check()) == {"changed": ["/a"]}


def test_a_period_is_reported_from_the_store(site, user):
    user.wait(days=3)
    user.check()
    user.wait(days=3)
    site.log.clear()
    assert paths(user.json("report", "--since", "4d")["changed"]) == ["/a"]
    assert user.json("report", "--since", "2d")["changed"] == []
    assert site.log == []


def test_a_held_page_stays_listed_until_it_is_accepted(site, user):
    assert user.check("full", "--hold")["rescraped"] == []
    assert news(user.check("quick")) == {"changed": ["/a"]}
    assert "Accepted 1 page" in user.run("accept", site.url("/a")).out
    assert news(user.check()) == {}


def test_each_check_has_a_row(site, user):
    user.check("quick")
    user.check("quick")
    sql = "SELECT status, response_size_bytes > 0 FROM url_checks WHERE url = ? ORDER BY id"
    assert user.query(sql, site.url("/a")) == [(200, 1), (200, 1), (304, 0)]


def test_the_summary_tells_once_of_a_page_that_is_read_through_a_redirect(server, user):
    server["/"] = html("Home")
    server.redirect("/plans", "/plans/")
    server["/plans/"] = html("Plans", "<p>Refunds take five days.</p>")
    user.configure(server.url(), pages=["/plans"])
    user.check()
    server["/plans/"] = html("Plans", "<p>Refunds take ten days.</p>")
    printed = user.run("check").out
    assert "ten days" in printed and printed.count(server.url("/plans")) == 1
