"""What is muted, and why. docs/noise.md says where a new rule goes."""
