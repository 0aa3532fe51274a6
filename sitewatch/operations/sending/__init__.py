"""Messages: into the outbox, and out along the routes."""
