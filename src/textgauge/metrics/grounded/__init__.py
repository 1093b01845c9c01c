"""Metrics that hold a text against its table or source, and need no reference."""
