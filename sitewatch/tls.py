"""The certificate authorities that pages, webhooks and heartbeats all trust."""

import ssl


def trusted_context() -> ssl.SSLContext:
    """A context that verifies against the system's authorities, or those in `SSL_CERT_FILE`."""
    context = ssl.create_default_context()
    # Python 3.13 turns this on, and then refuses many an office's own authority that browsers take.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
