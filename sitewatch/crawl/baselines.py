"""How an answer stands to a page's baseline: when it confirms it, and what it makes of it."""

from http import HTTPStatus
from shlex import quote

from msgspec.structs import replace

from sitewatch.config import steps
from sitewatch.config.model import PageRules
from sitewatch.content import Judgement, Version, fingerprint
from sitewatch.content.frames.bundle import unbundled
from sitewatch.content.sniffing import is_html
from sitewatch.fetch.answers import Answer
from sitewatch.fetch.refresh import refresh_target
from sitewatch.sitewide.outcome import Failure
from sitewatch.sitewide.state import Baseline, Page, Validators
from sitewatch.store import captures
from sitewatch.store.staging import Staging
from sitewatch.urls import address_of, identify

_TEMPLATE_BYTES = 32  # a page that opens with the same ones comes from the same template
_CLOSING_TAGS = (b"</html", b"</body", b"</HTML", b"</BODY")


def wants_browser(baseline: Baseline | None, rules: PageRules, *, is_route: bool = False) -> bool:
    """Whether the page is to be rendered, if its answer is HTML."""
    needs_one = baseline.rendered if baseline else is_route
    return rules.render == "always" or (rules.render == "auto" and needs_one)


def trusted_validators(baseline: Baseline | None, rules: PageRules) -> Validators | None:
    """The validators to send, or None if the body has to be read."""
    if baseline is None or baseline.validators_stuck or _must_read(baseline, rules):
        return None
    # To a POST they would mean something else: that it is not to be carried out.
    if rules.post or baseline.post:
        return None
    # A frame's address that holds a secret is stored without it, so only the page can give it.
    if any("${" in frame.address for frame in baseline.frames):
        return None
    # A shell's validators say nothing about the data that its scripts load.
    if wants_browser(baseline, rules) and may_be_html(baseline.content_type):
        return None
    return baseline.validators


def stub_target(baseline: Baseline | None, rules: PageRules, staging: Staging) -> str | None:
    """Where the baseline's capture leads, if an earlier release took a stub for a page."""
    if baseline is None or baseline.was_read_under(rules):
        return None
    body = staging.body_of(baseline.capture)
    target = refresh_target(baseline.source_url, baseline.content_type, body)
    return target.href if target else None


def is_known(answer: Answer, baseline: Baseline, rules: PageRules) -> bool:
    """Whether the answer is the baseline over again, under the same rules."""
    is_not_modified = answer.status == HTTPStatus.NOT_MODIFIED and not answer.body
    return _only_its_body_counts(answer, baseline, rules) and (
        is_not_modified or captures.digest_of(answer.body) == baseline.capture
    )


def may_be_known(answer: Answer, baseline: Baseline, rules: PageRules) -> bool:
    """Whether the answer confirms the baseline if its body, which differs, reads the same."""
    is_one_document = not (answer.frames or baseline.frames)
    is_as_far = (answer.thorough, answer.endless) == (baseline.thorough, baseline.endless)
    return is_one_document and is_as_far and _only_its_body_counts(answer, baseline, rules)


def _only_its_body_counts(answer: Answer, baseline: Baseline, rules: PageRules) -> bool:
    """Whether the answer was fetched and would be read as the baseline was."""
    return (
        baseline.was_read_under(rules)
        and baseline.account == answer.account
        and baseline.post == _posted(rules)
        and _same_envelope(answer, baseline)
        and (not baseline.rendered or _is_rendered_by(baseline, rules))
        and not _must_read(baseline, rules)
    )


def _posted(rules: PageRules) -> str:
    return rules.post.digest if rules.post else ""


def _is_rendered_by(baseline: Baseline, rules: PageRules) -> bool:
    return (baseline.wait_for, baseline.steps) == (rules.wait_for, steps.digest_of(rules.steps))


def _must_read(baseline: Baseline, rules: PageRules) -> bool:
    """Whether even the same body must be read: an edit is unsettled, or a browser may help."""
    may_render = rules.render == "auto" and may_be_html(baseline.content_type)
    return (
        baseline.memory.unsettled
        or is_first_screen(baseline)
        or (bool(baseline.empty_regions) and may_render)
    )


def is_first_screen(baseline: Baseline | None) -> bool:
    """Whether it was rendered and not scrolled, so that only such a capture is like it."""
    return baseline is not None and baseline.rendered and not baseline.thorough


def comparable(
    baseline: Baseline | None, answer: Answer, rules: PageRules, *, is_fallback: bool = False
) -> Baseline | None:
    """The baseline, unless it was fetched in another way because the rules were other ones.

    A capture cannot be rendered afterwards. `is_fallback` says that the plain page fell short.
    """
    if baseline is None or (baseline.account, baseline.post) != (answer.account, _posted(rules)):
        return None
    if not answer.rendered:
        is_unlike = baseline.rendered and (rules.render == "never" or bool(baseline.steps))
    elif baseline.rendered:
        is_unlike = not _is_rendered_by(baseline, rules)
    else:
        rules_ask_for_it = not (is_fallback and baseline.was_read_under(rules))
        is_unlike = rules_ask_for_it and may_be_html(baseline.content_type)
    return None if is_unlike else baseline


def may_be_html(content_type: str) -> bool:
    """Whether the content type is HTML, or is not given."""
    return not content_type or is_html(content_type)


def cut_off(answer: Answer, page: Page, staging: Staging) -> Failure | None:
    """A failure if the body breaks off before the closing tags that the page had, or else None.

    HTTP does not show it when a script dies halfway, or when no length was declared.
    """
    baseline, body = page.baseline, answer.body
    if page.excused or not (baseline and body and may_be_html(baseline.content_type)):
        return None
    if _is_closed(body):
        return None
    earlier = staging.body_of(baseline.capture)
    if not (earlier.startswith(body[:_TEMPLATE_BYTES]) and _is_closed(earlier)):
        return None
    message = (
        "The page breaks off before the closing tags that it used to have. The next run tries"
        f" again; if it is whole as it is, run: sitewatch resume {quote(page.site)} --accept"
    )
    return Failure(cause="network", message=message, status=answer.status, size=len(body))


def _is_closed(body: bytes) -> bool:
    own = unbundled(body)[0]
    return any(tag in own for tag in _CLOSING_TAGS)


def taken(answer: Answer, version: Version, rules: PageRules, capture: str, now: str) -> Baseline:
    """A new baseline of this answer, whose body is stored under the digest `capture`."""
    return Baseline(
        capture=capture,
        source_url=answer.url,
        content_type=answer.content_type,
        robots_header=answer.robots_header,
        rendered=answer.rendered,
        thorough=answer.thorough,
        endless=answer.endless,
        wait_for=rules.wait_for if answer.rendered else None,
        post=_posted(rules),
        steps=steps.digest_of(rules.steps) if answer.rendered else "",
        account=answer.account,
        fingerprint=fingerprint(rules),
        digest=version.digest,
        text_digest=version.text_digest,
        section_count=len(version.sections),
        text_length=sum(len(section.text) for section in version.sections),
        title=version.title,
        summary=version.summary,
        canonical=_other_address(version.metadata.canonical, answer.url),
        empty_regions=version.empty_regions,
        taken_at=now,
        read_at=now,
        confirmed_at=now,
        etag=answer.etag,
        last_modified=answer.last_modified,
        frames=answer.frames,
        own_digest=captures.digest_of(unbundled(answer.body)[0]) if answer.frames else "",
    )


def _other_address(canonical: str, url: str) -> str:
    """Several canonicals, each on its line, name no page."""
    named = identify(canonical) if canonical and "\n" not in canonical else None
    return named.url if named and named.key != address_of(url).key else ""


def succeeding(
    earlier: Baseline, new: Baseline, judgement: Judgement, is_replayed: bool
) -> Baseline:
    """`new`, with the judgement's memory and the times that it inherits from `earlier`.

    `is_replayed` says that the body came from the store, after a 304.
    """
    is_edited = any(not change.muted for change in judgement.changes)
    body_moved = is_edited and new.body_digest != earlier.body_digest
    return replace(
        new,
        memory=judgement.memory,
        taken_at=new.taken_at if is_edited else earlier.taken_at,
        read_at=earlier.read_at if is_replayed else new.read_at,
        validators_stuck=_same_validator(earlier, new) and (body_moved or earlier.validators_stuck),
    )


def _same_validator(earlier: Baseline, new: Baseline) -> bool:
    """Whether the validator that counts is as it was.

    Of the two, a server goes by the ETag (RFC 9110, 13.1.3), whatever the date does.
    """
    if earlier.validators is None or new.post or earlier.source_url != new.source_url:
        return False
    return earlier.etag == new.etag if new.etag else earlier.validators == new.validators


def confirmed(baseline: Baseline, answer: Answer, now: str) -> Baseline:
    """The baseline after the server has sent a 304, or the very same body."""
    baseline = replace(baseline, memory=baseline.memory.confirmed())
    if answer.frames:
        baseline = replace(baseline, frames=answer.frames)
    if answer.status == HTTPStatus.NOT_MODIFIED:
        return replace(baseline, confirmed_at=now)
    return replace(
        baseline,
        confirmed_at=now,
        read_at=now,
        etag=answer.etag,
        last_modified=answer.last_modified,
    )


def with_like_capture(baseline: Baseline, answer: Answer, capture: str, now: str) -> Baseline:
    """The baseline after a body that reads the same, which is stored under the digest `capture`."""
    new = replace(confirmed(baseline, answer, now), capture=capture)
    is_stuck = baseline.validators_stuck and _same_validator(baseline, new)
    return replace(new, validators_stuck=is_stuck)


def head_matches(head: Answer, baseline: Baseline | None) -> bool:
    """Whether a HEAD confirms the baseline. Many servers send the validators in place of a 304."""
    if baseline is None or head.url != baseline.source_url:
        return False
    if head.status != HTTPStatus.OK:
        return head.status == HTTPStatus.NOT_MODIFIED and not is_contradicted(head, baseline)
    same_tag = head.etag == baseline.etag and head.last_modified == baseline.last_modified
    return same_tag and head.robots_header == baseline.robots_header


def is_contradicted(not_modified: Answer, baseline: Baseline) -> bool:
    """Whether a 304's own headers show that the page is not as it was."""
    agrees = baseline.validators is None or baseline.validators.agree_with(
        not_modified.etag, not_modified.last_modified
    )
    return not agrees or not_modified.robots_header not in ("", baseline.robots_header)


def _same_envelope(answer: Answer, baseline: Baseline) -> bool:
    """Whether all that is read beside the body is as it was. A 304 need not repeat it."""
    now = answer.url, answer.content_type, answer.robots_header, answer.rendered
    then = baseline.source_url, baseline.content_type, baseline.robots_header, baseline.rendered
    return answer.status == HTTPStatus.NOT_MODIFIED or now == then


def with_stored_body(not_modified: Answer, baseline: Baseline, body: bytes) -> Answer:
    """The 200 that a 304 stands for."""
    return replace(
        not_modified,
        status=200,
        body=not_modified.body or body,
        content_type=baseline.content_type,
        robots_header=baseline.robots_header,
        etag=baseline.etag,
        last_modified=baseline.last_modified,
    )
