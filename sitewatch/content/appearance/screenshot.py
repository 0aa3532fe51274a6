"""A screenshot: a page's pixels, and the layout that says what stands where.

It is stored as one lossless WebP file, with the layout in its metadata.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO

import msgspec
from msgspec import Struct
from PIL import Image

from sitewatch.vocabulary import Area

CONTENT_TYPE = "image/webp"
_IGNORED_COLOUR = "#d5d9e0"
_XMP_START = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><layout xmlns="urn:sitewatch">'
_XMP_END = b"</layout></x:xmpmeta>"


class Box(Struct, frozen=True, eq=False, kw_only=True, omit_defaults=True):
    """A block or a picture on the page. The texts other than `text` are hashes."""

    area: Area  # without a size if it is hidden
    name: str = ""  # of its tag, its classes and its `style` attribute
    content: str = ""  # of all the text in it, shown or not
    text: str = ""  # what it shows outside its children, without spaces
    text_area: Area | None = None
    style: str = ""  # empty below the end of the screenshot
    source: str = ""  # of the addresses of the images that it shows
    image: str = ""  # of their bytes
    has_backdrop: bool = False  # an image or a gradient, which is drawn anew at another size
    is_drawing: bool = False  # an `svg` or a `canvas`, whose parts have no boxes
    is_muted: bool = False
    is_ignored: bool = False  # by the user's rule
    children: tuple["Box", ...] = ()

    def walk(self) -> Iterator["Box"]:
        """Itself, then all that it holds."""
        yield self
        for child in self.children:
            yield from child.walk()


class Layout(Struct, frozen=True, kw_only=True, omit_defaults=True):
    root: Box
    setting: str = ""  # a hash of the browser, fonts and steps: only like is compared with like
    lost: frozenset[str] = frozenset()  # the styles, images and fonts whose servers were down
    is_cut: bool = False  # the page goes on below the screenshot


@dataclass(frozen=True)
class Screenshot:
    pixels: Image.Image
    layout: Layout

    @classmethod
    def taken(cls, png: bytes, layout: Layout) -> "Screenshot":
        """From what the browser gave, with the parts that the user ignores painted over."""
        pixels = pixels_of(png)
        for box in layout.root.walk():
            if box.is_ignored:
                pixels.paste(_IGNORED_COLOUR, corners(box.area))
        return cls(pixels, layout)

    @classmethod
    def read(cls, file: bytes) -> "Screenshot":
        """From what `as_file` gave."""
        image = Image.open(BytesIO(file))
        packed = image.info["xmp"].removeprefix(_XMP_START).removesuffix(_XMP_END)
        layout = msgspec.json.decode(zlib.decompress(b64decode(packed)), type=Layout)
        return cls(image.convert("RGB"), layout)

    def as_file(self) -> bytes:
        packed = b64encode(zlib.compress(msgspec.json.encode(self.layout, order="deterministic")))
        file, xmp = BytesIO(), _XMP_START + packed + _XMP_END
        # For a lossless file, these two say how hard the encoder tries.
        self.pixels.save(file, "WEBP", lossless=True, method=1, quality=25, xmp=xmp)
        return file.getvalue()


def pixels_of(file: bytes) -> Image.Image:
    return Image.open(BytesIO(file)).convert("RGB")


def size_of(file: bytes) -> tuple[int, int]:
    return Image.open(BytesIO(file)).size


def corners(area: Area) -> tuple[int, int, int, int]:
    """Left, top, right and bottom, as Pillow takes them."""
    return area.x, area.y, area.x + area.width, area.y + area.height
