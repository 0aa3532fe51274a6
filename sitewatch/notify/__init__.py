"""Routes, the outbox and heartbeats: from a stored event to a delivered message."""
