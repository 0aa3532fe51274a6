"""Pages that need JavaScript. Playwright is not imported until one of them is asked for.

Chromium has no network of its own. Each request that a page makes passes the same downloader
middlewares as any other, so no rule has a second version for the browser.
"""
