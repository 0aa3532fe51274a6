"""The HTTP API that `sitewatch serve` offers to other programs. See docs/api.md."""
