"""From two outlines to the smallest whole units that differ."""
