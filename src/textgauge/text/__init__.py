"""Tokenisers and lexicons."""
