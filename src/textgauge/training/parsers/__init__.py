"""Trains the parsers."""
