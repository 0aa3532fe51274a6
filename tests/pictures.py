"""Screenshots that a test draws."""

from PIL import Image, ImageDraw

from sitewatch.content.appearance import areas
from sitewatch.content.appearance.screenshot import Box, Layout, Screenshot, corners
from sitewatch.store.database import Store
from sitewatch.store.staging import Staging
from sitewatch.vocabulary import Area
from tests.desks import change

WIDTH = 640


def block(text="", colour="white", height=96, **fields):
    return {"text": text, "colour": colour, "height": height, **fields}


def page(*blocks):
    """The blocks one below the other, each with its text on its colour."""
    pixels = Image.new("RGB", (WIDTH, sum(each["height"] for each in blocks)), "white")
    pen, boxes, top = ImageDraw.Draw(pixels), [], 0
    for each in map(dict, blocks):
        text, colour, left = each.pop("text"), each.pop("colour"), each.pop("left", 0)
        area = Area(left, top, WIDTH - left, each.pop("height"))
        pixels.paste(colour, corners(area))
        pen.text((left + 8, top + 8), text, "black")
        fields = {"name": "p", "style": f"{colour} {left}", "content": text} | each
        text_area = Area(left + 8, top + 8, 7 * len(text), 12) if text else None
        boxes.append(Box(area=area, text=text.replace(" ", ""), text_area=text_area, **fields))
        top += area.height
    content = "".join(box.content for box in boxes if not box.is_muted)
    root = Box(area=areas.whole(pixels), style="root", content=content, children=tuple(boxes))
    return Screenshot(pixels, Layout(root=root))


def hero(colour, source="hero.jpg"):
    return block(colour=colour, name="img", content="img", style="img", source=source, image=colour)


def band(top, height=96):
    return Area(0, top, WIDTH, height)


def pictured(user, *files, **fields):
    """An edit whose screenshots are stored."""
    files = files or [page(block("Team", colour)).as_file() for colour in ("red", "blue")]
    with Store(user.folder / "data") as store, store.transaction():
        staging = Staging(store, "acme")
        before, after = refs = [staging.keep(file, "image/webp") for file in files]
        for ref in refs:
            staging.commit_capture(ref)
    return change(previous_screenshot_ref=before, screenshot_ref=after, areas=(band(0),), **fields)
