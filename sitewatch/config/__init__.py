"""sitewatch.toml: read into frozen, validated rules, and edited with its comments kept."""
