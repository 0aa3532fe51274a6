"""The periodic briefing, and people's notes in it.

contents.py reads a digest from the store, outline.py lays it out, and formats.py writes it.
"""
