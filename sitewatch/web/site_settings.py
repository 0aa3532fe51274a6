"""A site's settings: adding one with them, changing them, and renaming, pausing and removing."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sitewatch.config.limits import Refused
from sitewatch.config.login import LOGIN_KEYS
from sitewatch.config.model import SITE_KEYS, Site
from sitewatch.config.tables import Place
from sitewatch.editor import Editing
from sitewatch.errors import UsageError
from sitewatch.web.context import app_state, changing, config, editor, offer_undo, site_or_404
from sitewatch.web.settings_form import Field, Form, Section, in_words

views = Blueprint("settings", __name__)

# By section, each key's label, and after a bar its meaning where the file's wording would not do.
# A key that is not named here is under "More".
_SECTIONS: dict[str, dict[str, str]] = {
    "Site": {
        "name": "Name|By default, made from the address.",
        "url": "Address",
        "crawl": "Follow links|With no, only the address and the further pages are watched.",
        "tags": "Tags",
        "focus": "Focus|What you care about, in plain words. It needs a language model.",
    },
    "How often": {
        "quick_every": "Check known pages every|Such as 15m, 6h or 1d.",
        "discover_every": "Look for new pages every|In sitemaps and feeds.",
        "full_every": "Crawl everything every|This also writes a report.",
    },
    "Scope": {
        "pages": "Further pages",
        "include": "Only these paths|Globs such as /docs/*.",
        "exclude": "Not these paths|Globs such as /archive/*.",
        "select": "Only these parts of a page|CSS selectors.",
        "sitemaps": "Sitemaps",
        "feeds": "Feeds",
        "ignore_params": "Parameters to drop",
    },
    "Limits": {
        "max_pages": "Most pages",
        "max_depth": "Depth",
        "max_size": "Largest page",
        "delay": "Delay",
        "concurrency": "Requests at a time",
        "timeout": "Timeout",
        "retries": "Retries",
    },
    "Rendering, screenshots and steps": {
        "render": "Use a browser",
        "screenshots": "Screenshots",
        "wait_for": "Wait for",
        "steps": "Steps",
    },
    "Login": {
        "login.url": "Sign-in page",
        "login.fields": "Form fields|`username` and `password` fit any sign-in form.",
        "login.steps": "Sign-in steps|In place of form fields. `{totp}` stands for the code.",
        "login.totp": "One-time code's secret",
    },
    "Requests": {
        "headers": "Headers",
        "proxy": "Proxy|Such as http://USER:PASSWORD@HOST:PORT or socks5://HOST:PORT, or none.",
        "verify_tls": "Check certificates|With no, any certificate is accepted.",
        "user_agent": "User agent",
    },
}
_OPEN = ("Site", "How often")
_ELSEWHERE = ("ignore", "ignore_text", "method", "body")  # rules have views; a POST has the file
_KEYS = SITE_KEYS | {f"login.{name}": key for name, key in LOGIN_KEYS.items()}


def add_site(keys: Mapping[str, Any]) -> Site:
    """Add a site with these keys, and start its first check."""
    own, login = _parted(keys)
    with changing("") as editing:
        name = editing.add_site(own)
        _set_login(editing, name, None, login)
    app_state().checks.start(name)
    return config().site(name)


@views.route("/site/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    sent, begun = request.form, {}
    if sent.get("more") == "begin":  # from the short form
        crawl = False if sent.get("reach") == "page" else None
        begun = {"url": sent.get("url"), "name": sent.get("name"), "crawl": crawl}
    form = Form(_sections(editor().tables().defaults(), is_new=True), begun, sent)
    for name in begun:
        form.inputs[f"was.{name}"] = "null"  # so it counts as changed
    if _is_saving():
        try:
            return redirect(url_for("sites.site", name=add_site(form.changed).name), 303)
        except UsageError as error:
            form.refuse(error)
    return _page(form, None)


@views.route("/site/settings", methods=["GET", "POST"])
def edit() -> ResponseReturnValue:
    site = site_or_404(request.args.get("name", ""))
    form = _form_of(site)
    if _is_saving():
        own, login = _parted(form.changed)
        try:
            with changing(f"Changed the settings of {site.name}.") as editing:
                was = editing.shown(Place("login", site.name)) if site.login else None
                editing.set(Place("site", site.name), own)
                _set_login(editing, site.name, was, login)
            return redirect(url_for("sites.site", name=site.name), 303)
        except UsageError as error:
            form.refuse(error)
    return _page(form, site)


@views.post("/site/rename")
def rename() -> ResponseReturnValue:
    site, new = site_or_404(request.args.get("name", "")), request.form.get("to", "").strip()
    try:
        is_new = new != site.name
        revision = request.form.get("revision")
        offer_undo(editor().rename_site(site.name, new, revision) if is_new else None)
    except Refused as error:
        return _page(_form_of(site), site, error.problem)
    return redirect(url_for("sites.site", name=new), 303)


@views.post("/site/remove")
def remove() -> ResponseReturnValue:
    site = site_or_404(request.args.get("name", ""))
    try:
        offer_undo(editor().remove_site(site.name, request.form.get("revision")))
    except UsageError as error:
        return _page(_form_of(site), site, str(error))
    return redirect(url_for("sites.listing"), 303)


@views.post("/site/<any(pause, resume):action>")
def turn(action: str) -> ResponseReturnValue:
    name = site_or_404(request.args.get("name", "")).name
    offer_undo(editor().set_paused(name, action == "pause"))
    return redirect(url_for("sites.site", name=name), 303)


def _is_saving() -> bool:
    return request.method == "POST" and "more" not in request.form


def _page(form: Form, site: Site | None, error: str = "") -> ResponseReturnValue:
    page = render_template("site_settings.html", form=form, site=site, error=error)
    return page, 400 if form.problem or error else 200


def _form_of(site: Site) -> Form:
    tables = editor().tables()
    login = tables.shown(Place("login", site.name)) if site.login else {}
    values = tables.shown(Place("site", site.name))
    values |= {f"login.{key}": value for key, value in login.items()}
    return Form(_sections(tables.defaults(), is_new=False), values, request.form)


def _sections(inherited: Mapping[str, Any], *, is_new: bool) -> list[Section]:
    def field(name: str, wording: str) -> Field:
        key, (label, _, about) = _KEYS[name], wording.partition("|")
        default = in_words(inherited.get(name, key.default), key)
        more = {"control": "prose"} if name == "focus" else {}
        return Field.of(name, key, label, about, default=default, **more)

    placed = {name for keys in _SECTIONS.values() for name in keys}.union(_ELSEWHERE)
    rest = {name: "" for name in _KEYS if name not in placed}
    return [
        Section(
            title,
            [field(name, wording) for name, wording in keys.items() if is_new or name != "name"],
            is_open=title in _OPEN,
        )
        for title, keys in (_SECTIONS | {"More": rest}).items()
    ]


def _parted(keys: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those of the site, and those of its login."""
    own = {name: value for name, value in keys.items() if "." not in name}
    return own, {name.removeprefix("login."): keys[name] for name in keys if name not in own}


def _set_login(
    editing: Editing, site: str, was: dict[str, Any] | None, keys: dict[str, Any]
) -> None:
    """A login is there while one of its fields is filled in."""
    place, is_wanted = Place("login", site), any(((was or {}) | keys).values())
    if keys and was is None:
        editing.add("login", site, keys)
    elif keys and is_wanted:
        editing.set(place, keys)
    elif keys:
        editing.remove(place)
