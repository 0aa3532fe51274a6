"""Entries that make a scheduler run sitewatch, and a loop for where there is none."""
