"""Scripts and markup in a watched page's text, title and URL do nothing, on any view."""

from html import escape
from urllib.parse import quote, urlsplit
from xml.etree import ElementTree

import pytest

from sitewatch.content import Capture
from sitewatch.web.captures import inert_html
from sitewatch.web.picker import Picker
from tests.server import Reply
from tests.sites import html

MARKUP = "\"'><img id=planted src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}"
PATH = "/" + quote(MARKUP.replace("/", "")) + "/page?q=" + quote(MARKUP)


def busy_page(elsewhere, word, price):
    text = escape(MARKUP)
    return html(
        text,
        f"""<p>{text} is {word}.</p><h2>{text}</h2><p class="price" id='{text}'>${price}</p>
        <script>alert(3); fetch("{elsewhere}/script")</script><img src="{elsewhere}/image">
        <svg onload="alert(4)"><image href="{elsewhere}/svg"/></svg>
        <iframe src="{elsewhere}/frame"></iframe><video poster="{elsewhere}/poster"></video>
        <p style="background: url({elsewhere}/background)" onclick="alert(5)">Painted</p>
        <form action="{elsewhere}/form"><button id="send">Send</button></form>
        <a id="away" href="{elsewhere}/link">Away</a> <a href="javascript:alert(6)">Run</a>""",
        head=f"""<link rel="stylesheet" href="{elsewhere}/sheet"><base target="_top">
        <meta http-equiv="refresh" content="600; url={elsewhere}/refresh">
        <style>@import "{elsewhere}/import"; @font-face {{font-family: f;
        src: url({elsewhere}/font)}} p {{font-family: f}}</style>""",
    )


def test_every_view_shows_a_hostile_page_as_text(user, server, new_server, serve, tab, visitor):
    elsewhere = new_server()
    user.configure(server.url(), name=MARKUP, fail_after=1)
    server["/"] = html("Home", links=[PATH, "/failing"])
    server["/failing"] = html("Failing")
    server[PATH] = busy_page(elsewhere.origin, "old", 10)
    user.check()
    server["/"] = html("Home", links=[PATH, "/failing", PATH + "new", "/broken" + PATH])
    server["/failing"] = Reply(MARKUP, status=500)
    server[PATH] = busy_page(elsewhere.origin, "new", 20)
    server[PATH + "new"] = html(escape(MARKUP) + " too")
    events = user.check()["events"]
    assert {"changed", "page_new", "link_broken", "fault"} <= {event["kind"] for event in events}
    edit = next(e for e in events if e["kind"] == "changed" and "is new" in e["current_value"])
    user.run("note", edit["id"], MARKUP)
    page, capture = f"/pages/{edit['doc_id']}", f"/captures/{edit['evidence_ref']}"
    typed = quote(MARKUP, safe="")
    views = [
        *("/", f"/?q={typed}", f"/?layer={typed}", "/sites", f"/site?name={typed}"),
        *(f"/events/{event['id']}" for event in events),
        *(f"/events/{edit['id']}?diff=split", f"/events/{edit['id']}/mute?text={typed}"),
        *(page, f"{page}/compare", f"{page}/watch?css=.price&kind=price&name={typed}"),
        f"{capture}?page={edit['doc_id']}",
    ]
    elsewhere.log.clear()  # the checks have read its frame and its sheets
    origin, alerts = serve(), []
    tab.on("dialog", lambda dialog: (alerts.append(dialog.message), dialog.dismiss()))
    tab.set_viewport_size({"width": 1200, "height": 2400})  # so that every frame is loaded
    for view in views:
        tab.goto(origin + view)
        assert "<img id=planted" in tab.locator("body").inner_text(), view
        assert tab.locator("#planted, script:not([src^='/static/'])").count() == 0, view
        links = tab.eval_on_selector_all("a[href]", "links => links.map(link => link.href)")
        assert {urlsplit(link).scheme for link in links} == {"http"}, view

    for view in (f"{capture}/frame", f"{capture}/frame?pick"):
        tab.goto(origin + view)
        for target in ("#away", "#send", "text=Run", "text=Painted"):
            tab.click(target)
        assert tab.url == origin + view
        assert tab.evaluate("origin") == "null"
    with tab.expect_download() as download:
        tab.goto(origin + capture)
        tab.get_by_role("link", name="Download").click()
    assert download.value.path().read_text() == server[PATH]
    assert (alerts, elsewhere.log) == ([], [])

    feed = ElementTree.fromstring(visitor.client.get("/feed.atom").data)
    assert not feed.findall(".//{*}img")
    assert any(MARKUP in title.text for title in feed.findall("{*}entry/{*}title"))


@pytest.mark.parametrize(
    "markup",
    [
        "<LINK rel=preconnect href=//a.test><meta http-equiv=refresh content=0>",
        "<template shadowrootmode=open><link rel=preconnect href=//a.test></template>",
        "<noscript><p title='</noscript><link rel=preconnect href=//a.test>'></noscript>",
        "<math><mtext><table><mglyph><style><link rel=preconnect href=//a.test></style>",
        "<svg><style><a id='</style><link rel=preconnect href=//a.test>'></a></style></svg>",
        "<svg><a xlink:href=//a.test><set attributeName=href to=//a.test /></a></svg>",
        "<map><area href=//a.test></map><object><object data=//a.test></object></object>",
        "<frameset><frame src=//a.test></frameset>",
    ],
)
def test_nothing_that_could_connect_is_left_after_a_second_parse(markup):
    first = Picker(Capture("", markup.encode(), "text/html"))
    shown = inert_html(first.tree, first.elements, [], "")
    again = Picker(Capture("", shown.encode(), "text/html"))
    assert not again.matching("link, meta, template, set, object, frame")
    assert not any("a.test" in str(element.attributes) for element in again.elements)
