"""`status`: how each site is doing."""
