from tests.server import Reply
from tests.sites import html


def test_a_worker_fetches_a_sheet_once_and_the_coordinator_keeps_it(cluster, server, user):
    cluster.worker()
    user.configure(server.url(), crawl=False, tables={"broker": cluster.url})
    server["/a.css"] = Reply("p { color: red }", type="text/css")
    for text in ("Open.", "Closed."):
        server["/"] = html("Home", f"<p>{text}</p>", head='<link rel="stylesheet" href="a.css">')
        user.check()
    [sheet] = user.json("history", server.url())["versions"][1]["attachments"]["style"]
    assert user.run("evidence", sheet["digest"]).bytes == b"p { color: red }"
    assert len(server.requests("/a.css")) == 1
