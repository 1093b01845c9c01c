"""Contextual token vectors, behind `encoder.Encoder`."""
