"""Style sheets are kept with few requests, and with none when nothing has changed."""

from itertools import count

from sitewatch.content.css import imports_of
from tests.server import Reply
from tests.sites import html


def css(text):
    return Reply(text, type="text/css")


def styled(title, *sheets, body="", links=()):
    head = "".join(f'<link rel="stylesheet" href="{sheet}">' for sheet in sheets)
    return html(title, body, links, head)


def sheets_asked(user, *servers):
    """Runs a check without faults, and returns the sheets that it asked for."""
    for server in servers:
        server.log.clear()
    assert user.check()["failed"] == []
    return sorted(r.path for server in servers for r in server.log if ".css" in r.path)


def kept(user, url):
    """Each version's sheets, by their file names."""
    versions = user.json("history", url)["versions"]
    return [
        {file["url"].rpartition("/")[2]: file["digest"] for file in v["attachments"]["style"]}
        for v in versions
    ]


def test_sheets_are_asked_for_once_and_with_manners(user, server, new_server):
    cdn = new_server()
    user.configure(server.url(), headers={"X-Token": "for-the-site"})
    others = cdn.url("/lib.css"), cdn.url("/private.css"), "/lost.css", "/page.css", "/huge.css"
    server["/"] = styled("Home", "/one.css", *others, links=["/b"])
    server["/b"] = styled("B", "/one.css", *others)
    server.redirect("/one.css", "/theme/a.css")
    for name, imported in zip("abcde", "bcdea", strict=True):
        server[f"/theme/{name}.css"] = css(f'@import "{imported}.css"; .{name} {{ color: red }}')
    server["/lost.css"], server["/page.css"] = Reply(status=500), html("Home")
    server["/huge.css"] = css("p {}" * 600_000)
    cdn["/robots.txt"] = Reply("User-agent: *\nDisallow: /private", type="text/plain")
    cdn["/lib.css"] = css("b { color: blue }")

    first = ["/huge.css", "/lib.css", "/lost.css", "/one.css", "/page.css"]
    assert sheets_asked(user, server, cdn) == first + [f"/theme/{name}.css" for name in "abcd"]
    assert server.requests("/one.css")[0].headers["x-token"] == "for-the-site"
    assert not any("x-token" in request.headers for request in cdn.log)
    server["/b"] += "<!-- a token -->"
    assert (sheets_asked(user, server, cdn), cdn.log) == ([], [])

    server["/b"], server["/two.css"] = styled("B", "/two.css", body="<p>News.</p>"), css("i {}")
    assert sheets_asked(user, server, cdn) == ["/two.css"]
    before, after = kept(user, server.url("/b"))
    assert set(before) == {"one.css", "lib.css", "b.css", "c.css", "d.css"}
    assert user.run("evidence", after["two.css"]).bytes == b"i {}"


def test_cache_busters_cost_no_request_until_a_page_is_edited(user, server):
    stamps, news = count(1_772_000_000), [""]
    paths = [f"/{name}" for name in "abcde"]

    def answer(request):
        sheet = f"/site.css?t={next(stamps)}"
        server[sheet] = css(f"p {{ order: {len(news[0])} }}")
        return styled(request.path, sheet, body=news[0] * (request.path == "/a"), links=paths)

    for path in ("/", *paths):
        server[path] = answer
    user.configure(server.url())
    assert len(sheets_asked(user, server)) == 2
    assert sheets_asked(user, server) == []
    news[0] = "<p>News.</p>"
    assert len(sheets_asked(user, server)) == 2  # other bytes, and then the same again
    assert sheets_asked(user, server) == []
    before, after = (set(version.values()) for version in kept(user, server.url("/a")))
    assert len(before | after) == 2


def test_a_new_release_of_a_sheet_is_fetched_without_an_edit(user, server):
    user.configure(server.url(), crawl=False)
    for number in (1, 2):
        sheets = [
            f"/app.{number}c9d1e.css",
            f"/mix.css?id={number}f8e7d6c5b4a",
            f"/site.css?ver=6.{number}",
        ]
        server["/"] = styled("Home", *sheets)
        for sheet in sheets:
            server[sheet] = css(f"p {{ order: {number} }}")
        assert sheets_asked(user, server) == sheets


def test_a_host_that_hangs_is_given_up_and_is_no_fault(user, server, new_server):
    cdn = new_server()
    cdn["/robots.txt"] = Reply(hang=True)
    server["/"] = styled("Home", *(cdn.url(f"/{name}.css") for name in "abcde"))
    user.configure(server.url(), crawl=False, timeout=1, retries=2)
    assert (sheets_asked(user, cdn), cdn.paths()) == ([], ["/robots.txt"])


def test_imports_are_read_in_every_spelling():
    sheet = """/* @import "no.css"; */ @IMPORT url( a.css ) screen; @import'../b.css';
        @import url("//cdn.test/c?w=400;700") layer(x); @import "data:text/css,p{}";
        p::after { content: "@import 'no.css';" }"""
    found = ["http://a.test/css/a.css", "http://a.test/b.css", "http://cdn.test/c?w=400;700"]
    assert imports_of(sheet, "http://a.test/css/site.css") == found


def test_a_rendered_page_keeps_the_sheet_that_its_script_added(user, server):
    script = "document.head.innerHTML += '<link rel=stylesheet href=/late.css>'"
    server["/"], server["/late.css"] = html("Home", f"<script>{script}</script>"), css("p {}")
    user.configure(server.url(), crawl=False, render="always")
    assert sheets_asked(user, server) == ["/late.css"]
    assert list(kept(user, server.url())[0]) == ["late.css"]
