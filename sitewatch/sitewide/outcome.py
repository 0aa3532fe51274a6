"""What a run finds. It is staged until the site's verdict, and may come from another machine."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field

from sitewatch.config.model import Site
from sitewatch.content.values import Change, Memory, Sighting
from sitewatch.sitewide.logins import Refusal
from sitewatch.sitewide.state import Baseline, Links, Result, Source
from sitewatch.sitewide.style_sheets import StyleSheet
from sitewatch.vocabulary import Area, Cause, Health, Limit, MissingReason, Mode

Role = Literal["style", "screenshot"]  # what an attachment is to its page


class Job(Struct, frozen=True, kw_only=True):
    """One site's part of a run."""

    site: Site
    modes: tuple[Mode, ...]  # in order; none when only `pages` are to be checked
    pages: tuple[str, ...] = ()
    due_only: bool = False  # quick leaves out the pages whose `quick_every` has not passed
    # Unnamed sites that have left the configuration. This may be one, under an edited `url`.
    former_names: tuple[str, ...] = ()


class Failure(Struct, frozen=True, kw_only=True):
    """Why something could not be read."""

    cause: Cause
    message: str  # one or two sentences that end with the next step
    status: int | None = None
    size: int = 0
    elapsed_ms: int = 0
    # False when robots.txt, a Retry-After or the address guard kept the request from leaving.
    sent: bool = True
    # Why the URL or a redirect's target is not to be requested at all, if it is not.
    forbidden: Literal["robots", "action", "middleware"] | None = None


class Attachment(Struct, frozen=True, omit_defaults=True):
    """A further file that is kept with a page's capture."""

    digest: str  # as `Staging.keep` gives it
    url: str = ""  # where it came from, if it was fetched
    source_url: str = ""  # where redirects led from there, if anywhere


class Look(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How a page's new screenshot differs from its last, apart from what edits explain."""

    previous_ref: str
    previous: Sighting | None = None  # the page's capture at that time
    previous_areas: tuple[Area, ...] = ()
    areas: tuple[Area, ...] = ()
    size: tuple[int, int] = (0, 0)  # of the new screenshot
    # A mark for each style and each image that was replaced, which is the same on any page.
    styles: frozenset[str] = frozenset()
    images: frozenset[str] = frozenset()
    is_unstable: bool = False

    @property
    def marks(self) -> frozenset[str]:
        return self.styles | self.images


class Outcome(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The result of one check."""

    key: str
    doc_id: str | None = None  # of a page that is already stored
    url: str
    at: str
    result: Result
    status: int | None = None
    size: int = 0
    elapsed_ms: int = 0
    depth: int = 0
    fresh: bool = False
    found_on: tuple[str, ...] = ()  # the sitemap or feed that led to it
    was_stub: bool = False  # its baseline was that of a refresh, and counts for nothing
    # With content:
    baseline: Baseline | None = None
    changes: tuple[Change, ...] = ()
    previous: Sighting | None = None
    is_widened: bool = False  # more of the page was read than before, which is no edit
    links: Links | None = None  # None: as stored
    alias_key: str | None = None
    duplicate_of: str | None = None  # the URL of the page that this is another address of
    gist: str | None = None  # of an edited page: what it has in common with a notice elsewhere
    attachments: dict[Role, tuple[Attachment, ...]] = {}  # a role that is left out keeps its files
    look: Look | None = None  # if a new screenshot has replaced another
    # When it is gone, or leads elsewhere:
    reason: MissingReason | None = None
    target: str | None = None
    shows_home: bool = False
    # When it failed:
    failure: Failure | None = None
    evidence_ref: str | None = None

    @property
    def is_edited(self) -> bool:
        return any(not change.muted for change in self.changes)

    @property
    def looks_different(self) -> bool:
        """Whether its look has changed, and that is news."""
        return bool(self.look and self.look.areas and not self.look.is_unstable)


class SourceEdit(Struct, frozen=True, kw_only=True):
    """An edit to robots.txt, or the URLs that entered and left one sitemap."""

    url: str
    at: str
    evidence_ref: str | None
    previous: Sighting | None
    change: Change | None = None
    entered: tuple[str, ...] = ()
    left: tuple[str, ...] = ()


class Tally(Struct):
    """The counts from which a site's health is judged."""

    checked: int = 0
    had_content: int = 0
    failed: int = 0
    gone: int = 0
    on_home: int = 0
    redirected: int = 0
    start_walled: bool = False
    start_down: bool = False
    start_changed: bool = False
    became: dict[str, int] = {}  # for each text that pages changed to: how many did
    came_from: dict[str, str | None] = {}  # and from which text; None if from several


class MovedPage(Struct, frozen=True):
    """What one page takes along from its old key to its new one."""

    old_key: str
    new_key: str
    memory: Memory
    changes: tuple[Change, ...] = ()  # what was edited on the way
    keeps_baseline: bool = False  # the old one, since only the next check can compare with it


class Moves(Struct):
    """The moves that a run has found, by redirect or by content."""

    by_content: dict[str, str] = {}  # a page's key: its new URL
    targets: set[str] = set()  # the keys that pages have moved to
    unreported: set[str] = set()  # the keys of new pages that no full report has listed
    pages: list[MovedPage] = []


class LoginResult(Struct, frozen=True):
    problem: Failure | None = None  # why the site is not signed in. Then no outcome counts.
    refusal: Refusal | None = None


class Findings(Struct, kw_only=True):
    """What a site's run found beside the outcome of each page."""

    started_at: str
    modes: tuple[Mode, ...] = ()  # those that ran
    seconds: float = 0
    requests: int = 0
    bytes: int = 0
    tally: Tally | None = None  # None when too little was read to judge the site's health
    is_sample: bool = False
    tried: int = 0
    answered: int = 0
    roots: tuple[str, ...] = ()
    facets: tuple[tuple[str, str], ...] = ()
    stored_as: str | None = None  # if its edited `url` is its new address: the name of its history
    moves: Moves = field(default_factory=Moves)
    holds: dict[str, datetime] = {}
    certificates: dict[str, str] = {}  # when that of each of the site's origins expires
    login: LoginResult | None = None
    robots: Source | None = None
    robots_edit: SourceEdit | None = None
    sources: list[Source] | None = None  # every sitemap and feed; None when they were not read
    source_failures: dict[str, Failure] = {}
    sitemap_edits: list[SourceEdit] = []
    in_feeds: set[str] = set()
    style_sheets: list[StyleSheet] = []  # those that were asked for
    # From a full run:
    limit: Limit | None = None
    unreached: set[str] = set()  # nothing points at them any more
    reached_orphans: set[str] = set()
    uncovered: set[str] = set()  # pages to let go: the rules do not cover them
    notes: list[str] = []


class SiteRun(Struct, frozen=True, kw_only=True):
    """What is kept of one site's run."""

    site: str
    run_id: str
    modes: tuple[Mode, ...]
    started_at: str
    finished_at: str
    health: Health
    ok: bool  # the site could be checked, and is not degraded
    is_baseline: bool
    checked: int
    failed: int
    timeouts: int
    elapsed_ms: int  # of all its checks together
    requests: int
    bytes: int
    seconds: float
    cut_by: Limit | None
    notes: tuple[str, ...]
