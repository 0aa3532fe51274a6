"""Series and their charts."""

from datetime import timedelta
from itertools import pairwise
from xml.etree import ElementTree

import pytest

from sitewatch.clock import stamp
from sitewatch.config.model import Region, Site
from sitewatch.history.chart import chart
from sitewatch.history.series import Chains, percent
from tests.desks import change
from tests.user import START

URL = "https://acme.example/pricing"
SITE = Site(name="acme", url="https://acme.example/", regions=(Region(name="Named", css="p"),))


def edits(values, days=1, **fields):
    return [
        change(
            str(before),
            str(after),
            id=f"{values[0]}-{n}",
            observed_at=stamp(START + timedelta(days=days * n)),
            **({"previous_amount": str(before), "current_amount": str(after)} if amounts else {}),
            **fields,
        )
        for amounts in [not isinstance(values[0], str)]
        for n, (before, after) in enumerate(pairwise(values))
    ]


@pytest.mark.parametrize(
    ("values", "days", "trend"),
    [
        ([1, 2], 1, None),
        ([249, 259, 279, 299], 7, "third rise in 30 days"),
        ([9, 10, 8], 1, "second change in 30 days"),
        ([9, 8, 7, 6], 20, "second fall in 30 days"),
        ([1, 2, 3, 4], 90, "third rise in a row"),
        (["a", "b", "a"], 1, "second change in 30 days"),
        (list(range(23)), 1, "22nd rise in 30 days"),
        (list(range(99)), 0.1, "at least the 29th rise in 30 days"),
    ],
)
def test_a_series_says_how_a_value_keeps_moving(values, days, trend):
    events = edits(values, days)
    assert Chains(events).up_to(events[-1]).trend == trend


def test_two_prices_in_one_region_keep_their_own_series():
    events = sorted(edits([10, 20, 30]) + edits([20, 40, 50]), key=lambda e: e.observed_at)
    found = [[point.amount for point in series.points] for series in Chains(events).latest()]
    assert sorted(found) == [["10", "20", "30"], ["20", "40", "50"]]


@pytest.mark.parametrize(
    ("values", "size"),
    [([249, 299], "+20%"), ([1000, 996], "−0.4%"), ([0, 5], None), (["a", "b"], None)],
)
def test_a_move_has_a_size_when_it_can(values, size):
    assert percent(edits(values)[0]) == size


def test_a_chart_has_a_dot_per_value_and_keeps_its_name_as_text():
    (series,) = Chains(edits([5, 7, 6], region='"><script>')).latest()
    picture = ElementTree.fromstring(chart(series))
    heights = [int(dot.get("cy")) for dot in picture.iter("circle")]
    assert heights[1] < heights[2] < heights[0]
    assert picture.get("aria-label") == '"><script>: 5, 7, 6'


def test_a_chart_labels_every_value_that_has_room_and_always_its_extremes():
    def labels(values):
        (series,) = Chains(edits(values, previous_observed_at=stamp(START - timedelta(1)))).latest()
        return [text.text for text in ElementTree.fromstring(chart(series)).findall("text")]

    assert sorted(labels([249, 259, 279, 299])) == ["249", "259", "279", "299"]
    crowded = labels([*range(1100, 1114), 1900, 1001, *range(1114, 1128)])
    assert {"1,100", "1,900", "1,001", "1,127"} <= set(crowded)
    assert len(crowded) < 25


def test_a_chart_takes_a_number_that_no_float_holds():
    (series,) = Chains(edits([5, 10**400, 6])).latest()
    assert chart(series).count("<circle") == 3
