"""Changes that the review page and the API make: within the limits, and each with its undo.

What undoes a change is kept in memory only, since the file may have secrets written out in it.
"""

import re
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from difflib import SequenceMatcher
from hashlib import sha256
from pathlib import Path
from secrets import token_hex
from typing import Any, NoReturn

from msgspec import Struct

from sitewatch import watchlist
from sitewatch.clock import Clock
from sitewatch.config import edit, env_file
from sitewatch.config.layout import Block, Layout
from sitewatch.config.limits import Refused, refuse_overreach
from sitewatch.config.load import load_config, parse_config
from sitewatch.config.model import SITE_KEYS, Config, Site
from sitewatch.config.rules import way_of
from sitewatch.config.secrets import REFERENCE, Secrets
from sitewatch.config.tables import Place, Tables, blaming
from sitewatch.errors import ConfigError, UsageError
from sitewatch.login.files import SessionFiles, follow_rename
from sitewatch.store import locks, renaming
from sitewatch.store.database import Store
from sitewatch.urls import complete_url
from sitewatch.whole_files import read_text

CHANGES_KEPT = 50

_KEY_AND_PROBLEM = re.compile(r"(?:.*?, key `(\w+)`|, .*?)?: (.*)", re.DOTALL)
_TABLE = re.compile(r", ((?:region|page) .*?)(?:, key `\w+`)?: $")


class Stale(Refused):
    """The file was edited after the revision that a change was made from."""


class Change(Struct, frozen=True):
    id: str
    summary: str
    at: datetime
    take_back: Callable[[], None]


class Editing(Tables):
    """A change that is being made. Once it is saved, `change` is there, unless nothing changed."""

    def __init__(self, draft: edit.Draft, summary: str) -> None:
        super().__init__(draft)
        self.summary = summary
        self.change: Change | None = None

    def add_site(self, keys: Mapping[str, Any]) -> str:
        """Add a site with these keys of its own, and return its name. `url` may be as typed."""
        url, name = keys.get("url") or "", keys.get("name")
        with blaming("url"):
            url = complete_url(url if isinstance(url, str) else SITE_KEYS["url"].kind.read(url))
        with blaming("name"):
            name = None if name in (None, "") else SITE_KEYS["name"].kind.read(name)
        name = edit.name_for(self.draft.config, url, name)
        self.summary = f"Added {name} to {self.draft.config.path.name}."
        self.add("site", name, {**keys, "name": name, "url": url})
        return name


class Editor:
    def __init__(self, path: Path, clock: Clock) -> None:
        self.path, self._clock = path, clock
        self._changes: deque[Change] = deque(maxlen=CHANGES_KEPT)
        self._undoing = threading.Lock()

    @property
    def changes(self) -> list[Change]:
        """Those that can be undone, the latest first."""
        return list(self._changes)[::-1]

    def revision(self) -> str:
        """Stands for the file as it is. Take it before reading what a form shows."""
        return revision_of(read_text(self.path) if self.path.exists() else edit.STARTER)

    def tables(self) -> Tables:
        """For reading."""
        return Tables(edit.Draft(self.path))

    @contextmanager
    def changing(self, summary: str, revision: str | None = None) -> Iterator[Editing]:
        """Saves all that is done within, or raises Refused and saves nothing."""
        is_new_folder = not self.path.exists()
        with edit.editing(self.path) as draft:
            _refuse_stale(self.path, draft.text, revision)
            before, editing = str(draft.layout), Editing(draft, summary)
            yield editing
            if (after := str(draft.layout)) == before:
                return
            self._prepare(draft, editing.secrets)
        if is_new_folder:
            edit.init_folder(self.path)
        editing.change = self._keep(editing.summary, lambda: self._revert(before, after))

    def undo(self, change_id: str) -> Change:
        """Take a change back, and return it. Later edits of other sites and routes stay."""
        with self._undoing:
            change = next((each for each in self.changes if each.id == change_id), None)
            if change is None:
                raise Refused(
                    "That change was undone already, or is from before sitewatch was restarted."
                    " Change the setting back instead."
                )
            change.take_back()
            self._changes.remove(change)
        return change

    def remove_site(self, name: str, revision: str | None = None) -> Change | None:
        """Its history stays in the store."""
        with self.changing(f"Removed {name}. Its history is kept.", revision) as editing:
            edit.drop_site(editing.draft, name)
        return editing.change

    def rename_site(self, old: str, new: str, revision: str | None = None) -> Change:
        """Its history and its session go with it."""
        _refuse_stale(self.path, read_text(self.path), revision)
        try:
            new = SITE_KEYS["name"].kind.read(new)
            if REFERENCE.search(new):
                raise UsageError("${…} is not accepted here. Choose another name.")
            set_aside = self._rename(old, new)
        except UsageError as error:
            raise Refused(str(error), "name") from None

        def take_back() -> None:
            self._rename(new, old)
            if set_aside:
                with Store(load_config(self.path).data) as store, store.transaction():
                    renaming.rename_site(store, set_aside, new)

        kept = f" The history that {new} had is kept as {set_aside}." if set_aside else ""
        return self._keep(f"Renamed {old} to {new}.{kept}", take_back)

    def set_paused(self, name: str, is_paused: bool) -> Change:
        def turn(to_paused: bool) -> None:
            config = load_config(self.path)
            with Store(config.data) as store:
                if to_paused:
                    watchlist.pause(store, config.site(name))
                else:
                    watchlist.resume(store, config.site(name), accept_state=False)

        turn(is_paused)
        summary = f"{'Paused' if is_paused else 'Resumed'} {name}."
        return self._keep(summary, lambda: turn(not is_paused))

    def _keep(self, summary: str, take_back: Callable[[], None]) -> Change:
        self._changes.append(change := Change(token_hex(8), summary, self._clock(), take_back))
        return change

    def _prepare(
        self, draft: edit.Draft, secrets: dict[str, str], earlier: Sequence[Config] = ()
    ) -> None:
        """Hold the draft to the limits, and make ready what it needs beside the file."""
        after = _result(draft)
        refuse_overreach(after, [draft.config, *earlier], [f"${{{name}}}" for name in secrets])
        _refuse_unusable_routes(draft.config, after, secrets)
        if secrets:
            edit.keep_out_of_git(self.path)
            env_file.add_secrets(self.path.with_name(".env"), secrets)
        # A session that could no longer be used is not left lying about.
        ways = [{_way_of_session(site): site for site in c.sites} for c in (draft.config, after)]
        for way, site in (ways[0] | ways[1]).items():
            if way not in ways[0] or way not in ways[1]:
                SessionFiles(self.path.parent, site).delete()

    def _revert(self, before: str, after: str) -> None:
        with edit.editing(self.path) as draft:
            if str(draft.layout) == after:
                draft.layout = Layout(before)
            else:
                _revert_entries(draft, before, after)
            self._prepare(draft, {}, [parse_config(before, self.path)])

    def _rename(self, old: str, new: str) -> str | None:
        config = load_config(self.path)
        config.site(old)  # raises if there is none
        with locks.turn(config.data, None, _refuse_to_wait):
            pass
        set_aside = renaming.rename(self.path, old, new)
        follow_rename(config, old, new)
        return set_aside


def revision_of(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:12]


def _refuse_stale(path: Path, text: str, revision: str | None) -> None:
    if revision is not None and revision != revision_of(text):
        raise Stale(
            f"{path.name} was edited meanwhile, so nothing was changed. Look over what it has now,"
            " and try again."
        )


def _refuse_to_wait() -> NoReturn:
    raise Refused("A check is at work on the history. Try again when it has ended.")


def _result(draft: edit.Draft) -> Config:
    try:
        return draft.result()
    except ConfigError as error:
        told = _KEY_AND_PROBLEM.fullmatch(str(error).removeprefix(str(draft.config.path)))
        key, problem = told.groups("") if told else ("", str(error))
        key = f"login.{key}" if key and "[site.login], key" in str(error) else key
        table = _TABLE.search(str(error).removesuffix(problem))
        raise Refused(problem[0].upper() + problem[1:], key, table[1] if table else "") from None


def _way_of_session(site: Site) -> tuple[object, ...]:
    login = site.login and site.login.url
    return site.name, *site.url.split("/")[:3], login, site.verify_tls, way_of(site)


def _refuse_unusable_routes(before: Config, after: Config, new: dict[str, str]) -> None:
    """One target that Apprise cannot use would stop every run."""
    from sitewatch.notify.targets import targets_of

    known = {target.url for target in targets_of(before.routes)}
    secrets = Secrets(after.folder, new)
    for target in targets_of(after.routes):
        if target.is_webhook or target.url in known:
            continue
        from sitewatch.notify.service import Service
        from sitewatch.notify.transport import NotDelivered

        try:
            Service(target.endpoint(secrets).url)
        except NotDelivered:
            raise Refused(
                "Apprise cannot use this address. Compare it with the service's page in Apprise's"
                " documentation. For a plain JSON POST, use a webhook.",
                "to",
            ) from None


def _entries(layout: Layout, config: Config) -> dict[Place, list[Block]]:
    sites = zip(config.sites, layout.entries("site"), strict=False)
    routes = zip(config.routes, layout.entries("route"), strict=False)
    found = {Place("site", site.name): blocks for site, blocks in sites}
    return found | {Place("route", route.name): blocks for route, blocks in routes}


def _revert_entries(draft: edit.Draft, before: str, after: str) -> None:
    """Put back each site and route that the change touched, if nothing has touched it since."""
    path, layout = draft.config.path, draft.layout
    was, became = (_entries(Layout(text), parse_config(text, path)) for text in (before, after))
    present = _entries(layout, draft.config)
    for place in was | became:
        old, new, now = ([b.body for b in each.get(place, [])] for each in (was, became, present))
        if old == new:
            continue
        if now != new:
            raise Refused(
                f"The {place.kind} {place.name!r} has been edited since, and undoing this would"
                " lose that. Undo the later change first, or change the setting back."
            )
        blocks = present.get(place, [])
        for _, start, end, first, last in reversed(SequenceMatcher(None, now, old).get_opcodes()):
            here, wanted = blocks[start:end], was.get(place, [])[first:last]
            for block, earlier in zip(here, wanted, strict=False):
                block.name, block.body = earlier.name, earlier.body
            below = blocks[end - 1] if end else None
            for earlier in wanted[len(here) :]:
                below = layout.insert(Block(earlier.name, earlier.body), below)
            for block in here[len(wanted) :]:
                layout.remove(block)
