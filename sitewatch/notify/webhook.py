"""A JSON webhook."""

import hmac

import msgspec

from sitewatch.notify.failures import in_time, refusal
from sitewatch.notify.targets import Address

TIMEOUT_SECONDS = 10


def post(address: Address, payload: object) -> None:
    """Raises `NotDelivered` unless the answer is a 2xx, and `TooLarge` for a 413."""
    from sitewatch.notify.session import new_session

    body = msgspec.json.encode(payload)
    headers = {"Content-Type": "application/json"}
    if address.key:
        signature = hmac.new(address.key.encode(), body, "sha256").hexdigest()
        headers["X-Sitewatch-Signature"] = f"sha256={signature}"

    def send() -> None:
        # A redirect would turn the POST into a GET, and a login page's 200 into a delivery.
        with (
            new_session() as session,
            session.post(
                address.url,
                body,
                headers=headers,
                timeout=TIMEOUT_SECONDS,
                allow_redirects=False,
                stream=True,
            ) as answer,
        ):
            if not 200 <= answer.status_code < 300:
                raise refusal(answer.status_code)

    in_time(send)
