"""What scripts fill in, and what loads on scrolling."""

from datetime import UTC, datetime

from sitewatch.config.model import PageRules
from sitewatch.content import Capture, Sighting, extract, judge
from sitewatch.crawl.endless import with_ends_muted
from sitewatch.sitewide.state import Trial
from sitewatch.sitewide.trials import Trials
from tests.reports import only, values
from tests.sites import html, sentences

FILL = "<script>fetch('/price').then(r => r.text()).then(t => price.textContent = t)</script>"


def feed(numbers):
    post = "<article><h2>{}</h2><p>{}</p><a href=/{}>Read more</a></article>"
    posts = (post.format(sentences(-n - 1, 1), sentences(n, 2), n) for n in numbers)
    return html("News", "".join(posts) + "<p>Loading more…</p>").encode()


def notes(report):
    return report["scrape_sessions"][0]["notes"]


def test_a_gap_is_said_until_a_browser_fills_it_and_the_switch_loses_no_edit(user, server):
    def publish(day):
        server["/"] = html("Plans", f"<p>Open on {day}.</p><p id=price></p>{FILL}", ["/idle"])

    publish("Monday")
    server["/price"], server["/idle"] = "$40", html("Idle", "<div id=app></div><script></script>")
    user.configure(server.url(), render="auto", confirm=False)
    user.env["SITEWATCH_BROWSER"] = "absent"
    for _ in range(2):
        server.log.clear()
        report = user.check()
        (note,) = notes(report)
        assert "1 other page" in note and "'absent' was not found" in note and not report["failed"]
        assert len(server.requests("/")) == 1
    del user.env["SITEWATCH_BROWSER"]
    publish("Friday")
    report = user.check()
    assert [values(e) for e in report["events"]] == [("Open on Monday.", "Open on Friday.")]
    assert notes(report) == []
    server["/price"] = "$55"
    server.log.clear()
    assert values(only(user.check(), "changed")) == ("$40", "$55")
    assert [request.status for request in server.requests("/idle")] == [304]


def test_only_what_slides_across_the_scroll_limit_is_muted():
    def told(old, new, **cut):
        versions = [
            extract(Capture("https://a.example/", feed(each), "text/html"), PageRules())
            for each in (old, new)
        ]
        changes = judge(*versions, PageRules(), seen=Sighting("", "")).changes
        cut = {"was_cut": True, "is_cut": True} | cut
        changes = with_ends_muted(changes, *(version.text for version in versions), **cut)
        return [change.kind for change in changes if not change.muted]

    posts = list(range(1, 30))
    assert told(posts, [0, *posts[:-1]]) == told(posts, [0, *posts]) == ["added"]
    assert told(posts, [*posts[:9], *posts[10:], 30]) == ["removed"]
    assert told(posts, posts[:-3]) == told(posts, [*posts, 30]) == []
    assert told(posts, posts[:-1], is_cut=False) == ["removed"]
    assert told(posts, [*posts, 30], was_cut=False) == ["added"]


def test_trials_are_bounded_and_their_answers_last_a_month():
    trials, rules, now = Trials(), PageRules(), datetime(2026, 3, 2, tzinfo=UTC)

    def granted(trial):
        return sum(trials.take(trial, rules, lambda: now) for _ in range(20))

    assert granted(Trial(signs=1, at="2026-02-20T00:00:00.000Z")) == 0
    assert granted(Trial(signs=1, problem="No.", failed_again_at="2026-03-01T09:00:00.000Z")) == 0
    assert granted(Trial(signs=1, problem="It timed out.")) == 3
    assert granted(Trial(signs=1, at="2026-01-20T00:00:00.000Z")) == 10
    assert granted(Trial(signs=1)) == 0
