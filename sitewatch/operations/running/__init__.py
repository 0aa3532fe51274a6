"""A run from its request to its report, and what follows each."""
