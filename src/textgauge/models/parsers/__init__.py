"""Dependency and constituency parsers that are trained here."""
