"""Everything between an `Ask` and its outcome. `fetcher.Fetcher` is the way in."""
