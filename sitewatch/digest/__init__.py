"""The periodic briefing, and people's notes in it.

contents.py reads a digest from the store, abridged.py cuts it to length, and formats.py writes it.
overview.py words its opening.
"""
