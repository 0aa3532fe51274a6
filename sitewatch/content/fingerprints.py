"""Tells whether two versions were extracted alike."""

from functools import lru_cache
from hashlib import sha256

from sitewatch.config.model import PageRules

# Raise it with any change to what `extract` returns, so that stored digests are not trusted.
EXTRACTOR = 4


@lru_cache(maxsize=256)
def fingerprint(rules: PageRules) -> str:
    """A hash of the extractor's release and of the rules that bear on extraction."""
    parts = (rules.select, rules.ignore, rules.ignore_text, rules.regions)
    return sha256(repr((EXTRACTOR, *parts)).encode()).hexdigest()[:32]
