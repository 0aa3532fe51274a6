"""The regions that a user names: finding them, reading them and judging their values."""

from sitewatch.content.regions.judging import judge_regions, without_repeats
from sitewatch.content.regions.markup import read_regions

__all__ = ["judge_regions", "read_regions", "without_repeats"]
