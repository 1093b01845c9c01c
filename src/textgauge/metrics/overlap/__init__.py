"""Metrics that count what a hypothesis shares with its references."""
