"""The regions that a user names: finding them, reading them and judging their values."""

from sitewatch.content.regions.judging import judge_regions, last_read
from sitewatch.content.regions.markup import read_regions
from sitewatch.content.regions.repeats import Repeats, with_addresses

__all__ = ["Repeats", "judge_regions", "last_read", "read_regions", "with_addresses"]
