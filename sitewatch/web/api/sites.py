"""Sites: how they are doing, and their settings. Changes go through the page's editor."""

from itertools import zip_longest
from typing import Annotated, Any

from msgspec import Meta, Struct
from werkzeug.exceptions import MethodNotAllowed

from sitewatch import watchlist
from sitewatch.config import model
from sitewatch.config.limits import Refused
from sitewatch.config.schema import config_schema
from sitewatch.config.tables import Place, TableKind, Tables
from sitewatch.editor import Editing, revision_of
from sitewatch.status.summary import SiteStatus, status_of
from sitewatch.web.api.endpoints import PER_PAGE, Cursor, Endpoints, Limit, Listing, key_of, listing
from sitewatch.web.context import config, editor, find_site, not_found, now, store

endpoint = Endpoints()

Keys = dict[str, Any]
_LISTS: tuple[TableKind, ...] = ("region", "page")
_TABLE = config_schema()["properties"]["site"]["items"]


def _with_nulls(table: Keys) -> Keys:
    """The schema of a change to a table: nothing is required, and null takes a key out."""
    keys = {
        name: {"anyOf": [_with_nulls(key) if name == "login" else key, {"type": "null"}]}
        for name, key in table["properties"].items()
    }
    return table | {"properties": keys, "required": []}


NewSettings = Annotated[Keys, Meta(extra_json_schema=_TABLE)]
ChangedSettings = Annotated[Keys, Meta(extra_json_schema=_with_nulls(_TABLE))]
Revision = Annotated[
    str | None, Meta(description="Change nothing if the file no longer has this revision.")
]


class Site(Struct, kw_only=True):
    """`settings` are the site's own keys in the file, with a stand-in for each secret."""

    name: str
    revision: str
    settings: Keys
    status: SiteStatus


class NewName(Struct, forbid_unknown_fields=True):
    to: str


def site_or_404(name: str) -> model.Site:
    return find_site(name) or not_found(f"No site is named {name!r}. GET /sites lists them.")


@endpoint("GET", "/sites")
def list_sites(cursor: Cursor = None, limit: Limit = PER_PAGE) -> Listing[SiteStatus]:
    """The sites by name, as `sitewatch status --json` has them."""
    after = key_of(cursor, str, "")
    later = sorted((each for each in config().sites if each.name > after), key=lambda s: s.name)
    found = status_of(config(), now(), later[: limit + 1]).sites if later else []
    return listing(((each.site, each) for each in found), limit, cursor)


@endpoint("POST", "/sites", 201)
def add_site(body: NewSettings) -> Site:
    """Add a site, with the keys of a [[site]] table.

    Its first check takes the baseline. A secret is given as its value, and is put in .env.
    """
    with editor().changing("") as editing:
        name = editing.add_site(_without_tables(body))
        _set_tables(editing, name, body, {})
    return _site(name)


@endpoint("GET", "/sites/{name}")
def get_site(name: str) -> Site:
    """A site's settings and status."""
    return _site(_addressed(name))


@endpoint("PATCH", "/sites/{name}", errors=[409])
def edit_site(name: str, body: ChangedSettings, revision: Revision = None) -> Site:
    """Change the keys given, all or none.

    null takes a key out. Within `login` too, only the keys given change; any other value, such as
    the list `region`, is replaced whole. A stand-in that is given back keeps its secret.
    """
    _addressed(name)
    with editor().changing(f"Changed the settings of {name}.", revision) as editing:
        was = _settings(editing, name)
        _set(editing, Place("site", name), _without_tables(body), was)
        _set_tables(editing, name, body, was)
    return _site(name)


@endpoint("DELETE", "/sites/{name}", 204, errors=[409])
def remove_site(name: str, revision: Revision = None) -> None:
    """Stop watching a site. Its history is kept."""
    editor().remove_site(_addressed(name), revision)


@endpoint("POST", "/sites/{name}/rename", errors=[409])
def rename_site(name: str, body: NewName, revision: Revision = None) -> Site:
    """Rename a site, with its history."""
    new = body.to.strip()
    if new != site_or_404(name).name:
        try:
            editor().rename_site(name, new, revision)
        except Refused as error:
            if error.key:
                raise Refused(error.problem, "to") from None
            raise
    return _site(new)


@endpoint("POST", "/sites/{name}/pause")
def pause_site(name: str) -> Site:
    """Send a site no requests until it is resumed."""
    editor().set_paused(site_or_404(name).name, True)
    return _site(name)


@endpoint("POST", "/sites/{name}/resume")
def resume_site(
    name: str,
    accept: Annotated[bool, Meta(description="Take its new state as real, not an outage.")] = False,
) -> Site:
    """Check a paused or degraded site normally again."""
    site = site_or_404(name)
    if accept:
        watchlist.resume(store(), site, accept_state=True)
    else:
        editor().set_paused(name, False)
    return _site(name)


def _addressed(name: str) -> str:
    """The name, or a 404. Since one may hold a slash, an action by the wrong method comes here."""
    if name.endswith(("/pause", "/resume", "/rename")) and not find_site(name):
        raise MethodNotAllowed(["POST"])
    return site_or_404(name).name


def _site(name: str) -> Site:
    """From one reading of the file, so that the revision is that of the settings."""
    tables = editor().tables()
    present = tables.draft.config
    (status,) = status_of(present, now(), [present.site(name)]).sites
    revision = revision_of(tables.draft.text)
    return Site(name=name, revision=revision, settings=_settings(tables, name), status=status)


def _settings(tables: Tables, name: str) -> Keys:
    site, found = tables.draft.config.site(name), tables.shown(Place("site", name))
    if site.login:
        found["login"] = tables.shown(Place("login", name))
    for kind, entries in zip(_LISTS, (site.regions, site.overrides), strict=True):
        if entries:
            found[kind] = [tables.shown(Place(kind, name, at)) for at in range(len(entries))]
    return found


def _without_tables(keys: Keys) -> Keys:
    return {key: value for key, value in keys.items() if key not in ("login", *_LISTS)}


def _set(editing: Editing, place: Place, keys: Keys, was: Keys) -> None:
    """What is given back as it was shown is not written again, and keeps its spelling."""
    changed = {
        key: value for key, value in keys.items() if key not in was or repr(value) != repr(was[key])
    }
    if changed:
        editing.set(place, changed)


def _set_tables(editing: Editing, name: str, given: Keys, was: Keys) -> None:
    """Set those of the login, the regions and the page rules that are given."""
    if "login" in given:
        login = given["login"]
        if not isinstance(login, dict | None):
            raise Refused("Give an object, or null to take it out.", "login")
        _set_table(editing, Place("login", name), was.get("login"), login)
    for kind in (each for each in _LISTS if each in given):
        tables = [] if given[kind] is None else given[kind]
        if not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
            raise Refused("Give a list of objects, or null to take them out.", kind)
        for number, (old, new) in enumerate(zip_longest(was.get(kind, []), tables)):
            whole = None if new is None else dict.fromkeys(old or ()) | new
            # Each removal moves the next table up into the same place.
            _set_table(editing, Place(kind, name, min(number, len(tables))), old, whole)


def _set_table(editing: Editing, place: Place, was: Keys | None, keys: Keys | None) -> None:
    if was is not None and keys is not None:
        _set(editing, place, keys, was)
    elif keys is not None:
        editing.add(place.kind, place.name, keys)
    elif was is not None:
        editing.remove(place)
