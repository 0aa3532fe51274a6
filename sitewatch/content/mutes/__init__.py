"""Rules that mute an edit: the narrowest that would, and all that a given one silences."""
