"""What `status --json` prints. docs/troubleshooting.md explains each field."""

from msgspec import Struct

from sitewatch.vocabulary import Cause, Health, Limit, Mode


class Rate(Struct, frozen=True):
    """A share of checks, from 0 to 1. `usual` is None until earlier runs show one."""

    recent: float
    usual: float | None
    is_high: bool


class Failing(Struct, frozen=True):
    """The open faults of one cause, with the oldest as an example."""

    cause: Cause
    count: int
    since: str
    url: str
    error: str


class DeadRegion(Struct, frozen=True):
    region: str  # its name, or "select"
    count: int  # of pages
    since: str
    url: str


class Swing(Struct, frozen=True):
    url: str
    at: str
    previous_sections: int
    current_sections: int


class Rewrite(Struct, frozen=True):
    """Much of the text changed, and the number of sections did not."""

    url: str
    at: str
    share: float


class Unstable(Struct, frozen=True):
    url: str
    changes: int
    checks: int


class Overdue(Struct, frozen=True):
    mode: Mode
    due_at: str


class SiteStatus(Struct, kw_only=True):
    site: str
    url: str
    health: Health = "ok"
    paused_by_user: bool = False
    needs_attention: bool = False
    last_run: str | None = None
    last_success: str | None = None
    last_runs: dict[Mode, str] = {}
    overdue: list[Overdue] = []
    retry_after: str | None = None
    docs_count: int = 0
    missing: int = 0
    broken_links: int = 0
    pending: int = 0
    truncated_by: Limit | None = None
    notes: tuple[str, ...] = ()  # of the last crawl, on the links that it left alone
    error_rate: Rate | None = None
    timeout_rate: Rate | None = None
    failing: list[Failing] = []
    dead_regions: list[DeadRegion] = []
    section_swings: list[Swing] = []
    large_text_changes: list[Rewrite] = []
    unstable_pages: list[Unstable] = []


class Undelivered(Struct, frozen=True, kw_only=True):
    """The messages that one target of a route has not had."""

    route: str
    target: str
    owed: int
    parked: int
    events: int
    oldest_at: str | None
    last_attempt_at: str | None
    last_error: str | None


class Status(Struct, kw_only=True):
    at: str
    sites: list[SiteStatus]
    outbox: list[Undelivered] = []
