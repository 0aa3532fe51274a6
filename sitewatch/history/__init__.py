"""A page's past: its versions, their differences, series of values, and replay."""
