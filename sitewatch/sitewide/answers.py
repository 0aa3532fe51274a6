"""What is asked of a server, and what comes back."""

from collections.abc import Callable

from msgspec import Struct

from sitewatch.sitewide.state import Validators


class Ask(Struct, frozen=True):
    url: str
    head: bool = False
    validators: Validators | None = None
    render: bool = False
    wait_for: str | None = None
    # A redirect to a URL for which this is true is recorded, and not followed.
    stop_at: Callable[[str], bool] | None = None
    # Drop the body as soon as the headers show an image, script, style, media file or archive.
    documents_only: bool = False
    # In place of the site's limit: sitemaps may be larger than pages.
    max_size: int | None = None


class Redirect(Struct, frozen=True):
    to: str
    permanent: bool


class Answer(Struct, frozen=True, kw_only=True):
    """A whole response: a 2xx, a 304 that was asked for, a 404, a 410, or a stopped redirect."""

    url: str  # the address that gave it
    status: int
    body: bytes = b""
    content_type: str = ""
    etag: str | None = None
    last_modified: str | None = None
    robots_header: str = ""
    redirects: tuple[Redirect, ...] = ()
    stopped: bool = False  # by `stop_at`; the last redirect says where it leads
    not_a_document: bool = False  # dropped by `documents_only`
    rendered: bool = False
    elapsed_ms: int = 0
