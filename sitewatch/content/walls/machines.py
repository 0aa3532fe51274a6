"""Pages that a firewall, a host or a server wrote, rather than the site's own templates."""

import re

from selectolax.lexbor import LexborHTMLParser

from sitewatch.content.walls import failures, refusals
from sitewatch.content.walls.glance import BRIEF, TERSE, Glance
from sitewatch.content.walls.saying import headlines, is_topic, says
from sitewatch.content.walls.shells import MOUNT
from sitewatch.content.walls.wording import any_of, folded

# What the challenge pages of common firewalls hold, and the pages that they protect do not.
_CHALLENGE = """
    #challenge-form, #challenge-running, #challenge-error-text, #cf-error-details,
    #cf-challenge-running,
    .cf-browser-verification, #px-captcha, #sec-if-cpt-container, #sec-cpt-if,
    #anubis_challenge, #ddg-captcha,
    #main-frame-error,
    iframe[src*="captcha-delivery.com"], script[src*="captcha-delivery.com"],
    iframe[src*="_Incapsula_Resource"], form[action*="validateCaptcha"], meta[content*="sgcaptcha"]
"""
_CAPTCHA = '[class*="captcha" i], [id*="captcha" i], [src*="captcha" i], .cf-turnstile'
_ADDRESS = re.compile(r"\bip\b.{0,20}\d+\.\d+\.\d+\.\d+")
_INCIDENT = re.compile(r"\bid\W+(?=[a-z-]*\d)[\w-]{8}")


def is_bot_wall(page: Glance, tree: LexborHTMLParser) -> bool:
    if tree.css_first(_CHALLENGE):
        return True
    if len(page.typed_fields) > 1 or "email" in page.fields:  # a form that a captcha protects
        return False
    return _is_built_like_a_check(page, tree) or says(page, refusals.BOT)


def _is_built_like_a_check(page: Glance, tree: LexborHTMLParser) -> bool:
    """In any language: a few words with a captcha, a reload, or the visitor's own particulars."""
    if page.has_furniture or page.size > TERSE or tree.css_first(MOUNT):
        return False
    is_a_form = page.headings and (page.typed_fields or tree.css_first("textarea, select"))
    if any(node.tag != "script" or not page.headings for node in tree.css(_CAPTCHA)):
        return not is_a_form
    text = folded(" ".join(page.lines))
    scripts = " ".join(node.text() for node in tree.css("script") if len(node.text()) < 5000)
    sets_a_pass = "document.cookie" in scripts and "location.reload" in scripts
    waits = text.endswith(("…", "...")) and tree.css_first('meta[http-equiv="refresh" i]')
    if (sets_a_pass or waits) and not page.controls and not re.search(r"\d", text):
        return True
    return bool(_ADDRESS.search(text) and _INCIDENT.search(text))


def is_raw_failure(page: Glance) -> bool:
    """What a server or proxy writes when the site's own templates never ran."""
    if not (page.is_bare and page.lines):
        return False
    if _is_a_host_s_notice(page):
        return True
    first, failure = folded(page.lines[0]), any_of(failures.FAILURE)
    if not (page.title or page.controls) and page.size < TERSE:
        return bool(failure.search(first)) and not re.search(r"\b(no|0) ", first)
    is_failure = any(
        failure.search(each) and not is_topic(each) for each in (first, folded(page.title))
    )
    is_terse = page.size < TERSE / 2 and not re.search(r"\d|\bno ", " ".join(page.lines).lower())
    has_excuse = any_of(failures.EXCUSE).search(folded(" ".join(page.lines)))
    return is_failure and bool(has_excuse or (is_terse and failure.search(folded(page.title))))


def _is_a_host_s_notice(page: Glance) -> bool:
    """It says what state the whole site is in, or speaks to the site's owner."""
    if page.size > BRIEF or "status" in page.title.lower() or is_topic(folded(page.title)):
        return False
    is_out = any(map(any_of(failures.OUT_OF_SERVICE).fullmatch, headlines(page)))
    return is_out or bool(any_of(failures.TO_THE_OWNER).search(folded(" ".join(page.lines))))
