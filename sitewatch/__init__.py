"""A website change monitor that says what changed, and stays quiet about noise."""

__version__ = "0.1.0"
