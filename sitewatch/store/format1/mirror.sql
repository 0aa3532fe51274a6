-- How far the git mirror has got. It has one row at most.
CREATE TABLE mirror_progress (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    destination TEXT NOT NULL,
    tip TEXT,
    is_owed INTEGER NOT NULL,
    sites JSON_TEXT NOT NULL
);
