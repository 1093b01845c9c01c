"""Metrics of how varied the outputs are. They need no references."""
