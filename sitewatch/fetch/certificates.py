"""The TLS context for pages, why it refused a certificate, and when one ends."""

import ssl
from datetime import UTC, datetime
from typing import Any

from sitewatch.clock import stamp
from sitewatch.tls import trusted_context, unreadable_variables

# OpenSSL's X509_V_ERR_ codes.
_OUT_OF_DATE = (9, 10)
_SELF_SIGNED = 18
_UNKNOWN_ROOT = 19
_ISSUER_NOT_FOUND = (2, 20, 21)
_OTHER_HOST = (62, 64)

_NAME_THE_AUTHORITY = "Name its authority in SSL_CERT_FILE"
_SEND_THE_CHAIN = (
    "Ask the site's owner to send the full chain, or add the issuer's certificate to SSL_CERT_FILE"
)


class _ChainKeeper(ssl.SSLObject):
    """Adds the certificates that the server sent to the error that refuses them, as `chain`."""

    def do_handshake(self) -> None:
        try:
            super().do_handshake()
        except ssl.SSLCertVerificationError as error:
            # The method is public only from Python 3.13, and there gives undecoded bytes.
            sent = self._sslobj.get_unverified_chain() or ()  # type: ignore[attr-defined]
            vars(error)["chain"] = [certificate.get_info() for certificate in sent]
            raise


def page_context() -> ssl.SSLContext:
    """`trusted_context()`, with errors that `refusal` can tell apart."""
    context = trusted_context()
    context.set_alpn_protocols(["http/1.1"])
    context.sslobject_class = _ChainKeeper
    return context


def end_of(certificate: dict[str, Any]) -> str:
    """When it expires, as a stored time."""
    return stamp(datetime.fromtimestamp(ssl.cert_time_to_seconds(certificate["notAfter"]), UTC))


def refusal(server: str, error: Exception) -> str:
    """The message for a certificate that was not accepted, with the next step."""
    reason, step = _diagnosis(error)
    stale = "".join(
        f" {variable} names nothing that can be read as PEM certificates."
        for variable in unreadable_variables()
    )
    return (
        f"The certificate of {server} is not trusted: {reason}.{stale} "
        f"{step}, or set `verify_tls = false` if you accept the risk."
    )


def _diagnosis(error: Exception) -> tuple[str, str]:
    code = getattr(error, "verify_code", None)
    chain: list[dict[str, Any]] = getattr(error, "chain", [])
    if code == _SELF_SIGNED:
        return "it is self-signed", "Name a copy of it in SSL_CERT_FILE"
    if code == _UNKNOWN_ROOT or (code in _ISSUER_NOT_FOUND and len(chain) > 1):
        return "its authority is unknown", _NAME_THE_AUTHORITY
    if code in _ISSUER_NOT_FOUND:
        # Browsers fetch a missing intermediate from the address that the certificate gives.
        # Without one, a certificate straight from a private root looks just the same.
        if chain and chain[0].get("caIssuers"):
            return "the server does not send its intermediate certificate", _SEND_THE_CHAIN
        return (
            "the server does not send its intermediate certificate, or its authority is unknown",
            _SEND_THE_CHAIN,
        )
    reason = getattr(error, "verify_message", "invalid").rstrip(".")
    if code in _OUT_OF_DATE:
        return reason, "Check this machine's clock, ask the site's owner to renew it"
    if code in _OTHER_HOST:
        return reason, "Check the host's name in the address"
    return reason, _NAME_THE_AUTHORITY
