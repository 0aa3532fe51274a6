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
