"""Which format a body has, from its Content-Type and its first bytes."""

_HTML_TYPES = ("text/html", "application/xhtml+xml")


def media_type(content_type: str) -> str:
    """A Content-Type header's type, in lower case and without its parameters."""
    return content_type.partition(";")[0].strip().lower()


def is_html(content_type: str, body: bytes = b"") -> bool:
    """Whether a response is declared as HTML, or declares nothing and starts as HTML does."""
    declared = media_type(content_type)
    if declared in ("", "application/octet-stream"):
        return body.lstrip()[:9].lower().startswith((b"<!doctype", b"<html"))
    return declared.startswith(_HTML_TYPES)
