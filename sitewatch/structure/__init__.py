"""What a site consists of: URL identity, scope, the frontier, and the verdicts. Pure."""
