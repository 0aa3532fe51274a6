"""`replay` judges stored history by today's rules, and changes nothing."""

import random
from itertools import count

from tests.server import Reply
from tests.sites import html, path_of, publish

FRUITS = ["apples", "pears", "plums", "figs", "limes", "dates", "melons", "grapes", "kiwis"]


def replayed(user, *args):
    [site] = user.json("replay", *args)
    return site


def currents(events):
    return [event["current_value"] for event in events]


def live_through(user, server, pages, **keys):
    """A check a day, with the start page showing each body in turn."""
    user.configure(server.url(), crawl=False, **keys)
    for body in pages:
        server["/"] = body if callable(body) else html("Home", body)
        user.check()
        user.wait(days=1)


def shop(tip, price):
    return f"<h2>Cook</h2><p id=tip>Try {tip}.</p><h2>Plan</h2><p id=price>${price}</p>"


def test_a_new_rule_silences_what_it_covers_and_nothing_is_stored_or_fetched(user, server):
    live_through(user, server, [shop("figs", 10), shop("pears", 10), shop("plums", 12)])
    told = user.events()
    same = replayed(user)
    assert (same["kept"], same["silenced"], same["new"], same["versions"]) == (told, [], [], 2)
    user.configure(server.url(), crawl=False, ignore=["#tip"])
    server.log.clear()
    stored = (user.folder / "data" / "sitewatch.db").read_bytes()
    found = replayed(user)
    assert currents(found["kept"]) == ["$12"]
    assert currents(found["silenced"]) == ["Try pears.", "Try plums."]
    assert all("ignore" in event["muted"] for event in found["silenced"])
    assert currents(replayed(user, "--since", "2026-03-04")["silenced"]) == ["Try plums."]
    assert "report 1 event where 3 were reported" in user.run("replay", "acme").out
    assert (user.folder / "data" / "sitewatch.db").read_bytes() == stored
    assert server.log == []


def test_dropping_a_rule_shows_what_it_hid_with_both_times(user, server):
    pages = [shop("figs", 10), shop("figs", 10), shop("pears", 10)]
    live_through(user, server, pages, ignore=["#tip"])
    user.configure(server.url(), crawl=False)
    [event] = replayed(user)["new"]
    assert (event["previous_value"], event["current_value"]) == ("Try figs.", "Try pears.")
    assert event["previous_observed_at"][:10] == "2026-03-03"
    assert event["observed_at"][:10] == "2026-03-04"


def test_an_edit_outside_select_is_found_in_the_latest_capture(user, server):
    live_through(user, server, [shop("figs", 10), shop("pears", 10)], select=["#price"])
    user.configure(server.url(), crawl=False)
    assert currents(replayed(user)["new"]) == ["Try pears."]


def test_min_change_counts_from_the_last_value_that_would_have_been_reported(user, server):
    live_through(user, server, [shop("figs", price) for price in (100, 103, 106, 107)])
    region = {"name": "Plan price", "css": "#price", "kind": "price", "min_change": "5%"}
    user.configure(server.url(), crawl=False, region=[region])
    found = replayed(user, "--since", "2026-03-04")
    assert [(e["region"], e["previous_amount"], e["current_amount"]) for e in found["new"]] == [
        ("Plan price", "100", "106")
    ]
    assert currents(found["silenced"]) == ["$106", "$107"]


def test_a_rule_that_matches_nothing_is_a_fault_and_not_silence(user, server):
    live_through(user, server, [shop("figs", 10), shop("figs", 12)])
    user.configure(server.url(), crawl=False, select=["#nope"])
    found = replayed(user)
    assert [(fault["cause"], fault["count"]) for fault in found["faults"]] == [("region_empty", 2)]
    assert currents(found["silenced"]) == ["$12"]


def test_one_edit_on_many_pages_is_one_event_for_the_site_and_for_each_page(user, server):
    paths = publish(server, "/a", "/b", "/c", "/d", "/e")
    user.configure(server.url())
    user.check()
    for path in paths:
        server[path] = html(path, "<p id=notice>Support is closed on Sundays.</p>")
    user.check()
    [event] = user.events()
    for target in ("acme", server.url("/e")):
        found = replayed(user, target)
        assert (found["kept"], found["silenced"], found["new"]) == ([event], [], [])
    user.configure(server.url(), page=[{"match": "/e", "ignore": ["#notice"]}])
    found = replayed(user, server.url("/e"))
    assert (len(found["silenced"]), found["kept"], found["new"], found["pages"]) == (1, [], [], 1)
    [event] = replayed(user)["new"]
    assert list(map(path_of, event["pages"])) == paths[:4]


def test_a_passage_that_rotated_stays_muted_and_is_reported_where_it_settled(user, server):
    turns = count()

    def rotating(price):
        return lambda _: Reply(html("Home", shop(FRUITS[next(turns)], price)), etag=False)

    calm = [shop("nuts", 12)] * 4
    live_through(user, server, [rotating(10), rotating(10), rotating(12), *calm])
    told = user.events()
    assert currents(told) == ["$12", "Try nuts."]
    found = replayed(user)
    assert (found["kept"], found["silenced"], found["new"]) == (told, [], [])
    assert currents(user.json("diff", server.url(), "2", "3")["changes"]) == ["$12"]
    user.configure(server.url(), crawl=False, ignore=["#tip"])
    assert currents(replayed(user)["silenced"]) == ["Try nuts."]


def test_expired_noise_does_not_come_back_as_news(user, server):
    turns = count()

    def rotating(price):
        return lambda _: Reply(html("Home", shop(FRUITS[next(turns)], price)), etag=False)

    pages = [rotating(10), rotating(10), rotating(12), rotating(12), rotating(12)]
    live_through(user, server, pages, keep_muted="36h")
    assert "2026-03-04" not in {event["observed_at"][:10] for event in user.events("--muted")}
    found = replayed(user)
    assert (currents(found["kept"]), found["silenced"], found["new"]) == (["$12"], [], [])


def test_an_ab_test_and_an_edit_beside_a_rotating_sentence_replay_as_they_were_told(user, server):
    dice = random.Random(3)

    def day(number):
        def page(_):
            tip = f"{dice.choice(FRUITS)}. We open on day {number // 3}"
            return Reply(html("Home", shop(tip, dice.choice([100, 120]))), etag=False)

        return page

    region = {"name": "Plan price", "css": "#price", "kind": "price"}
    live_through(user, server, map(day, range(7)), region=[region])
    told = user.events()
    assert any(" or " in (value or "") for value in currents(told))
    found = replayed(user)
    assert sorted(e["id"] for e in found["kept"]) == sorted(e["id"] for e in told)
    assert found["silenced"] == found["new"] == []
