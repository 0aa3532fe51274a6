"""Crops of an edit in messages and digests."""

import re
from base64 import b64decode

from sitewatch.content.appearance.screenshot import pixels_of
from tests.desks import apprise_url, bodies, record
from tests.pictures import pictured
from tests.server import Reply


def test_a_chat_gets_the_crop_or_else_the_news_alone(user, route, desk):
    desk["/small"] = lambda request: Reply(status=400 if len(request.body) > 2000 else 200)
    route({"name": "chat", "to": [apprise_url(desk, "/any"), apprise_url(desk, "/small")]})
    record(user, pictured(user))
    record(user, pictured(user, b"not a", b"picture", after="Later"))
    user.run("outbox", "--resend")
    with_crop, broken = bodies(desk, "/any")
    [crop] = with_crop["attachments"]
    assert pixels_of(b64decode(crop["base64"])).width == 640
    assert "Later" in broken["message"] and not broken["attachments"]
    assert [body["message"] for body in bodies(desk, "/small")] == [
        with_crop["message"],
        broken["message"],
    ]


def test_mails_and_the_html_digest_show_the_crop_and_keep_text_as_text(user, route, mail):
    route({"name": "now", "to": [mail.url]}, {"name": "week", "when": "digest", "to": [mail.url]})
    record(user, pictured(user, after="<img src=x> https://elsewhere.example/"))
    user.run("outbox", "--resend")
    user.run("digest", "--send")
    assert len(mail.mails) == 2
    for message in mail.mails:
        [crop] = [part for part in message.walk() if part.get_content_type() == "image/jpeg"]
        body = message.get_body(["html"]).get_content()
        assert re.findall(r'<img[^>]* src="?([^"> ]*)', body) == [f"cid:{crop['Content-ID'][1:-1]}"]
        assert 'href="https://elsewhere' not in body
    assert 'src="data:image/jpeg;base64,' in user.run("digest", "--format", "html").out
    assert ",0 0 640 96," in user.run("export", "events", "--format", "csv").out
