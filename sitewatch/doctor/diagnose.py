"""Walks one page through fetch, parse, normalise and hash, and stores nothing."""

import tomllib
from contextlib import ExitStack
from pathlib import Path
from shlex import quote
from tempfile import NamedTemporaryFile, TemporaryDirectory

from msgspec.structs import replace

from sitewatch.clock import Clock
from sitewatch.config.load import load_config, parse_config
from sitewatch.config.model import Config, Site
from sitewatch.config.network import use_network_settings
from sitewatch.config.rules import named_urls, post_for, same_page
from sitewatch.content import Unreadable, extract
from sitewatch.content.diff.words import word_diff
from sitewatch.doctor.diagnosis import Diagnosis, UnstablePassage
from sitewatch.doctor.login import add_login
from sitewatch.doctor.probe import CheckResult, check_twice
from sitewatch.doctor.stages import add_stages
from sitewatch.history.queries import recent_check_times
from sitewatch.history.replay import replay
from sitewatch.history.suggestions import suggest
from sitewatch.sitewide.scope import Scope
from sitewatch.sitewide.state import Page
from sitewatch.status.queries import RECENT_CHECKS
from sitewatch.store import lookup, pages, sites
from sitewatch.store.database import Store, has_store
from sitewatch.urls import complete_url, document_id
from sitewatch.whole_files import read_text
from sitewatch.wording.events import reason_of


def diagnose(path: Path, typed: str, site_name: str | None, clock: Clock) -> Diagnosis:
    """Fetch a page twice, and return what each stage made of it.

    `typed` is a URL, a site's name or a `doc_id`. No configuration need exist at `path`.
    """
    config = load_config(path) if path.exists() or site_name else Config(path=path)
    use_network_settings(config.folder)
    with ExitStack() as stack:
        data = config.data
        if not has_store(data):
            data = Path(stack.enter_context(TemporaryDirectory()))
        store = stack.enter_context(Store(data))
        url, own = _url_and_site(config, store, typed, site_name)
        site = own or _temporary_site(config, url)
        page, is_watched = _page_at(store, site, url)
        found = Diagnosis(url=url, site=site.name or None, watched=bool(own) and is_watched)
        checks, keeper = check_twice(config, store, site, page, clock)
        if keeper:
            add_login(found, keeper)
        if found.has_failed:
            return found
        add_stages(found, site, checks)
        found.steps, found.picture = checks[-1].play.results, _saved(checks[-1].play.picture)
        if own:
            found.notes += _reasons_unread(store, site, page, is_watched)
            known = {passage.rule for passage in found.unstable}
            found.unstable += [
                p for p in _passages_changing_often(store, site, page) if p.rule not in known
            ]
        found.unstable = [_with_muted_text(passage, page, checks[0]) for passage in found.unstable]
        return found


def _saved(picture: bytes | None) -> str | None:
    """The path of a new temporary file with the picture, which only its owner can read."""
    if picture is None:
        return None
    with NamedTemporaryFile(prefix="sitewatch-step-", suffix=".png", delete=False) as file:
        file.write(picture)
    return file.name


def _url_and_site(
    config: Config, store: Store, typed: str, site_name: str | None
) -> tuple[str, Site | None]:
    """The URL that `typed` names, and the site whose rules apply to it, if one does."""
    if named := next((site for site in config.sites if site.name == typed), None):
        return named.url, named
    if not lookup.looks_like_url(typed):
        page = lookup.known_pages(config, store, typed, site_name)[0]
        return page.url, config.site(page.site)
    url = _first_body_at(complete_url(typed), config, site_name)
    watchers = [page.site for page in lookup.pages_named(config, store, url) if page.is_watched]
    naming = [s.name for s in config.sites if (scope := Scope(s)).address(url).key in scope.named]
    name = site_name or next(iter(watchers + naming), None)
    return url, config.site(name) if name else lookup.site_for(config, url)


def _first_body_at(url: str, config: Config, site_name: str | None) -> str:
    """The URL. An address with several bodies is no page itself, so the first stands for it."""
    sites = config.only(site_name)
    named = [(site, each) for site in sites for each in named_urls(site)]
    if any(same_page(url, each) for _, each in named):
        return url
    posted = (each for site, each in named if post_for(site, each))
    return next((each for each in posted if same_page(url, each.partition("#")[0])), url)


def _temporary_site(config: Config, url: str) -> Site:
    """A site for a URL that belongs to none.

    It has the `[defaults]`, less the headers, steps and body that are for the configured sites.
    """
    import tomlkit

    text = read_text(config.path).removeprefix("\ufeff") if config.path.exists() else ""
    tables = {name.lower(): table for name, table in tomllib.loads(text).items()}
    document = tomlkit.dumps({"defaults": tables.get("defaults", {}), "site": [{"url": url}]})
    # No configured site has an empty name, so nothing that is stored applies.
    return replace(
        parse_config(document, config.path).sites[0], name="", headers={}, steps=(), posts={}
    )


def _page_at(store: Store, site: Site, url: str) -> tuple[Page, bool]:
    """The page at `url`, and whether it is watched. If not, it is read as if `pages` named it."""
    scope = Scope(site)
    key = scope.address(url).key
    stored = pages.find(store, site.name, key)
    if stored and stored.is_watched:
        return replace(stored, named=stored.key in scope.named), True
    blank = Page(doc_id=document_id(site.name, key), site=site.name, key=key, url=url, named=True)
    return blank, key in scope.named


def _reasons_unread(store: Store, site: Site, page: Page, is_watched: bool) -> list[str]:
    """Notes on why runs may not be reading the page, however well it reads now."""
    state, notes = sites.state_of(store, site.name), []
    if state.paused_by_user:
        notes.append(f"The site is paused by hand. To go on: sitewatch resume {quote(site.name)}")
    elif state.health != "ok":
        notes.append(
            f"The site is {state.health}, so runs compare nothing. See `sitewatch status`."
        )
    if page.state == "missing":
        where = f" to {page.moved_to}" if page.moved_to else ""
        notes.append(f"The page is listed as missing ({reason_of(page.reason)}{where}).")
    if not is_watched:
        stored = pages.by_key(store, site.name, page.key)
        why = _why_not_watched(site, Scope(site, state.roots), page, stored)
        notes.append(f"{why}. To watch it in any case, name it under the site's `pages`.")
    return notes


def _why_not_watched(site: Site, scope: Scope, page: Page, stored: Page | None) -> str:
    if not site.crawl:
        return "The site has `crawl = false`"
    if not scope.is_under_root(page.address):
        return f"The page is not under {site.url}"
    if not Scope(replace(site, include=(), exclude=()), scope.roots).covers(page.address):
        return "A crawl leaves out images, styles, media and archives"
    if not scope.covers(page.address):
        return "`include` or `exclude` leaves the page out"
    if scope.may_act(page.address):
        return "A crawl skips links that may act, such as sign out or delete"
    return {
        "forgotten": "`sitewatch forget` named the page",
        "unwatched": "The page found no room under `max_pages`",
        "broken": "Links to the page have never worked, and each full run tries them again",
        "skipped": "The last crawl found a redirect or no document here",
    }.get(stored.state if stored else "", "No crawl has met a link to the page within `max_depth`")


def _passages_changing_often(store: Store, site: Site, page: Page) -> list[UnstablePassage]:
    """The passages that changed on nearly all of the page's last checks.

    They are replayed under today's rules, so that a rule that was added is not suggested again.
    """
    checks = recent_check_times(store, page.doc_id, RECENT_CHECKS)
    if not checks:
        return []
    today = replay(store, site, page=page, since=checks[-1])
    edits = sorted(today.kept + today.new, key=lambda event: event.observed_at)
    return [
        UnstablePassage(
            each.region,
            f"It changed on {each.changes} of the last {each.checks} checks.",
            each.rule,
        )
        for each in suggest(store, site, page, edits, len(checks))
    ]


def _with_muted_text(passage: UnstablePassage, page: Page, check: CheckResult) -> UnstablePassage:
    """The passage, with all the text that its rule would mute on the page.

    An element often holds more than the passage that changes.
    """
    item = check.item
    if not (passage.rule and item and item.version):
        return passage
    [rule] = tomllib.loads(passage.rule)["site"]["page"]
    added = {
        key: (*getattr(item.rules, key), *rule.get(key, ())) for key in ("ignore", "ignore_text")
    }
    try:
        rest = extract(item.capture, replace(item.rules, **added), page.named).text
    except Unreadable:
        rest = ""
    pieces = word_diff(item.version.text, rest)
    return replace(passage, mutes=" ".join(p.text.strip() for p in pieces if p.kind == "removed"))
