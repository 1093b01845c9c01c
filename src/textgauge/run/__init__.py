"""Scoring, and the results that it returns."""
