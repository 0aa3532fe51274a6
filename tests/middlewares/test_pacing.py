"""Each host has one pace, and no host waits for another."""

import threading
from datetime import UTC, datetime, timedelta
from time import monotonic

import pytest

from sitewatch.middlewares.pace import GIVE_UP_AFTER, Pace, seconds_asked
from sitewatch.middlewares.retries import back_off
from tests.server import Reply, in_turn

NOW = datetime(2026, 1, 6, 10, tzinfo=UTC)


def pages(count):
    return [f"/{n}" for n in range(count)]


def test_sites_on_one_host_share_the_longest_delay(run, web):
    run.site(web.url("/slow"), delay=0.1)
    started = monotonic()
    run.site(web.url("/fast")).fetch_all(pages(4))
    assert all(r.at - started >= 0.1 * n for n, r in enumerate(web.log))


def test_crawl_delay_is_obeyed_and_is_no_part_of_the_timeout(run, web):
    web["/robots.txt"], web.fallback = "User-agent: *\nCrawl-delay: 0.6", "Page"
    started = monotonic()
    answers = run.site(web.url(), timeout=2).fetch_all(pages(4))
    assert [answer.status for answer in answers] == [200] * 4
    assert all(r.at - started >= 0.6 * n for n, r in enumerate(web.log))


def test_sites_on_one_host_share_the_lowest_concurrency(run, web):
    room, pair = threading.Semaphore(2), threading.Barrier(2, timeout=10)

    def in_pairs(request):
        if not room.acquire(blocking=False):
            return Reply(status=500)
        pair.wait()
        room.release()
        return Reply(pause=0.02)

    web["/robots.txt"], web.fallback = "", in_pairs
    run.site(web.url(), concurrency=2)
    answers = run.site(web.url(), concurrency=8).fetch_all(pages(8))
    assert [answer.status for answer in answers] == [200] * 8


def test_a_hanging_host_delays_no_other(run, web, serve):
    other = serve()
    web["/robots.txt"], web.fallback, other["/"] = "", Reply(hang=True), "Fine"
    stuck = run.site(web.url(), timeout=3600)
    fetches = [stuck.begin(path) for path in pages(40)]
    assert run.site(other.url()).fetch().body == b"Fine"
    assert all(fetch.cancel() for fetch in fetches)


def test_retry_after_holds_back_the_whole_host(run, web):
    web["/"] = in_turn(Reply(status=429, headers={"Retry-After": "2"}), "Fine")
    assert run.site(web.url()).fetch().cause == "rate_limited"
    assert run.site(web.url(), timeout=1.8).fetch("/other").status == 404
    assert web.log[-1].at - web.log[-2].at >= 2


def test_waits_that_lead_to_nothing_add_up_to_a_hold(run, web):
    asks = (Reply(status=429, headers={"Retry-After": seconds}) for seconds in ("1", "300"))
    web["/"] = in_turn(*asks)
    assert "not to be visited" in run.site(web.url(), retries=1).fetch().message
    assert list(run.environment.holds) == [f"127.0.0.1:{web.port}"]


@pytest.mark.parametrize("status", [429, 503])
def test_over_five_minutes_is_a_hold_that_later_runs_obey(new_run, web, status):
    web["/"] = Reply(status=status, headers={"Retry-After": "301"})
    run = new_run(clock=lambda: NOW)
    first, *others = run.site(web.url(), retries=2, concurrency=1).fetch_all(["/", "/a", "/b"])
    assert (first.cause, first.status, first.sent) == ("rate_limited", status, True)
    assert {(failure.cause, failure.sent) for failure in others} == {("rate_limited", False)}
    holds = run.environment.holds
    assert holds == {f"127.0.0.1:{web.port}": NOW + timedelta(seconds=301)}

    soon = new_run(holds=holds, clock=lambda: NOW + timedelta(seconds=300)).site(web.url())
    assert soon.robots().cause == soon.fetch("/a").cause == "rate_limited"
    assert web.paths() == ["/robots.txt", "/"]

    later = new_run(holds=holds, clock=lambda: NOW + timedelta(seconds=302))
    assert later.site(web.url()).fetch("/a").status == 404


@pytest.mark.parametrize(
    ("asked", "date", "seconds"),
    [
        ("120", "", 120),
        (" 1.5 ", "", 1.5),
        ("9" * 400, "", 7 * 24 * 3600),
        ("Tue, 06 Jan 2026 10:02:00 GMT", "", 120),
        ("Tue Jan  6 10:02:00 2026", "", 120),
        ("Tue, 06 Jan 2026 15:02:00 GMT", "Tue, 06 Jan 2026 15:00:00 GMT", 120),
        ("Tue, 06 Jan 2026 09:00:00 GMT", "", 0),
        ("-5", "", 0),
        ("soon", "", 0),
    ],
    ids=lambda value: str(value)[:30],
)
def test_retry_after_is_seconds_or_a_date(asked, date, seconds):
    assert seconds_asked(asked, date, NOW) == seconds


def test_a_struggling_host_gets_longer_gaps_until_it_recovers():
    pace = Pace("acme.example", {}, lambda: NOW)
    pace.limit(0.1)
    gaps = []
    for note in [pace.note_unserved] * 6 + [pace.note_served] * 10:
        note()
        gaps.append(round(pace.gap, 3))
    assert gaps[:6] == [0.2, 0.4, 0.8, 1.6, 3.2, 3.2]
    assert gaps[6:] == sorted(gaps[6:], reverse=True) and gaps[-1] == 0.1


def test_overload_slows_the_requests_down(site, web):
    web["/"] = Reply(status=503)
    for _ in range(5):
        site.fetch()
    assert web.log[-1].at - web.log[1].at > 0.2


def test_retries_back_off_unless_there_is_no_delay():
    assert [back_off(0.1, retry) for retry in range(7)] == [0.5, 1, 2, 4, 8, 10, 10]
    assert back_off(0, 3) == 0


@pytest.fixture
def no_slowdown(monkeypatch):
    monkeypatch.setattr("sitewatch.middlewares.pace.MAX_SLOWDOWN_SECONDS", 0)


@pytest.mark.parametrize(
    ("reply", "cause"), [(Reply(hang=True), "timeout"), (Reply(status=503), "http_error")]
)
def test_a_host_that_serves_nothing_any_more_is_left_alone(run, web, no_slowdown, reply, cause):
    web["/"] = in_turn("Home", reply)
    run.site(web.url()).fetch()
    site = run.site(web.url(), timeout=0.3 if reply.hang else 30, retries=2, concurrency=8)
    web.fallback = reply
    failures = site.fetch_all(pages(1000))
    assert {failure.cause for failure in failures} == {cause}
    assert len(web.log) < 3 * GIVE_UP_AFTER
    assert not failures[-1].sent and "Not tried" in failures[-1].message


def test_a_run_of_bad_pages_costs_no_good_one(site, web, no_slowdown):
    web["/"] = web["/good"] = "Fine"
    site.fetch()
    web.fallback = Reply(status=503)
    assert all(site.fetch(path).sent for path in pages(2 * GIVE_UP_AFTER))
    assert site.fetch("/good").body == b"Fine"
