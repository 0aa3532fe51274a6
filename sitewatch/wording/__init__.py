"""Words and escaping that several features share."""
