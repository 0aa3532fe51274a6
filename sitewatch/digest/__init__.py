"""The periodic briefing, and people's notes in it."""
