"""Those who receive messages, and a short way to give a store events without a crawl."""

import asyncio
import email
import email.policy
import json
import threading

from aiosmtpd.smtp import SMTP, AuthResult
from msgspec.structs import replace

from sitewatch.clock import stamp
from sitewatch.config.load import load_config
from sitewatch.events import Event
from sitewatch.notify import delivery
from sitewatch.notify.page_texts import PageTexts
from sitewatch.notify.targets import wanted
from sitewatch.store import events
from sitewatch.store.database import Store
from tests.sites import html

PRICE = {
    "name": "Team plan price",
    "css": ".price",
    "kind": "price",
    "layer": "product",
    "decision": "our own Team price",
}


def pricing(price, slogan="Fast reports for everyone."):
    return html(
        "Pricing", f'<h2>Why us</h2><p>{slogan}</p><h2>Team</h2><p class="price">{price}</p>'
    )


def change(before="Old", after="New", **fields):
    return Event(
        **{
            "site": "acme",
            "kind": "changed",
            "source_url": "https://acme.example/pricing",
            "region": "Headline",
            "layer": "message",
            "previous_value": before,
            "current_value": after,
            "observed_at": "2026-03-02T07:00:00.000Z",
            "doc_id": "page",
            **fields,
        }
    )


def passing(config, changes):
    """Those that one of the routes wants, of the first site."""
    with Store(config.data) as store:
        site, texts = config.sites[0], PageTexts(store, config)
        return [e for e in changes if any(wanted(r, site, [e], texts) for r in config.routes)]


def record(user, *changes):
    """What a run that is killed before it sends leaves behind."""
    config, run_id = load_config(user.config), stamp(user.now)
    with Store(config.data) as store, store.transaction():
        for site in config.sites:
            own = [replace(e, observed_at=stamp(user.now)) for e in changes if e.site == site.name]
            told = events.record(store, run_id, own)
            delivery.enqueue(store, config, run_id, site, told, user.now)
    user.wait(minutes=1)


def bodies(desk, path):
    """Of the calls that were taken."""
    return [json.loads(call.body) for call in desk.requests(path) if call.status == 200]


def values(desk, path):
    """The new values in each call of a webhook."""
    return [[event["current_value"] for event in body["events"]] for body in bodies(desk, path)]


def apprise_url(desk, path, scheme="json"):
    return desk.url(path).replace("http", scheme, 1)


class MailServer:
    """With `tls`, it takes mail only after STARTTLS, and from one who gives its `login`."""

    def __init__(self, tls=None, login=None):
        self.mails, self.refusal, self._login = [], None, login
        guards = {"require_starttls": True, "auth_required": True, "authenticator": self._admit}
        options = {"tls_context": tls, **guards} if tls else {}
        self._loop = asyncio.new_event_loop()
        listen = self._loop.create_server(
            lambda: SMTP(self, hostname="localhost", loop=self._loop, **options), "127.0.0.1", 0
        )
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._listener = asyncio.run_coroutine_threadsafe(listen, self._loop).result()
        self.port = port = self._listener.sockets[0].getsockname()[1]
        self.url = f"mailto://127.0.0.1:{port}?from=watch@example.org&to=boss@example.org"

    def _admit(self, server, session, envelope, mechanism, given):
        is_right = (given.login.decode(), given.password.decode()) == self._login
        return AuthResult(success=is_right, handled=False)

    async def handle_DATA(self, server, session, envelope):
        if self.refusal:
            return self.refusal
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def close(self):
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._listener.close()
        self._loop.close()
