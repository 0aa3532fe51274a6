"""Who gets which events, and in what form."""

import hmac
import sys

import pytest

from sitewatch.config.model import Config, Route, Site
from tests.desks import PRICE, apprise_url, bodies, change, passing, pricing, record, values
from tests.server import Reply
from tests.sites import html


def test_a_price_move_reaches_a_mailbox_and_a_signed_webhook(user, server, route, desk, mail):
    user.env["KEY"] = "s3cret"
    hook = {"name": "shop", "layers": ["product"], "webhook": desk.url("/in"), "secret": "${KEY}"}
    route(hook, {"name": "boss", "to": [mail.url]}, region=[PRICE])
    server["/"] = pricing("$249")
    user.check()
    assert not desk.log and not mail.mails
    server["/"] = pricing("$299", "Honest reports for everyone.")
    report = user.check()

    (call,) = desk.log
    price = [event for event in report["events"] if event["layer"] == "product"]
    assert bodies(desk, "/in") == [{"events": price}]
    signature = hmac.new(b"s3cret", call.body, "sha256").hexdigest()
    assert call.headers["x-sitewatch-signature"] == f"sha256={signature}"
    (letter,) = mail.mails
    assert letter["Subject"] == "acme: Team plan price $249 → $299 (+1 more)"
    for text in (
        "+20%",
        "our own Team price",
        "Honest",
        server.url(),
        price[0]["evidence_ref"][:12],
    ):
        assert letter.get_content().count(text) == 1
    assert "sitewatch evidence" not in letter.get_content()


def test_several_sites_and_routes_give_one_message_per_target(user, new_server, desk):
    servers = {name: new_server() for name in ("acme", "bolt")}
    user.env["SAME"] = desk.url("/in")
    user.write_config(
        {
            "site": [{"name": n, "url": s.url(), "crawl": False} for n, s in servers.items()],
            "route": [
                {"name": "all", "webhook": desk.url("/in")},
                {"name": "acme", "sites": ["acme"], "webhook": "${SAME}"},
            ],
        }
    )
    for text in ("Fast reports.", "Honest reports."):
        for server in servers.values():
            server["/"] = html("Home", f"<h2>Why</h2><p>{text}</p>")
        user.check()
    (body,) = bodies(desk, "/in")
    assert sorted(event["site"] for event in body["events"]) == ["acme", "bolt"]


@pytest.mark.parametrize(
    ("filters", "passes"),
    [
        ({}, True),
        ({"sites": ("acme",), "tags": ("other", "Rival")}, True),
        ({"sites": ("bolt",)}, False),
        ({"tags": ("own",)}, False),
        ({"regions": ("headline",), "kinds": ("changed", "added")}, True),
        ({"regions": ("Head",)}, False),
        ({"priorities": ("high", "normal")}, True),
        ({"priorities": ("high",)}, False),
        ({"aspects": ("link", "state")}, False),
        ({"layers": ("message",), "kinds": ("fault",)}, False),
    ],
)
def test_an_event_passes_every_filter_by_any_of_its_values(filters, passes, tmp_path):
    site = Site(name="acme", url="https://acme.example/", tags=("rival",))
    config = Config(path=tmp_path / "c.toml", sites=(site,), routes=(Route(name="r", **filters),))
    assert bool(passing(config, [change()])) == passes


def test_five_thousand_events_are_one_message_per_target(user, route, desk, mail):
    chat = apprise_url(desk, "/hooks/token", "mmost")
    route({"name": "all", "to": [mail.url, chat], "webhook": desk.url("/in")})
    record(user, *(change(after=f"Text {n}", region=f"Receipt {n}") for n in range(5000)))
    user.run("outbox", "--resend")
    assert [len(call) for call in values(desk, "/in")] == [5000]
    (letter,) = mail.mails
    assert letter["Subject"].endswith("(+4,999 more)")
    assert "…and 4,950 more events" in letter.get_content()
    (post,) = (call for call in desk.log if call.path != "/in")
    (text,) = (body["text"] for body in bodies(desk, post.path))
    assert len(text) <= 16_383 and f"and {5000 - text.count('•'):,} more events" in text


def test_a_page_cannot_add_a_header_to_a_mail(user, route, mail):
    route({"name": "boss", "to": [mail.url]})
    encoded_break = "=?utf-8?q?x=0D=0ABcc:_a@b?="
    record(user, change("x", encoded_break, region="Title\r\nBcc: thief@example.org"))
    user.run("outbox", "--resend")
    (letter,) = mail.mails
    assert "Bcc" not in letter and "\n" not in letter["Subject"]
    assert "Bcc: thief@example.org" in letter["Subject"]


def test_a_test_message_says_which_targets_took_it(user, route, desk, mail):
    desk["/down"] = Reply(status=404)
    route(
        {"name": "good", "to": [mail.url], "webhook": desk.url("/in")},
        {"name": "bad", "webhook": desk.url("/down")},
    )
    done = user.run("test-route", status=1)
    assert done.out.count("Sent a test message to route 'good'") == 2
    assert "route 'bad' (webhook): it answered HTTP 404" in done.err
    assert bodies(desk, "/in")[0]["test"] is True and "test" in mail.mails[0]["Subject"]
    assert user.json("outbox") == []
    assert "Its routes: good, bad" in user.run("test-route", "god", status=2).err


@pytest.mark.parametrize(
    ("target", "error"),
    [
        ({"to": ["${MISSING}"]}, "${MISSING} has no value"),
        ({"to": ["${ODD}"]}, "Apprise cannot use its URL"),
        ({"webhook": "${ODD}"}, "must start with http"),
    ],
)
def test_an_unusable_target_stops_a_run_before_any_request(user, server, route, target, error):
    user.env["ODD"] = "slak://hunter2"
    route({"name": "desk", **target})
    done = user.run("check", status=2)
    assert error in done.err and "hunter2" not in done.err and not server.log


def test_a_run_with_nothing_to_send_loads_no_sender(user, server, route, desk):
    server["/"] = html("Home")
    route({"name": "desk", "to": [apprise_url(desk, "/in")], "webhook": desk.url("/in")})
    user.now = user.now.replace(year=2999)  # so that nothing is due on the real clock
    user.check()
    done = user.program(sys.executable, "-X", "importtime", "-m", "sitewatch", "check", "--due")
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "sitewatch.notify.delivery" in loaded
    assert not loaded & {"apprise", "jinja2", "sitewatch.notify.dispatch"}
