"""The capture of a page with frames: its own bytes as they came, and then each frame's HTML.

So one capture is all the evidence, and whatever reads a capture again has its frames too.
"""

import re
from collections.abc import Mapping
from html import escape, unescape

from msgspec import Struct

_MARK = b"\n<!-- The page's frames, as sitewatch read them -->\n"
_END = b"</iframe>\n"
_FRAME = (
    r'<iframe data-address="([^"]*)" data-url="([^"]*)"( data-rendered)? srcdoc="([^"]*)">'
    r"</iframe>\n"
)


class Framed(Struct, frozen=True):
    """What a frame showed."""

    url: str  # after redirects
    html: str
    rendered: bool = False


def bundled(own: bytes, frames: Mapping[str, Framed]) -> bytes:
    """One body of a page's own and of its frames, which go by the address that the page gives."""
    lines = [
        f'<iframe data-address="{escape(address)}" data-url="{escape(frame.url)}"'
        f'{" data-rendered" * frame.rendered} srcdoc="{escape(frame.html)}"></iframe>\n'
        for address, frame in frames.items()
    ]
    return own + _MARK + "".join(lines).encode(errors="replace") if lines else own


def unbundled(body: bytes) -> tuple[bytes, dict[str, Framed]]:
    """The page's own body, and its frames. Any other body is all the page's own."""
    if not body.endswith(_END):
        return body, {}
    own, mark, rest = body.rpartition(_MARK)
    text = rest.decode(errors="replace")
    if not (mark and re.fullmatch(f"(?:{_FRAME})+", text)):
        return body, {}
    return own, {
        unescape(address): Framed(unescape(url), unescape(html), bool(rendered))
        for address, url, rendered, html in re.findall(_FRAME, text)
    }
