"""Metrics that were trained on ratings."""
