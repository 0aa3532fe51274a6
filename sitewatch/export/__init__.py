"""Getting data out: tables, Markdown, WARC, a backup, and the schemas that describe them."""
