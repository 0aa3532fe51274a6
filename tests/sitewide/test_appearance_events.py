"""A run's changes of look as events."""

from sitewatch.content.values import Sighting
from sitewatch.sitewide.appearance import with_appearance
from sitewatch.sitewide.outcome import Look, Outcome
from sitewatch.sitewide.state import Baseline
from sitewatch.vocabulary import Area
from tests.desks import change

AT = "2026-03-03T07:00:00.000Z"


def restyled(path, styles=(), images=(), **more):
    baseline = Baseline(
        source_url=path,
        screenshot=f"new {path}",
        **dict.fromkeys(("capture", "content_type", "fingerprint", "digest", "text_digest"), "x"),
        **dict.fromkeys(("taken_at", "read_at", "confirmed_at"), AT),
        section_count=1,
        text_length=1,
    )
    look = Look(
        previous_ref=f"old {path}",
        previous=Sighting("x", AT),
        areas=(Area(0, 0, 1280, 80),),
        size=(1280, 800),
        styles=frozenset(styles),
        images=frozenset(images),
        **more,
    )
    return Outcome(key=path, url=path, at=AT, result="content", baseline=baseline, look=look)


def told(*outcomes, events=()):
    return [e for e in with_appearance(events, outcomes, "acme", "1", "/home") if not e.muted]


def test_a_shared_change_is_one_event_and_a_pages_own_picture_another():
    shared, own, apart = told(
        restyled("/a", ["header", "table"]),
        restyled("/b", ["header"], ["hero"]),
        restyled("/c", ["font"]),
        restyled("/d", ["header"], is_unstable=True),
        restyled("/home", ["header"]),
    )
    assert (shared.source_url, shared.pages) == ("/home", ("/home", "/a", "/b"))
    assert shared.current_value == "The look changed in 1 area, 10% of the page"
    assert [(e.source_url, e.pages) for e in (own, apart)] == [("/b", None), ("/c", None)]


def test_a_redesign_carries_the_start_pages_pair_and_explains_the_new_look():
    redesign = change(kind="redesigned", id="r")
    [event] = told(restyled("/a", ["x"]), restyled("/home", ["y"]), events=[redesign])
    assert (event.previous_screenshot_ref, event.screenshot_ref) == ("old /home", "new /home")
