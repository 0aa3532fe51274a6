"""The regions that a user names: finding them, reading them and judging their values."""
