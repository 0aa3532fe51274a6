"""One site's run, from the first request to the staged results. It writes nothing lasting."""
