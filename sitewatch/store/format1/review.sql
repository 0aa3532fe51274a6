-- What the review page needs to answer at once, however large the store is.

-- Holds every column that the inbox filters on, so that no filter reads the table.
CREATE INDEX event_log_for_inbox ON event_log (observed_at, seq, site, layer, kind, muted);

CREATE INDEX event_log_shared_by_run ON event_log (run_id, site) WHERE pages IS NOT NULL;

-- The events that nobody has marked as read. Muted ones never are in it.
CREATE TABLE unread_events (seq INTEGER PRIMARY KEY);

CREATE VIRTUAL TABLE event_search USING fts5 (
    region, previous_value, current_value, source_url, decision, muted,
    content = event_log, content_rowid = seq, columnsize = 0,
    tokenize = 'unicode61 remove_diacritics 2'
);

-- What that index cannot find, by `seq`. It is filled by `text_search.py`.
CREATE VIRTUAL TABLE event_characters USING fts5 (
    signs, unspaced, columnsize = 0,
    tokenize = "unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);

CREATE TRIGGER event_enters_inbox AFTER INSERT ON event_log BEGIN
    INSERT INTO unread_events (seq) SELECT new.seq WHERE new.muted IS NULL;
    INSERT INTO event_search
        (rowid, region, previous_value, current_value, source_url, decision, muted)
    VALUES (new.seq, new.region, new.previous_value, new.current_value, new.source_url,
        new.decision, new.muted);
END;

CREATE TRIGGER event_leaves_inbox AFTER DELETE ON event_log BEGIN
    DELETE FROM unread_events WHERE seq = old.seq;
    DELETE FROM event_characters WHERE rowid = old.seq;
    INSERT INTO event_search
        (event_search, rowid, region, previous_value, current_value, source_url, decision, muted)
    VALUES ('delete', old.seq, old.region, old.previous_value, old.current_value, old.source_url,
        old.decision, old.muted);
END;

-- A folder of a site's tree is a range of keys, so its pages and marks are counted in one sweep.
CREATE INDEX page_states_for_tree ON page_states (site, key, state, title)
    WHERE state IN ('live', 'missing', 'unread');
CREATE INDEX page_states_missing ON page_states (site, key, state, reason) WHERE state = 'missing';

-- When each page was last new, and last changed: the lines of `news`, by key.
CREATE TABLE page_marks (
    site TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (site, kind, key)
) WITHOUT ROWID;

CREATE TRIGGER news_marks_page AFTER INSERT ON news WHEN new.kind IN ('new', 'changed') BEGIN
    INSERT OR REPLACE INTO page_marks (site, kind, key, at)
    SELECT site, new.kind, key, new.at FROM page_states WHERE doc_id = new.doc_id;
END;
