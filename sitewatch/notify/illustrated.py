"""A message with crops of its edits. It is sent without them if it cannot be sent with them."""

import re
from collections.abc import Collection, Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING

from sitewatch.digest.pictures import crops_of, file_name
from sitewatch.events import Event
from sitewatch.notify.message import Text
from sitewatch.notify.transport import NotDelivered
from sitewatch.store.database import Store

if TYPE_CHECKING:
    from sitewatch.notify.service import Service

MOST_IN_MAIL = 10
MOST_IN_CHAT = 3

_SHEET = (
    "max-width:720px;margin:0 auto;padding:16px 12px;color:#1c2430;overflow-wrap:anywhere;"
    "font:15px/1.5 -apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif"
)
_QUIET = "color:#5b6675;font-size:13px"
_CROP = "display:block;max-width:100%;height:auto;margin-bottom:14px"
_URL = re.compile(r"https?://[^\s<>]+")


def send_with_crops(store: Store, service: "Service", text: Text) -> bool:
    """False if the text is still to be sent: it has no crop, or the service did not take one."""
    if not service.takes_pictures:
        return False
    alerts = list(text.blocks.values())
    events = [lines[0] for lines in alerts] + [event for lines in alerts for event in lines[1:]]
    crops = crops_of(store, events, MOST_IN_MAIL if service.takes_html_mail else MOST_IN_CHAT)
    if not crops:
        return False
    files = {file_name(event_id): crop for event_id, crop in crops.items()}
    try:
        if service.takes_html_mail:
            service.send_mail(text.subject, _as_html(text, crops), files)
        else:
            service.send_with(text, files)
    except NotDelivered:
        return False
    return True


def _as_html(text: Text, cropped: Collection[str]) -> str:
    """The same words as the plain mail, with each crop below its line."""
    parts = (
        "".join(_alert(block, text.blocks[block], cropped))
        if block in text.blocks
        else escape(block)
        for block in text.body.split("\n\n")
    )
    body = "".join(f'<div style="margin-bottom:28px">{part}</div>' for part in parts)
    return (
        '<!DOCTYPE html><html><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1"></head>'
        f'<body style="margin:0"><div style="{_SHEET}">{body}</div></body></html>'
    )


def _alert(block: str, events: Sequence[Event], cropped: Collection[str]) -> Iterator[str]:
    """Each event has a line with a bullet, and any more indented. A page wrote none of the rest."""
    waiting = iter(events)
    for lines in re.split(r"\n(?! )", block):
        if not lines.startswith("•"):
            linked = _URL.sub(r'<a href="\g<0>" style="color:#1d56b3">\g<0></a>', escape(lines))
            yield f'<div style="{_QUIET}">{linked}</div>'
            continue
        news, *more = map(escape, lines.removeprefix("• ").split("\n"))
        yield f'<div style="margin:8px 0">{"<br>".join([f"<b>{news}</b>", *more])}</div>'
        if (event := next(waiting)).id in cropped:
            yield f'<img src="cid:{file_name(event.id)}" alt="Before and after" style="{_CROP}">'
