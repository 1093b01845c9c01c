"""Metrics that compare what texts say, not their strings."""
