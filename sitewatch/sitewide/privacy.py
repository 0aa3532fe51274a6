"""Which sites show more than a visitor sees, so that their text is kept from a language model."""

from sitewatch.config.login import is_password
from sitewatch.config.model import Site
from sitewatch.config.rules import rule_variants, texts_with_secrets
from sitewatch.config.secrets import REFERENCE

# Any other header may be what lets the requests in, whatever its name.
_VISITORS_HEADERS = ("accept", "user-agent", "referer", "origin", "content-type", "cache-control")


def is_signed_in(site: Site) -> bool:
    """Whether it has a login, or a header, a step or a body that may hold credentials."""
    steps = (step for rules in rule_variants(site) for step in rules.steps)
    return (
        site.login is not None
        or any(not name.lower().startswith(_VISITORS_HEADERS) for name in site.headers)
        or any(map(REFERENCE.search, texts_with_secrets(site)))
        or any(step.action == "fill" and is_password(step.selector) for step in steps)
    )


def is_withheld(site: Site) -> bool:
    """Whether none of its text goes to the model. A `focus` under `[defaults]` is no consent."""
    return not site.has_own_focus and is_signed_in(site)
