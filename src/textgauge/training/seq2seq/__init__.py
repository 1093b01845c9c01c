"""Trains the baseline generator."""
