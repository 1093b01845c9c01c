"""Dependency parses for the metrics: from spaCy, a CoNLL-U file or a parser trained here."""
