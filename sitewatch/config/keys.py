"""Every key of sitewatch.toml, with its kind and meaning. Defaults are in `model`."""

from typing import Any, NamedTuple, get_args

from sitewatch.config import syntax
from sitewatch.config.model import Region, Render, Route
from sitewatch.config.values import (
    DURATION,
    FLAG,
    HEADERS,
    MIN_CHANGE,
    RETENTION,
    SIZE,
    Kind,
    check_references,
    choice,
    many,
    seconds,
    text,
    whole,
)
from sitewatch.events import EventKind
from sitewatch.vocabulary import Layer


class Key(NamedTuple):
    kind: Kind
    meaning: str
    required: bool = False


def _regex(value: Any) -> str:
    """Unlike other text, a pattern keeps the spaces around it."""
    text(one_line=False).read(value)
    syntax.check_regex(value)
    return str(value)


_TEXT = text()
_TEXTS = many(_TEXT)
_CSS = text(syntax.check_css, one_line=False)
_HTTP_TARGET = text(syntax.check_http_target)
_LAYER = choice(get_args(Layer))

DEFAULT_KEYS = {
    "tags": Key(_TEXTS, "Labels that routes can filter on."),
    "crawl": Key(FLAG, "false watches only `url` and `pages`."),
    "pages": Key(_TEXTS, "Further paths or URLs, always watched."),
    "max_depth": Key(whole(0, 100_000), "How many links are followed from the start page."),
    "max_pages": Key(whole(1, 1_000_000_000), "The most crawled pages that are watched."),
    "include": Key(_TEXTS, "Crawl only the URLs whose path and query fit one of these globs."),
    "exclude": Key(_TEXTS, "Do not crawl the URLs whose path and query fit one of these globs."),
    "sitemaps": Key(_TEXTS, "Sitemaps, besides those in robots.txt and /sitemap.xml."),
    "feeds": Key(_TEXTS, "RSS, Atom or JSON feeds, besides those that pages declare."),
    "delay": Key(seconds(0, 3600), "Seconds between requests to one host."),
    "concurrency": Key(whole(1, 1000), "Requests to one host at a time."),
    "timeout": Key(seconds(0.001, 86_400), "Seconds that a request may take."),
    "retries": Key(whole(0, 100), "Further tries after a request fails."),
    "max_size": Key(SIZE, "The largest body that is read, after decompression."),
    "user_agent": Key(_TEXT, "The User-Agent header."),
    "headers": Key(HEADERS, "Sent to the site's own origin only. Values may hold ${NAME}."),
    "verify_tls": Key(FLAG, "false accepts any certificate."),
    "render": Key(choice(get_args(Render)), "When a page is loaded in a browser."),
    "wait_for": Key(_CSS, "A CSS selector that the browser waits for."),
    "select": Key(many(_CSS), "CSS selectors: watch only these parts of a page."),
    "ignore": Key(many(_CSS), "CSS selectors: mute these parts of a page."),
    "ignore_text": Key(many(Kind(_regex, _TEXT.schema)), "Regular expressions for text to mute."),
    "ignore_params": Key(_TEXTS, "Query parameters that do not identify a page."),
    "ignore_order": Key(FLAG, "Mute pure reordering."),
    "ignore_flapping": Key(FLAG, "Mute a return to a recently seen value."),
    "confirm": Key(FLAG, "Fetch once more before believing a difference or a first 404."),
    "fail_after": Key(whole(1, 1_000_000), "Failed checks in a row before a `fault` event."),
    "audit_every": Key(DURATION, "How long validators are trusted without reading the body."),
    "discover_every": Key(DURATION, "How often `check --due` reads sitemaps and feeds."),
    "quick_every": Key(DURATION, "How often `check --due` checks the known pages."),
    "full_every": Key(DURATION, "How often `check --due` crawls the site."),
    "keep_muted": Key(RETENTION, "How long muted events are kept."),
    "keep_checks": Key(RETENTION, "How long the record of each check is kept."),
    "keep_history": Key(RETENTION, "How long events and old versions are kept."),
    "heartbeat": Key(_HTTP_TARGET, "A URL that is fetched after each healthy run."),
}
SITE_KEYS = {
    "name": Key(_TEXT, "The name that history is stored under. By default, made from the URL."),
    "url": Key(_TEXT, "Where the crawl starts.", required=True),
    **DEFAULT_KEYS,
}
REGION_KEYS = {
    "name": Key(_TEXT, "The name that its events carry.", required=True),
    "page": Key(_TEXT, "A path, URL or glob. By default, the site's `url`."),
    "css": Key(_CSS, "Find it by CSS selector."),
    "xpath": Key(text(syntax.check_xpath, one_line=False), "Find it by XPath 1.0."),
    "json": Key(text(syntax.check_jmespath, one_line=False), "Find it by JMESPath."),
    "attr": Key(_TEXT, "Read this attribute in place of the text."),
    "kind": Key(choice(get_args(Region.__annotations__["kind"])), "How its value is compared."),
    "decimal": Key(choice((".", ",")), "The decimal separator of a price or number."),
    "min_change": Key(MIN_CHANGE, 'The smallest move worth an event, such as "5%" or "10".'),
    "layer": Key(_LAYER, "The layer that its events belong to."),
    "decision": Key(text(one_line=False), "The decision that it touches."),
}
LOCATORS = ("css", "xpath", "json")
PAGE_KEYS = {
    "match": Key(_TEXT, "The path, URL or glob that these rules are for.", required=True),
    **{
        key: DEFAULT_KEYS[key]
        for key in ("select", "ignore", "ignore_text", "render", "wait_for", "quick_every")
    },
    "unstable": Key(FLAG, "Record these pages' edits as muted."),
}
ROUTE_KEYS = {
    "name": Key(_TEXT, "The name that its messages wait under.", required=True),
    "sites": Key(_TEXTS, "Only events of these sites."),
    "tags": Key(_TEXTS, "Only events of sites with one of these tags."),
    "layers": Key(many(_LAYER), "Only events of these layers."),
    "regions": Key(_TEXTS, "Only events of these regions."),
    "kinds": Key(many(choice(get_args(EventKind))), "Only events of these kinds."),
    "when": Key(choice(get_args(Route.__annotations__["when"])), "After each run, or by digest."),
    "to": Key(many(text(syntax.check_apprise_target)), "Apprise URLs."),
    "webhook": Key(_HTTP_TARGET, "A URL that gets the events as JSON, by POST."),
    "secret": Key(text(check_references), "The key of the webhook's HMAC signature."),
}
MIRROR_KEYS = {
    "path": Key(_TEXT, "The git repository's folder, from the configuration's.", required=True),
    "remote": Key(text(syntax.check_git_remote), "Where to push. May hold ${NAME}."),
    "branch": Key(text(syntax.check_git_branch), "The branch to commit to."),
}
TOP_KEYS = {
    "browser": Key(_TEXT, "The Chromium or Chrome program that renders pages."),
    "review_url": Key(
        text(syntax.check_review_url), "Where readers reach `sitewatch serve`. Messages link to it."
    ),
    "broker": Key(text(check_references), "The Redis URL that workers share. May hold ${NAME}."),
}
