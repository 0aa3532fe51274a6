"""What to request next. Each spider is a plan, run for many sites side by side."""
