"""Networks that compose a text along its tree."""
