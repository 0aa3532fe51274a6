"""What is known between runs about a site, its pages and its sitemaps."""

import re
from typing import Literal

from msgspec import Struct

from sitewatch.config.model import PageRules, Site
from sitewatch.config.rules import rules_for
from sitewatch.content import fingerprint
from sitewatch.content.values import Capture, Memory, Sighting
from sitewatch.sitewide.logins import Refusal, account_of
from sitewatch.sitewide.scope import Reach
from sitewatch.urls import Address
from sitewatch.vocabulary import Aspect, Cause, Health, MissingReason

PageState = Literal[
    "live",
    "missing",
    "unread",  # watched, but never read so far
    "duplicate",  # another address of the page at `moved_to`, while it shows the same
    "broken",  # a link that has never worked
    "skipped",  # a link that redirects to another page, or leads to no document
    "unwatched",  # no room under max_pages, or no longer covered by the rules
    "forgotten",
]
Result = Literal["content", "gone", "redirected", "failed", "no_document", "no_room"]
NewsKind = Literal["baselined", "new", "arrived", "changed", "missing", "restored"]
SourceKind = Literal["robots", "sitemap", "feed"]

# nginx and Apache add these to the ETag of a compressed body, and leave them out of a 304.
_ENCODING_MARKS = re.compile(r'^W/|-(?:gzip|br|zstd|deflate)(?="$)')
_COMMENTS = re.compile(r"[/=_-]comments?(?:[/_?&-]|\.(?:xml|rss|atom)$|$)", re.IGNORECASE)


class Validators(Struct, frozen=True):
    """As the server gave them. They are sent to `url` alone, at whichever hop it comes."""

    url: str
    etag: str | None = None
    last_modified: str | None = None

    def agree_with(self, etag: str | None, last_modified: str | None) -> bool:
        """Whether a 304's validators contradict none of these. It need not repeat them."""
        tags = [_ENCODING_MARKS.sub("", tag) for tag in (self.etag, etag) if tag]
        dates = [date for date in (self.last_modified, last_modified) if date]
        return len(set(tags)) <= 1 and len(set(dates)) <= 1


class Links(Struct, frozen=True, omit_defaults=True):
    """The absolute URLs that a page links to within its site."""

    urls: tuple[str, ...] = ()
    # Those that have appeared since the last full run. Only what they lead to can be news.
    fresh: frozenset[str] = frozenset()
    feeds: tuple[str, ...] = ()
    marked: tuple[str, ...] = ()  # as actions, by the markup. They are not among `urls`.

    @property
    def feeds_of_pages(self) -> list[str]:
        """The feeds that list pages: all, or only the first if any is a feed of comments.

        WordPress declares its posts, then all comments, then those of this post or category.
        """
        feeds = [url for url in self.feeds if not _COMMENTS.search(url)]
        return feeds if len(feeds) == len(self.feeds) else feeds[:1]


class Trial(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A plain page's signs that scripts fill in part of it, and what a browser made of them."""

    signs: int
    at: str | None = None  # when a browser last showed no more
    problem: str = ""  # why the last trial gave no answer
    failed_again_at: str | None = None


class Frame(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A frame in a page's content, at its last check. What it shows is in the page's capture."""

    address: str  # as the page gives it
    digest: str = ""  # of its body
    read_at: str | None = None
    validators: Validators | None = None
    trial: Trial | None = None
    problem: str = ""  # why it could not be read
    cause: Cause | None = None  # if that is a fault


class Baseline(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A page's latest good capture, and what is needed to compare the next one with it."""

    capture: str  # the SHA-256 of its body, which events call `evidence_ref`
    source_url: str
    asked_url: str = ""  # the page's own address, if that redirected
    content_type: str
    robots_header: str = ""
    rendered: bool = False
    thorough: bool = False  # rendered and scrolled, as a capture of an earlier release was not
    endless: bool = False  # the page went on below the scroll limit
    trial: Trial | None = None
    wait_for: str | None = None
    post: str = ""  # the digest of the body that was posted
    steps: str = ""  # the digest of those that were played
    account: str = ""  # whose view it is, on a site with a login
    fingerprint: str  # of the extractor and the rules that it was read under
    digest: str  # a hash of all that was read, with noise, metadata and regions
    text_digest: str  # a hash of its sections' text alone
    section_count: int
    text_length: int  # the characters in its sections, so without noise
    title: str = ""
    summary: str = ""
    canonical: str = ""  # if it names one other address
    empty_regions: tuple[str, ...] = ()
    taken_at: str  # when its content was first seen
    read_at: str  # when a body last showed it
    confirmed_at: str  # when anything last confirmed it, a 304 included
    etag: str | None = None
    last_modified: str | None = None
    validators_stuck: bool = False  # they stayed the same while the content changed
    memory: Memory = Memory()
    frames: tuple[Frame, ...] = ()
    own_digest: str = ""  # of the page's own body, if the capture holds frames too
    screenshot: str = ""  # the digest of the attachment that the next one is compared with
    gaps: tuple[str, ...] = ()  # what is left unwatched on the page, a sentence for each

    def with_body(self, body: bytes) -> Capture:
        """The baseline's capture, given its stored body."""
        return Capture(self.source_url, body, self.content_type, self.robots_header, self.asked_url)

    def was_read_under(self, rules: PageRules) -> bool:
        """Whether these rules and this release would read its capture as it was read."""
        return self.fingerprint == fingerprint(rules)

    def is_frameless(self, rules: PageRules) -> bool:
        """Whether the page is known to have no frames that these rules would read."""
        return not self.frames and self.was_read_under(rules)

    @property
    def body_digest(self) -> str:
        """The digest of the page's own body, without its frames."""
        return self.own_digest or self.capture

    @property
    def awaits_browser(self) -> bool:
        """Whether a browser may show more of the page, or of a frame."""
        trials = (self.trial, *(frame.trial for frame in self.frames))
        has_shell = any(frame.cause == "needs_js" for frame in self.frames)
        return bool(self.empty_regions) or has_shell or any(t and not t.at for t in trials)

    @property
    def sighting(self) -> Sighting:
        return Sighting(self.capture, self.confirmed_at)

    @property
    def validators(self) -> Validators | None:
        if self.etag or self.last_modified:
            return Validators(self.source_url, self.etag, self.last_modified)
        return None


class Page(Struct, frozen=True, kw_only=True):
    doc_id: str
    site: str
    key: str
    url: str
    state: PageState = "unread"
    title: str | None = None
    depth: int = 0
    named: bool = False  # by the configuration, so that it does not count towards max_pages
    fresh: bool = False  # it appeared after the site's baseline
    in_feed: bool = False
    orphan: bool = False  # it still answers, but nothing points at it
    excused: bool = False  # its failure was accepted, and says nothing of the site's health
    accepted: bool = False  # the wall that it shows is to be taken as its content
    alias_key: str | None = None  # of the URL that it is read from, which is no page of its own
    reason: MissingReason | None = None
    moved_to: str | None = None
    moved_from: dict[str, str] = {}  # the URL of each address that it had before, by doc_id
    found_on: tuple[str, ...] = ()
    baseline: Baseline | None = None
    # The last check.
    run_id: str | None = None
    checked_at: str | None = None
    status: int | None = None
    result: Result | None = None

    @property
    def address(self) -> Address:
        return Address(self.url, self.key)

    @property
    def former_addresses(self) -> dict[str, str]:
        """The `moved_from` of the page that this one moves to."""
        return self.moved_from | {self.doc_id: self.url}

    def rules(self, site: Site) -> PageRules:
        """The rules for the page's address, and for each that it had before."""
        return rules_for(site, self.url, *self.moved_from.values())

    @property
    def is_watched(self) -> bool:
        return self.state in ("live", "missing", "unread", "duplicate")

    @property
    def is_followed(self) -> bool:
        """Whether it has moved and is still read, as a page that the configuration names is."""
        return self.alias_key is not None and self.reason == "moved" and self.result != "gone"

    @property
    def takes_room(self) -> bool:
        """Whether it counts towards `max_pages`."""
        return self.state in ("live", "unread", "duplicate") and not self.named


class News(Struct, frozen=True, kw_only=True):
    """One line of the journal from which reports are made."""

    site: str
    doc_id: str
    kind: NewsKind
    run_id: str
    at: str
    previous_at: str | None = None
    pending: bool = False
    aspects: tuple[Aspect, ...] = ()  # of a changed page's edits
    derived: bool = False  # only echoes and the template differ


class Source(Struct, frozen=True, kw_only=True):
    """A robots.txt, sitemap or feed."""

    site: str
    url: str
    kind: SourceKind
    capture: str | None = None  # None until it has been read
    absent: bool = False  # the server said that there is no such file
    read_at: str | None = None
    confirmed_at: str | None = None
    validators: Validators | None = None
    children: dict[str, str | None] = {}  # of a sitemap index, with their dates
    declared_date: str | None = None  # what its index last said of it
    trust_declared_date: bool = True
    trust_page_dates: bool = True


class SiteState(Struct, frozen=True, kw_only=True):
    name: str
    baselined_at: str | None = None
    reach: Reach | None = None  # at the last full run
    roots: tuple[str, ...] = ()
    facets: tuple[tuple[str, str], ...] = ()
    health: Health = "ok"
    degraded_runs: int = 0
    paused_by_user: bool = False
    accepting: bool = False  # the next run over every page takes what it finds as real
    reported_news: int = 0  # the last line of the journal that a full report has covered
    reported_at: str | None = None
    expiries_told: tuple[str, ...] = ()  # the ends of the certificates that have had their event
    refusal: Refusal | None = None  # of the last sign-in
    resumes: int = 0  # how often `resume` has been run

    def has_new_account(self, site: Site) -> bool:
        """Whether a login has been added, removed or given to another user since the last crawl."""
        return self.reach is not None and self.reach.account != account_of(site)

    def has_baseline_of(self, site: Site) -> bool:
        return self.reach is not None and self.reach.url == site.url
