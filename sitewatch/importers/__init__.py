"""Moving in: lists of URLs and other monitors' jobs, turned into sites."""
