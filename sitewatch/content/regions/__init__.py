"""The regions that a user names: finding them, reading them and judging their values."""

from sitewatch.content.regions.judging import judge_regions
from sitewatch.content.regions.markup import read_regions
from sitewatch.content.regions.repeats import without_repeats

__all__ = ["judge_regions", "read_regions", "without_repeats"]
