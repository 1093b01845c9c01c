"""Gathers what a report says from a run."""
