"""Minimum Bayes risk selection among candidates."""
