"""A service that Apprise speaks to: e-mail, Slack, Teams, Discord, Telegram, ntfy and the rest."""

import html
import json
import logging
import ssl
import sys
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import cache
from threading import Lock
from types import SimpleNamespace
from typing import Any

import requests
from apprise import Apprise, AppriseAsset, AppriseAttachment, NotifyFormat, OverflowMode
from apprise.attachment.memory import AttachMemory
from apprise.plugins.email import smtp
from msgspec.structs import replace

from sitewatch.notify.message import Channel, Text, utf8_size
from sitewatch.notify.transport import (
    NotDelivered,
    TooLarge,
    TrustingAdapter,
    failure_for_error,
    failure_for_status,
    silence_libraries,
    with_deadline,
)
from sitewatch.tls import trusted_context
from sitewatch.wording.text import Markup

Files = Mapping[str, str | bytes]  # texts and JPEGs, by name

_MAIL = {
    f"Notify{name}"
    for name in ("Email", "Brevo", "Mailgun", "Office365", "Postmark", "Resend", "SendGrid", "SES")
} | {"NotifySMTP2Go", "NotifySparkPost"}
# Apprise sends these plain text, which they show as Markdown.
_READ_MARKDOWN = {"NotifyDiscord", "NotifyMattermost", "NotifyZulip"}
_LEAST_ROOM = 200  # a service that refuses this little has another trouble than size
_loading = Lock()
_failures: ContextVar[list[NotDelivered]] = ContextVar("failures")  # of the message being sent


def _characters(text: str) -> int:
    """In UTF-16, where an emoji is two: no service counts more."""
    return len(text.encode("utf-16-le")) // 2


def _json_size(text: str) -> int:
    """As Apprise sends it: six bytes for each character beyond ASCII, and twelve for an emoji."""
    return len(json.dumps(text))


def _slack_size(text: str) -> int:
    return _characters(html.escape(text, quote=False))


def _ntfy_size(text: str) -> int:
    """A message of 4,096 bytes becomes a file, and a request of twice that is refused."""
    return max(utf8_size(text), _json_size(text) // 2)


# The room for subject and body, and how it is counted, where Apprise's figure or unit is not the
# service's. Each leaves space for what Apprise wraps around the text.
_LIMITS: dict[str, tuple[int, Callable[[str], int]]] = {
    "NotifyWorkflows": (26_000, _json_size),  # Teams takes a request of 28 KB
    "NotifyNtfy": (3800, _ntfy_size),
    "NotifySlack": (3000, _slack_size),  # one block
    "NotifyDiscord": (2000, _characters),
    "NotifyTelegram": (4096, _characters),
    "NotifyMattermost": (16_383, _characters),
    "NotifyRocketChat": (5000, _characters),
    # An event of 64 KiB holds the text twice, and is a third larger once encrypted.
    "NotifyMatrix": (20_000, _json_size),
}


class Service:
    """The service behind an Apprise URL. Making one raises `NotDelivered` for a bad URL."""

    def __init__(self, url: str) -> None:
        asset = AppriseAsset(app_id="sitewatch", app_desc="sitewatch", async_mode=False)
        with _loading:
            _adapt_apprise()
            try:
                plugin = Apprise.instantiate(url, asset=asset)
            except Exception:  # whatever a plugin's parser raises may quote the URL
                plugin = None
        if plugin is None:
            raise NotDelivered("Apprise cannot use its URL")
        # The text is made to fit, so Apprise must not cut or split it by its own figures.
        plugin.overflow_mode = OverflowMode.UPSTREAM
        self._plugin = plugin
        self._kinds = {kind.__name__ for kind in type(plugin).__mro__}
        self._takes_markdown = plugin.resolve_format(NotifyFormat.TEXT) == NotifyFormat.MARKDOWN

    @property
    def takes_html_mail(self) -> bool:
        is_html = self._plugin.resolve_format(NotifyFormat.HTML) == NotifyFormat.HTML
        return is_html and bool(self._kinds & _MAIL)

    @property
    def takes_pictures(self) -> bool:
        return bool(self._plugin.attachment_support)

    @property
    def channel(self) -> Channel:
        """What the service can show, and how much."""
        plugin = self._plugin
        markup: Markup = "chat"
        if self._takes_markdown or self._kinds & _READ_MARKDOWN:
            markup = "markdown"
        elif self._kinds & _MAIL:
            markup = "plain"
        known = (_LIMITS[kind] for kind in self._kinds & _LIMITS.keys())
        room, size = next(known, (plugin.body_maxlen, utf8_size))
        return Channel(
            markup=markup,
            room=room,
            size=size,
            subject_room=plugin.title_maxlen,
            max_lines=plugin.body_max_line_count,
            takes_html=self.takes_html_mail,
        )

    def send(self, write: Callable[[Channel], Text]) -> None:
        """Send what `write` makes for this service, or less where its server has a lower limit.

        Raises `NotDelivered`.
        """
        channel = self.channel
        while True:
            text = write(channel)
            try:
                return self.send_with(text, {})
            except TooLarge:
                half = min(channel.room, channel.size(text.subject + text.body)) // 2
                if half < _LEAST_ROOM:
                    raise
                channel = replace(channel, room=half)

    def send_with(self, text: Text, files: Files) -> None:
        """Sends a text that was written for `channel`. Raises `NotDelivered`."""
        kind = NotifyFormat.MARKDOWN if self._takes_markdown else NotifyFormat.TEXT
        self._notify(text, NotifyFormat.HTML if text.is_html else kind, files)

    def send_mail(self, subject: str, body: str, files: Files) -> None:
        """`body` is HTML, and shows a picture as `cid:` and its name. Raises `NotDelivered`."""
        self._plugin.inline = True  # type: ignore[attr-defined]
        self._notify(Text(subject, body), NotifyFormat.HTML, files)

    def _notify(self, text: Text, kind: NotifyFormat, files: Files) -> None:
        attached = AppriseAttachment()
        for name, content in files.items():
            media_type = "text/plain" if isinstance(content, str) else "image/jpeg"
            attached.add(AttachMemory(content, name, media_type))  # type: ignore[no-untyped-call]

        def notify() -> None:
            failures: list[NotDelivered] = []
            _failures.set(failures)
            apprise = Apprise(self._plugin, asset=self._plugin.asset)
            attach = attached or None
            with apprise.notify(text.body, text.subject, body_format=kind, attach=attach) as sent:
                if not sent:
                    raise failures[-1] if failures else NotDelivered("the service did not take it")

        with_deadline(notify)


@cache
def _adapt_apprise() -> None:
    """Apprise has no option for a TLS context, and says only whether a message was taken.

    So this process's requests and mail connections get our context, and are watched for the
    status or the exception behind a failure.
    """
    silence_libraries()
    logger = logging.getLogger("apprise")
    logger.setLevel(logging.DEBUG)  # some errors are logged at no other
    logger.addHandler(_ErrorWatcher())
    vars(requests.sessions)["HTTPAdapter"] = _StatusWatcher
    vars(smtp)["ssl"] = SimpleNamespace(**vars(ssl) | {"create_default_context": trusted_context})


class _StatusWatcher(TrustingAdapter):
    def send(self, *arguments: Any, **options: Any) -> requests.Response:
        answer = super().send(*arguments, **options)
        if not answer.ok:
            _failures.get([]).append(failure_for_status(answer.status_code))
        return answer


class _ErrorWatcher(logging.Handler):
    """Apprise logs from inside its `except` blocks, where the exception itself is at hand."""

    def emit(self, record: logging.LogRecord) -> None:
        if error := sys.exception():
            _failures.get([]).append(failure_for_error(error))
