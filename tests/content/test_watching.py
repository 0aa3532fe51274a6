"""The comparison inside real runs."""

from itertools import count

from tests.content.pages import page
from tests.server import Reply
from tests.sites import html, sentences


def rotating():
    turns = count()
    return lambda request: Reply(page(f'<p id="tip">{sentences(next(turns), 2)}</p>'))


def test_a_rotating_passage_is_kept_as_muted_and_reported_when_it_settles(server, user):
    server["/"] = rotating()
    user.configure(server.url(), crawl=False)
    assert [user.check()["events"] for _ in range(3)] == [[], [], []]
    assert {event["selector"] for event in user.events("--muted")} == {"#tip"}
    server["/"] = page('<p id="tip">Check the tide.</p>')
    (event,) = user.check()["events"]
    assert (event["previous_value"], event["current_value"]) == (sentences(0, 2), "Check the tide.")


def test_ignoring_a_rotating_passage_raises_no_event(server, user):
    server["/"] = rotating()
    user.configure(server.url(), crawl=False)
    user.check(), user.check()
    user.configure(server.url(), crawl=False, ignore=["#tip"])
    assert [user.check()["events"] for _ in range(2)] == [[], []]


def test_an_unmarked_box_that_changes_on_every_page_is_muted_as_template(server, user):
    def publish(name):
        for path in ("/", "/a", "/b"):
            source = html(path, links=("/a", "/b"))
            server[path] = source.replace("</main>", f"</main><div><p>Ask for {name}.</p></div>")

    publish("Ann")
    user.configure(server.url())
    user.check()
    publish("Bo")
    assert user.check()["events"] == []
    (event,) = user.events("--muted")
    assert len(event["pages"]) == 3


def test_a_count_that_stood_through_checks_with_nothing_new_is_news_and_replays(server, user):
    def check(followers, views):
        server["/"] = page(f"<p>{followers} followers</p>")
        server["/post"] = page(f"<p>{views} views</p>")
        return [(e["previous_value"], e["current_value"]) for e in user.check()["events"]]

    user.configure(server.url(), crawl=False, pages=["/post"])
    assert check(751, 11) == check(751, 12) == check(751, 13) == []
    assert check(253, 14) == [("751 followers", "253 followers")]
    assert "Muted: counter (it keeps moving: 3 times so far)" in user.run("events", "--muted").out
    [replay] = user.json("replay")
    assert (replay["kept"], replay["silenced"], replay["new"]) == (user.events(), [], [])
    assert user.json("diff", server.url())["verdict"] == "changed"
    server["/post"] = page("<p>15 views</p>")
    muted = user.json("doctor", server.url("/post"))["muted"][0]
    assert (muted["text"], muted["reason"]) == (
        "15 views",
        "counter (it keeps moving: 4 times so far)",
    )
