"""`history`, `diff` and `evidence`."""

import pytest

from tests.server import Reply, Server
from tests.sites import html, publish
from tests.user import User


def terms(days):
    return html("Terms", f"<p>We refund within {days} days, says Zoë.</p>")


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    """On three days running, the terms give 30, 14 and 7 days. On the fourth they are gone."""
    user = User(tmp_path_factory.mktemp("past"))
    with Server() as server:
        publish(server, "/terms", "/a", "/b", "/c")
        user.configure(server.url())
        for reply in (terms(30), terms(14), terms(7), Reply(status=404)):
            server["/terms"] = reply
            user.check()
            user.wait(days=1)
            for path in ("/a", "/b", "/c"):
                server[path] = html(path, "<p>Support is closed on Sundays.</p>")
    return user, server


def values(difference):
    return [[w["text"] for w in c["words"] if w["kind"] != "same"] for c in difference["changes"]]


def test_history_lists_versions_with_their_edits_and_what_else_befell_the_page(past):
    user, server = past
    found = user.json("history", f" 127.0.0.1:{server.port}/terms?utm_source=mail#top")
    assert [(v["number"], v["kind"], len(v["events"])) for v in found["versions"]] == [
        (1, "baseline", 0),
        (2, "changed", 1),
        (3, "changed", 1),
    ]
    assert (found["state"], [e["kind"] for e in found["events"]]) == ("missing", ["page_missing"])
    out = user.run("history", found["doc_id"]).out
    assert out.index("baseline") < out.index("30 days") < out.index("7 days") < out.index("404")


def test_an_edit_on_many_pages_is_in_the_history_of_each(past):
    user, server = past
    [event] = user.json("history", server.url("/c"))["versions"][1]["events"]
    assert len(event["pages"]) == 3


def test_evidence_gives_exact_bytes_by_reference_prefix_or_event(past):
    user, server = past
    [event] = user.json("history", server.url("/terms"))["versions"][1]["events"]
    assert user.run("evidence", event["previous_evidence_ref"]).bytes == terms(30).encode()
    assert user.run("evidence", event["evidence_ref"][:8].upper()).bytes == terms(14).encode()
    assert user.run("evidence", event["id"]).bytes == terms(14).encode()


def test_diff_takes_the_last_two_versions_and_reads_without_colour(past):
    user, server = past
    out = user.run("diff", server.url("/terms")).out
    assert "We refund within [-14-]{+7+} days" in out
    assert "version 2" in out and "version 3" in out and "\x1b" not in out


def test_versions_are_named_by_number_date_or_reference(past):
    user, server = past
    url = server.url("/terms")
    first = user.json("history", url)["versions"][0]["evidence_ref"][:12]
    assert values(user.json("diff", url, "1")) == [["30", "7"]]
    assert values(user.json("diff", url, first, "2026-03-03")) == [["30", "14"]]
    assert values(user.json("diff", url, "3", "1")) == [["7", "30"]]
    assert user.json("diff", url, "2", "2")["verdict"] == "unchanged"


def test_diff_shows_an_event_as_it_was_recorded(past):
    user, server = past
    [event] = user.json("history", server.url("/terms"))["versions"][2]["events"]
    found = user.json("diff", event["id"])
    assert values(found) == [["14", "7"]]
    assert found["before"]["evidence_ref"] == event["previous_evidence_ref"]


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("history {}/nope", "No site has a page"),
        ("diff {}/", "has 1 version, so there is nothing to compare"),
        ("diff {}/terms 9", "a number from 1 to 3"),
        ("diff {}/terms 2020-01-01", "a date from 2026-03-02 on"),
        ("diff {}/terms 1 2 3", "up to two versions"),
        ("diff sitewatch.toml nope.html", "Cannot read nope.html"),
        ("diff old.html new.html", "Cannot read old.html"),
        ("diff 0123456789abcdef", "the id of no event"),
        ("evidence ../sitewatch.toml", "is no reference"),
        ("evidence 0123456789", "no capture 0123456789"),
        ("replay acne", "no site named 'acne'"),
    ],
)
def test_what_names_nothing_is_a_usage_error(past, command, error):
    user, server = past
    done = user.run(*command.format(server.origin).split(), status=2)
    assert error in done.err and done.out == ""


def test_a_page_of_two_sites_needs_one_named(user, server):
    server["/"] = html("Home")
    user.write_config({"site": [{"name": name, "url": server.url()} for name in ("one", "two")]})
    user.check()
    assert "one, two. Choose one with --site" in user.run("history", server.url(), status=2).err
    assert user.json("history", server.url(), "--site", "two")["site"] == "two"


def test_two_files_need_no_configuration(user):
    (user.folder / "old.html").write_text(terms(30), "utf-8")
    (user.folder / "new.html").write_text(terms("\x1b[2J14"), "utf-8-sig")
    out = user.run("diff", "old.html", "new.html").out
    assert "[-30-]" in out and "Zoë" in out and "\x1b" not in out
    assert sorted(path.name for path in user.folder.iterdir()) == ["new.html", "old.html"]


def test_json_files_are_compared_by_value(user):
    (user.folder / "a.json").write_text('{"plan": {"seats": 5, "name": "Team"}}')
    (user.folder / "b.json").write_text('{"plan": {"name": "Team",\r\n "seats": 8}}')
    assert values(user.json("diff", "a.json", "b.json")) == [["5", "8"]]
    assert user.json("diff", "a.json", "b.json")["changes"][0]["aspect"] == "text"


def test_a_file_without_content_is_a_fault_and_not_a_difference(user):
    (user.folder / "old.html").write_text(terms(30), "utf-8")
    (user.folder / "new.html").write_text('<div id="root"></div><script src="app.js"></script>')
    found = user.json("diff", "old.html", "new.html", status=1)
    assert (found["verdict"], found["cause"], found["changes"]) == ("fault", "needs_js", [])
    assert found["error"].startswith("new.html: ")


def test_muted_differences_are_counted_and_shown_on_request(user):
    (user.folder / "old.html").write_text(html("A", "<p>Open on Monday.</p>", footer="Old firm"))
    (user.folder / "new.html").write_text(html("A", "<p>Open on Friday.</p>", footer="New firm"))
    out = user.run("diff", "old.html", "new.html").out
    assert "1 change, 1 muted" in out and "firm" not in out
    assert "[-Old-]{+New+} firm" in user.run("diff", "old.html", "new.html", "--muted").out
