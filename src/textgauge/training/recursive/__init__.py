"""Trains the tree networks."""
