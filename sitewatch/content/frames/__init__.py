"""A frame in the content is part of its page: how it is kept, chosen and put in its place."""

TOLD_THERE = "in a frame that is watched as a page of its own"
