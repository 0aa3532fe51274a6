"""One small picture of an edit, before and after, for a message or a digest."""

from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from sitewatch.content.appearance import areas
from sitewatch.content.appearance.screenshot import corners, pixels_of, size_of
from sitewatch.vocabulary import Area

MAX_BYTES = 150_000

_WIDEST = 720  # pixels: as wide as a mail
# Of the page, so that an edit has its surroundings and can still be read on a phone.
_NARROWEST, _LOWEST = 520, 200
_TALLEST = 800  # of the page: one screen
_MARGIN = 40  # around the areas
_CAPTION = 34  # pixels high
_QUALITIES = (85, 65, 45, 25)
_BEFORE, _AFTER, _NOW = ("Before", "#b42318"), ("After", "#157f3c"), ("Now", "#157f3c")
_PAPER, _LINE = "#f4f5f7", "#c9ced6"


class Side(NamedTuple):
    file: bytes
    areas: tuple[Area, ...]


def crop(sides: Sequence[Side]) -> bytes:
    """A JPEG of at most `MAX_BYTES`, of a screenshot and any before it, with the areas outlined."""
    captions = (_BEFORE, _AFTER) if sides[1:] else (_NOW,)
    panels = [
        _panel(pixels_of(side.file), window, side.areas, *caption)
        for side, window, caption in zip(sides, windows(sides), captions, strict=True)
    ]
    sheet = Image.new("RGB", (panels[0].width, sum(panel.height for panel in panels)), _PAPER)
    sheet.paste(panels[0])
    sheet.paste(panels[-1], (0, sheet.height - panels[-1].height))
    while True:
        for quality in _QUALITIES:
            file = BytesIO()
            sheet.save(file, "JPEG", quality=quality, subsampling="4:4:4")
            if file.tell() <= MAX_BYTES:
                return file.getvalue()
        sheet = sheet.reduce(2)


def windows(sides: Sequence[Side]) -> list[Area]:
    """The part of each screenshot that shows its first areas, all of one size.

    A side without areas shows the same part as the other. With none at all, that is the top.
    """
    others = next((side.areas for side in sides if side.areas), ())
    pages = [Area(0, 0, *size_of(side.file)) for side in sides]
    spans = [_span(side.areas or others, pages[0].width) for side in sides]
    width = max([_NARROWEST, *(span.width for span in spans)])
    height = max([_LOWEST, *(span.height for span in spans)])
    return [_around(span, width, height, page) for span, page in zip(spans, pages, strict=True)]


def _span(changed: Sequence[Area], page_width: int) -> Area:
    """Around the areas that lie within a screen of the first."""
    if not changed:
        return Area(0, 0, page_width, _TALLEST)
    top = changed[0].y
    near = [corners(area) for area in changed if area.y < top + _TALLEST - 2 * _MARGIN]
    left, right, bottom = min(c[0] for c in near), max(c[2] for c in near), max(c[3] for c in near)
    span = areas.grown(Area(left, top, right - left, bottom - top), _MARGIN)
    return span._replace(width=min(span.width, page_width), height=min(span.height, _TALLEST))


def _around(span: Area, width: int, height: int, page: Area) -> Area:
    """An area of this size with the span in its middle, moved onto the screenshot."""
    width, height = min(width, page.width), min(height, page.height)
    left, top = span.x - (width - span.width) // 2, span.y - (height - span.height) // 2
    left, top = min(left, page.width - width), min(top, page.height - height)
    return Area(max(left, 0), max(top, 0), width, height)


def _panel(
    pixels: Image.Image, window: Area, changed: Sequence[Area], caption: str, colour: str
) -> Image.Image:
    scale = min(_WIDEST / window.width, 1)
    size = round(window.width * scale), round(window.height * scale)
    view = pixels.crop(corners(window)).resize(size, Image.Resampling.LANCZOS)
    pen = ImageDraw.Draw(view)
    for area in changed:
        seen = areas.overlap(areas.grown(area, 6), window)
        if not areas.is_empty(seen):
            outline = [scale * each for each in corners(areas.moved(seen, -window.x, -window.y))]
            # A white edge shows the outline on a page of its own colour.
            pen.rectangle(outline, outline="white", width=4)
            pen.rectangle(outline, outline=colour, width=3)
    panel = Image.new("RGB", (view.width, view.height + _CAPTION), _PAPER)
    panel.paste(view, (0, _CAPTION))
    pen = ImageDraw.Draw(panel)
    pen.text((12, _CAPTION // 2), caption, colour, ImageFont.load_default(18), anchor="lm")
    pen.rectangle((0, 0, panel.width - 1, panel.height - 1), outline=_LINE)
    return panel
