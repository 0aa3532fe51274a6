-- What has expired is found without reading what is kept.
CREATE INDEX event_log_muted ON event_log (site, observed_at) WHERE muted IS NOT NULL;
CREATE INDEX versions_of_noise ON versions (site, at) WHERE kind = 'noise';
CREATE INDEX url_checks_by_time ON url_checks (site, created_at);

-- One row. A run looks for unused captures once the store holds `due_at` captures.
CREATE TABLE sweeps (due_at INTEGER NOT NULL);
INSERT INTO sweeps VALUES (0);
