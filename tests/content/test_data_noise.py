"""In a data file, only firm evidence mutes, and it mutes one field."""

import pytest

from sitewatch import compare
from sitewatch.content.formats.rotation import sift
from sitewatch.content.values import Sighting
from tests.content.pages import compared, page
from tests.content.test_formats import JSON, TEXT, XML, changes, edits

CSV = "text/csv"
BUSTER, MACHINE = "tracking in a URL", "memory address or temporary path"
EARLY, LATE = "2026-03-01T19:30:00Z", "2026-04-12T20:00:00Z"


def reasons(text, old, new, kind):
    result = compare(*(text.replace("@", each).encode() for each in (old, new)), content_type=kind)
    return [change.muted for change in (*result.changes, *result.muted)]


@pytest.mark.parametrize(
    ("kind", "text", "old", "new"),
    [
        (CSV, "id,at,price\n#7,2026-03-01 10:00,@", "$20", "$25"),
        (CSV, "id;at;price\n#7;@;$20", "2026-03-01 10:00", "2026-03-02 11:00"),
        (CSV, "state,at\ncreated,@", "2026-03-01 10:00", "2026-03-02 11:00"),
        (TEXT, "Updated hours: 08:00 to @", "18:00", "12:00"),
        (TEXT, "Updated: @ to 18:00", "08:00", "09:00"),
        (TEXT, "# Doors open @", "2026-03-01 19:00", "2026-03-01 20:00"),
        (TEXT, "# Generated 2026-03-01 10:00:07, @ seats", "20", "25"),
        (TEXT, "Log\n@", "", "Updated 2026-03-01 10:00: the fee is gone"),
        ("text/tab-separated-values", "a\tb\tc\nx\t@", "5\t", "\t5"),
        ("application/yaml", "team:\n  seats: 5\n@sso: true", "  ", ""),
        (XML, '<p>See <a href="@">the fees</a>.</p>', "2025.pdf", "2026.pdf"),
        (JSON, '{"date": "@"}', EARLY, LATE),
        (JSON, '{"date": "@"}', "2026-03-01T23:59:59", "2026-04-01T23:59:59"),
        (JSON, '{"title": "Gig", "timestamp": @}', "1767225600", "1767229200"),
        (JSON, '{"launch": {"timestamp": "@"}}', EARLY, LATE),
        (JSON, '[{"id": 1, "ts": "@"}]', EARLY, LATE),
        (JSON, '{"responseDate": "@"}', EARLY, LATE),
        (JSON, '{"updated": "Open 09:00 to @"}', "17:00", "13:00"),
        (JSON, '{"pageviews": @}', "10000", "25000"),
        (JSON, '{"pageviews": @}', "9999", "999"),
        (JSON, '{"price": 9, "views": @}', "3", "4"),
        (JSON, '{"limits": {"visitors": @}}', "512", "1024"),
        (JSON, '{"pageview_count": @}', "50000", "20000"),
        (JSON, '{"u": "https://v.example/watch?v=@"}', "dQw4w9WgXcQ", "9bZkp7q19f0"),
        (JSON, '{"u": "https://x.example/fees.pdf?v=@"}', "2", "3"),
        (JSON, '{"u": "https://cdn.example/lib/@/lib.min.js"}', "3.6.0", "3.7.1"),
        (JSON, '{"u": "https://x.example/photo-@.jpg"}', "20260301", "20260402"),
        (JSON, '{"flag": @}', "true", '"True"'),
        (TEXT, "The timer's register is at @", "0x40021000", "0x40022000"),
        (TEXT, "Pay to 0x@5474e89094c44da98b954eedeac495271d0f", "6b17", "7a01"),
        (TEXT, "The socket is /tmp/@.sock", "mysql", "maria"),
        (TEXT, "<Job at 0x7f3a2c1d9e@> failed", "50> ran, <Job at 0x7f3a2c1d9e50", "70"),
        (JSON, '{"shares": @}', "1234", "1301"),
        (JSON, '{"stock": @}', "71", "3"),
        (JSON, '{"processing_time": "@ days"}', "3", "30"),
        (JSON, '{"max_token": "@"}', "128k", "32k"),
        (JSON, '{"cost_per_token": "@"}', "1.5e-06", "2.5e-06"),
        (JSON, '[{"session_id": "@"}]', "TALK-101", "TALK-204"),
        (JSON, '{"url": "/read?policy=@"}', "privacy", "refunds"),
        (JSON, '{"url": "/map.png?floor=@"}', "1", "2"),
        (JSON, '{"price_tag": "@"}', "EUR19.99", "EUR29.99"),
        (JSON, '{"release_tag": "@"}', "v1.2.3", "v1.3.0"),
        (JSON, '{"imageTag": "@"}', "3fa9c01", "9b2e7d4"),
        (JSON, '{"annonce": "@"}', "A-17.b", "A-18.b"),
        (JSON, '{"price_per_token": "@"}', "USD0.002", "USD0.004"),
        (JSON, '{"token": "@"}', "USDC.e-v1", "USDT.e-v2"),
        (JSON, '[{"token": "@"}]', "EPjFWdd5AufqSSq", "Es9vMFrzaCERmJf"),
        (JSON, '{"build_id": "@"}', "v1.2.3-rc", "v1.3.0-rc"),
        (JSON, '[{"name": "Pro", "usd": 9, "pageviews": @}]', "1024", "2048"),
        (JSON, '[{"name": "Pro", "pageviews": @}]', "1234", "2345"),
        (JSON, '[{"name": "Pro", "views": @}]', "1024", "2048"),
        (JSON, '[{"name": "Pro", "eur": 9, "views": @}]', "12", "24"),
        (JSON, '{"plans": [{"price": 9, "visitor_count": @}]}', "4999", "999"),
        (JSON, '{"price": 9, "comment_count": @}', "12", "24"),
        (JSON, '{"inventoryLevel": @}', "3", "0"),
        (JSON, '{"priceValidUntil": "@"}', "2026-03-01", "2026-04-01"),
        (JSON, '{"artist": "X", "timestamp": "@"}', EARLY, LATE),
        (JSON, '{"info": {"venue": {}, "ts": @}}', "1767225600", "1767229200"),
        (JSON, '{"u": "https://x.example/buy?token=@"}', "BTC", "ETH"),
        (JSON, '{"u": "/buy?token=@"}', "0x6b175474e89094c4", "0xa0b86991c6218b36"),
        (JSON, '{"u": "/talks?session_id=@"}', "TALK-101", "TALK-204"),
        (JSON, '{"u": "/gig?ts=@"}', EARLY, LATE),
        (JSON, '{"u": "/buy?utm_source=a;seats=@"}', "5", "9"),
        (JSON, '{"u": "/map.png?@"}', "north", "south"),
        (JSON, '{"updated": "1 May 09:00-@"}', "11:00", "12:00"),
        (TEXT, "Updated: 1 May 09:00-@", "17:00", "18:00"),
        (TEXT, "Updated: 1 May 09:00 - @", "11:00", "12:00"),
        (TEXT, "Updated: 1 May 09:00:00-@:00", "11:00", "12:00"),
        (TEXT, "Updated: 1 May @-17:00", "09:00", "10:00"),
        (TEXT, "Updated: 1 May @ doors open", "19:00", "20:00"),
        (XML, "<gig><date>@</date></gig>", EARLY, LATE),
        (XML, '<plans><plan pageviews="@"/></plans>', "512", "1024"),
        (XML, "<rss><channel><item><pubDate>@</pubDate></item></channel></rss>", EARLY, LATE),
    ],
)
def test_news_is_reported(kind, text, old, new):
    assert reasons(text, old, new, kind) == [None]


@pytest.mark.parametrize(
    ("kind", "text", "old", "new", "reason"),
    [
        (
            TEXT,
            "! Last modified: @\nrule",
            "1 Mar 2026 10:00 UTC",
            "2 Mar 2026 9:10 UTC",
            "timestamp",
        ),
        (TEXT, "# Generated by zonegen 2 on @\na", EARLY, LATE, "timestamp"),
        (TEXT, "generated_at: '@'\na: 1", EARLY, LATE, "timestamp"),
        (JSON, '{"meta": {"timestamp": "@"}}', EARLY, LATE, "timestamp"),
        (JSON, '{"time": "@"}', "2026-03-01T10:00:07Z", "2026-03-02T10:01:42Z", "timestamp"),
        (JSON, '[{"name": "A", "updated_at": "@"}]', EARLY, LATE, "timestamp"),
        (JSON, '[{"title": "Post", "views": @}]', "1204", "1377", "counter"),
        (JSON, '{"likeCount": @}', "18", "17", "counter"),
        (JSON, '{"price": 9, "reviewCount": @}', "18", "17", "counter"),
        (JSON, '{"visitor_count": @}', "1204", "1377", "counter"),
        (JSON, '{"inventoryLevel": @}', "7", "3", "counter"),
        (JSON, '{"priceValidUntil": "@"}', "2026-03-01", "2026-03-02", "rolling date"),
        (JSON, '{"data": [], "timestamp": "@"}', EARLY, LATE, "timestamp"),
        (JSON, '{"base": "USD", "timestamp": @}', "1767225607", "1767229242", "timestamp"),
        (TEXT, "# Generated @-05:00\na", "2026-03-01 10:00:07", "2026-03-02 09:00:01", "timestamp"),
        (JSON, '{"ETag": "@"}', "33a64df5", "5d8c72a5", "token"),
        (JSON, '{"odata.etag": "W/@"}', "33a64df5", "5d8c72a5", "token"),
        (JSON, '{"url": "/a?mtm_campaign=@"}', "spring", "autumn", "tracking in a URL"),
        (JSON, '{"u": "https://x.example/a.png?width=600&v=@"}', "17", "18", BUSTER),
        (JSON, '{"u": "https://x.example/logo.@.svg"}', "3fa9c01b", "9b2e7d41", BUSTER),
        (JSON, '{"u": "https://x.example/ui/@/logo.png"}', "5.11.0", "5.12.0", BUSTER),
        (JSON, '{"u": "https://x.example/card?v=@"}', "1767225607", "1767229242", BUSTER),
        (JSON, '[{"url": "/a.png"}, {"url": "/b.png?v=@"}]', "1", "2", BUSTER),
        (TEXT, "<Job object at @> ran", "0x7f3a2c1d9e50", "0x7fb81e40a3d0", MACHINE),
        (TEXT, "Wrote /tmp/@/out.csv", "tmpk2j_x8ab", "tmpq7wzr0cd", MACHINE),
        (JSON, '{"log": "Wrote /tmp/@/a"}', "RtmpAb3xYz", "RtmpQq9LmN", MACHINE),
        (JSON, '{"took": @}', "12", "7", "timing"),
        (JSON, '{"next_cursor": "@"}', "eyJpZCI6MX0=", "eyJpZCI6Mn0=", "token"),
        (JSON, '{"url": "/a?sid=@"}', "9f86d081884c", "60303ae22b99", "tracking in a URL"),
        (
            XML,
            "<rss><channel><title>A</title><pubDate>@</pubDate></channel></rss>",
            "Sun, 01 Mar 2026 10:00:00 +0000",
            "Mon, 02 Mar 2026 10:00:00 GMT",
            "timestamp",
        ),
    ],
)
def test_noise_is_muted(kind, text, old, new, reason):
    assert reasons(text, old, new, kind) == [reason]


@pytest.mark.parametrize(
    ("value", "old", "new"),
    [
        ('"mainEntity": [{"name": "A", "dateModified": "§"}, {"name": "B"}]', EARLY, LATE),
        ('"isPartOf": {"dateUpdated": "§"}', "2026-03-01", "2026-03-02"),
        ('"dateModified": {"@value": "§"}', "2026-03-01", "2026-03-02"),
        ('"publisher": {"logo": {"contentUrl": "https://x.example/l.png?ver=§"}}', "6.1", "6.2"),
        ('"image": ["https://x.example/a.jpg?t=§", "https://x.example/b.jpg"]', "1", "2"),
    ],
)
def test_modification_times_and_cache_busters_in_json_ld_are_muted(value, old, new):
    script = f'<script type="application/ld+json">{{"@type": "WebPage", {value}}}</script>'
    result = compared(*(page(script.replace("§", each)) for each in (old, new)))
    assert (result.verdict, len(result.muted)) == ("unchanged", 1)


def test_an_edit_beside_a_stamp_is_reported():
    before, after = f"Updated {EARLY}: $20", f"Updated {LATE}: $25"
    assert edits(before, after, TEXT) == [("f", before, after)]


@pytest.mark.parametrize(
    ("kind", "text", "old", "new", "amounts"),
    [
        (CSV, "id,seats\n1,@", "20", "30", (None, None)),
        (TEXT, "id,seats\n1,@", "20", "30", (None, None)),
        (CSV, "plan,price,seats\nTeam,$@,500", "20", "30", ("20", "30")),
        (CSV, 'plan,price\nTeam,"$1,@"', "200", "300", ("1200", "1300")),
        (CSV, "id;price\n7;1,@ €", "20", "30", ("1.20", "1.30")),
        (TEXT, "1,@", "20", "30", ("1.20", "1.30")),
    ],
)
def test_no_amount_runs_over_two_cells(kind, text, old, new, amounts):
    (change,) = changes(text.replace("@", old), text.replace("@", new), kind)
    assert (change.previous_amount, change.current_amount) == amounts


@pytest.mark.parametrize("name", ["Team,", ""])
@pytest.mark.parametrize(("price", "reported"), [("$20", 0), ("$25", 1)])
def test_a_rotating_field_does_not_hide_the_rest_of_its_row(name, price, reported):
    before = f"{name}2026-03-01 10:00:07,$20"
    first, second = (f"{name}2026-03-02 10:00:0{n},{price}" for n in (1, 2))
    found, shaky = changes(before, first, CSV), changes(first, second, CSV)
    judged, _ = sift(found, shaky, (), Sighting("", ""), ",")
    assert len(judged) == 1
    assert sum(not change.muted for change in judged) == reported
