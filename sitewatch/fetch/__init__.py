"""The download handler, the browser, and the client through which a site's run makes requests."""
