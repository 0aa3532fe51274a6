"""Finds the frames of a page's content, and puts what each shows in its place."""

import re
from collections.abc import Iterator, Mapping
from html import escape
from secrets import token_hex

from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser, LexborNode

from sitewatch.content.addresses import absolute
from sitewatch.content.frames.bundle import Framed, unbundled
from sitewatch.content.frames.choice import is_content
from sitewatch.content.html.links import base_of
from sitewatch.content.html.nesting import check_nesting
from sitewatch.content.html.selectors import ignored_by
from sitewatch.content.sniffing import encoding_and_text
from sitewatch.content.values import Capture
from sitewatch.urls import parse_url

_DEEPEST = 25  # frames within frames
_SOURCES = ("src", "data-src", "data-lazy-src")  # a script moves the later ones to the first
_UNSHOWN = ["script", "style", "link", "meta", "base", "title", "noframes"]
_FRAMESET_TAG = re.compile(r"<(/?)(frameset|frame)\b([^>]*)>")


def page_source(capture: Capture, ignore: tuple[str, ...] = ()) -> tuple[str, str]:
    """The name of the page's encoding, and its HTML with each frame's in place of the frame.

    A frame that an `ignore` selector matches, or that was not read, stays as it is.
    """
    own, frames = unbundled(capture.body)
    encoding, source = encoding_and_text(replace(capture, body=own))
    if frames or "srcdoc" in source:
        source = _filled(_parsed(source), capture.url, frames, ignore, 0)
    return encoding, source


def addresses(source: str, url: str, ignore: tuple[str, ...] = (), depth: int = 0) -> list[str]:
    """Those that the content's frames load, each once, in the page's order."""
    tree, found = _parsed(source), []
    base = base_of(tree, url)
    for node, address in _frames_of(tree, base, ignore):
        if address:
            found.append(address)
        elif depth < _DEEPEST:
            found += addresses(node.attrs.get("srcdoc") or "", base, ignore, depth + 1)
    return list(dict.fromkeys(found))


def as_if_read(earlier: Capture, today: Mapping[str, Framed | None]) -> dict[str, Framed]:
    """The frames of an earlier capture, with today's for each that it had and did not read alike.

    So a frame that is newly reached is no edit, while one that is new on the page is.
    `today` has None for a frame that could not be read.
    """
    own, stored = unbundled(earlier.body)
    waiting = addresses(encoding_and_text(replace(earlier, body=own))[1], earlier.url)
    spare = {key: frame for key, frame in today.items() if frame and key not in (*waiting, *stored)}
    frames: dict[str, Framed] = {}
    for address in waiting:
        was, now = stored.get(address), today.get(address)
        if was and now and was.rendered != now.rendered:
            was = None
        frame = was or (now if address in today else take_likeliest(address, spare))
        if frame and address not in frames:
            frames[address] = frame
            waiting += addresses(frame.html, frame.url)
    return stored | frames


def take_likeliest(address: str, spare: dict[str, Framed]) -> Framed | None:
    """Takes from `spare` the frame that may be this one: many have a token in their address."""
    path = address.partition("?")[0]
    key = min(spare, key=lambda other: other.partition("?")[0] != path, default=None)
    return spare.pop(key) if key else None


def _parsed(source: str) -> LexborHTMLParser:
    """The tree, with a frameset made into a body of iframes."""
    check_nesting(source)
    tree = LexborHTMLParser(source)
    if tree.body is None and tree.css_first("frameset"):
        tree.strip_tags(["noframes"])
        return LexborHTMLParser(_FRAMESET_TAG.sub(_as_in_a_body, tree.html or ""))
    return tree


def _as_in_a_body(tag: re.Match[str]) -> str:
    return f"<{tag[1]}div>" if tag[2] == "frameset" else f"<iframe{tag[3]}></iframe>"


def _frames_of(
    tree: LexborHTMLParser, base: str, ignore: tuple[str, ...]
) -> Iterator[tuple[LexborNode, str]]:
    """Each frame of the content with its address, which is empty for a `srcdoc`."""
    ignored = {
        frame.mem_id for node in ignored_by(tree, *ignore).values() for frame in node.css("iframe")
    }
    for node in tree.css("iframe"):
        address = "" if node.attrs.get("srcdoc") else _address_of(node, base)
        is_wanted = address is not None and node.mem_id not in ignored
        if is_wanted and is_content(node, address or _address_of(node, base) or ""):
            yield node, address or ""


def _address_of(frame: LexborNode, base: str) -> str | None:
    for name in _SOURCES:
        reference = (frame.attrs.get(name) or "").strip()
        address = absolute(base, reference)
        if reference[:1] not in ("", "#") and parse_url(address):
            return address
    return None


def _filled(
    tree: LexborHTMLParser, url: str, frames: dict[str, Framed], ignore: tuple[str, ...], depth: int
) -> str:
    """The page's HTML, or at a `depth` a frame's body. Each of `frames` is taken out as it is used.

    The result is text, so that the page and its frames are parsed as one, under one limit.
    """
    base, slot, shown = base_of(tree, url), token_hex(), []
    for node, address in list(_frames_of(tree, base, ignore)) if depth < _DEEPEST else ():
        frame = frames.pop(address, None) if address else Framed(base, node.attrs["srcdoc"] or "")
        if frame:
            names = "".join(
                f' {name}="{escape(value)}"'
                for name in ("id", "class")
                if (value := node.attrs.get(name))
            )
            inner = _filled(_parsed(frame.html), frame.url, frames, ignore, depth + 1)
            shown.append(f"<div{names}>{inner}</div>")
            node.replace_with(slot)
    around = (_body_of(tree, base) if depth else tree.html or "").split(slot)
    return "".join(part for pair in zip(around, [*shown, ""], strict=False) for part in pair)


def _body_of(tree: LexborHTMLParser, base: str) -> str:
    """A frame's body, fit to stand in its page: its links absolute, and not the page's `main`."""
    tree.strip_tags(_UNSHOWN)
    for name in ("href", "src"):
        for node in tree.css(f"[{name}]"):
            node.attrs[name] = absolute(base, node.attrs.get(name) or "")
    for node in tree.css("[role=main]"):
        del node.attrs["role"]
    return re.sub(r"<(/?)main(?=[\s>])", r"<\1div", (tree.body and tree.body.inner_html) or "")
