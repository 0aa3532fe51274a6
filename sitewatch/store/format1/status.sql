-- `status` reads the few rows that bear on it, however many baselines and idle runs there are.
CREATE INDEX versions_changed ON versions (site, at, doc_id) WHERE kind = 'changed';
CREATE INDEX site_runs_with_checks ON site_runs (site, started_at, checked, failed, timeouts)
    WHERE checked > 0;
