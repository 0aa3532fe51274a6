"""A service that Apprise speaks to: e-mail, Slack, Teams, Discord, Telegram, ntfy and the rest."""

import logging
import re
from collections.abc import Mapping
from threading import Lock

from apprise import Apprise, AppriseAsset, AppriseAttachment, NotifyFormat
from apprise.attachment.memory import AttachMemory

from sitewatch.deliver.failures import NotDelivered, diagnosis, in_time, silence_libraries
from sitewatch.report.markup import Markup
from sitewatch.report.message import Channel

_MAIL = {
    f"Notify{name}"
    for name in ("Email", "Brevo", "Mailgun", "Office365", "Postmark", "Resend", "SendGrid", "SES")
} | {"NotifySMTP2Go", "NotifySparkPost"}
# Apprise sends these plain text, which they show as Markdown.
_READ_MARKDOWN = {"NotifyDiscord", "NotifyMattermost", "NotifyZulip"}
# Less than Apprise allows: Slack takes 3,000 characters in a block, and ntfy turns a message of
# over 4,096 bytes into an attachment.
_ROOM = {"NotifySlack": 3000, "NotifyNtfy": 3800}
_CAUSE = re.compile(r"[\w ]*Exception")
_loading = Lock()


class Service:
    def __init__(self, url: str) -> None:
        silence_libraries()
        # Only at this level does it log why a connection failed.
        logging.getLogger("apprise").setLevel(logging.DEBUG)
        asset = AppriseAsset(app_id="sitewatch", app_desc="sitewatch", async_mode=False)
        with _loading:
            try:
                plugin = Apprise.instantiate(url, asset=asset)
            except Exception:  # whatever a plugin's parser raises may quote the URL
                plugin = None
        if plugin is None:
            raise NotDelivered("Apprise cannot use its URL")
        self._plugin = plugin
        self._kinds = {kind.__name__ for kind in type(plugin).__mro__}
        self._takes_markdown = plugin.resolve_format(NotifyFormat.TEXT) == NotifyFormat.MARKDOWN

    @property
    def takes_html_mail(self) -> bool:
        is_html = self._plugin.resolve_format(NotifyFormat.HTML) == NotifyFormat.HTML
        return is_html and bool(self._kinds & _MAIL)

    @property
    def channel(self) -> Channel:
        plugin = self._plugin
        markup: Markup = "chat"
        if self._takes_markdown or self._kinds & _READ_MARKDOWN:
            markup = "markdown"
        elif self._kinds & _MAIL:
            markup = "plain"
        return Channel(
            markup=markup,
            room=min([plugin.body_maxlen, *(_ROOM[kind] for kind in self._kinds & _ROOM.keys())]),
            subject_room=plugin.title_maxlen,
            max_lines=plugin.body_max_line_count,
        )

    def send(self, subject: str, body: str) -> None:
        """The text is written for `channel`. Raises `NotDelivered`."""
        kind = NotifyFormat.MARKDOWN if self._takes_markdown else NotifyFormat.TEXT
        in_time(lambda: self._notify(subject, body, kind, None))

    def send_mail(self, subject: str, html: str, files: Mapping[str, str]) -> None:
        attached = AppriseAttachment()
        for name, text in files.items():
            file = AttachMemory(text, name, "text/plain")  # type: ignore[no-untyped-call]
            attached.add(file)
        in_time(lambda: self._notify(subject, html, NotifyFormat.HTML, attached or None))

    def _notify(
        self, subject: str, body: str, kind: NotifyFormat, attached: AppriseAttachment | None
    ) -> None:
        with Apprise(self._plugin, asset=self._plugin.asset).notify(
            body, subject, body_format=kind, attach=attached, log_level=logging.DEBUG
        ) as result:
            if not result:
                # The other lines for debugging quote the message, which may say anything.
                logs = (e for e in result.logs() if e.level != "DEBUG" or _CAUSE.match(e.message))
                raise diagnosis(" ".join(entry.message for entry in logs))
