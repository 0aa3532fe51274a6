"""A capture looks like its page, makes no request, and shows its edit whatever hid it."""

from playwright.sync_api import expect

from tests.server import Reply
from tests.sites import html

HIDDEN = {
    "tab": '<div class="tab">{}</div>',
    "attribute": "<div hidden>{}</div>",
    "details": "<details><summary>More</summary>{}</details>",
    "fade": '<div style="opacity: 0 !important; visibility: hidden">{}</div>',
    "accordion": '<div class="shut">{}</div>',
    "drawer": '<div class="drawer">{}</div>',
    "hero": '<div class="hero">{}</div>',
}
SHEET = """@import "colours.css" screen; @import "lost.css"; @\\69mport "{away}/escaped";
    main {{ display: grid }} .tab, .other {{ display: none !important }}
    .shut {{ max-height: 0; overflow: hidden }} .drawer {{ position: absolute; left: -9999px }}
    .hero {{ color: #fff; background: url({away}/hero.jpg) }} p {{ cursor: url({away}/c), auto }}
    footer {{ position: fixed; inset: 0; z-index: 2147483647; background: #fff }}
    @media (width < 9000px) {{ h2 {{ color: rgb(4, 5, 6) }} }}
    /* </style><img id="planted" src="{away}/planted"><script>alert(1)</script> */"""
SHOWN = """element => {
    const box = element.getBoundingClientRect();
    const seen = document.elementFromPoint(box.left + 5, box.top + box.height / 2);
    const isOnTop = element.contains(seen) && element.checkVisibility({opacityProperty: true});
    return [element.textContent, isOnTop, getComputedStyle(element).color];
}"""


def page(days):
    parts = (
        f"<h2>On the {name}</h2>" + around.format(f"<p>The {name} is sent in {days} days.</p>")
        for name, around in HIDDEN.items()
    )
    body = "".join(parts) + '<p class="other">This stays hidden.</p>'
    return html("Terms", body, head='<link rel="stylesheet" href="css/site.css">')


def test_an_edit_is_seen_on_its_styled_page(user, server, new_server, serve, tab):
    away = new_server()
    server["/css/site.css"] = Reply(SHEET.format(away=away.origin), type="text/css")
    server["/css/colours.css"] = Reply("h1 { color: rgb(1, 2, 3) }", type="text/css")
    user.configure(server.url(), crawl=False)
    for days in ("five", "ten"):
        server["/"] = page(days)
        events = user.check()["events"]
    assert len(events) == len(HIDDEN)
    server.log.clear()
    origin = serve()
    tab.set_viewport_size({"width": 1200, "height": 1600})
    for event in events:
        tab.goto(f"{origin}/events/{event['id']}")
        frame = tab.frame_locator("iframe[title='Capture: After']")
        marked = frame.locator("[data-sitewatch-marked]")
        expect(marked).to_be_in_viewport()
        assert marked.evaluate(SHOWN) == [event["current_value"], True, "rgb(23, 27, 38)"]
    expect(frame.locator("main")).to_have_css("display", "grid")
    expect(frame.locator(".other")).to_be_hidden()

    tab.goto(f"{origin}/pages/{event['doc_id']}/watch")
    frame = tab.frame_locator("iframe")
    expect(frame.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
    expect(frame.locator("h2").first).to_have_css("color", "rgb(4, 5, 6)")
    assert "data:image/svg" in frame.locator(".hero").evaluate(
        "element => getComputedStyle(element).backgroundImage"
    )
    tab.locator("#find input").fill("The tab is sent")
    tab.keyboard.press("Enter")
    expect(frame.locator(".tab [data-sitewatch-marked]")).to_be_visible()
    assert (frame.locator("#planted").count(), server.log, away.log) == (0, [], [])


def shop(*cards):
    return html("Shop", f"<div>{''.join(cards)}</div>")


def test_each_side_outlines_its_own_price_behind_a_new_card(user, server, visitor):
    card = '<div class="card"><h2>{}</h2><p>${}</p></div>'.format
    user.configure(server.url(), crawl=False)
    server["/"] = shop(card("Desk", 249), card("Sofa", 799))
    user.check()
    server["/"] = shop(card("Lamp", 49), card("Desk", 299), card("Sofa", 799))
    shown = {}
    for event in user.check()["events"]:
        frames = visitor.open(f"/events/{event['id']}").css("iframe")
        shown[event["kind"]] = [
            visitor.texts(frame.attrs["src"], "[data-sitewatch-marked], [data-sitewatch-edge]")
            for frame in frames
        ]
    assert shown == {"changed": [["$249"], ["$299"]], "added": [["Desk$249"], ["Lamp", "$49"]]}
