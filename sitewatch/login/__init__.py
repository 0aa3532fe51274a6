"""Signing in to a site, and keeping its session. `keeper.py` is where a run comes in."""
