"""One request to one address, and how its response is read."""

from dataclasses import dataclass

from msgspec import Struct
from scrapy.http import Response

from sitewatch.urls import Url


@dataclass
class Traffic:
    """The requests of one rendered page that wait for a turn, and those that have theirs."""

    queued: int = 0
    flying: int = 0


class Hop(Struct, frozen=True, kw_only=True):
    address: Url
    max_size: int
    timeout: float
    method: str = "GET"
    headers: dict[str, str] = {}  # names in lower case
    body: bytes = b""
    documents_only: bool = False
    keeps_start: bool = False  # of a body past `max_size`, which is otherwise refused unread
    may_be_private: bool = False
    # Set on the scripts, styles and data that a rendered page asks for.
    part_of: Traffic | None = None


def header(response: Response, name: str) -> str:
    """Every value of a header, as text that is safe to store. Empty if there is none."""
    return b", ".join(response.headers.getlist(name)).decode(errors="replace")


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def is_html(response: Response) -> bool:
    declared = media_type(header(response, "Content-Type"))
    if declared in ("", "application/octet-stream"):
        return response.body.lstrip()[:9].lower().startswith((b"<!doctype", b"<html"))
    return declared.startswith(("text/html", "application/xhtml+xml"))
