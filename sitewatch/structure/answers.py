"""What is asked of a server, and what comes back."""

from collections.abc import Callable

from msgspec import Struct

from sitewatch.vocabulary import Cause


class Validators(Struct, frozen=True):
    """As the server gave them. They are sent to `url` alone, at whichever hop it comes."""

    url: str
    etag: str | None = None
    last_modified: str | None = None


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


class Failure(Struct, frozen=True, kw_only=True):
    cause: Cause
    message: str  # one or two sentences that end with the next step
    status: int | None = None
    size: int = 0
    elapsed_ms: int = 0
    # False when robots.txt, a Retry-After or the address guard kept the request from leaving.
    sent: bool = True
    # The URL or a redirect's target is not to be requested: robots.txt forbids it, or it acts.
    forbidden: bool = False
