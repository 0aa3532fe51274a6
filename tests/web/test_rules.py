"""The rules that are proposed, their previews, and what is written."""

import tomllib

import pytest

from sitewatch.config.model import PageOverride, Site
from sitewatch.config.rules import rules_for
from sitewatch.content import Capture
from sitewatch.history.suggestions import match_for
from sitewatch.web.picker import Picker
from tests.server import Reply
from tests.sites import html, news, publish


def written(user):
    return tomllib.loads(user.config.read_text())["site"][0]


def confirmed(visitor, path, concern, **form):
    """Send a form that asks again, and answer."""
    asked = visitor.send(path, 409, **form)
    assert concern in asked.css_first("#concerns").text()
    visitor.send(path, 409, **form, confirm="yes")
    visitor.send(path, **form, confirm=asked.css_first("[name=confirm]").attrs["value"])


def test_a_rule_for_the_site_is_previewed_on_other_pages_too(user, server, visitor):
    user.configure(server.url())
    publish(server, "/a", "/b")
    for a, b in (("Ferns", "Moss"), ("Roses", "Ivy")):
        server["/a"] = html("A", f'<p class="thought">{a} need water.</p>')
        server["/b"] = html("B", f'<p class="thought">{b} needs shade.</p>')
        user.check()
    mute = visitor.link("/", "a[data-key=m]", q="roses")
    rule = {"ignore": ".thought"}
    assert len(visitor.texts(mute, "#preview li", **rule, scope="page")) == 1
    assert len(visitor.texts(mute, "#preview li", **rule, scope="site")) == 2
    assert "would not have muted" in visitor.open(mute, ignore="#other").text()

    before = user.config.read_text()
    for bad in (
        {"ignore": "p["},
        {"chosen": 1},
        {"ignore_text": "(unclosed"},
        {"ignore_text": "${A}"},
    ):
        assert visitor.send(mute, 400, **bad).css_first("[role=alert]")
    assert user.config.read_text() == before
    for _ in range(2):
        confirmed(visitor, mute, "other text on /b", **rule, scope="site")
    assert written(user)["ignore"] == [".thought"]


def test_an_edit_without_a_selector_is_muted_by_its_text(user, server, visitor):
    user.configure(server.url("/notes.txt"), crawl=False)

    def check(jars):
        server["/notes.txt"] = Reply(f"Pantry\nWe have {jars} jars (of jam).\n", type="text/plain")
        return user.check()

    check(3), check(4)
    mute = visitor.link("/", "a[data-key=m]")
    assert "would have muted 1 past event" in visitor.open(mute).text()
    visitor.send(mute)
    assert news(check(512)) == {}


@pytest.mark.parametrize(
    "url", ["https://acme.test/a*b", "https://acme.test/p?id=7", "https://shop.test/p"]
)
def test_a_rule_for_one_page_applies_to_it_alone(url):
    site = Site(name="acme", url="https://acme.test/")
    rule = PageOverride.of(match_for(site, url), ignore=(".ad",))
    altered = Site(name="acme", url=site.url, overrides=(rule,))
    others = ("https://acme.test/axb", "https://acme.test/p?id=8", "https://acme.test/p")
    assert [bool(rules_for(altered, each).ignore) for each in (url, *others)] == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("text", "name", "kind"),
    [
        ("Plans for all", "Headline", "text"),
        ("99", "Team price", "price"),
        ("1,200", "Team number", "number"),
        ("ssologs", "Team list", "list"),
    ],
)
def test_an_element_is_proposed_with_a_name_and_a_kind(text, name, kind):
    page = """<h1>Plans for all</h1><script>"99"</script><h2>Team</h2><p>$49<sup>.99</sup></p>
        <p id="seats">1,200</p><ul><li>SSO</li><li>Logs</li></ul>"""
    proposal = Picker(Capture("", page.encode(), "text/html")).by_text(text)
    assert (proposal.name, proposal.kind, len(proposal.elements)) == (name, kind, 1)


@pytest.mark.parametrize(
    ("before", "after", "near"),
    [
        ("<p>$49/mo</p>", "<p>$59 a month</p>", "<p>Now with 2 backups.</p>"),
        ("<p>49 EUR</p>", "<p>59 EUR</p>", "<p>Now with backups.</p>"),
        ("<p>Only <b>€49</b></p>", "<p>Just <b>€59</b></p>", "<p>Now with backups.</p>"),
        ("<p>49 ways to help</p>", "<p>59 ways to help you</p>", ""),
    ],
)
@pytest.mark.parametrize("plan", ["{}", '<div class="column">{}</div>'])
def test_a_part_of_running_text_is_still_found_after_text_is_inserted(before, after, near, plan):
    def picker(part, far="", near=""):
        plans = (
            f"<h2>Solo</h2>{far}<p>For one.</p>{part.replace('9', '1')}",
            f"<h2>Team</h2><p>For ten.</p>{near}{part}<p>Ask us.</p>",
            f"<h2>Firm</h2><p>For all.</p>{part.replace('9', '7')}",
        )
        page = f'<div class="entry">{"".join(map(plan.format, plans))}</div>'
        return Picker(Capture("", page.encode(), "text/html"))

    css = picker(before).by_text("49").css
    later = picker(after, "<p>New at $5.</p>", near)
    assert later.by_css(css).elements == later.by_text("59").elements


def test_a_region_that_would_be_a_fault_or_a_twin_is_not_written(user, server, visitor):
    user.configure(server.url(), region=[{"name": "Title", "css": "h1"}])
    server["/"] = html("Home", '<p id="blank"> </p><p id="words">Some words</p>')
    [page] = user.check()["baselined"]
    for form, reason in (
        ({"name": "Price", "css": ".none"}, "finds no text"),
        ({"name": "Price", "css": "#blank"}, "no text"),
        ({"name": "Title", "css": "p"}, "already has a region"),
        ({"name": "Price", "css": "p", "kind": "money"}, "kind"),
        ({"name": " ", "css": "p"}, "name"),
    ):
        shown = visitor.send(f"/pages/{page['doc_id']}/watch", 400, **form)
        assert reason in shown.css_first("[role=alert]").text()
    assert len(written(user)["region"]) == 1


def as_json(value):
    return Reply(f'{{"plan": "Team", "mood": "{value}"}}', type="application/json")


def as_xml(value):
    return Reply(f"<shop><plan>Team</plan><mood>{value}</mood></shop>", type="application/xml")


EDITS = {
    "/title": lambda v: html("Shop").replace("<title>Shop", f"<title>Shop, feeling {v}"),
    "/meta": lambda v: html("Meta", head=f'<meta name="description" content="{v}">'),
    "/cell": lambda v: html("Cell", f"<table><tr><th>A<th>Mood<tr><td>Team<td>{v}</table>"),
    "/item": lambda v: html("Item", f'<ul class="moods"><li>Always here<li>{v}</ul>'),
    "/json": as_json,
    "/xml": as_xml,
}


def test_the_proposed_rule_quiets_the_next_edit_of_any_kind_of_place(user, server, visitor):
    user.configure(server.url("/title"), crawl=False, pages=list(EDITS))

    def check(value):
        for path, page in EDITS.items():
            server[path] = page(value + path[1:])  # or they would be one edit
        return user.check()

    check("sunny")
    events = check("rainy")["events"]
    assert len(events) == len(EDITS)
    for event in events:
        mute = f"/events/{event['id']}/mute"
        assert "would have muted 1 past event" in visitor.open(mute).text(), event
        visitor.send(mute)
    assert news(check("stormy")) == {}


def test_an_edit_in_a_named_region_is_muted_by_the_region_s_selector(user, server, visitor):
    user.configure(server.url(), region=[{"name": "Mood", "css": ".mood"}])
    server["/"] = Reply(status=302, headers={"Location": "/en"})

    def check(mood):
        server["/en"] = html("Home", f'<p class="mood">{mood}</p>')
        return user.check()

    check("sunny"), check("rainy")
    confirmed(visitor, visitor.link("/", "a[data-key=m]"), "region “Mood”")
    assert news(check("stormy")) == {}


def test_a_rule_from_the_defaults_is_taken_back_for_one_site(user, visitor):
    user.config.write_text(
        '[defaults]\nignore = [".ad"]\n\n[[site]]\nname = "a"\nurl = "http://a.test/"\n\n'
        '[[site]]\nname = "b"\nurl = "http://b.test/"\n'
    )
    rule = {"was_match": "*", "was_key": "ignore", "was_value": ".ad"}
    visitor.send("/rules/take-back?name=a", **rule)
    assert [visitor.texts("/rules", "#mutes code", name=name) for name in "ab"] == [[], [".ad"]]
    assert "no longer has" in visitor.send("/rules/take-back?name=a", 400, **rule).text()


def test_an_edit_on_many_pages_is_muted_everywhere_but_spares_its_class_elsewhere(
    user, server, visitor
):
    user.configure(server.url("/post"), crawl=False, pages=["/a", "/b", "/c"])

    def check(tip, byline):
        for path in ("/a", "/b", "/c"):
            server[path] = html(path, f"<div><h2>Tip</h2><p class=note>{tip}</p></div>")
        server["/post"] = html("Post", f"<div><h2>Author</h2><p class=note>{byline}</p></div>")
        return user.check()["events"]

    check("Walk far", "Ann Lee")
    [event] = check("Read more", "Ann Lee")
    visitor.send(f"/events/{event['id']}/mute")
    assert len(written(user)["ignore"]) == 1
    assert [each["current_value"] for each in check("Sing", "Bo Diddley")] == ["Bo Diddley"]
