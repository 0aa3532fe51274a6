-- With `key` in it, SQLite prefers this index to reading a site's pages in the order of their keys.
DROP INDEX page_states_by_alias;
CREATE INDEX page_states_by_alias ON page_states (site, alias_key, key) WHERE alias_key IS NOT NULL;

-- The doc_id and URL that a page had before each of its moves.
ALTER TABLE page_states ADD COLUMN moved_from JSON_TEXT NOT NULL DEFAULT '{}';

-- The latest row is the one stored last, since a clock may have been wrong. Rows with equal keys
-- lie in an index in that order.
CREATE INDEX site_runs_in_order ON site_runs (site);
CREATE INDEX site_runs_good_crawls ON site_runs (site) WHERE ok AND instr(modes, 'full') > 0;
DROP INDEX site_runs_with_checks;
CREATE INDEX site_runs_with_checks ON site_runs (site) WHERE checked > 0;
DROP INDEX versions_by_page;
CREATE INDEX versions_by_page ON versions (doc_id, id, at);
DROP INDEX event_log_for_inbox;
CREATE INDEX event_log_for_inbox ON event_log (seq, observed_at, site, layer, kind, muted);
