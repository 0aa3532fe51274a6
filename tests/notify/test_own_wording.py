"""A route's `subject` and `template`: what they say, what they cannot do, and their failures."""

import hmac
import json
import re

import pytest
from msgspec.structs import asdict

from sitewatch.config.edit import editing
from sitewatch.config.model import Route
from sitewatch.config.templates import FIELDS, NAMES, mistake_in
from sitewatch.digest.contents import DigestEvent
from sitewatch.errors import ConfigError
from sitewatch.notify import escaping
from sitewatch.notify.message import Channel
from sitewatch.notify.own_wording import OwnWording
from sitewatch.notify.sandbox import Rendered, TemplateFailed, Value
from sitewatch.notify.service import Service
from tests.desks import apprise_url, bodies, change, record
from tests.server import Reply

LOUD = '"}, \\ <script> @everyone <!channel> [a](https://b.example) **c**\n# d\n/kick {{7}}'


def own(template, *events):
    entries = [DigestEvent(**asdict(event)) for event in events or [change()]]
    return OwnWording(Route(name="r", template=template), entries, {})


def filled(text, *values):
    return Rendered(text.split("%"), [Value(each, json.dumps(each)) for each in values])


def test_each_target_gets_its_own_words_and_the_pages_text_as_text(user, route, desk, mail):
    subject = "Look: {{ event.current_value }}"
    page = '<p><a href="{{ alert.url }}">{{ event.current_value | e }}</a></p>'
    body = """{"in": "Now {{ event.current_value }}", "out": {{ event.current_value }},
        "encoded": {{ event.current_value | tojson }}, "none": {{ event.currency }},
        "all": [{% for e in events %}{{ e.region }}{{ "," if not loop.last }}{% endfor %}]}"""
    chat = apprise_url(desk, "/hooks/token", "mmost")
    route(
        {
            "name": "plain",
            "to": [mail.url],
            "subject": subject,
            "template": "{{event.current_value}}",
        },
        {"name": "html", "to": [mail.url, chat], "template": page},
        {"name": "hook", "webhook": desk.url("/in"), "secret": "key", "template": body},
    )
    record(user, change("x", LOUD), change("y", "Second", region="Other"))
    user.run("outbox", "--resend")

    plain, rich = mail.mails
    assert plain["Subject"].startswith('Look: "}') and plain["Subject"].endswith("(+1 more)")
    assert plain.get_content().strip().splitlines() == [*LOUD.splitlines(), "", "Second"]
    markup = rich.get_body(["html"]).get_content()
    assert set(re.findall(r"<(\w+)", markup)) == {"div", "p", "a", "br"}
    assert "&lt;script&gt;" in markup and 'href="https://acme.example/pricing"' in markup
    (posted,) = (json.loads(call.body)["text"] for call in desk.log if call.path != "/in")
    assert "Second" in posted and not re.search(r"<p>|@everyone|\*\*|\]\(|^[#/]", posted, re.M)
    whole = {"in": f"Now {LOUD}", "out": LOUD, "encoded": LOUD, "none": None}
    assert bodies(desk, "/in") == [{**whole, "all": ["Headline", "Other"]}]
    (call,) = desk.requests("/in")
    assert (
        hmac.new(b"key", call.body, "sha256").hexdigest() in call.headers["x-sitewatch-signature"]
    )


def test_a_value_cannot_format_or_break_out():
    text = escaping.as_text(filled("**%**\n%%", "a*b", "# x@", "here"), "markdown")
    assert text == "**a\\*b**  \n\u200b# x@\u200bhere"
    assert escaping.as_text(filled("[go](%)", "https://a.example/(_x_)"), "markdown") == (
        "[go](https://a.example/%28_x_%29)"
    )
    link = escaping.as_html(filled('<a href="%" title=%>', "javascript:x", "a onclick=b"))
    assert link == '<a href="#" title=a&#32;onclick&#61;b>'
    for url in ("https://hooks.slack.com/services/x", "https://discord.com/api/webhooks/x"):
        for text in json.loads(escaping.as_json(filled('["%", %]', LOUD, LOUD), url)):
            assert not re.search("@everyone|<!channel", text)


@pytest.mark.parametrize(
    ("template", "mistake"),
    [
        ("a\n{% if event %}", "Line 2: this is not valid Jinja"),
        ("\n{% if 0 %}{{ event.curent_value }}{% endif %}", "Line 2.*mean `current_value`"),
        ("{% for a in alerts %}{{ a.region }}{% endfor %}", "no alert field `region`"),
        ("{{ events | map(attribute='regoin') }}", "mean `region`"),
        ("{{ region }}", "mean `event.region`"),
        ("{% if 0 %}{{ route | uper }}{% endif %}", "mean `upper`"),
        ("{{ route | safe }}", "no filter `safe`"),
        ("{% include '.env' %}", "include"),
        ("{{ route.__class__ }}", "no field `__class__`"),
        ("{{ lipsum.__globals__ }}", "There is no"),
        ("{{ self }}", "no name `self`"),
        ("{{ " + "(" * 5000 + " }}", "nested|not valid"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(template, mistake):
    assert re.search(mistake, mistake_in(template))


def test_checking_runs_nothing_and_every_name_has_a_value():
    assert mistake_in("{{ 9 ** (9 ** 99) }}{{ 'a' | center(99999999999999) }}") is None
    fields = [f"{kind}.{field}" for kind, known in FIELDS.items() for field in known]
    template = "[" + ",".join(f"{{{{ {name} }}}}" for name in (*NAMES, *fields)) + "]"
    assert mistake_in(template) is None
    ((_, body),) = own(template).bodies("")
    assert len(json.loads(body)) == len(NAMES) + len(fields)


def test_a_comma_can_lead_its_item():
    template = '[{% for e in events %}{{ "," if not loop.first }}{{ e.current_value }}{% endfor %}]'
    ((_, body),) = own(template, change("a", ","), change("b", "")).bodies("")
    assert json.loads(body) == [",", ""]


def test_an_edit_cannot_save_a_mistake(tmp_path):
    path = tmp_path / "sitewatch.toml"
    with pytest.raises(ConfigError, match="key `subject`: Line 1"), editing(path) as draft:
        draft.layout.add("route", {"name": "r", "to": ["${URL}"], "subject": "{{ evnt }}"})
    assert not path.exists()


def test_a_mistake_stops_a_run_before_any_request(user, server, route, desk):
    route({"name": "desk", "webhook": desk.url("/in"), "template": "{\n{{ event.prise }}}"})
    for command in ("check", "test-route"):
        assert "route 'desk', key `template`: Line 2" in user.run(command, status=2).err
    assert not server.log and not desk.log


@pytest.mark.parametrize(
    ("template", "reason"),
    [
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "long"),
        ("{% for a in range(99999) %}{{ 'a' * 9999 }}{% endfor %}", "wrote over"),
        ("{{ 'a' * 10 ** 10 }}", "too much memory"),
        ("{{ route['__cla' ~ 'ss__'] }}", "unsafe"),
        ("{{ '{0.__class__}'.format(route) }}", "unsafe"),
        ("{'a': 1}", "valid JSON"),
    ],
)
def test_a_template_is_held_to_its_limits(template, reason, monkeypatch):
    monkeypatch.setattr("sitewatch.notify.sandbox.CPU_SECONDS", 1)
    with pytest.raises(TemplateFailed, match=reason):
        own(template).bodies("")


def test_a_template_that_fails_later_loses_nothing(user, route, desk, mail):
    template = "\n".join(["Up by", "{{ 1 / (event.current_amount or 0) }}"])
    route({"name": "r", "to": [mail.url], "webhook": desk.url("/in"), "template": template})
    record(user, change())
    said = "The template of route 'r' failed and was not used: line 2: division by zero."
    assert said in user.run("outbox", "--resend", status=1).err
    (letter,), (body,) = mail.mails, bodies(desk, "/in")
    assert "Old → New" in letter.get_content() and said in letter.get_content()
    assert body["template_error"] == said and body["events"][0]["current_value"] == "New"
    assert user.json("outbox") == []


def test_a_fault_is_not_told_as_good_news(user, route, mail):
    wording = {"subject": "Back in stock", "template": "Buy {{ event.region }}"}
    route({"name": "r", "to": [mail.url], "availability": ["in_stock"], **wording})
    record(user, change(availability="in_stock"), change(None, "Down", kind="fault"))
    user.run("outbox", "--resend")
    news, fault = mail.mails
    assert (news["Subject"], news.get_content().strip()) == ("Back in stock", "Buy Headline")
    assert "Fault" in fault["Subject"] and "Buy" not in fault.get_content()


def test_a_digest_takes_conditions_and_wording_and_still_names_its_gaps(user, route, mail):
    template = "{% for event in events %}* {{ event.current_value }}\n{% endfor %}"
    route({"name": "r", "when": "digest", "to": [mail.url], "matches": "AI", "template": template})
    record(user, change("a", "AI one"), change("b", "Plain"), change("c", "AI two"))
    user.run("digest", "--send")
    (letter,) = mail.mails
    lines = ["* AI one", "* AI two", "", "Could not be checked: acme (not checked)"]
    assert letter.get_content().strip().splitlines() == lines


def test_a_post_that_arrived_is_not_sent_again(user, route, desk):
    desk["/in"] = lambda call: Reply(status=500 if b"two" in call.body else 200)
    route({"name": "r", "webhook": desk.url("/in"), "template": "[{{ event.current_value }}]"})
    record(user, change("a", "one"), change("b", "two"))
    user.run("outbox", "--resend", status=1)
    desk["/in"] = Reply()
    user.run("outbox", "--resend")
    assert bodies(desk, "/in") == [["one"], ["two"]]


def test_a_body_that_is_too_large_is_halved(user, route, desk):
    desk["/in"] = lambda call: Reply(status=413 if b"," in call.body else 200)
    template = "{{ events | map(attribute='current_value') }}"
    route({"name": "r", "webhook": desk.url("/in"), "template": template})
    record(user, change("a", "one"), change("b", "two"))
    user.run("outbox", "--resend")
    assert bodies(desk, "/in") == [["one"], ["two"]]


def test_a_test_message_says_that_it_is_one(user, route, mail):
    route({"name": "r", "to": [mail.url], "subject": "Now {{ event.current_value }}"})
    user.run("test-route")
    assert mail.mails[0]["Subject"] == "Test: Now $299"


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("slack://T1/B2/C3", "webhook_url"),
        (f"discord://{'1' * 24}/{'t' * 64}", "notify_url"),
        ("tgram://123456789:abc_def/1234", "notify_url"),
    ],
)
def test_a_chat_gets_no_markup_from_the_page(desk, url, address):
    desk.fallback = "ok" if "slack" in url else '{"ok": true}'
    service = Service(url)
    setattr(service._plugin, address, desk.url("/"))
    assert own("Now {{ event.current_value }}", change("a", LOUD)).send(service, "News")
    (call,) = desk.log
    sent = call.body.decode()
    assert "kick" in sent and not re.search(r"@everyone|<!channel|(?<!\\)<script|\]\(|n/kick", sent)


def test_what_has_no_room_is_counted():
    events = [change("a", "word " * 200, region=f"Part {n}") for n in range(70)]
    channel = Channel(markup="markdown", room=2000, subject_room=250)
    body = own("• {{ event.current_value }}", *events).text("News", channel).body
    assert len(body) < 2000 and f"and {70 - body.count('•')} more events" in body
