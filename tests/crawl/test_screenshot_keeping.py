"""Which screenshots are taken and kept, with drawn ones in place of a browser's."""

import asyncio
from io import BytesIO

import pytest
from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.crawl import screenshots
from sitewatch.sitewide.outcome import Outcome
from sitewatch.store import pages
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging
from tests.pictures import band, block, page
from tests.sites import html


@pytest.fixture
def staging(user, server):
    """Of a site that has been checked without screenshots."""
    server["/"], server["/a"] = html("Home", links=["/a"]), html("A")
    user.configure(server.url())
    user.check()
    with Store(user.folder / "data") as store:
        yield Staging(store, "acme")


def checked(staging, at, colour="white", lost=()):
    """The outcome of a run that checks only one page, whose baseline it stores."""
    stored, drawn = list(pages.watched(staging.store, "acme"))[at], page(block("Acme", colour))

    async def fetch(shot, **_):
        drawn.pixels.save(png := BytesIO(), "PNG")
        shot.png, shot.layout = png.getvalue(), replace(drawn.layout, lost=frozenset(lost))

    outcome = Outcome(
        key=stored.key, url=stored.url, at="", result="unchanged", baseline=stored.baseline
    )
    run = screenshots.Screenshots(staging)
    outcome = asyncio.run(run.added(stored, PageRules(screenshots=True), outcome, fetch))
    pages.save(staging.store, replace(stored, baseline=outcome.baseline))
    return outcome


def test_the_limit_counts_the_pages_of_earlier_runs(staging, monkeypatch):
    monkeypatch.setattr(screenshots, "MAX_PAGES", 1)
    first, second = (checked(staging, at).baseline for at in (0, 1))
    assert first.screenshot and not second.screenshot
    assert "Choose them with `screenshots`" in second.gaps[0]
    assert checked(staging, 0, "red").look.areas == (band(0),)


def test_an_earlier_outage_that_changed_nothing_hides_no_change_of_look(staging):
    checked(staging, 0, lost=["/pixel.gif"])
    assert not checked(staging, 0).looks_different
    assert checked(staging, 0, "red").looks_different
    assert not checked(staging, 0, "red", lost=["/pixel.gif"]).looks_different
    assert checked(staging, 0, "blue", lost=["/pixel.gif"]).looks_different
