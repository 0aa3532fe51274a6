"""Checks of the small languages inside the configuration, by the libraries that will run them."""

import re
from contextlib import suppress
from functools import cache

from sitewatch.config.keys import check_references
from sitewatch.config.secrets import REFERENCE
from sitewatch.errors import UsageError

_CSS_HINTS = {
    r"^\(*\.?/": "It looks like XPath, which a region takes as `xpath`.",
    r"::text": "Leave out ::text: an element's text is what is read.",
    r"::attr": "Leave out ::attr(), and give the region an `attr`.",
    r":contains\(": 'To find an element by its text, write :lexbor-contains("text").',
    r"\[[^\]\"']*=[^\]\"']+\]": "Put the attribute's value in quotes.",
}
_XPATH_WORDS = """
    and or div mod node text comment processing-instruction last position count id local-name
    namespace-uri name string concat starts-with contains substring-before substring-after
    substring string-length normalize-space translate boolean not true false lang number sum
    floor ceiling round has-class
"""


@cache
def check_css(selector: str) -> None:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        LexborHTMLParser("").css(selector)
    except SelectolaxError:
        hints = (hint for sign, hint in _CSS_HINTS.items() if re.search(sign, selector))
        hint = next(hints, 'Write one such as "#plans .price".')
        raise UsageError(f"{selector!r} is not a CSS selector. {hint}") from None


@cache
def check_xpath(expression: str) -> None:
    from parsel import Selector

    # lxml looks up a function in a predicate only once a node gets that far.
    unquoted = re.sub(r"\"[^\"]*\"|'[^']*'", "", expression)
    for word in re.findall(r"(?<![\w:.-])([a-z][a-z-]*)\(", unquoted):
        if word not in _XPATH_WORDS.split():
            raise UsageError(f"XPath 1.0 has no {word}(). Use another function.")
    try:
        Selector(text="<p>text</p>").xpath(expression)
    except (ValueError, TypeError, re.error):
        raise UsageError(
            f"{expression!r} is not XPath 1.0. Write a path such as \"//td[@class='price']\"."
        ) from None


@cache
def check_jmespath(expression: str) -> None:
    import jmespath
    from jmespath.exceptions import JMESPathError, JMESPathTypeError

    try:
        with suppress(JMESPathTypeError):  # that one depends on the document
            jmespath.search(expression, {})
    except (JMESPathError, RecursionError):
        hint = "Leave out the leading $ or dot. " if expression[0] in "$." else ""
        raise UsageError(
            f'{expression!r} is not JMESPath. {hint}Write a path such as "plans[0].price".'
        ) from None


@cache
def check_regex(pattern: str) -> None:
    import regex

    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, ValueError) as error:
        raise UsageError(
            f"{pattern!r} is not a regular expression: {error}. To match one of ( [ * + ? as it "
            "is, put a backslash before it, and the whole in single quotes."
        ) from None


def check_currency(code: str) -> None:
    if not re.fullmatch("[A-Za-z]{3}", code):
        raise UsageError(f'{code!r} is no currency code. Write three letters, like "USD" or "EUR".')


def check_http_target(url: str) -> None:
    check_references(url)
    if not REFERENCE.match(url) and not re.match(r"https?://[^/\s]", url, re.IGNORECASE):
        raise UsageError("Write an http:// or https:// URL, or a ${NAME} that holds one.")


def check_review_url(url: str) -> None:
    if "${" in url or not re.fullmatch(r"https?://[^/\s@?#]+(/[^\s?#]*)?", url, re.IGNORECASE):
        raise UsageError(
            "Write an http:// or https:// URL with no password, query or ${NAME}: "
            "every message shows it."
        )


def check_apprise_target(url: str) -> None:
    check_references(url)
    if not REFERENCE.match(url) and not re.match(r"[A-Za-z][\w+.-]*://", url):
        raise UsageError(
            "Write an Apprise URL, such as slack://... or mailto://..., "
            "or a ${NAME} that holds one."
        )


def check_git_remote(remote: str) -> None:
    check_references(remote)
    if remote.startswith("-"):
        raise UsageError("A remote cannot start with a dash. Write its URL or path.")


def check_git_branch(branch: str) -> None:
    if re.search(r"^[-./]|[\s~^:?*\[\\]|\.\.|//|/\.|@\{|(\.lock|[./])$", branch):
        raise UsageError(f'git does not take {branch!r} as a branch. Write a name such as "main".')
