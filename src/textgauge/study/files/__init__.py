"""Ratings in files: those made elsewhere, and exports."""
