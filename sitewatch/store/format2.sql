-- With `key` in it, SQLite prefers this index to reading a site's pages in the order of their keys.
DROP INDEX page_states_by_alias;
CREATE INDEX page_states_by_alias ON page_states (site, alias_key, key) WHERE alias_key IS NOT NULL;

-- The doc_id and URL that a page had before each of its moves.
ALTER TABLE page_states ADD COLUMN moved_from JSON_TEXT NOT NULL DEFAULT '{}';

-- The user has accepted the wall that the page shows, and no check has read it since.
ALTER TABLE page_states ADD COLUMN accepted INTEGER NOT NULL DEFAULT 0;

-- The latest row is the one stored last, since a clock may have been wrong. Rows with equal keys
-- lie in an index in that order.
CREATE INDEX site_runs_in_order ON site_runs (site);
CREATE INDEX site_runs_good_crawls ON site_runs (site) WHERE ok AND instr(modes, 'full') > 0;
DROP INDEX site_runs_with_checks;
CREATE INDEX site_runs_with_checks ON site_runs (site) WHERE checked > 0;
DROP INDEX versions_by_page;
CREATE INDEX versions_by_page ON versions (doc_id, id, at);

-- Older events get the priority and the aspect that their other columns show.
ALTER TABLE event_log ADD COLUMN priority TEXT NOT NULL DEFAULT 'normal';
ALTER TABLE event_log ADD COLUMN conclusion TEXT;
ALTER TABLE event_log ADD COLUMN aspect TEXT;
ALTER TABLE event_log ADD COLUMN follows TEXT;
ALTER TABLE event_log ADD COLUMN muted_evidence TEXT;
ALTER TABLE event_log ADD COLUMN availability TEXT;
ALTER TABLE event_log ADD COLUMN screenshot_ref TEXT;
ALTER TABLE event_log ADD COLUMN previous_screenshot_ref TEXT;
ALTER TABLE event_log ADD COLUMN areas JSON_TEXT;
ALTER TABLE event_log ADD COLUMN previous_areas JSON_TEXT;
ALTER TABLE event_log ADD COLUMN model_verdict TEXT;
ALTER TABLE event_log ADD COLUMN model_reason TEXT;
ALTER TABLE event_log ADD COLUMN signed_in INTEGER NOT NULL DEFAULT 0;
UPDATE event_log SET
    priority = CASE
        WHEN muted IS NOT NULL THEN 'low'
        WHEN kind = 'fault' AND region = 'site' THEN 'high'
        WHEN decision IS NOT NULL OR currency IS NOT NULL THEN 'high'
        WHEN region = 'robots' AND instr(current_value, 'noindex')
            AND NOT instr(coalesce(previous_value, ''), 'noindex') THEN 'high'
        ELSE 'normal' END,
    aspect = CASE
        WHEN kind NOT IN ('changed', 'added', 'removed') THEN NULL
        WHEN region GLOB 'JSON-LD*' OR region IN
            ('title', 'description', 'canonical', 'robots', 'hreflang', 'robots.txt', 'sitemap')
            THEN 'metadata'
        ELSE 'text' END;
-- Of older changes of stock, only those in JSON-LD name their state beyond doubt.
UPDATE event_log SET aspect = 'state', availability = CASE current_value
    WHEN 'InStock' THEN 'in_stock' WHEN 'PreOrder' THEN 'preorder' ELSE 'out_of_stock' END
WHERE kind = 'changed' AND region GLOB 'JSON-LD*.availability'
    AND current_value IN ('InStock', 'PreOrder', 'OutOfStock', 'SoldOut');
DROP INDEX event_log_for_inbox;
CREATE INDEX event_log_for_inbox
    ON event_log (seq, observed_at, site, layer, kind, muted, priority);
CREATE INDEX event_log_echoes ON event_log (follows) WHERE follows IS NOT NULL;

DROP VIEW events;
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
    seq,
    priority,
    conclusion,
    aspect,
    follows,
    muted_evidence,
    availability,
    screenshot_ref,
    previous_screenshot_ref,
    areas,
    previous_areas,
    model_verdict,
    model_reason
FROM event_log;

-- What differs on a changed page. An older line takes it from the page's events of that run.
ALTER TABLE news ADD COLUMN aspects JSON_TEXT NOT NULL DEFAULT '[]';
ALTER TABLE news ADD COLUMN derived INTEGER NOT NULL DEFAULT 0;
UPDATE news SET aspects = coalesce(nullif((
    SELECT json_group_array(DISTINCT aspect) FROM event_log
    WHERE event_log.doc_id = news.doc_id AND event_log.run_id = news.run_id
        AND muted IS NULL AND aspect IS NOT NULL), '[]'), '["text"]')
WHERE kind = 'changed';

-- A run's echoes are judged by its pages as they were before it and after it.
CREATE INDEX versions_by_run ON versions (run_id, site);

-- The ends of the certificates that have had their event.
ALTER TABLE sites ADD COLUMN expiries_told JSON_TEXT NOT NULL DEFAULT '[]';

-- A hash route is a page of its own. One that the configuration named had its document's key.
UPDATE OR IGNORE page_states
SET key = key || substr(url, instr(url, '#'))
WHERE url GLOB '*#/?*' OR url GLOB '*#!/?*';

-- A page that seemed to have no text may have it in a frame, which is read from now on.
ALTER TABLE faults ADD COLUMN frames_unread INTEGER NOT NULL DEFAULT 0;
UPDATE faults SET frames_unread = cause IN ('empty', 'needs_js');

-- Links that led to no document may lead to an office file, which is read from now on. Met as for
-- the first time, such a file is baselined, and is not told as a new page.
DELETE FROM page_states WHERE state = 'skipped' AND result = 'no_document';

-- The last sign-in, if the site refused it, and how often `resume` has been run.
ALTER TABLE sites ADD COLUMN refusal JSON_TEXT;
ALTER TABLE sites ADD COLUMN resumes INTEGER NOT NULL DEFAULT 0;

-- The further files of a page's capture, in one role. A later row takes an earlier one's place.
CREATE TABLE attachments (
    id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    doc_id TEXT NOT NULL,
    capture TEXT NOT NULL,
    role TEXT NOT NULL,
    list TEXT NOT NULL,
    run_id TEXT NOT NULL,
    at TEXT NOT NULL
);
CREATE INDEX attachments_by_capture ON attachments (capture, doc_id);

-- Most of a site's captures have the same style sheets, so a list is stored once, under its hash.
-- The files themselves are in `captures`.
CREATE TABLE attachment_lists (
    site TEXT NOT NULL,
    list TEXT NOT NULL,
    files JSON_TEXT NOT NULL,
    PRIMARY KEY (site, list)
);
CREATE VIEW attached_files AS
SELECT site, list, json_extract(value, '$.digest') AS digest, json_extract(value, '$.url') AS url
FROM attachment_lists, json_each(files);

-- What came of the last request for each style sheet. `digest` is null if it could not be had.
CREATE TABLE style_sheets (
    site TEXT NOT NULL,
    url TEXT NOT NULL,
    tried_at TEXT NOT NULL,
    digest TEXT,
    source_url TEXT NOT NULL,
    imports JSON_TEXT NOT NULL,
    PRIMARY KEY (site, url)
);

-- What `event_search` cannot find, by `seq`. It is filled by `text_search.py`.
DROP TRIGGER event_leaves_inbox;
DROP TABLE event_characters;
CREATE VIRTUAL TABLE event_spellings USING fts5 (
    signs, words, columnsize = 0,
    tokenize = "unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);

-- The events that wait for `accept`, each with the pending lines of `news` that it tells of.
CREATE TABLE held_events (
    seq INTEGER NOT NULL,
    line INTEGER NOT NULL,
    PRIMARY KEY (seq, line)
) WITHOUT ROWID;
CREATE INDEX held_events_by_line ON held_events (line);

CREATE TRIGGER news_is_accepted AFTER UPDATE OF pending ON news WHEN NOT new.pending BEGIN
    DELETE FROM held_events WHERE line = new.id;
END;

CREATE TRIGGER event_leaves_inbox AFTER DELETE ON event_log BEGIN
    DELETE FROM unread_events WHERE seq = old.seq;
    DELETE FROM held_events WHERE seq = old.seq;
    DELETE FROM event_spellings WHERE rowid = old.seq;
    INSERT INTO event_search
        (event_search, rowid, region, previous_value, current_value, source_url, decision, muted)
    VALUES ('delete', old.seq, old.region, old.previous_value, old.current_value, old.source_url,
        old.decision, old.muted);
END;

CREATE INDEX event_log_pending ON event_log (seq) WHERE model_verdict = 'pending';

-- A language model's summary of just these events of a site. It is pruned with the first of them.
CREATE TABLE summaries (
    site TEXT NOT NULL,
    event_ids JSON_TEXT NOT NULL,
    model TEXT NOT NULL,
    sentences JSON_TEXT NOT NULL,
    events_left_out INTEGER NOT NULL
);
CREATE INDEX summaries_by_site ON summaries (site);

-- The calls to that model in the 24 hours up to the last one, which its budget counts.
CREATE TABLE model_calls (id INTEGER PRIMARY KEY AUTOINCREMENT, at TEXT NOT NULL, failure TEXT);
