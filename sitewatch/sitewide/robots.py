"""robots.txt: what it allows, as RFC 9309 reads it, and what an edit to it is."""

import re

from msgspec.structs import replace

from sitewatch import content
from sitewatch.content.values import Change

MAX_CRAWL_DELAY_SECONDS = 60
_COMMENT = re.compile(r"#.*")
_NAMED_AGENT = re.compile(r"^\s*user[- ]?agent\s*:\s*([\w-]++)(?:/.*|\s*#.*|\s*)$", re.IGNORECASE)


class RobotsRules:
    """What a robots.txt allows one user agent."""

    def __init__(self, body: bytes, user_agent: str) -> None:
        from protego import Protego

        self.token = _product_token(user_agent)
        # Protego takes the group of `site` for `sitewatch`, and not that of `sitewatch/1.0`.
        # With a slash after each bare token, on both sides, only whole tokens match.
        lines = (
            _NAMED_AGENT.sub(r"user-agent: \1/", line) for line in robots_text(body).splitlines()
        )
        self._rules = Protego.parse("\n".join(lines))
        asked: float = self._rules.crawl_delay(f"{self.token}/") or 0
        self.crawl_delay = min(asked, MAX_CRAWL_DELAY_SECONDS)

    def allows(self, url: str) -> bool:
        return bool(self._rules.can_fetch(url, f"{self.token}/"))


def robots_text(body: bytes) -> str:
    """The text of a robots.txt, which is UTF-8 unless a byte order mark says otherwise."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode("text/plain; charset=utf-8", body)[1]


def rules_text(body: bytes) -> str:
    """As `robots_text`, but empty for a web page: some sites answer every path with one."""
    text = robots_text(body)
    is_web_page = text.lstrip().startswith("<") and "user-agent:" not in text.lower()
    return "" if is_web_page else text


def robots_change(old_body: bytes, new_body: bytes) -> Change | None:
    """The edit, if any. That of a comment is muted: many generators write the time there."""
    before, after = rules_text(old_body), rules_text(new_body)
    rules = _COMMENT.sub("", before), _COMMENT.sub("", after)
    if change := content.line_changes("robots.txt", *rules):
        return replace(change, layer="site", aspect="metadata")
    if change := content.line_changes("robots.txt", before, after):
        return replace(change, layer="site", aspect="metadata", muted="a comment in robots.txt")
    return None


def _product_token(user_agent: str) -> str:
    """`acmebot` of both `AcmeBot/2.1` and `Mozilla/5.0 (compatible; AcmeBot/2.1)`."""
    named = re.search(r"compatible; *([\w-]+)", user_agent) or re.search(r"([\w-]+)", user_agent)
    return named[1].lower() if named else "sitewatch"
