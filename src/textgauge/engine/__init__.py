"""Runs metrics over a corpus."""
