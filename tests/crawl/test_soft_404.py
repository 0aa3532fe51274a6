"""A page that is gone is missing, whatever status the server gives."""

from tests.reports import causes, reasons
from tests.server import Reply, in_turn
from tests.sites import html, news, numbered, publish, told, urlset

NOT_FOUND = "<title>Page not found</title><h1>Page not found</h1><p>Sorry, it does not exist.</p>"
LOGIN = (
    "<title>Sign in</title><h1>Sign in to continue</h1>"
    "<form><input name=email><input type=password><button>Sign in</button></form>"
)


def test_every_way_of_being_gone_is_told_once_and_can_be_undone(user, server):
    gone = ["/says-so", "/sent-home", "/moved-home", "/shows-home", "/sent-to-notice"]
    publish(server, *gone, *numbered(5))
    user.configure(server.url())
    user.check()
    server["/says-so"] = server["/notice"] = NOT_FOUND
    server["/shows-home"] = server["/"]
    server.redirect("/sent-home", "/?from=old", 302)
    server.redirect("/moved-home", "/")
    server.redirect("/sent-to-notice", "/notice")
    report = user.check()
    assert reasons(report) == dict.fromkeys(gone, "soft_404")
    assert told(report) == sorted(("page_missing", path) for path in gone)
    assert news(user.check()) == {}
    publish(server, *gone, *numbered(5))
    assert told(user.check("quick")) == sorted(("page_restored", path) for path in gone)


def test_the_home_page_is_known_on_a_day_when_it_was_edited(user, server):
    publish(server, "/a", "/b")
    server["/sitemap.xml"] = urlset(server, {"/a": "2026-01-01", "/b": "2026-01-01"})
    user.configure(server.url())
    user.check()
    server["/"] = server["/a"] = html("Home", "<p>Monday's news.</p>", links=["/a", "/b"])
    report = user.check()
    assert (reasons(report), news(report)["changed"]) == ({"/a": "soft_404"}, ["/"])

    server["/"] = server["/b"] = html("Home", "<p>Tuesday's news.</p>", links=["/a", "/b"])
    server["/sitemap.xml"] = urlset(server, {"/a": "2026-01-01"})
    assert reasons(user.check("discover")) == {"/b": "soft_404"}


def test_a_page_that_is_gone_for_a_moment_is_no_news(user, server):
    publish(server, "/hard", "/soft")
    user.configure(server.url())
    user.check()
    server["/hard"] = in_turn(Reply(status=404), html("/hard"))
    server["/soft"] = in_turn(NOT_FOUND, html("/soft"))
    assert news(user.check()) == {}


def test_a_redirect_to_a_login_is_a_fault_and_no_move(user, server):
    publish(server, "/a", "/b", *numbered(3))
    user.configure(server.url())
    user.check()
    server["/login"] = LOGIN
    server.redirect("/a", "/login?next=/a", 302)
    server.redirect("/b", "/login?next=/b", 301)
    report = user.check()
    assert causes(report) == {"/a": "blocked", "/b": "blocked"} and not report["events"]


def test_a_login_page_that_is_asked_for_is_watched_wherever_it_leads(user, server):
    server.redirect("/login", "/session?next=/", 302)
    server["/session"] = LOGIN
    user.configure(server.url("/login"), crawl=False)
    user.check()
    server["/session"] = LOGIN.replace("to continue", "to go on")
    assert news(user.check())["changed"] == ["/login"]
