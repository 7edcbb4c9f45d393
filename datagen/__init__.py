"""Simulated rooms and scans, with the truth about what changed."""
