"""What a person does on the review page, in Chromium, beside real runs."""

import re
import threading
import tomllib

from playwright.sync_api import expect

from sitewatch.content.appearance.screenshot import pixels_of
from tests.desks import record
from tests.pictures import pictured
from tests.sites import html, news, publish

CONFIG = """# Our competitors.
[[site]]
name = "acme"  # the one that matters
url = "{url}"
delay = 0
render = "never"
"""


def shop(price=249, tip="Water the ferns", days=30):
    return html(
        "Pricing",
        f"""<div class="plan" id="solo"><h2>Solo</h2><p class="price">$19</p></div>
        <div class="plan" id="team"><h2>Team</h2><p class="price"><span>$</span>{price}</p></div>
        <h2>Refunds</h2><p>Ask us first. We refund within {days} days of a payment.</p>
        <h2>From the office</h2><p id="thought">{tip} before you leave for the weekend.</p>""",
    )


def watch_shop(user, server, **edits):
    user.config.write_text(CONFIG.format(url=server.url()))
    server["/"] = shop()
    user.check()
    server["/"] = shop(**edits)
    user.check("full", "--hold")


def test_read_an_event_mute_it_and_the_next_check_is_quiet(user, server, serve, tab):
    watch_shop(user, server, tip="Feed the goldfish")
    tab.goto(serve())
    tab.locator(".entry.unread h3 a").click()
    expect(tab.locator(".diff del").first).to_have_text("Water")
    expect(tab.locator(".diff ins").last).to_have_text("goldfish")
    expect(tab.locator("#unread")).to_be_hidden()
    after = tab.frame_locator("iframe[title='Capture: After']")
    expect(after.locator("[data-sitewatch-marked]")).to_contain_text("Feed the goldfish")

    tab.get_by_role("link", name="Mute this").click()
    expect(tab.get_by_role("heading", name="It would have muted 1 past event")).to_be_visible()
    assert "ignore" not in user.config.read_text()
    tab.get_by_role("button", name="Save the rule").click()
    expect(tab.get_by_role("status")).to_contain_text("Muted from the next check on")
    assert user.config.read_text().startswith(CONFIG.format(url=server.url()))

    user.run("accept")
    server["/"] = shop(tip="Lock the bicycle")
    assert news(user.check()) == {}
    tab.get_by_role("navigation", name="Main").get_by_role("link", name="Muted").click()
    expect(tab.locator(".entry")).to_contain_text(re.compile("bicycle.*Muted: .*ignore", re.S))
    server["/"] = shop(tip="Lock the bicycle", days=14)
    assert len(user.check()["events"]) == 1


def test_click_a_price_to_watch_it_and_the_next_edit_arrives_under_its_name(
    user, server, serve, tab
):
    watch_shop(user, server, price=259)
    origin = serve()
    tab.goto(origin)
    tab.locator(".entry h3 a").click()
    with tab.expect_navigation():
        tab.get_by_role("link", name="Watch this").click()
    tab.frame_locator("iframe").locator("#team .price span").click()
    expect(tab.locator("#found")).to_have_text("$259")
    expect(tab.get_by_label("Name")).to_have_value("Team price")
    expect(tab.get_by_label("Kind")).to_have_value("price")

    tab.get_by_role("button", name="Wider").click()
    expect(tab.frame_locator("iframe").locator("#team[data-sitewatch-marked]")).to_be_visible()
    tab.get_by_label("Name").fill("Their Team price")
    tab.get_by_label("Text of the part to watch").fill("259")
    tab.keyboard.press("Enter")
    expect(tab.locator("#found")).to_have_text("$259")
    tab.get_by_label("Decision").fill("our own price")
    with tab.expect_navigation():
        tab.get_by_role("button", name="Preview").click()
    expect(tab.locator("section.preview")).to_contain_text(re.compile(r"1 past edit.*249", re.S))
    tab.get_by_label("Name").fill("Their Team price")
    expect(tab.get_by_role("button", name="Save the rule")).to_be_hidden()
    tab.get_by_role("button", name="Preview").click()
    tab.get_by_role("button", name="Save the rule").click()
    expect(tab.get_by_role("status")).to_contain_text("Watching “Their Team price”")
    [region] = tomllib.loads(user.config.read_text())["site"][0]["region"]
    assert "nth-" not in region["css"]
    assert "# the one that matters" in user.config.read_text()

    server["/"] = shop(price=299)
    [event] = user.check()["events"]
    assert (event["region"], event["current_amount"]) == ("Their Team price", "299")
    assert (event["layer"], event["decision"]) == ("product", "our own price")
    tab.goto(origin)
    expect(tab.locator(".entry").first).to_contain_text(re.compile(r"Team price.*\$299", re.S))


def test_the_inbox_is_worked_by_keyboard(user, server, serve, tab):
    watch_shop(user, server, price=299, days=14)
    tab.goto(serve())
    second = tab.locator(".entry").nth(1)
    for key in "jjr":
        tab.keyboard.press(key)
    expect(tab.locator("#unread")).to_have_text("1 unread")
    expect(second).not_to_have_class(re.compile("unread"))

    tab.keyboard.press("n")
    tab.keyboard.type("Ask marketing")
    tab.keyboard.press("Enter")
    expect(second.locator(".note")).to_have_text("Ask marketing")
    expect(second.locator("h3 a")).to_be_focused()
    with tab.expect_navigation():
        tab.keyboard.press("a")
    expect(tab.get_by_role("status")).to_have_text("Accepted 1 page.")

    for key in ("Enter", "d", "k"):
        with tab.expect_navigation():
            tab.keyboard.press(key)
    expect(tab.locator(".split")).to_be_visible()
    expect(tab.locator("#unread")).to_be_hidden()
    tab.keyboard.press("?")
    expect(tab.get_by_role("dialog", name="Keys")).to_be_visible()


def test_paste_a_url_in_an_empty_folder_and_check_it_again(user, server, serve, tab):
    publish(server, "/a", "/b")
    home, progress_was_seen = server["/"], threading.Event()
    server["/"] = lambda request: (progress_was_seen.wait(25), home)[-1]
    tab.goto(serve())
    tab.get_by_role("link", name="Add a site").click()
    tab.get_by_label("URL").fill(f" 127.0.0.1:{server.port} ")
    tab.get_by_role("button", name="Add site").click()
    expect(tab.get_by_role("progressbar")).to_be_visible()
    progress_was_seen.set()
    expect(tab.get_by_text("Took the baseline of 3 pages.")).to_be_visible()

    publish(server, "/a", "/b", "/c")
    tab.get_by_role("button", name="Check now").click()
    expect(tab.get_by_text("The check found 1 event.")).to_be_visible()
    expect(tab.locator(".node", has_text="/c")).to_contain_text("new")


def test_the_slider_lays_one_screenshot_over_the_other(user, serve, tab):
    user.configure("https://acme.example/")
    record(
        user, pictured(user, before=None, after="The look changed in 1 area", aspect="appearance")
    )
    tab.goto(serve())
    tab.get_by_role("link", name="The page looks different").click()
    expect(tab.locator(".close-ups .area.now")).to_have_count(1)

    def colour_in_the_middle():
        shown = pixels_of(tab.locator(".stage").screenshot())
        return shown.getpixel((shown.width // 2, shown.height // 2))

    for share, colour in (("90", (255, 0, 0)), ("10", (0, 0, 255))):
        tab.get_by_role("slider").fill(share)
        assert colour_in_the_middle() == colour
