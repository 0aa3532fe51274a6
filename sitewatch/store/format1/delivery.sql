-- What a route still has to give one of its targets. Rows that share a batch make one message,
-- and go once it has arrived. `target` is a fingerprint: an address is never stored.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    batch TEXT NOT NULL,
    route TEXT NOT NULL,
    target TEXT NOT NULL,
    label TEXT NOT NULL,
    siblings JSON_TEXT NOT NULL,
    is_digest INTEGER NOT NULL,
    state TEXT NOT NULL,
    since TEXT NOT NULL,
    until TEXT NOT NULL,
    owed_since TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    last_attempt_at TEXT,
    last_error TEXT,
    event_ids JSON_TEXT NOT NULL
);
CREATE INDEX outbox_by_state ON outbox (state);

-- When each target of a digest route last had a digest made for it.
CREATE TABLE last_digests (
    route TEXT NOT NULL,
    target TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (route, target)
);

-- A person's line on an event or, without one, on a layer.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    event_id TEXT,
    layer TEXT NOT NULL,
    text TEXT NOT NULL,
    written_at TEXT NOT NULL
);
CREATE INDEX notes_by_event ON notes (event_id);
