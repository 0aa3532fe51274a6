"""A series of amounts as a small picture."""

from datetime import datetime
from decimal import Decimal
from html import escape

from sitewatch.history.series import Series

_WIDTH, _HEIGHT = 280, 84
_LEFT, _RIGHT, _TOP, _BOTTOM = 6, 274, 20, 62


def chart(series: Series) -> str:
    """Inline SVG in `currentColor`, without styles or scripts. Empty if a point has no amount."""
    if not series.has_amounts:
        return ""
    amounts = [Decimal(point.amount or 0) for point in series.points]
    days = [datetime.fromisoformat(point.at) for point in series.points]
    xs = _spread([Decimal(day.timestamp()) for day in days], _LEFT, _RIGHT)
    ys = _spread(amounts, _BOTTOM, _TOP)
    # Steps, not slopes: a price holds until the next one.
    line = f"M{xs[0]} {ys[0]}" + "".join(f"H{x}V{y}" for x, y in zip(xs[1:], ys[1:], strict=True))
    dots = "".join(f'<circle cx="{x}" cy="{y}" r="3"/>' for x, y in zip(xs, ys, strict=True))
    label = escape(f"{series.region}: {', '.join(f'{amount:,f}' for amount in amounts)}")
    return (
        f'<svg class="chart" viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}" height="{_HEIGHT}"'
        f' role="img" aria-label="{label}" fill="currentColor" font-size="11">'
        f'<path d="{line}V{_BOTTOM + 6}H{xs[0]}Z" opacity=".09"/>'
        f'<path d="{line}" fill="none" stroke="currentColor" stroke-width="1.5"/>{dots}'
        f"{_ends(f'{amounts[0]:,f}', ys[0] - 8, f'{amounts[-1]:,f}', ys[-1] - 8)}"
        f'<g opacity=".75">{_ends(_day(days[0]), _HEIGHT - 3, _day(days[-1]), _HEIGHT - 3)}</g>'
        "</svg>"
    )


def _spread(values: list[Decimal], start: int, end: int) -> list[int]:
    low, span = min(values), max(values) - min(values)
    shares = [float((value - low) / span) if span else 0.5 for value in values]
    return [round(start + (end - start) * share) for share in shares]


def _ends(left: str, left_y: int, right: str, right_y: int) -> str:
    return (
        f'<text x="{_LEFT - 3}" y="{left_y}">{left}</text>'
        f'<text x="{_RIGHT + 3}" y="{right_y}" text-anchor="end">{right}</text>'
    )


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"
