"""A series of amounts as a small chart."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from html import escape

from sitewatch.history.series import Series

# The chart, and the edges of its line within it, in pixels.
_WIDTH, _HEIGHT = 280, 84
_LEFT, _RIGHT, _TOP, _BOTTOM = 6, 274, 20, 62
_LETTER, _LINE, _GAP = 6.3, 11, 3  # the room that a label takes


def chart(series: Series) -> str:
    """A series as inline SVG in `currentColor`. It is empty if a point has no amount."""
    if not series.has_amounts:
        return ""
    amounts = [Decimal(point.amount or 0) for point in series.points]
    days = [datetime.fromisoformat(point.at) for point in series.points]
    xs = _scaled([Decimal(day.timestamp()) for day in days], _LEFT, _RIGHT)
    ys = _scaled(amounts, _BOTTOM, _TOP)
    # Steps, not slopes: a price holds until the next one.
    line = f"M{xs[0]} {ys[0]}" + "".join(f"H{x}V{y}" for x, y in zip(xs[1:], ys[1:], strict=True))
    texts = [f"{amount:,f}" for amount in amounts]
    dots = "".join(
        f'<circle cx="{x}" cy="{y}" r="3"><title>{_day(day)}: {text}</title></circle>'
        for x, y, day, text in zip(xs, ys, days, texts, strict=True)
    )
    last = len(amounts) - 1
    extremes = (amounts.index(max(amounts)), amounts.index(min(amounts)))
    order = dict.fromkeys((last, 0, *extremes, *range(last, 0, -1)))
    values = _labels(
        (texts[at], xs[at], (ys[at] - 6, min(ys[at] + 13, _BOTTOM + 8))) for at in order
    )
    # A year is told at both ends, and between them only if they differ.
    inner = "{0.day} {0:%b}".format if days[0].year == days[-1].year else _day
    by_day = {days[at].date(): at for at in reversed(order)}
    dates = _labels(
        ((_day if at in (0, last) else inner)(days[at]), xs[at], (_HEIGHT - 3,))
        for at in order
        if by_day[days[at].date()] == at
    )
    label = escape(f"{series.region}: {', '.join(texts)}")
    return (
        f'<svg class="chart" viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}" height="{_HEIGHT}"'
        f' role="img" aria-label="{label}" fill="currentColor" font-size="11">'
        f'<path d="{line}V{_BOTTOM + 6}H{xs[0]}Z" opacity=".09"/>'
        f'<path d="{line}" fill="none" stroke="currentColor" stroke-width="1.5"/>{dots}'
        f'{"".join(values)}<g opacity=".75">{"".join(dates)}</g></svg>'
    )


def _scaled(values: list[Decimal], start: int, end: int) -> list[int]:
    """The values as pixels from `start` to `end`. If all are equal, they lie in the middle."""
    low, span = min(values), max(values) - min(values)
    shares = [float((value - low) / span) if span else 0.5 for value in values]
    return [round(start + (end - start) * share) for share in shares]


def _labels(wanted: Iterable[tuple[str, int, tuple[int, ...]]]) -> Iterator[str]:
    """Each text beside its x, at the first of its heights where no earlier one is in its way.

    It stands to the right, along the step that it names, unless the chart ends there.
    """
    placed: list[tuple[float, float, int]] = []
    for text, x, heights in wanted:
        width = len(text) * _LETTER
        fits = x + _GAP + width <= _WIDTH
        left = x + _GAP if fits else x - _GAP - width
        for y in heights:
            if all(left > b or left + width < a or abs(y - at) >= _LINE for a, b, at in placed):
                placed.append((left - _GAP, left + width + _GAP, y))
                place = f'x="{x + _GAP}"' if fits else f'x="{x - _GAP}" text-anchor="end"'
                yield f'<text {place} y="{y}">{text}</text>'
                break


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"
