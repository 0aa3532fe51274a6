"""A mute's limit on its matches. On a page where it has more, it mutes nothing.

The limit is a comment, so that the rule stays an ordinary selector or expression.
"""

import re

_LIMIT = re.compile(r"/\*\s*at most (\d{1,9})\s*\*/|\(\?#\s*at most (\d{1,9})\s*\)")


def limit_of(rule: str) -> int | None:
    found = _LIMIT.search(rule)
    return int(found[1] or found[2]) if found else None


def limited_selector(css: str, limit: int) -> str:
    return f"{css} /* at most {limit} */"


def limited_expression(expression: str, limit: int) -> str:
    return f"{expression}(?#at most {limit})"
