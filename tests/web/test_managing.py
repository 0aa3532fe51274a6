"""The whole job on the page, from an empty folder: sites, routes, imports, undo, the schedule."""

import signal
import threading
import time
import tomllib
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from sitewatch.config.load import load_config
from sitewatch.config.secrets import Secrets
from sitewatch.status.summary import Overdue, SiteStatus
from sitewatch.status.wording import concerns
from sitewatch.store.locks import turn
from tests.desks import apprise_url
from tests.intranet import PASSWORD, Intranet, redirect
from tests.server import Reply, reserve
from tests.sites import html

BY_HAND = """# Ours.
[[site]]
name = "wiki"  # inside
url = "https://wiki.test/"
Render = "Always"
proxy = false
max_size = 5000
select = '''main,
  aside'''
headers = { Cookie = "sid=written-out", Accept-Language = "de" }
steps = [{ press = "enter" }, { scroll = 500 }, { wait = "2s" }, { click_until_gone = "a", max=3 }]
login = { fields = { username = "ann", password = "${WIKI}", remember = true } }
"""


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def follow(tab, name):
    tab.get_by_role("link", name=name, exact=True).first.click()


def fill(tab, fields):
    for label, text in fields.items():
        tab.get_by_label(label, exact=True).fill(text)


def unfold(tab, title):
    tab.locator("summary", has_text=title).first.click()


def test_from_an_empty_folder_to_a_mail(user, server, mail, serve, tab):
    server["/"] = html("Pricing", "<p>The team plan costs $249 a month.</p>")
    tab.goto(serve("--schedule") + "/routes")
    follow(tab, "Add a route")
    fill(tab, {"To": "boss@example.org", "Server": "127.0.0.1", "Port": str(mail.port)})
    tab.get_by_label("Encryption").select_option("none")
    press(tab, "Save and test")
    expect(tab.get_by_role("alert")).to_contain_text("From: write the sender's address")
    fill(tab, {"From": "watch@example.org"})
    press(tab, "Save and test")
    expect(tab.get_by_text("Sent a test message")).to_be_visible()
    assert [each["To"] for each in mail.mails] == ["boss@example.org"]

    follow(tab, "Sites")
    expect(tab.locator("#schedule")).to_contain_text("will run on schedule")
    fill(tab, {"URL": server.url(), "Name (optional)": "acme"})
    tab.get_by_label("What to watch").select_option("page")
    press(tab, "More settings")
    unfold(tab, "Requests")
    fill(tab, {"Headers: name 1": "X-Api-Key", "Headers: value 1": "it's #1 $ecret"})
    press(tab, "Add site")
    expect(tab.get_by_text("Took the baseline of 1 page")).to_be_visible()
    assert server.requests("/")[-1].headers["x-api-key"] == "it's #1 $ecret"
    assert "#1" not in user.config.read_text() and not load_config(user.config).sites[0].crawl

    server["/"] = html("Pricing", "<p>The team plan costs $299 a month.</p>")
    press(tab, "Check now")
    expect(tab.get_by_text("The check found 1 event")).to_be_visible()
    assert "$299" in mail.mails[-1].get_body().get_content()


def test_a_login_is_set_up_refused_and_tried_again(server, serve, tab):
    site = Intranet(server, redirect("/login"), pages=0)
    site.password = "not yet set"
    tab.goto(serve() + "/site/new")
    unfold(tab, "Login")
    login = {"Sign-in page": "/login", "username": "ann", "password": PASSWORD}
    fill(tab, {"Address": server.url(), **login})
    press(tab, "Add site")
    expect(tab.get_by_role("button", name="Sign in again")).to_be_visible()
    site.password = PASSWORD
    press(tab, "Sign in again")
    expect(tab.get_by_text("Took the baseline of 1 page")).to_be_visible()
    expect(tab.get_by_role("button", name="Sign in again")).to_be_hidden()


def test_a_page_that_looks_like_a_wall_is_accepted_as_real(user, server, serve, tab):
    server["/"] = "<h1>Down for maintenance</h1><p>The lift opens again in May.</p>"
    user.configure(server.url())
    user.check(status=1)
    tab.goto(serve() + "/site?name=acme")
    press(tab, "Accept as real")
    expect(tab.get_by_text("Took the baseline of 1 page")).to_be_visible()
    expect(tab.get_by_role("button", name="Accept as real")).to_be_hidden()


def test_settings_keep_what_was_written_by_hand_and_what_was_typed(user, serve, tab):
    user.config.write_text(BY_HAND)
    tab.goto(serve() + "/site/settings?name=wiki")
    assert "written-out" not in tab.content() and "WIKI" not in tab.content()
    press(tab, "Save")
    expect(tab.get_by_text("Nothing was changed")).to_be_visible()

    follow(tab, "Settings")
    before = load_config(user.config).sites[0]
    fill(tab, {"Address": "https://new.test/", "Crawl everything every": "often"})
    unfold(tab, "Rendering")
    tab.get_by_label("Screenshots", exact=True).select_option("yes")
    fill(tab, {"Step 5: where": "#zip", "Step 5: value": "0150"})
    user.config.write_text(BY_HAND.replace("5000", "6000"))
    tab.locator("#field-steps").get_by_role("button", name="Another step").click()
    for problem, mending in [
        ("edited meanwhile", {}),
        ("Crawl everything every: 'often' is not a duration", {"Crawl everything every": "3d"}),
        ("secret for password to another address", {"password": "again"}),
        ("secret for Cookie to another address", {"Cookie": "sid=again"}),
    ]:
        press(tab, "Save")
        expect(tab.get_by_role("alert")).to_contain_text(problem)
        fill(tab, mending)
    press(tab, "Save")
    expect(tab.get_by_text("Changed the settings of wiki")).to_be_visible()
    site, resolve = load_config(user.config).sites[0], Secrets(user.folder).resolve
    assert (site.url, site.full_every.days, site.max_size) == ("https://new.test/", 3, 6000)
    assert (site.steps[:4], site.steps[4].value, site.screenshots) == (before.steps, "0150", True)
    assert list(map(resolve, site.login.fields.values())) == ["ann", "again", "true"]
    assert "# inside" in user.config.read_text() and site.select == before.select
    press(tab, "Undo")
    expect(tab.get_by_text("Undone")).to_be_visible()
    assert user.config.read_text() == BY_HAND.replace("5000", "6000")

    press(tab, "Pause")
    expect(tab.get_by_role("button", name="Check now")).to_be_disabled()
    press(tab, "Resume")
    follow(tab, "Settings")
    fill(tab, {"New name": "handbook"})
    press(tab, "Rename")
    expect(tab.get_by_role("heading", level=1)).to_have_text("handbook")
    follow(tab, "Settings")
    press(tab, "Remove this site")
    expect(tab.get_by_text("Removed handbook")).to_be_visible()
    press(tab, "Undo")
    expect(tab.locator("#schedule")).to_contain_text("No schedule has run")
    assert [site.name for site in load_config(user.config).sites] == ["handbook"]


def test_a_list_is_previewed_and_its_secrets_are_never_the_stored_ones(user, serve, tab):
    (user.folder / ".env").write_text("SHOP_COOKIE=stored")
    jobs = b"name: shop\nurl: https://shop.test/\nheaders:\n  Cookie: sid=in-the-list\n"
    tab.goto(serve() + "/import")
    fill(tab, {"Paste a list": "name\turl\nOne\thttps://one.test/\nTwo\tftp://two.test/"})
    press(tab, "Preview")
    expect(tab.get_by_text("1 new, 0 already there, 1 left out")).to_be_visible()
    upload = {"name": "urls.yaml", "mimeType": "text/yaml", "buffer": jobs}
    tab.get_by_label("Or choose a file").set_input_files(upload)
    press(tab, "Preview")
    tab.get_by_label("The value of the Cookie header").fill("sid=entered")
    assert not user.config.exists() and "in-the-list" not in tab.content()
    press(tab, "Import 1 site")
    expect(tab.get_by_text("Imported 1 site")).to_be_visible()
    (site,) = load_config(user.config).sites
    assert Secrets(user.folder).resolve(site.headers["Cookie"]) == "sid=entered"
    press(tab, "Undo")
    expect(tab.get_by_text("Undone")).to_be_visible()
    assert load_config(user.config).sites == ()


def test_a_route_is_edited_tested_with_the_present_secret_and_removed(user, visitor, desk):
    user.write_config({"route": [{"name": "chat", "to": ["${CHAT}"]}]})
    assert "${CHAT} has no value" in visitor.send("/route/test?route=chat").text()
    (user.folder / ".env").write_text(f"CHAT={apprise_url(desk, '/t0ken')}")
    assert "t0ken" not in visitor.send("/route/test?route=chat").html
    assert desk.paths() == ["/t0ken"]
    inputs = visitor.open("/route", route="chat").css("input[type=hidden]")
    form = {each.attrs["name"]: each.attrs["value"] for each in inputs} | {"name": "chat"}
    shown = visitor.send("/route?route=chat", 400, **form, subject="{{ nothing }}")
    assert "no name" in shown.css_first("#field-subject").text()
    visitor.send("/route?route=chat", **form, below="19.99", availability=["in_stock"])
    assert tomllib.loads(user.config.read_text())["route"] == [
        {"name": "chat", "to": ["${CHAT}"], "below": "19.99", "availability": ["in_stock"]}
    ]
    assert "Undo" in visitor.send("/route/remove?route=chat").text()
    assert load_config(user.config).routes == ()


def test_a_login_comes_and_goes_with_its_fields(user, visitor):
    user.configure("https://acme.test/")
    before, path = user.config.read_text(), "/site/settings?name=acme"

    def save(**typed):
        inputs = visitor.open(path).css("#field-login\\.fields input")
        form = {
            each.attrs["name"]: each.attrs["value"] or ""
            for each in inputs
            if "remove" not in each.attrs["name"]
        }
        visitor.send(path, **form | {f"login.fields.{name}": typed[name] for name in typed})

    save(**{"0.value": "ann", "1.value": "sesame"})
    login = load_config(user.config).sites[0].login
    assert (login.user, Secrets(user.folder).resolve(*login.secrets)) == ("ann", "sesame")
    save(**{"0.value": "", "1.remove": "yes"})
    assert user.config.read_text() == before


def test_a_list_cannot_name_a_stored_secret(user, visitor):
    shown = visitor.send("/import", 400, text="url,name\nhttps://a.test/,${KEY}", **{"import": ""})
    assert "is not accepted" in shown.text() and not user.config.exists()


def test_with_a_schedule_it_waits_for_a_broken_configuration_to_be_mended(user, serve):
    user.config.write_text("A mistake")
    origin = serve("--schedule")
    with pytest.raises(HTTPError, match="503"):
        urlopen(origin)
    user.write_config({})
    with urlopen(f"{origin}/sites") as page:
        assert b"run on schedule" in page.read()


def test_a_late_check_asks_for_a_schedule_only_where_none_runs():
    late = SiteStatus(site="acme", url="", overdue=[Overdue("quick", "2026-03-02T07:00:00Z")])
    for is_scheduled in (True, False):
        [line] = concerns(late, is_scheduled=is_scheduled)
        assert ("check --due" in line.text) != is_scheduled


def test_the_page_knows_of_another_scheduler(user, visitor):
    user.configure("https://acme.test/")
    user.run("pause", "acme")
    user.run("check", "--due")
    assert "Another program" in visitor.texts("/sites", "#schedule")[0]


@pytest.mark.parametrize("options", [(), ("--schedule",)])
def test_a_signal_stops_it_together_with_its_check(user, server, options):
    asked = threading.Event()
    server["/"] = lambda request: asked.set() or Reply(hang=True)
    user.configure(server.url())
    with reserve() as held:
        port = held.getsockname()[1]
        running = user.start("serve", "--port", port, *options)
        while not options:
            try:
                urlopen(f"http://127.0.0.1:{port}/site/check?name=acme", b"").close()
                break
            except OSError:
                assert running.process.is_alive()
                time.sleep(0.02)
        assert asked.wait(60)
        running.signal(signal.SIGTERM)
        done = running.wait()
    assert (done.status, "Traceback" in done.err) == (0, False)
    with turn(user.folder / "data", None, pytest.fail):
        pass
