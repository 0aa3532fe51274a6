-- Times are UTC stamps, which sort as text. A JSON_TEXT column holds one typed value as JSON.

CREATE TABLE sites (
    name TEXT PRIMARY KEY,
    baselined_at TEXT,
    reach JSON_TEXT,
    roots JSON_TEXT NOT NULL,
    facets JSON_TEXT NOT NULL,
    health TEXT NOT NULL,
    degraded_runs INTEGER NOT NULL,
    paused_by_user INTEGER NOT NULL,
    accepting INTEGER NOT NULL,
    reported_news INTEGER NOT NULL,
    reported_at TEXT
);

-- Raw bodies, compressed with zstd, by the SHA-256 of the body.
CREATE TABLE captures (
    digest TEXT PRIMARY KEY,
    content_type TEXT NOT NULL,
    size INTEGER NOT NULL,
    base TEXT, -- the digest of the capture that `body` was compressed against, if any
    body BLOB NOT NULL
);
CREATE INDEX captures_by_base ON captures (base) WHERE base IS NOT NULL;

-- Every URL that a site's runs have met, whether or not it is watched.
CREATE TABLE page_states (
    doc_id TEXT PRIMARY KEY,
    site TEXT NOT NULL,
    key TEXT NOT NULL,
    url TEXT NOT NULL,
    state TEXT NOT NULL,
    title TEXT,
    depth INTEGER NOT NULL,
    named INTEGER NOT NULL,
    fresh INTEGER NOT NULL,
    in_feed INTEGER NOT NULL,
    orphan INTEGER NOT NULL,
    excused INTEGER NOT NULL,
    alias_key TEXT,
    reason TEXT,
    moved_to TEXT,
    found_on JSON_TEXT NOT NULL,
    run_id TEXT,
    checked_at TEXT,
    status INTEGER,
    result TEXT,
    baseline JSON_TEXT
);
CREATE UNIQUE INDEX page_states_by_key ON page_states (site, key);
CREATE INDEX page_states_by_state ON page_states (site, state);
CREATE INDEX page_states_by_alias ON page_states (site, alias_key) WHERE alias_key IS NOT NULL;

-- A page's links as JSON, compressed with zstd.
CREATE TABLE links (
    doc_id TEXT PRIMARY KEY,
    site TEXT NOT NULL,
    has_fresh INTEGER NOT NULL,
    body BLOB NOT NULL
);
CREATE INDEX links_with_fresh ON links (site) WHERE has_fresh;

CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    run_id TEXT NOT NULL,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    capture TEXT NOT NULL,
    source_url TEXT NOT NULL,
    content_type TEXT NOT NULL,
    robots_header TEXT NOT NULL,
    rendered INTEGER NOT NULL,
    title TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    section_count INTEGER NOT NULL,
    text_length INTEGER NOT NULL
);
CREATE INDEX versions_by_page ON versions (doc_id, at);
CREATE INDEX versions_by_time ON versions (site, at);

-- AUTOINCREMENT, because sites.reported_news points into it and old lines are pruned.
CREATE TABLE news (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    site TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    run_id TEXT NOT NULL,
    at TEXT NOT NULL,
    previous_at TEXT,
    pending INTEGER NOT NULL
);
CREATE INDEX news_by_site ON news (site, id);
CREATE INDEX news_pending ON news (site, doc_id) WHERE pending;

CREATE TABLE sources (
    site TEXT NOT NULL,
    url TEXT NOT NULL,
    kind TEXT NOT NULL,
    capture TEXT,
    absent INTEGER NOT NULL,
    read_at TEXT,
    confirmed_at TEXT,
    validators JSON_TEXT,
    children JSON_TEXT NOT NULL,
    declared_date TEXT,
    trust_declared_date INTEGER NOT NULL,
    trust_page_dates INTEGER NOT NULL,
    PRIMARY KEY (site, url)
);

-- Only those that are open.
CREATE TABLE faults (
    site TEXT NOT NULL,
    subject TEXT NOT NULL,
    region TEXT NOT NULL,
    url TEXT NOT NULL,
    doc_id TEXT,
    title TEXT,
    cause TEXT NOT NULL,
    message TEXT NOT NULL,
    evidence_ref TEXT,
    run_id TEXT NOT NULL,
    since TEXT NOT NULL,
    last_at TEXT NOT NULL,
    checks INTEGER NOT NULL,
    announced INTEGER NOT NULL,
    PRIMARY KEY (site, subject, region)
);

CREATE TABLE event_log (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    run_id TEXT NOT NULL,
    site TEXT NOT NULL,
    kind TEXT NOT NULL,
    layer TEXT NOT NULL,
    muted TEXT,
    observed_at TEXT NOT NULL,
    previous_observed_at TEXT,
    doc_id TEXT,
    source_url TEXT NOT NULL,
    region TEXT NOT NULL,
    evidence_ref TEXT,
    previous_evidence_ref TEXT,
    confidence TEXT NOT NULL,
    decision TEXT,
    previous_amount TEXT,
    current_amount TEXT,
    currency TEXT,
    cause TEXT,
    reason TEXT,
    selector TEXT,
    previous_value TEXT,
    current_value TEXT,
    pages JSON_TEXT
);
CREATE INDEX event_log_by_run ON event_log (run_id, site);
CREATE INDEX event_log_by_time ON event_log (observed_at);
CREATE INDEX event_log_by_page ON event_log (doc_id, observed_at);

-- AUTOINCREMENT, because other programs may poll by `id`, and rows are pruned.
CREATE TABLE url_checks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    url_id TEXT NOT NULL,
    url TEXT NOT NULL,
    site TEXT NOT NULL,
    run_id TEXT NOT NULL,
    status INTEGER,
    cause TEXT,
    created_at TEXT NOT NULL,
    response_size_bytes INTEGER NOT NULL,
    elapsed_ms INTEGER NOT NULL
);
CREATE INDEX url_checks_by_page ON url_checks (url_id);

CREATE TABLE site_runs (
    site TEXT NOT NULL,
    run_id TEXT NOT NULL,
    modes JSON_TEXT NOT NULL,
    started_at TEXT NOT NULL,
    finished_at TEXT NOT NULL,
    health TEXT NOT NULL,
    ok INTEGER NOT NULL,
    is_baseline INTEGER NOT NULL,
    checked INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    timeouts INTEGER NOT NULL,
    elapsed_ms INTEGER NOT NULL,
    requests INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    seconds REAL NOT NULL,
    cut_by TEXT,
    notes JSON_TEXT NOT NULL,
    PRIMARY KEY (site, run_id)
);
CREATE INDEX site_runs_by_time ON site_runs (site, started_at);

CREATE TABLE last_runs (
    site TEXT NOT NULL,
    mode TEXT NOT NULL,
    started_at TEXT NOT NULL,
    PRIMARY KEY (site, mode)
);

-- Hosts that asked, with Retry-After, to be left alone.
CREATE TABLE holds (
    host TEXT PRIMARY KEY,
    until TEXT NOT NULL
);
