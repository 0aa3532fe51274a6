"""A made-up site that changes from day to day, and the real runs that watch it."""
