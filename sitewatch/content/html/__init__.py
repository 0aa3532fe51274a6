"""An HTML page as passages of text in nested boxes, and the names of its places."""
