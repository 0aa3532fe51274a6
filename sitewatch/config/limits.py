"""What the review page may change. It is judged by the configuration before and after.

Whoever reaches the page may not own the machine. So a change touches only sites and routes, sends
no stored secret anywhere new, and names no target that uses the machine's programs or files.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import asdict, replace

from sitewatch.config.keys import Key
from sitewatch.config.login import CODE, LOGIN_KEYS, is_password, is_user
from sitewatch.config.mail import Mail
from sitewatch.config.model import ROUTE_KEYS, SITE_KEYS, Config, Route, Site
from sitewatch.config.rules import named_urls, rules_for, way_of
from sitewatch.config.secrets import REFERENCE
from sitewatch.config.steps import Step
from sitewatch.errors import UsageError
from sitewatch.urls import parse_url

# Apprise's services that run a program, or use a device, a log or a key file of this machine.
_LOCAL_SERVICE = re.compile(
    r"(?:blink1|cupss?|dbus|fcm|gio|glib|gnome|kde|macosx|qt|syslog|vapid|windows):", re.IGNORECASE
)
_FILE_PARAMETER = re.compile(r"[?&;][\s+]*(template|\w*file|pgp\w*|\w*cert\w*)[\s+]*=", re.I)


class Refused(UsageError):
    """A change that was not made. `key` is the one to correct, such as `login.url`, if any.

    `table` says which of a site's regions or page rules it is in, such as "region 'Price'".
    """

    def __init__(self, problem: str, key: str = "", table: str = "") -> None:
        super().__init__(f"`{key}`: {problem}" if key else problem)
        self.problem, self.key, self.table = problem, key, table


class _Sent(NamedTuple):
    """A secret, and one place that it goes to."""

    secret: str  # a `${NAME}`, or a value that the file has written out
    key: str
    label: str  # which of the key's values
    to: object


def is_secret(keys: Mapping[str, Key], key: str, label: str, text: str) -> bool:
    """Whether a text of this key is never shown. `label` is its name, or its step's selector."""
    if REFERENCE.search(text):
        return True
    if key == "steps":
        # A page's step mostly fills in a search, and concealing that would garble the page.
        is_sign_in = keys is LOGIN_KEYS and not is_user(label)
        return bool(label and text) and CODE not in text and (is_sign_in or is_password(label))
    test = keys[key].secret if key in keys else None
    return bool(text and test and test(label, text))


def refuse_overreach(after: Config, earlier: Sequence[Config], new: Collection[str] = ()) -> None:
    """Raises Refused for what none of the `earlier` configurations did.

    The first of those is the present one. `new` are the references to secrets entered just now.
    """
    present = earlier[0]
    if replace(after, sites=(), routes=()) != replace(present, sites=(), routes=()):
        raise Refused(f"Only sites and routes can be changed here. Edit {present.path.name}.")
    targets = {url for config in earlier for route in config.routes for url in route.to}
    for url in {url for route in after.routes for url in route.to} - targets:
        refuse_local_target(url)
    known = {sent for config in earlier for each in _entries(config) for sent in _sent_by(each)}
    stored = {sent.secret for sent in known}
    for entry in _entries(after):
        for sent in _sent_by(entry):
            is_stored = sent.secret in stored or REFERENCE.fullmatch(sent.secret)
            if is_stored and sent not in known and sent.secret not in new:
                which = f"the secret for {sent.label}" if sent.label else "its secret"
                step = "Edit the file instead" if sent.key == "body" else "Enter it again"
                raise Refused(
                    f"With this change, {entry.name!r} would send {which} to another address, or"
                    f" by another way, than it was stored for. {step}.",
                    sent.key,
                )


def refuse_local_target(url: str) -> None:
    """Raises Refused for an Apprise URL that runs a program, or reads or writes a file."""
    if service := _LOCAL_SERVICE.match(url.strip()):
        cause = f"{service[0]}// uses a program, a device or a file of the machine"
    elif parameter := _FILE_PARAMETER.search(unquote(url)):
        cause = f"Its `{parameter[1]}` can name a file of the machine"
    else:
        return
    raise Refused(f"{cause} that sitewatch runs on. Write it in the configuration file.", "to")


def _entries(config: Config) -> tuple[Site | Route, ...]:
    return (*config.sites, *config.routes)


def _sent_by(entry: Site | Route) -> Iterator[_Sent]:
    if isinstance(entry, Route):
        yield from _sent_by_route(entry)
        return
    for sent in _sent_by_site(entry):
        yield sent
        if not entry.verify_tls:
            yield sent._replace(to=(sent.to, "anyone who poses as it"))


def _sent_by_route(route: Route) -> Iterator[_Sent]:
    for url in route.to:
        if not (mail := Mail.of(url)):
            yield from _sent(ROUTE_KEYS, "to", url, url)
        elif mail.password:  # it goes to the server, whoever the mail is for
            server = mail.server, mail.port, mail.security
            yield from _sent(ROUTE_KEYS, "to", {"the mail login": mail.password}, server)
    for key, value in asdict(route).items():
        if key != "to":
            yield from _sent(ROUTE_KEYS, key, value, route.webhook)


def _sent_by_site(site: Site) -> Iterator[_Sent]:
    way, home = way_of(site), _origin(site.url)
    values = asdict(site)
    for key in ("proxy", "heartbeat"):  # each is its own address
        yield from _sent(SITE_KEYS, key, values.pop(key), getattr(site, key))
    for page, post in values.pop("posts").items():
        yield from _sent(SITE_KEYS, "body", post.body, (page, _schemes(site), way))
    if login := values.pop("login"):
        for key, value in asdict(login).items():
            for sent in _sent(LOGIN_KEYS, key, value, (login.url, _shape(login.steps), way)):
                yield sent._replace(key=f"login.{key}")
    for steps, place in _places_of_steps(site):
        yield from _sent(SITE_KEYS, "steps", steps, (place, _shape(steps), way))
    del values["steps"]
    values["overrides"] = tuple(replace(each.values, steps=()) for each in site.overrides)
    for key, value in values.items():
        yield from _sent(SITE_KEYS, key, value, (home, way))


def _places_of_steps(site: Site) -> Iterator[tuple[tuple[Step, ...], object]]:
    """Each list of steps, with each address that leads to it. Any path may redirect."""
    lists = [("*", site.steps), *((each.match, each.values.steps) for each in site.overrides)]
    lists = [(match, steps) for match, steps in lists if steps]
    sources = [url for url in (site.url, *site.include, *site.sitemaps, *site.feeds) if "//" in url]
    for match, steps in lists:
        yield from ((steps, (match, url)) for url in sources)
    for url in named_urls(site) if lists else ():
        yield rules_for(site, url).steps, url


def _sent(keys: Mapping[str, Key], key: str, value: object, to: object) -> Iterator[_Sent]:
    for label, text in _texts(value):
        # A proxy's login is unescaped before its references are filled in.
        references = [found[0] for found in REFERENCE.finditer(unquote(text))]
        for secret in references or ([text] if is_secret(keys, key, label, text) else []):
            yield _Sent(secret, key, label, to)


def _texts(value: object, label: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield label, value
    elif isinstance(value, Step):
        yield value.selector if value.action == "fill" else "", value.value
    elif isinstance(value, Struct | dict):
        for name, inner in (value if isinstance(value, dict) else asdict(value)).items():
            yield from _texts(inner, name)
    elif isinstance(value, tuple):
        for inner in value:
            yield from _texts(inner, label)


def _shape(steps: Sequence[Step]) -> tuple[str, ...]:
    """A click before a secret may lead anywhere, and one after it may publish it."""
    return tuple(map(str, steps))


def _origin(url: str) -> str:
    return parsed.origin if (parsed := parse_url(url)) else url


def _schemes(site: Site) -> frozenset[str]:
    """A page's key is the same for http and https."""
    return frozenset(url.partition(":")[0] for url in named_urls(site))
