"""What is muted, and why. CONTRIBUTING.md says where a new rule goes."""
