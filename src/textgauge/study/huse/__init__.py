"""HUSE, HUSE-Q and HUSE-D."""
