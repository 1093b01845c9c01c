"""`generate` and `sweep`: a model, a decoder and inputs, to outputs."""
