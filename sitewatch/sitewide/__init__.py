"""What a site consists of, and what a whole run says of it. Pure."""
