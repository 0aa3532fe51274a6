"""Routes: where the news goes. Listing, adding, changing, removing and testing them."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sitewatch.config.edit import free_name
from sitewatch.config.limits import Refused
from sitewatch.config.mail import Mail
from sitewatch.config.model import ROUTE_KEYS, Route
from sitewatch.config.secrets import Secrets
from sitewatch.config.tables import Place
from sitewatch.errors import ConfigError, UsageError
from sitewatch.store.outbox import backlogs
from sitewatch.web.context import changing, config, editor, not_found, store
from sitewatch.web.settings_form import Field, Form, Section, in_words

views = Blueprint("routes", __name__)

_FILTERS = "Only some news"
# As for a site's settings. A key that is not named here is taken for a filter.
_SECTIONS: dict[str, dict[str, str]] = {
    "Route": {
        "name": "Name|Such as “me” or “sales team”.",
        "when": "When|`now` is after each check that finds news, and `digest` is the briefing.",
    },
    "Send to": {"to": "Send to"},
    "Webhook": {"webhook": "Address", "secret": "Signing key"},
    _FILTERS: {},
    "Wording": {"subject": "Subject", "template": "Message"},
}
_OPEN = ("Route", "Send to")
_SITES_TO_TICK = 40  # with more, their names are typed
_TEST_SECONDS = 120


@views.get("/routes")
def listing(sent: Sequence[str] = (), problems: Sequence[str] = ()) -> str:
    secrets = Secrets(config().folder)
    return render_template(
        "routes.html",
        routes=[(each, _targets(each, secrets), _filters(each)) for each in config().routes],
        waiting=[each for each in backlogs(store()) if each.owed or each.parked],
        sent=sent,
        problems=problems,
    )


@views.route("/route", methods=["GET", "POST"])
def edit() -> ResponseReturnValue:
    """Without `route`, it adds one."""
    name = request.args.get("route") and _route().name
    values = editor().tables().shown(Place("route", name)) if name else {}
    form = Form(_sections(), values, request.form)
    if request.method == "POST" and "more" not in request.form:
        try:
            saved = _save(name, form)
            if "test" in request.form:
                return redirect(url_for(".test", route=saved), 307)
            return redirect(url_for(".listing"), 303)
        except UsageError as error:
            form.refuse(error)
    return render_template("route.html", form=form, name=name), 400 if form.problem else 200


@views.post("/route/remove")
def remove() -> ResponseReturnValue:
    name = _route().name
    try:
        with changing(f"Removed the route {name}.") as editing:
            editing.remove(Place("route", name))
    except UsageError as error:
        return listing(problems=[str(error)]), 400
    return redirect(url_for(".listing"), 303)


@views.post("/route/test")
def test() -> ResponseReturnValue:
    """In a process of its own, since one that sends keeps the proxies that `.env` had then."""
    name = _route().name
    command = [
        sys.executable,
        "-P",
        "-m",
        "sitewatch",
        "test-route",
        "--config",
        str(editor().path),
    ]
    try:
        done = subprocess.run(
            [*command, "--", name],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_TEST_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return listing(problems=[f"{name} did not answer in time. Check its address."])
    problems = [line.removeprefix("sitewatch: ") for line in done.stderr.splitlines()]
    return listing(done.stdout.splitlines(), problems if done.returncode else [])


def _route() -> Route:
    name = request.args.get("route")
    found = next((route for route in config().routes if route.name == name), None)
    return found or not_found(f"The configuration has no route named {name!r}.")


def _save(name: str | None, form: Form) -> str:
    """Returns the route's name."""
    keys = dict(form.changed)
    with changing("") as editing:
        taken = {route.name for route in editing.draft.config.routes} - {name or ""}
        new = keys["name"] = keys.get("name") or name or free_name("news", taken)
        if new in taken:
            raise Refused("Another route has it. Choose another name.", "name")
        targets = [f for s in form.sections for f in s.fields if f.name in ("to", "webhook")]
        if not any(map(form.is_set, targets)):
            raise Refused("Fill in the e-mail fields, another service, or a webhook.", "to")
        editing.summary = f"{'Changed' if name else 'Added'} the route {new}."
        if name:
            editing.set(Place("route", name), keys)
        else:
            editing.add("route", keys.pop("name"), keys)
    return str(new)


def _sections() -> list[Section]:
    sites = tuple(site.name for site in config().sites)

    def field(name: str, wording: str) -> Field:
        key, (label, _, about) = ROUTE_KEYS[name], wording.partition("|")
        more: dict[str, object] = {"control": "prose"} if name == "template" else {}
        if name == "sites" and 0 < len(sites) <= _SITES_TO_TICK:
            more = {"control": "choices", "options": sites}
        return Field.of(name, key, label, about, default=in_words(key.default, key), **more)

    return [
        Section(title, [field(*each) for each in keys.items()], is_open=title in _OPEN)
        for title, keys in (_SECTIONS | {_FILTERS: dict.fromkeys(_filter_keys(), "")}).items()
    ]


def _filter_keys() -> list[str]:
    return [name for name in ROUTE_KEYS if not any(name in keys for keys in _SECTIONS.values())]


def _filters(route: Route) -> list[str]:
    given = ((name, in_words(getattr(route, name), ROUTE_KEYS[name])) for name in _filter_keys())
    return [f"{name}: {words}" for name, words in given if words]


def _targets(route: Route, secrets: Secrets) -> list[str]:
    def described() -> Iterator[str]:
        for url in route.to:
            if mail := Mail.of(url):
                yield f"Mail to {', '.join(mail.to)}"
                continue
            with suppress(ConfigError):
                url = secrets.resolve(url)
            scheme, has_one, _ = url.partition("://")
            yield f"{scheme}://…" if has_one and scheme.isalnum() else "An address that is not set"

    return [*described(), *(["A webhook"] if route.webhook else [])]
