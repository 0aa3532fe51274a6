"""What is asked of a server, and what comes back."""

import re
from collections.abc import Callable

from msgspec import Struct

from sitewatch.vocabulary import Cause

# nginx and Apache add these to the ETag of a compressed body, and leave them out of a 304.
_ENCODING_MARKS = re.compile(r'^W/|-(?:gzip|br|zstd|deflate)(?="$)')


class Validators(Struct, frozen=True):
    """As the server gave them. They are sent to `url` alone, at whichever hop it comes."""

    url: str
    etag: str | None = None
    last_modified: str | None = None

    def agree_with(self, answer: "Answer") -> bool:
        """Whether a 304 brings no other validators. It need not repeat them."""
        tags = [_ENCODING_MARKS.sub("", tag) for tag in (self.etag, answer.etag) if tag]
        dates = [date for date in (self.last_modified, answer.last_modified) if date]
        return len(set(tags)) <= 1 and len(set(dates)) <= 1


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
