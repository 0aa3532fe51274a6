"""The digest, with its notes and series."""
