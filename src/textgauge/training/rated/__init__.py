"""Rated outputs to learn from: reading them, and splitting them into parts."""
