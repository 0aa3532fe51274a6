"""How an answer becomes, or confirms, a page's baseline."""

from msgspec.structs import replace

from sitewatch.config.model import PageRules
from sitewatch.content import Judgement, Version, fingerprint
from sitewatch.sitewide.answers import Answer
from sitewatch.sitewide.state import Baseline


def taken(answer: Answer, version: Version, rules: PageRules, capture: str, now: str) -> Baseline:
    return Baseline(
        capture=capture,
        source_url=answer.url,
        content_type=answer.content_type,
        robots_header=answer.robots_header,
        rendered=answer.rendered,
        wait_for=rules.wait_for if answer.rendered else None,
        fingerprint=fingerprint(rules),
        digest=version.digest,
        text_digest=version.text_digest,
        section_count=len(version.sections),
        text_length=sum(len(section.text) for section in version.sections),
        title=version.title,
        summary=version.summary,
        empty_regions=version.empty_regions,
        taken_at=now,
        read_at=now,
        confirmed_at=now,
        etag=answer.etag,
        last_modified=answer.last_modified,
    )


def succeeding(
    earlier: Baseline, new: Baseline, judgement: Judgement, is_replayed: bool
) -> Baseline:
    """`new`, with what it inherits. A replayed body came from the store, after a 304."""
    is_edited = any(not change.muted for change in judgement.changes)
    body_moved = is_edited and new.capture != earlier.capture
    return replace(
        new,
        memory=judgement.memory,
        taken_at=new.taken_at if is_edited else earlier.taken_at,
        read_at=earlier.read_at if is_replayed else new.read_at,
        validators_stuck=_same_validator(earlier, new) and (body_moved or earlier.validators_stuck),
    )


def _same_validator(earlier: Baseline, new: Baseline) -> bool:
    """Of the two, a server goes by the ETag (RFC 9110, 13.1.3), whatever the date does."""
    if earlier.validators is None or earlier.source_url != new.source_url:
        return False
    return earlier.etag == new.etag if new.etag else earlier.validators == new.validators


def confirmed(baseline: Baseline, answer: Answer, now: str) -> Baseline:
    """The server sent a 304, or the very same body."""
    if answer.status == 304:
        return replace(baseline, confirmed_at=now)
    return replace(
        baseline,
        confirmed_at=now,
        read_at=now,
        etag=answer.etag,
        last_modified=answer.last_modified,
    )


def head_matches(head: Answer, baseline: Baseline | None) -> bool:
    """Many servers ignore conditions on HEAD, and still send the validators."""
    if baseline is None or head.url != baseline.source_url:
        return False
    if head.status != 200:
        return head.status == 304 and not is_contradicted(head, baseline)
    same_tag = head.etag == baseline.etag and head.last_modified == baseline.last_modified
    return same_tag and head.robots_header == baseline.robots_header


def is_contradicted(not_modified: Answer, baseline: Baseline) -> bool:
    """Whether a 304's own headers show that the page is not as it was."""
    agrees = baseline.validators is None or baseline.validators.agree_with(
        not_modified.etag, not_modified.last_modified
    )
    return not agrees or not_modified.robots_header not in ("", baseline.robots_header)


def same_envelope(answer: Answer, baseline: Baseline) -> bool:
    """Whether all that is read beside the body is as it was. A 304 need not repeat it."""
    return answer.status == 304 or (
        answer.url,
        answer.content_type,
        answer.robots_header,
        answer.rendered,
    ) == (
        baseline.source_url,
        baseline.content_type,
        baseline.robots_header,
        baseline.rendered,
    )


def with_stored_body(not_modified: Answer, baseline: Baseline, body: bytes) -> Answer:
    return replace(
        not_modified,
        status=200,
        body=body,
        content_type=baseline.content_type,
        robots_header=baseline.robots_header,
        etag=baseline.etag,
        last_modified=baseline.last_modified,
    )
