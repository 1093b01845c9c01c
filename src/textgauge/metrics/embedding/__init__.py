"""Metrics that compare texts by the vectors of their words."""
