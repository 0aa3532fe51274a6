-- With `key` in it, SQLite prefers this index to reading a site's pages in the order of their keys.
DROP INDEX page_states_by_alias;
CREATE INDEX page_states_by_alias ON page_states (site, alias_key, key) WHERE alias_key IS NOT NULL;

-- The doc_id and URL that a page had before each of its moves.
ALTER TABLE page_states ADD COLUMN moved_from JSON_TEXT NOT NULL DEFAULT '{}';
