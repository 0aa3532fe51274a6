"""Stored versions: listed, compared and replayed."""
