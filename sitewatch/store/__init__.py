"""One SQLite file with pages, captures, events and the outbox, and the SQL that features share."""
