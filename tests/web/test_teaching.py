"""Muting, watching and taking back, in Chromium, beside real runs."""

import threading
import tomllib

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from tests.sites import html

CONFIG = (
    '# Ours.\n[[site]]\nname = "acme"\nurl = "{url}"\ndelay = 0\nrender = "never"\ncrawl = false\n'
)
TURNS = [
    ("Small deeds beat great plans.", "Ann Lee", "ship early", 49),
    ("Nobody waits for a slow river.", "Bo Diddley", "measure twice", 59),
    ("Luck favours those who prepare.", "Cy Twombly", "be kind", 69),
]


@pytest.fixture
def origin(user, server, visitor):
    user.config.write_text(CONFIG.format(url=server.url()))
    served = make_server("127.0.0.1", 0, visitor.client.application, threaded=True)
    threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
    yield f"http://127.0.0.1:{served.port}"
    served.shutdown()


@pytest.fixture
def check(user, server):
    def publish_and_check(turn, terms="Refunds take a week.", warning="", solo=9):
        quote, author, motto, team = TURNS[turn]
        server["/"] = html(
            "Home",
            f"""<section id=chapter><h2>Chapter</h2><p class=quote>{quote}</p>
            <p class=author>{author}</p><p>{terms}</p></section><h2>Entries</h2>{warning}
            <p>Our motto is <span class=motto>{motto}</span>, and entries close on 3 May.</p>
            <div class=plan><h2>Solo</h2><p class=price>${solo}/mo</p></div>
            <div class=plan><h2>Team</h2><p class=price>${team}/mo</p></div>""",
        )
        return user.check()["events"]

    return publish_and_check


def having(events, text):
    [event] = [each for each in events if text in each["current_value"]]
    return event


def press(tab, name, role="button", within=None):
    with tab.expect_navigation():
        (within or tab).get_by_role(role, name=name, exact=True).click()


def written(user):
    return tomllib.loads(user.config.read_text())["site"][0]


def test_muting_quiets_the_noise_and_swallows_no_news(user, origin, check, tab):
    check(0)
    events = check(1)
    marked = tab.locator("#parts li:has(:checked) mark")

    tab.goto(f"{origin}/events/{having(events, 'Nobody')['id']}/mute")
    expect(marked).to_have_text(["Nobody waits for a slow river.", "Bo Diddley"])
    expect(tab.locator("#size")).to_contain_text("40 characters")
    press(tab, "Wider", "link", tab.locator("#parts li").first)
    expect(marked).to_contain_text(["Refunds take a week."])
    press(tab, "Narrower", "link")
    expect(marked).to_have_count(2)
    press(tab, "Save the rule")
    expect(tab.get_by_role("button", name="Undo")).to_be_visible()

    tab.goto(f"{origin}/events/{having(events, 'measure')['id']}/mute")
    for clicked, text in (("p:has(.motto)", "close on 3 May"), (".motto", "measure twice")):
        with tab.expect_navigation():
            tab.frame_locator("iframe").locator(clicked).click(position={"x": 3, "y": 6})
        expect(marked).to_contain_text([text])
    expect(marked).to_have_text(["measure twice"])
    press(tab, "Save the rule")

    tab.goto(f"{origin}/events/{having(events, '$59')['id']}/mute")
    before = user.config.read_text()
    press(tab, "Save the rule")
    expect(tab.get_by_role("alert")).to_contain_text("It silences a price on /: “$59/mo”")
    assert user.config.read_text() == before
    press(tab, "Yes, mute it")
    assert user.config.read_text().startswith("# Ours.") and "nth-" not in user.config.read_text()

    told = check(2, terms="No money is paid back.", warning="<p>The hall is shut.</p>", solo=12)
    values = [each["current_value"] for each in told]
    assert values == ["No money is paid back.", "The hall is shut.", "$12/mo"]


def test_the_preview_of_an_event_with_noise_and_news_is_what_replay_says(user, origin, check, tab):
    check(0), check(1)
    event = having(check(2, terms="No money is paid back."), "Luck")
    assert "No money" in event["current_value"]
    tab.goto(f"{origin}/events/{event['id']}/mute")
    press(tab, "Wider", "link", tab.locator("#parts li").first)
    press(tab, "Narrower", "link")
    expect(tab.locator("#parts li:not(:has(:checked))")).to_contain_text("changed only once")
    expect(tab.locator("#preview h2").first).to_have_text(
        "It would have muted 1 past event, and a part of 1"
    )
    expect(tab.locator("#still-told")).to_contain_text("No money")
    expect(tab.locator("#muted")).not_to_contain_text("No money")
    press(tab, "Save the rule")
    [replay] = user.json("replay")
    assert [each["current_value"] for each in replay["new"]] == ["No money is paid back."]
    assert len(replay["silenced"]) == 2


def test_rules_and_regions_are_edited_and_taken_back(user, origin, check, tab):
    rules = '[[site.page]]\nmatch = "/"\nignore = ["#chapter", ".motto", ".plan"]\n'
    user.config.write_text(user.config.read_text() + rules)
    check(0)
    assert check(1) == []

    tab.goto(f"{origin}/?show=muted&q=Nobody")
    with tab.expect_navigation():
        tab.locator(".entry h3 a").click()
    expect(tab.locator("#muted-by code")).to_have_text(["#chapter"])
    press(tab, "Take back")
    expect(tab.locator("#muted-by")).to_contain_text("has since been changed or taken back")

    press(tab, "Watch this…", "link")
    tab.frame_locator("iframe").get_by_text("$59").click()
    expect(tab.get_by_label("Name")).to_have_value("Team price")
    press(tab, "Preview")
    expect(tab.locator("#in-the-way code")).to_have_text([".plan"])
    expect(tab.get_by_role("button", name="Save the rule")).to_have_count(0)
    press(tab, "Take it back and watch")

    tab.goto(f"{origin}/")
    press(tab, "acme", "link", tab.get_by_role("navigation", name="Main"))
    press(tab, "Edit the rules", "link")
    press(tab, "Edit", "link", tab.locator("#regions"))
    tab.get_by_label("Name").fill("Their price")
    press(tab, "Save")
    press(tab, "Edit", "link", tab.locator("#mutes"))
    tab.get_by_role("textbox", name="Rule").fill(".author")
    press(tab, "Preview")
    expect(tab.locator("#elsewhere mark")).to_have_text(["Bo Diddley"])
    user.config.write_text(user.config.read_text() + "# Meanwhile.\n")
    press(tab, "Save the rule")
    expect(tab.get_by_role("alert")).to_be_visible()
    press(tab, "Preview")
    press(tab, "Save the rule")
    assert written(user)["page"] == [{"match": "/", "ignore": [".author"]}]
    assert "# Meanwhile." in user.config.read_text()

    told = check(2, warning="<p>Hall shut.</p>")
    assert having(told, "$69")["region"] == "Their price"
    assert (
        len(told) == 3
        and having(told, "be kind")
        and "Cy" not in having(told, "Luck")["current_value"]
    )

    for listed in ("#regions", "#mutes"):
        press(tab, "Take back", within=tab.locator(listed))
    assert not written(user).keys() & {"page", "region"}
    assert check(2, warning="<p>Hall shut.</p>") == []


def test_taking_back_a_mute_is_no_swing_of_sections(user, server, origin, tab):
    def check(word, chapters=5, others=0):
        muted = "".join(f"<h2>Old {n}</h2><p>Tale {n} of old.</p>" for n in range(chapters))
        more = "".join(f"<h2>New {n}</h2><p>Tale {n} of today.</p>" for n in range(others))
        server["/"] = html("Home", f"<p>We sell {word}.</p><div id=old>{muted}</div>{more}")
        told = user.check()["events"]
        return told, user.json("status")

    user.config.write_text(user.config.read_text() + 'ignore = ["#old"]\n')
    check("figs")
    tab.goto(f"{origin}/rules?name=acme")
    press(tab, "Take back")
    told, status = check("plums")
    assert [each["current_value"] for each in told] == ["We sell plums."]
    assert "previous_sections" not in str(status)
    user.config.write_text(user.config.read_text() + 'ignore = [".none"]\n')
    assert "previous_sections" in str(check("plums", others=5)[1])
