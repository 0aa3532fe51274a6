"""Accepting, noting, the keys, charts, moves and reports, in Chromium."""

from playwright.sync_api import expect

from tests.desks import change, record
from tests.sites import html, publish


def press(tab, *keys):
    """Keys that each lead to another view."""
    for key in keys:
        with tab.expect_navigation():
            tab.keyboard.press(key)


def click(tab, name, role="link"):
    with tab.expect_navigation():
        tab.get_by_role(role, name=name).first.click()


def test_accept_takes_exactly_what_was_shown(user, server, serve, tab):
    def edit(version, **own):
        for path in paths:
            shared = f"<h2>Needs</h2><p>It needs version {version} or later.</p>"
            terms = f"<h2>Terms</h2><p>We refund within {own.get(path[1:], 30)} days.</p>"
            server[path] = html(path, shared + terms)
        user.check("full", "--hold")

    user.configure(server.url())
    paths = publish(server, "/a", "/b", "/c", "/d")
    edit("2.1")
    edit("2.2", b=14)
    origin = serve()
    tab.goto(origin)
    click(tab, "Held")
    expect(tab.locator(".entry")).to_have_count(2)
    edit("2.2", b=14, c=7)
    with tab.expect_navigation():
        tab.locator(".alert", has_text="3 other pages").get_by_role("button", name="Accept").click()
    expect(tab.get_by_role("status")).to_have_text(
        "Accepted 2 pages. Other changes still hold 2 pages."
    )
    tab.goto(f"{origin}/site?name=acme&mark=held")
    expect(tab.locator(".tree a")).to_have_text(["b", "c"])

    edit("2.2", b=14, c=5)
    click(tab, "Accept all", "button")
    expect(tab.locator(".tree a")).to_have_text(["c"])
    tab.goto(f"{origin}/?show=held")
    expect(tab.locator(".entry ins")).to_contain_text(["within 5 days"])
    expect(tab.locator(".entry")).to_have_count(1)


def test_a_note_is_saved_once_outlives_an_error_and_leaves_the_mark_alone(user, serve, tab):
    user.configure("https://acme.example/")
    record(user, change())
    tab.goto(serve())
    click(tab, "Headline")
    tab.keyboard.press("r")
    expect(tab.get_by_role("button", name="Mark as read")).to_be_visible()
    expect(tab.locator("#unread")).to_have_text("1 unread")

    field, save = tab.get_by_label("Note"), tab.get_by_role("button", name="Save note")
    field.fill("Tell sales")
    config = user.config.read_text()
    user.config.write_text("[[")
    save.click()
    expect(tab.get_by_role("alert")).to_contain_text("Not saved.")
    expect(field).to_have_value("Tell sales")
    user.config.write_text(config)
    save.dblclick()
    expect(tab.locator(".note")).to_have_text(["Tell sales"])
    assert user.query("SELECT text FROM notes") == [("Tell sales",)]

    click(tab, "Side by side")
    click(tab, "Remove", "button")
    tab.reload(wait_until="networkidle")
    assert user.query("SELECT count(*) FROM unread_events") == [(1,)]


def test_the_keys_keep_their_place_and_go_past_the_end_of_a_page(user, serve, tab):
    user.configure("https://acme.example/")
    for run in range(3):
        record(user, *(change(region=f"No. {75 - 25 * run - at}.") for at in range(25)))
    tab.goto(f"{serve()}/?show=unread")
    chosen = tab.locator(".chosen h3 bdi")

    for keys in ("j j n Escape", "/ Escape", "? Escape"):
        for key in keys.split():
            tab.keyboard.press(key)
        expect(chosen).to_have_text("No. 2.")
    tab.locator("h1").click()
    tab.keyboard.press("j")
    expect(chosen).to_have_text("No. 3.")
    for _ in range(47):
        tab.keyboard.press("j")
    for key, number in (("j", 51), ("k", 50), ("j", 51)):
        press(tab, key)
        expect(chosen).to_have_text(f"No. {number}.")
    press(tab, "Enter", "j")
    expect(tab.get_by_role("button", name="Mark as unread")).to_be_visible()
    press(tab, "u")
    expect(chosen).to_have_text("No. 52.")
    tab.keyboard.press("j")
    expect(chosen).to_have_text("No. 53.")


def test_search_priority_and_echoes_in_the_inbox(user, serve, tab):
    user.configure("https://acme.example/")
    pages = ("https://acme.example/pricing", "https://acme.example/imprint")
    record(user, change(region="Euros", after="€249", priority="high", id="cause"))
    record(
        user,
        change(region="Office", after="Łódź", pages=pages),
        change(region="Dollars", after="$2,990", priority="high"),
        change(region="Other", after="$249", source_url="https://acme.example/other"),
        change(region="Teaser", muted="repeats an edit", follows="cause"),
    )
    origin, subjects = serve(), tab.locator(".entry h3 bdi")
    tab.goto(origin)
    expect(subjects.first).to_have_text("Dollars")
    click(tab, "2 important events")
    expect(subjects).to_have_text(["Dollars", "Euros"])
    click(tab, "Echoed in 1 muted event")
    expect(subjects).to_have_text(["Teaser"])
    press(tab, "u")
    expect(tab.locator(".chosen")).to_contain_text("Euros")
    for words, found in (("imprint lodz", "Office"), ("2990", "Dollars"), ("$249", "Other")):
        tab.get_by_role("searchbox").fill(words)
        press(tab, "Enter")
        expect(subjects).to_have_text([found])


def test_a_chart_goes_on_when_its_price_is_named_and_keys_work_after_a_click_in_a_capture(
    user, server, serve, tab
):
    def check(solo, team):
        plans = f'<h2>Solo</h2><p>Only ${solo} a month</p><h2>Team</h2><p id="t">${team}</p>'
        server["/"] = html("Plans", plans)
        user.check()
        user.wait(days=3)

    user.configure(server.url())
    check(10, 15)
    check(20, 15)
    check(20, 20)
    user.configure(server.url(), region=[{"name": "Team price", "css": "#t", "kind": "price"}])
    check(20, 30)
    tab.goto(serve())
    click(tab, "Team price")
    expect(tab.get_by_role("img", name="Team price: 15, 20, 30")).to_be_visible()
    assert sorted(tab.locator(".chart > text").all_text_contents()) == ["15", "20", "30"]

    tab.locator("iframe").last.click()
    tab.wait_for_function("() => document.activeElement === document.body")
    press(tab, "u")
    with tab.expect_navigation():
        tab.locator(".meta a").first.click()
    expect(tab.locator(".chart")).to_have_count(2)


def test_moves_show_as_moves_in_the_counts_the_tree_and_the_report(user, server, serve, tab):
    region = {"name": "Plans", "page": "/pricing", "css": "h1"}
    user.configure(server.url(), region=[region])
    publish(server, "/pricing", "/guide", "/terms")
    user.check()
    tab.goto(f"{serve()}/site?name=acme")
    tab.get_by_role("button", name="Check now").click()
    expect(tab.get_by_text("The check found nothing new")).to_be_visible()

    for old, new in (("/pricing", "/plans"), ("/guide", "/handbook")):
        server[new] = server[old]
        server.redirect(old, new)
    del server["/terms"]
    report = user.check()
    tab.reload()
    expect(tab.get_by_text("The check found nothing new")).to_be_hidden()
    expect(tab.locator(".figure").nth(0)).to_have_text("Pages watched3")
    expect(tab.locator(".figure").nth(1)).to_have_text("Missing1")
    expect(tab.locator(".figure").nth(2)).to_have_text("Moved2")
    assert report["scrape_sessions"][0]["docs_count"] == 3
    rows = tab.locator(".tree .node")
    expect(rows).to_contain_text(["/", "guide → /handbook", "from /guide", "pricing → /plans"])
    expect(tab.locator(".node:is(.gone, .left) > a")).to_have_text(["guide", "terms"])
    tab.get_by_label("Find a page").fill("plans")
    press(tab, "Enter")
    expect(rows).to_contain_text(["pricing → /plans"])

    click(tab, "Report")
    moved = tab.locator("#missing_pages li")
    expect(moved).to_have_count(3)
    expect(moved.filter(has_text="/guide")).to_contain_text("moved to /handbook")
