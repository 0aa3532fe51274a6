"""Each reader of events follows the table of kinds, so that a new kind needs only its row."""

from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from sitewatch.events import KINDS
from sitewatch.web.app import create_app
from sitewatch.web.safety import Access
from sitewatch.wording.events import headline
from tests.desks import apprise_url, bodies, change, record
from tests.server import Reply
from tests.sites import html


def test_every_kind_is_shown_by_each_reader(user, server, new_server):
    desk = new_server()
    desk.fallback = Reply("ok")
    routes = [
        {"name": name, "kinds": [name], "to": [apprise_url(desk, f"/{name}")]} for name in KINDS
    ]
    user.configure(
        server.url(), crawl=False, tables={"route": routes, "mirror": {"path": "mirror"}}
    )
    server["/"] = html("Home", "<p>Before</p>")
    user.check()
    events = {
        name: change(
            after=f"New-{number}",
            kind=name,
            region=f"Place-{number}",
            cause="timeout" if kind.group == "fault" else None,
        )
        for number, (name, kind) in enumerate(KINDS.items())
    }
    record(user, *events.values())
    server["/"] = html("Home", "<p>After</p>")
    user.check()

    terminal = user.run("events").out
    commit = user.program("git", "-C", "mirror", "log", "-1", "--format=%B").stdout
    markdown = user.run("digest").out
    digest = LexborHTMLParser(user.run("digest", "--format", "html").out)
    schema = user.run("schema", "event").out
    client = create_app(user.config, Access(), lambda: user.now).test_client()
    ids = {event["region"]: event["id"] for event in user.events()}
    manual = (Path(__file__).parent.parent / "docs/events.md").read_text()
    for name, kind in KINDS.items():
        line, event_id = headline(events[name]), ids[events[name].region]
        assert line in terminal
        assert line in bodies(desk, f"/{name}")[0]["message"]
        assert (line in commit) == kind.in_mirror
        assert event_id in markdown and digest.css_first(f"#event-{event_id}")
        inbox = LexborHTMLParser(client.get(f"/?kind={name}").text)
        assert inbox.css_first(f"#event-{event_id} .glyph.{kind.tone}").attrs["title"] == kind.label
        assert inbox.css_first(f"symbol#icon-{kind.icon}")
        assert client.get(f"/events/{event_id}").status_code == 200
        assert f'"{name}"' in schema and f"`{name}`" in manual
