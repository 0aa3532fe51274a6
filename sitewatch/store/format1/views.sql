-- The public face of the store: docs/data-out.md. A column may be added, never renamed or dropped.

CREATE VIEW pages AS
SELECT
    doc_id,
    site,
    url,
    title,
    state,
    reason,
    moved_to,
    status,
    checked_at,
    json_extract(baseline, '$.taken_at') AS changed_at,
    json_extract(baseline, '$.confirmed_at') AS confirmed_at,
    json_extract(baseline, '$.content_type') AS content_type,
    json_extract(baseline, '$.capture') AS evidence_ref
FROM page_states
WHERE state NOT IN ('broken', 'skipped');

CREATE VIEW events AS
SELECT
    id,
    site,
    kind,
    source_url,
    region,
    previous_value,
    current_value,
    observed_at,
    previous_observed_at,
    layer,
    evidence_ref,
    previous_evidence_ref,
    confidence,
    decision,
    previous_amount,
    current_amount,
    currency,
    pages,
    cause,
    muted,
    reason,
    doc_id,
    selector,
    run_id,
    seq
FROM event_log;

CREATE VIEW checks AS
SELECT
    url_id AS doc_id,
    site,
    url,
    created_at AS checked_at,
    status,
    cause,
    response_size_bytes,
    elapsed_ms,
    run_id
FROM url_checks;
