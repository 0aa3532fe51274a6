"""Turns a site's staged results into stored state and events, in one transaction."""
