"""Pages that need JavaScript. Nothing here is imported until one of them is asked for.

Chromium has no network of its own. Each request that a page makes is answered by the same code
that fetches any other page, so no rule has a second version for the browser.
"""
