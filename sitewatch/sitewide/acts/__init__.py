"""Reads a run as a whole, so that one act of an editor is one event. Start at reading.py."""
