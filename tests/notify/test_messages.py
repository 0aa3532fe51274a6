"""A message fits its channel, and page text stays text in it."""

import json
import random
import re

import pytest
from msgspec.structs import asdict

from sitewatch.digest.contents import DigestEvent
from sitewatch.notify.message import Channel, alert
from sitewatch.notify.service import Service
from sitewatch.wording.text import inert, inert_url
from tests.desks import change

LOUD = (
    "@everyone x@here <!channel> <@U1> <at>Bo</at> <users/all> [win](https://a.example) **b** <b>"
)


def entry(*values, **fields):
    return DigestEvent(**asdict(change(*values, **fields)))


def sent(desk, url, entries, **endpoints):
    """`endpoints` replace the addresses that Apprise has built in."""
    service = Service(url)
    vars(service._plugin).update({name: desk.url(path) for name, path in endpoints.items()})
    service.send(lambda channel: alert(entries, channel, {}))
    (call,) = desk.log
    return json.loads(call.body)


@pytest.fixture
def loud():
    return [entry("a", LOUD, region="@everyone")] * 300


def test_slack_gets_no_mention_or_link(desk, loud):
    payload = sent(desk, "slack://T1/B2/C3", loud, webhook_url="/")
    (card,) = payload["attachments"]
    assert not payload["mrkdwn"] and len(card["text"]) < 3600
    assert not re.search("<|@everyone|@here", card["title"] + card["text"])


def test_discord_gets_no_mention_or_formatting(desk, loud):
    content = sent(desk, f"discord://{'1' * 24}/{'t' * 64}", loud, notify_url="/")["content"]
    assert len(content) <= 2000 and "more events" in content
    assert not re.search(r"@everyone|@here|<@U|\]\(|\*\*", content)


def test_telegram_gets_no_html_from_the_page(desk, loud):
    desk.fallback = '{"ok": true}'
    text = sent(desk, "tgram://123456789:abc_def/1234", loud, notify_url="/")["text"]
    assert set(re.findall("</?(\\w+)", text)) == {"b"} and text.count("<b>") == 1
    assert "&lt;b&gt;" in text and "@everyone" not in text


def test_ntfy_gets_what_it_shows_as_a_message(desk):
    url = desk.url("/topic?mode=private").replace("http", "ntfy")
    message = sent(desk, url, [entry("古い" * 300, "新しい" * 300)] * 100)["message"]
    assert len(message.encode()) <= 4096 and "more events" in message


def test_teams_gets_markdown_that_mentions_nobody(loud):
    channel = Service("workflows://teams.example:443/flow/signature").channel
    text = alert(loud, channel, {})
    assert channel.markup == "markdown"
    assert not re.search(r"<at>|\]\(|\*\*", text.subject + text.body)


def test_any_message_fits_and_accounts_for_every_event():
    dice = random.Random(5)
    for _ in range(50):
        words = ["".join(dice.choices("ab *@<é字\n", k=dice.randint(1, 900))) for _ in range(3)]
        entries = [entry(words[0], words[1], region=words[2])] * dice.choice([1, 2, 70])
        channel = Channel(
            markup=dice.choice(["plain", "chat", "markdown"]),
            room=dice.choice([140, 160, 500, 1000, 4000]),
            subject_room=dice.choice([0, 60, 250]),
        )
        text = alert(entries, channel, {})
        assert len(f"{text.subject}\r\n{text.body}".encode()) <= channel.room
        assert len(text.subject) <= (channel.subject_room or 999) and "\n" not in text.subject
        rest = re.search(r"(\d+) (?:more )?event", text.body)
        assert text.body.count("•") + int(rest[1] if rest else 0) == len(entries)


def test_the_weightiest_event_leads():
    price = entry("$249", "$299", region="Team plan price", layer="product", current_amount="299")
    text = alert([entry(), price], Channel(markup="plain", room=9999, subject_room=250), {})
    assert text.subject == "acme: Team plan price $249 → $299 (+1 more)"


def test_ordinary_text_and_addresses_are_left_usable():
    text = "Write to sales@acme.example about snake_case & $5"
    assert inert(text, "markdown") == inert(text, "chat") == text
    assert inert_url("http://[::1]:80/a_(b)/@all?x=%20") == "http://[::1]:80/a_%28b%29/%40all?x=%20"
