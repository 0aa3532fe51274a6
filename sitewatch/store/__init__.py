"""The only SQL: one SQLite file with pages, captures, events and the outbox."""
